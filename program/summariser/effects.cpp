#include "program/summariser/effects.h"

#include "mpi-models/table.h"
#include "program/c_library.h"
#include "program/ir_walk.h"
#include "program/scalars.h"
#include "support/add_once.h"

#include <algorithm>

namespace partypes::summariser {
namespace {

void merge(Effects& all, const Effects& more) {
  all.needs_inlining |= more.needs_inlining;
  all.varies |= more.varies;
  all.has_loop |= more.has_loop;
  all.writes_any_type |= more.writes_any_type;
  all.statements = std::min<std::size_t>(all.statements + more.statements, UINT32_MAX);
  for (const auto member : {&Effects::used, &Effects::written, &Effects::pointed_to})
    (all.*member).insert((more.*member).begin(), (more.*member).end());
  for (const ir::Scalar type : more.stored)
    add_once(all.stored, type);
}

bool fails(const ir::Call& call) {
  const auto* status = call.arguments.empty() ? nullptr : ir::as<ir::IntegerConstant>(call.arguments[0].value);
  return status != nullptr && status->value != 0;
}

bool jumps_out(const ir::Loop& loop) {
  std::set<ir::Label> inside{loop.label};
  bool jumps = false;
  ir::for_each_statement(loop.body, [&](const ir::Statement& statement) {
    if (const auto* block = std::get_if<ir::Block>(&statement.node)) inside.insert(block->label);
    if (const auto* inner = std::get_if<ir::Loop>(&statement.node)) inside.insert(inner->label);
    const auto* leave = std::get_if<ir::Leave>(&statement.node);
    jumps |= std::holds_alternative<ir::Return>(statement.node) || (leave != nullptr && !inside.contains(leave->label));
  });
  return jumps;
}

} // namespace

/// The effects of some statements, without those of the functions that they call.
class EffectTable::Collector {
public:
  Collector(const ir::Program& program, const ir::Body& body) : program_(program) {
    ir::for_each_statement(body, [this](const ir::Statement& statement) {
      ++effects_.statements;
      if (const ir::VariableId* variable = ir::defined_variable(statement)) effects_.written.insert(*variable);
      std::visit([&](const auto& node) { add(node, statement); }, statement.node);
    });
  }

  Own result() { return {std::move(effects_), std::move(callees_)}; }

private:
  template <class Node> void add(const Node& /*node*/, const ir::Statement& statement) {
    effects_.has_loop |= std::is_same_v<Node, ir::Loop>;
    effects_.needs_inlining |= std::is_same_v<Node, ir::Unmodelled> || std::is_same_v<Node, ir::BindVal>;
    ir::for_each_expression(statement, [this](const ir::Expr& expression) { examine(expression); });
  }

  void add(const ir::Store& store, const ir::Statement& /*statement*/) {
    examine(store.value);
    write(store.address, store.value->type);
  }

  void add(const ir::Copy& copy, const ir::Statement& /*statement*/) {
    access(copy.from);
    write(copy.to, std::nullopt);
  }

  void add(const ir::Clear& clear, const ir::Statement& /*statement*/) { write(clear.address, std::nullopt); }
  void add(const ir::Touch& touch, const ir::Statement& /*statement*/) { access(touch.address); }

  void add(const ir::Call& call, const ir::Statement& statement) {
    ir::for_each_expression(statement, [this](const ir::Expr& expression) { examine(expression); });
    const auto* callee = ir::as<ir::FunctionAddress>(call.callee);
    if (callee == nullptr)
      effects_.needs_inlining = effects_.writes_any_type = true;
    else if (!program_.functions[callee->function].body)
      add_external_call(program_.functions[callee->function], call);
  }

  void add_external_call(const ir::Function& callee, const ir::Call& call) {
    using libc::Meaning;
    using libc::Use;
    if (callee.mpi != nullptr) return add_mpi_call(*callee.mpi, call);
    const libc::Function* row = libc::find_function(callee.name);
    const Meaning meaning = row != nullptr ? row->meaning : Meaning::input;
    effects_.needs_inlining |= row == nullptr && (callee.takes_communicator || callee.never_returns);
    effects_.needs_inlining |= meaning == Meaning::unmodelled || meaning == Meaning::options ||
                               meaning == Meaning::stateful || (meaning == Meaning::exit && !fails(call));
    effects_.varies |= meaning == Meaning::input || (meaning == Meaning::output && call.result);
    effects_.writes_any_type |= row == nullptr;
    for (std::size_t i = 0; row != nullptr && i < call.arguments.size(); ++i)
      if (const Use use = row->use(i);
          use == Use::written || use == Use::updated || use == Use::new_memory || use == Use::end_pointer)
        write(call.arguments[i].value, std::nullopt);
  }

  void add_mpi_call(const mpi::Function& row, const ir::Call& call) {
    if (row.variant == mpi::Variant::abort) return;
    effects_.varies = true;
    effects_.needs_inlining |= !row.parameters.empty() || row.operation != mpi::Operation::local;
    for (std::size_t i = 0; i < std::min(row.parameters.size(), call.arguments.size()); ++i)
      if (row.parameters[i].access == mpi::Access::writes || row.parameters[i].access == mpi::Access::updates)
        write(call.arguments[i].value, std::nullopt);
  }

  void write(const ir::Expr& address, std::optional<ir::Scalar> type) {
    if (const std::optional<ir::VariableId> variable = access(address))
      effects_.written.insert(*variable);
    else if (type)
      add_once(effects_.stored, *type);
    else
      effects_.writes_any_type = true;
  }

  /// The variable that the address lies in, if it names one.
  std::optional<ir::VariableId> access(const ir::Expr& address) {
    if (const auto* whole = ir::as<ir::AddressOf>(address)) return *effects_.used.insert(whole->variable).first;
    const auto* part = ir::as<ir::Binary>(address);
    const bool is_part = part != nullptr && part->op == ir::BinaryOp::offset;
    examine(is_part ? part->right : address);
    return is_part ? access(part->left) : std::nullopt;
  }

  void examine(const ir::Expr& expression) {
    const auto* unary = ir::as<ir::Unary>(expression);
    effects_.varies |= ir::as<ir::Unknown>(expression) != nullptr ||
                       (unary != nullptr && unary->op == ir::UnaryOp::convert &&
                        unary->operand->type != expression->type && is_pointer(unary->operand->type));
    if (const auto* named = ir::as<ir::FunctionAddress>(expression)) callees_.insert(named->function);
    if (const auto* read = ir::as<ir::Read>(expression)) effects_.used.insert(read->variable);
    if (ir::as<ir::AddressOf>(expression) != nullptr) effects_.pointed_to.insert(*access(expression));
    if (const auto* load = ir::as<ir::Load>(expression))
      access(load->address);
    else
      ir::for_each_operand(*expression, [this](const ir::Expr& operand) { examine(operand); });
  }

  const ir::Program& program_;
  Effects effects_;
  std::set<ir::FunctionId> callees_;
};

const EffectTable::Own& EffectTable::own(ir::FunctionId function) {
  const auto [found, is_new] = own_.try_emplace(function);
  if (!is_new || !program_.functions[function].body) return found->second;
  Own& own = found->second = Collector(program_, *program_.functions[function].body).result();
  for (auto* variables : {&own.effects.used, &own.effects.written, &own.effects.pointed_to})
    std::erase_if(*variables, [this](ir::VariableId id) {
      const ir::Variable::Storage storage = program_.variables[id].storage;
      return storage == ir::Variable::Storage::value || storage == ir::Variable::Storage::stack;
    });
  return own;
}

/// Callees come first, so that only a recursion is searched more than once.
Effects EffectTable::with_callees(const Own& caller) {
  Effects all = caller.effects;
  std::set<ir::FunctionId> seen = caller.callees;
  for (std::vector<ir::FunctionId> pending(seen.begin(), seen.end()); !pending.empty();) {
    const ir::FunctionId next = pending.back();
    pending.pop_back();
    if (!functions_.contains(next)) of(next);
    const std::optional<Effects>& whole = functions_.at(next);
    merge(all, whole ? *whole : own(next).effects);
    if (whole) continue;
    std::ranges::copy_if(own(next).callees, back_inserter(pending),
                         [&](ir::FunctionId id) { return seen.insert(id).second; });
  }
  return all;
}

const Effects& EffectTable::of(ir::FunctionId function) {
  std::optional<Effects>& whole = functions_[function];
  if (!whole) whole = with_callees(own(function));
  return *whole;
}

const Effects& EffectTable::of(const ir::Loop& loop) {
  const auto [found, is_new] = loops_.try_emplace(&loop);
  if (is_new) {
    found->second = with_callees(Collector(program_, loop.body).result());
    found->second.has_loop = true;
    found->second.needs_inlining |= jumps_out(loop);
  }
  return found->second;
}

} // namespace partypes::summariser
