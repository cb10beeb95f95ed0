#include "program/scalars.h"
#include "program/slicing/needs.h"

#include "program/ir_walk.h"

#include <algorithm>
#include <array>

namespace partypes::slicing {
namespace {

/// Whether a call matters even if nothing uses what it gives.
bool always_matters(libc::Meaning meaning) {
  using enum libc::Meaning;
  return meaning == exit || meaning == abort || meaning == unmodelled || meaning == options || meaning == stateful;
}

bool reads_stream(const libc::Function& row) {
  constexpr auto names =
      std::to_array<std::string_view>({"scanf", "fscanf", "getchar", "getc", "fgetc", "fgets", "fread"});
  return std::ranges::count(names, row.name) > 0;
}

} // namespace

void Needs::add(const ir::Call& call, Site site) {
  link_expression(site.runs, call.callee);
  for (std::size_t i = 0; i < call.arguments.size(); ++i)
    link_expression(site.argument(i), call.arguments[i].value);

  const std::vector<ir::FunctionId> callees = points_to_.callees(call);
  if (callees.empty() || (ir::as<ir::FunctionAddress>(call.callee) == nullptr && points_to_.is_wild(call.callee)))
    keep(site);
  for (const ir::FunctionId id : callees) {
    const ir::Function& callee = program_.functions[id];
    if (callee.body)
      add_defined_call(call, id, site);
    else if (callee.mpi != nullptr)
      add_mpi_call(call, *callee.mpi, site);
    else if (const libc::Function* row = library_row(callee))
      add_library_call(call, *row, site);
    else
      add_unknown_call(call, callee, site);
  }
  for (const ir::FunctionId callback : points_to_.callbacks(call)) {
    link_effects(callback, site);
    graph_.link(site.runs, results_ + callback);
    if (program_.functions[callback].mpi != nullptr) keep(site);
  }
  if (call.result) definitions_.define(*call.result, site.value());
}

void Needs::link_effects(ir::FunctionId callee, Site site) {
  graph_.link(effects_ + callee, site.runs);
  graph_.link(effects_ + callee, effects_ + function_);
}

void Needs::add_defined_call(const ir::Call& call, ir::FunctionId callee, Site site) {
  link_effects(callee, site);
  graph_.link(site.value(), results_ + callee);
  graph_.when_needed(site.runs, [this, &call, callee, site] {
    const std::vector<ir::VariableId>& parameters = program_.functions[callee].parameters;
    for (std::size_t i = 0; i < std::min(parameters.size(), call.arguments.size()); ++i)
      graph_.link(variables_ + parameters[i], site.argument(i));
  });
}

void Needs::add_library_call(const ir::Call& call, const libc::Function& row, Site site) {
  if (always_matters(row.meaning) || (options_.keeps_stream_reads && reads_stream(row))) keep(site);
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const bool is_only_shown = row.meaning == libc::Meaning::output && row.use(i) == libc::Use::printed &&
                               !is_pointer(call.arguments[i].value->type);
    if (row.use(i) != libc::Use::ignored && !is_only_shown) graph_.link(site.runs, site.argument(i));
  }
  const bool frees = row.meaning == libc::Meaning::release || row.meaning == libc::Meaning::reallocate;
  if (!frees) return add_library_memory(call, row, site);
  if (!call.arguments.empty() && in_flight_.has_buffer(points_to_.cells(call.arguments[0].value, {}))) keep(site);
}

void Needs::add_library_memory(const ir::Call& call, const libc::Function& row, Site site) {
  if (const std::optional<LibraryCopy> copy = as_copy(row, call))
    return add_copy(copy->to, copy->from, copy->reach, site);
  for (const MemoryUse& use : memory_uses(row, call)) {
    const Cells cells = points_to_.cells(call, use);
    if (use.writes) add_write(call.arguments[use.argument].value, cells, site.runs, site);
    if (!use.reads) continue;
    if (in_flight_.conflicts_with_read(cells)) keep(site);
    if (row.meaning != libc::Meaning::output) link_cells(site.runs, cells);
  }
  if (row.meaning == libc::Meaning::options) link_cells(site.runs, points_to_.writable_by(call));
}

void Needs::add_unknown_call(const ir::Call& call, const ir::Function& callee, Site site) {
  const Cells cells = points_to_.writable_by(call);
  if (callee.takes_communicator || callee.never_returns || in_flight_.conflicts_with_write(cells)) keep(site);
  const Node written = graph_.add_nodes();
  graph_.link(written, site.runs);
  graph_.link(written, effects_ + function_);
  for (const Cell cell : cells) {
    graph_.link(pointers_in(cell), written);
    if (points_to_.holds_pointer(cell)) graph_.link(site.runs, pointers_in(cell));
  }
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const ir::Argument& argument = call.arguments[i];
    if (is_pointer(argument.value->type) || callee.takes_communicator) graph_.link(site.runs, site.argument(i));
    if (!is_pointer(argument.value->type)) continue;
    const Cells direct = points_to_.cells(argument.value, {});
    if (in_flight_.conflicts_with_read(direct)) keep(site);
    for (const Cell cell : direct)
      if (points_to_.holds_pointer(cell)) graph_.link(site.runs, pointers_in(cell));
  }
}

void Needs::add_mpi_call(const ir::Call& call, const mpi::Function& row, Site site) {
  const bool is_clock = row.operation == mpi::Operation::local && row.allowed_outside && row.parameters.empty();
  if (!is_clock) keep(site);
  for (std::size_t i = 0; i < std::min(row.parameters.size(), call.arguments.size()); ++i)
    if (row.parameters[i].role != mpi::Role::input) graph_.need(site.argument(i));

  std::vector<MemoryUse> buffers;
  for (const MemoryUse& use : memory_uses(row, call, program_.mpi)) {
    if (use.is_message)
      buffers.push_back(use);
    else if (use.reads)
      link_cells(site.runs, points_to_.cells(call, use));
  }
  if (row.has(mpi::Role::packed)) return add_packing(call, buffers);
  if (row.operation == mpi::Operation::file) return;
  for (const MemoryUse& buffer : buffers)
    add_transfer(call, row, buffer);
  if (const Cells window = window_memory(call, row, points_to_); !window.empty()) {
    add_sending(window_channel, window);
    add_receiving(window_channel, window);
  }
}

void Needs::add_packing(const ir::Call& call, const std::vector<MemoryUse>& buffers) {
  const Node content = graph_.add_nodes();
  for (const MemoryUse& buffer : buffers) {
    const Cells cells = points_to_.cells(call, buffer);
    if (buffer.reads)
      link_cells(content, cells);
    else
      for (const Cell cell : cells)
        graph_.link(content_of(cell), content);
  }
}

void Needs::add_transfer(const ir::Call& call, const mpi::Function& row, const MemoryUse& buffer) {
  const mpi::Role role = row.parameters[buffer.argument].role;
  const Cells cells = points_to_.cells(call, buffer);
  const ir::Expr* sent = argument_for(row, call, mpi::Role::send_buffer);
  const bool may_be_in_place =
      row.is_collective && role == mpi::Role::receive_buffer && sent != nullptr && points_to_.may_be_constant(*sent);
  if (buffer.reads || may_be_in_place) add_sending(channel_of(row, call, role, false), cells);
  if (!buffer.writes) return;
  const Channel channel = channel_of(row, call, role, true);
  if (!(options_.drops_floating_reductions && row.reduces() && channel.is_floating())) add_receiving(channel, cells);
}

void Needs::add_sending(const Channel& channel, const Cells& cells) {
  const Node content = graph_.add_nodes();
  link_cells(content, cells);
  if (options_.keeps_integer_messages && !channel.is_floating()) graph_.need(content);
  sendings_.push_back({channel, content});
}

void Needs::add_receiving(const Channel& channel, const Cells& cells) {
  const Node content = graph_.add_nodes();
  for (const Cell cell : cells)
    graph_.link(content_of(cell), content);
  graph_.when_needed(content, [this, channel] {
    std::erase_if(sendings_, [&](const Sending& sending) {
      if (sending.channel.may_match(channel)) graph_.need(sending.content);
      return graph_.is_needed(sending.content);
    });
  });
}

} // namespace partypes::slicing
