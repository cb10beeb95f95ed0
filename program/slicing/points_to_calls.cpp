#include "program/ir_walk.h"
#include "program/scalars.h"
#include "program/slicing/points_to.h"

namespace partypes::slicing {
namespace {

constexpr Reach one_pointer{.bytes = 8};

bool stores_pointer(const ir::Body& body) {
  bool found = false;
  ir::for_each_statement(body, [&](const ir::Statement& statement) {
    const auto* store = std::get_if<ir::Store>(&statement.node);
    found = found || (store != nullptr && is_pointer(store->value->type));
  });
  return found;
}

bool may_contain_pointer(const ir::Layout* layout) {
  if (layout == nullptr) return false;
  if (layout->kind == ir::Layout::Kind::array) return may_contain_pointer(layout->element.get());
  return layout->kind != ir::Layout::Kind::scalar || is_pointer(layout->scalar);
}

} // namespace

PointsTo::PointsTo(const ir::Program& program)
    : program_(program), nothing_(graph_.add_nodes()),
      variables_(graph_.add_nodes(static_cast<std::uint32_t>(program.variables.size()))),
      results_(graph_.add_nodes(static_cast<std::uint32_t>(program.functions.size()))), addressed_(graph_.add_nodes()) {
  wild_ = new_library_memory();
  constant_ = new_object(nullptr);
  reach(program.initialise, nullptr);
  reach(program.entry, nullptr);
  for (const ir::VariableId parameter : program.functions[program.entry].parameters)
    if (is_pointer(program.variables[parameter].layout->scalar))
      bind_parameter(parameter, memory_of_library(program.entry));
  // Solving finds the targets of indirect calls, and so reaches more functions.
  for (std::size_t next = 0; next < reached_.size(); graph_.solve())
    while (next < reached_.size())
      add_function(reached_[next++]);
}

void PointsTo::reach(ir::FunctionId function, const ir::Layout* result_pointee) {
  const std::optional<ir::Body>& body = program_.functions[function].body;
  if (!body || wanted_layouts_.contains(function)) return;
  wanted_layouts_.emplace(function, result_pointee != nullptr && !stores_pointer(*body) ? result_pointee : nullptr);
  reached_.push_back(function);
}

void PointsTo::add_function(ir::FunctionId function) {
  ir::for_each_statement(*program_.functions[function].body,
                         [&](const ir::Statement& statement) { add_statement(statement, function); });
}

void PointsTo::add_statement(const ir::Statement& statement, ir::FunctionId function) {
  if (const auto* assign = std::get_if<ir::Assign>(&statement.node)) {
    if (const Node value = node_of(assign->value); value != nothing_) graph_.flow(value, variables_ + assign->variable);
  } else if (const auto* stored = std::get_if<ir::Store>(&statement.node)) {
    if (const Node value = node_of(stored->value); value != nothing_)
      store(node_of(stored->address), {stored->value->type.bytes}, value);
  } else if (const auto* copied = std::get_if<ir::Copy>(&statement.node)) {
    copy(node_of(copied->to), node_of(copied->from), {copied->bytes});
  } else if (const auto* returned = std::get_if<ir::Return>(&statement.node)) {
    if (returned->value) graph_.flow(node_of(returned->value), results_ + function);
  } else if (const auto* call = std::get_if<ir::Call>(&statement.node)) {
    const bool is_typed = call->result_pointee && call->result_pointee->bytes > 1;
    const ir::Layout* pointee = is_typed ? call->result_pointee.get() : wanted_layouts_.at(function);
    if (const auto* direct = ir::as<ir::FunctionAddress>(call->callee))
      return add_call(*call, direct->function, pointee);
    graph_.listen(node_of(call->callee), [this, call, pointee](Target target) {
      if (const std::optional<ir::FunctionId> callee = object_at(target).function) add_call(*call, *callee, pointee);
    });
  }
}

void PointsTo::bind_parameter(ir::VariableId parameter, Node value) {
  if (value == nothing_) return;
  const bool is_value = program_.variables[parameter].storage == ir::Variable::Storage::value;
  graph_.flow(value, is_value ? variables_ + parameter : object_of_variable(parameter));
}

void PointsTo::give_result(const ir::Call& call, Node value) {
  if (call.result && may_hold_pointer(program_.variables[*call.result].layout->scalar))
    graph_.flow(value, variables_ + *call.result);
}

void PointsTo::add_call(const ir::Call& call, ir::FunctionId callee, const ir::Layout* result_pointee) {
  const ir::Function& function = program_.functions[callee];
  if (function.body) {
    reach(callee, result_pointee);
    for (std::size_t i = 0; i < std::min(function.parameters.size(), call.arguments.size()); ++i)
      bind_parameter(function.parameters[i], node_of(call.arguments[i].value));
    give_result(call, results_ + callee);
  } else if (function.mpi != nullptr) {
    add_mpi_call(call, *function.mpi);
  } else if (library_row(function) != nullptr) {
    add_library_call(call, callee, result_pointee);
  } else {
    add_unknown_call(call, callee);
  }
}

void PointsTo::add_mpi_call(const ir::Call& call, const mpi::Function& row) {
  const ir::Expr* memory = argument_for(row, call, mpi::Role::memory);
  if (row.variant == mpi::Variant::address && memory != nullptr) {
    graph_.flow(blurred(node_of(*memory)), addressed_);
    if (const ir::Expr* result = argument_for(row, call, mpi::Role::wide_result))
      store(node_of(*result), one_pointer, node_of(*memory));
  }
  if (const ir::Expr* place = argument_for(row, call, mpi::Role::new_memory)) {
    const Node made = pointer_to(new_object(nullptr));
    allocations_.emplace(&call, made);
    store(node_of(*place), one_pointer, made);
  }
}

PointsTo::Node PointsTo::memory_of_library(ir::FunctionId function) {
  const auto [found, is_new] = library_memory_.try_emplace(function);
  if (is_new) found->second = pointer_to(new_library_memory());
  return found->second;
}

PointsTo::Node PointsTo::library_result(const ir::Call& call, ir::FunctionId callee, const ir::Layout* result_pointee) {
  const libc::Function& row = *library_row(program_.functions[callee]);
  const auto argument = [&](std::size_t i) {
    return i < call.arguments.size() ? node_of(call.arguments[i].value) : nothing_;
  };
  switch (row.result) {
  case libc::Result::number: return nothing_;
  case libc::Result::first_argument: return argument(0);
  case libc::Result::library_memory: return memory_of_library(callee);
  case libc::Result::new_memory:
    // Sharing its cells with the old memory stands for the copy.
    return joined(pointer_to(new_object(result_pointee)),
                  row.meaning == libc::Meaning::reallocate ? argument(0) : nothing_);
  case libc::Result::inside: break;
  }
  const Node inside = moved(argument(row.use(1) == libc::Use::read ? 1 : 0), {});
  if (row.meaning != libc::Meaning::stateful) return inside;
  graph_.flow(inside, results_ + callee);
  return results_ + callee;
}

void PointsTo::add_library_call(const ir::Call& call, ir::FunctionId callee, const ir::Layout* result_pointee) {
  const libc::Function& row = *library_row(program_.functions[callee]);
  give_result(call, library_result(call, callee, result_pointee));
  const auto argument = [&](std::size_t i) { return node_of(call.arguments[i].value); };
  if (const std::optional<LibraryCopy> copied = as_copy(row, call))
    copy(node_of(copied->to), node_of(copied->from), copied->reach);
  // `getopt_long` follows pointers in its table, both to read names and to set flags.
  if (row.meaning == libc::Meaning::options) add_unknown_call(call, callee);
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (row.use(i) == libc::Use::end_pointer) store(argument(i), one_pointer, moved(argument(0), {}));
    if (row.use(i) == libc::Use::new_memory) store(argument(i), one_pointer, pointer_to(new_object(nullptr)));
    if (row.use(i) == libc::Use::callback) add_callbacks(call, argument(i), blurred(joined(argument(0), argument(1))));
  }
}

/// Every object that a chain of pointers leads to.
PointsTo::Node PointsTo::everything_from(Node start) {
  const Node all = graph_.add_nodes();
  graph_.flow(blurred(start), all);
  graph_.flow(blurred(loaded(all, {})), all);
  return all;
}

void PointsTo::add_unknown_call(const ir::Call& call, ir::FunctionId callee) {
  const ir::Function& function = program_.functions[callee];
  const auto [found, is_new] = escapes_.try_emplace(&call);
  if (is_new) found->second = {graph_.add_nodes(), graph_.add_nodes()};
  const Escape escape = found->second;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const ir::Argument& argument = call.arguments[i];
    if (!is_pointer(argument.value->type)) continue;
    const Node address = node_of(argument.value);
    const Node all = everything_from(address);
    const bool is_read_only = i < function.read_only_pointees.size() && function.read_only_pointees[i];
    graph_.flow(all, escape.reachable);
    graph_.flow(is_read_only ? everything_from(loaded(address, {})) : all, escape.writable);
    if (!is_read_only && may_contain_pointer(argument.pointee.get()))
      store(address, {argument.pointee->bytes}, memory_of_library(callee));
  }
  if (function.result && is_pointer(*function.result))
    give_result(call, joined(escape.reachable, memory_of_library(callee)));
  add_callbacks(call, escape.reachable, escape.reachable);
}

void PointsTo::add_callbacks(const ir::Call& call, Node functions, Node arguments) {
  const auto [found, is_new] = callbacks_.try_emplace(&call);
  if (is_new) found->second = graph_.add_nodes();
  graph_.flow(functions, found->second);
  graph_.listen(functions, [this, arguments](Target target) {
    const std::optional<ir::FunctionId> callback = object_at(target).function;
    if (!callback) return;
    reach(*callback, nullptr);
    for (const ir::VariableId parameter : program_.functions[*callback].parameters)
      bind_parameter(parameter, arguments);
  });
}

} // namespace partypes::slicing
