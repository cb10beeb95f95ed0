#include "frontend/link/call_graph.h"

#include "frontend/ir_builder.h"
#include "frontend/ir_edit.h"
#include "mpi-models/table.h"

namespace partypes::frontend {
namespace {

std::set<ir::FunctionId> closure(std::vector<ir::FunctionId> pending,
                                 const std::vector<std::set<ir::FunctionId>>& edges) {
  std::set<ir::FunctionId> found;
  while (!pending.empty()) {
    const ir::FunctionId next = pending.back();
    pending.pop_back();
    if (found.insert(next).second) pending.insert(pending.end(), edges[next].begin(), edges[next].end());
  }
  return found;
}

} // namespace

CallGraph::CallGraph(ir::Program& program)
    : program_(program), callees_(program.functions.size()), callers_(program.functions.size()) {
  std::vector<std::pair<ir::FunctionId, const ir::Call*>> calls;
  for (ir::FunctionId id = 0; id < program.functions.size(); ++id) {
    if (!program.functions[id].body) continue;
    for_each_statement(*program.functions[id].body, [&](ir::Statement& statement) {
      const auto* call = std::get_if<ir::Call>(&statement.node);
      if (call != nullptr) calls.emplace_back(id, call);
      for_each_expression(statement, [&](ir::Expr& operand) {
        if (call != nullptr && &operand == &call->callee && as<ir::FunctionAddress>(operand) != nullptr) return;
        for_each_part(operand, [&](const ir::Expr& part) {
          if (const auto* code = as<ir::FunctionAddress>(part)) address_taken_.insert(code->function);
        });
      });
    });
  }
  for (const auto& [caller, call] : calls)
    for (const ir::FunctionId callee : callees(*call)) {
      callees_[caller].insert(callee);
      callers_[callee].insert(caller);
    }
}

std::vector<ir::FunctionId> CallGraph::callees(const ir::Call& call) const {
  const auto* direct = as<ir::FunctionAddress>(call.callee);
  if (direct == nullptr) return {address_taken_.begin(), address_taken_.end()};
  std::vector<ir::FunctionId> found{direct->function};
  if (!program_.functions[direct->function].body)
    for (const ir::Argument& argument : call.arguments)
      if (const auto* callback = as<ir::FunctionAddress>(argument.value)) found.push_back(callback->function);
  return found;
}

std::set<ir::FunctionId> CallGraph::reachable_from(ir::FunctionId start) const { return closure({start}, callees_); }

std::set<ir::FunctionId> CallGraph::reaching(const std::function<bool(const ir::Function&)>& matches) const {
  std::vector<ir::FunctionId> seeds;
  for (ir::FunctionId id = 0; id < program_.functions.size(); ++id)
    if (matches(program_.functions[id])) seeds.push_back(id);
  return closure(std::move(seeds), callers_);
}

bool is_ordered_mpi(const ir::Function& function) {
  if (function.mpi == nullptr) return !function.body && function.takes_communicator;
  const mpi::Variant variant = function.mpi->variant;
  return function.mpi->operation != mpi::Operation::local && variant != mpi::Variant::abort &&
         variant != mpi::Variant::rank && variant != mpi::Variant::size;
}

const ir::Function* library_callee(const ir::Program& program, const ir::Statement& statement) {
  const ir::FunctionAddress* direct = direct_callee(statement);
  return direct != nullptr && !program.functions[direct->function].body ? &program.functions[direct->function]
                                                                        : nullptr;
}

} // namespace partypes::frontend
