#include "driver/contracts.h"

#include "driver/protocol_stage.h"
#include "mpi-models/contract_rows.h"
#include "program/ir_walk.h"
#include "protocol-lang/parser.h"
#include "protocol-lang/printer.h"
#include "typechecker/protocol/conformance/contract.h"

#include <algorithm>
#include <fmt/core.h>

namespace partypes {
namespace {

/// A function is checked with all ranks as its group, so there it cannot be told from `MPI_COMM_WORLD`.
std::vector<Diagnostic> uses_of_world(const ir::Program& program) {
  const auto is_communicator = [&](ir::VariableId id) {
    return program.variables[id].layout->spelling.ends_with("MPI_Comm");
  };
  if (std::ranges::none_of(program.functions[program.entry].parameters, is_communicator)) return {};
  std::vector<Diagnostic> uses;
  const auto look_at = [&](const ir::Statement& statement) {
    const mpi::Function* row = mpi_function_of(program, statement);
    if (row != nullptr && row->variant == mpi::Variant::abort) return;
    ir::for_each_expression(statement, [&](const ir::Expr& expression) {
      ir::for_each_part(expression, [&](const ir::Expr& part) {
        if (const auto* constant = ir::as<ir::IntegerConstant>(part);
            constant != nullptr && constant->value == mpi::comm_world)
          uses.push_back({Severity::warning, Code::unproved,
                          "a function with a contract and a communicator of its own may not use MPI_COMM_WORLD",
                          statement.location});
      });
    });
  };
  for (const ir::Function& function : program.functions)
    if (function.body) ir::for_each_statement(*function.body, look_at);
  return uses;
}

} // namespace

std::vector<Note> Contracts::add(const std::string& function, const Note& path) {
  protocol::Protocol read = protocol::parse(protocol_text(path.message, request_, path.location), path.message);
  const auto [entry, is_new] = contracts_.try_emplace(function, Contract{path, read});
  if (!is_new && print(entry->second.protocol) != print(read))
    throw BadInput{{{.message = fmt::format("`{}` has two different contracts", function),
                     .location = path.location,
                     .notes = {{"the other is named here", entry->second.path.location}}}}};
  return contract_vals(entry->second.protocol);
}

const Note* Contracts::path_of(const std::string& function) const {
  const auto found = contracts_.find(function);
  return found == contracts_.end() ? nullptr : &found->second.path;
}

std::vector<Diagnostic> Contracts::check_body(const std::string& function, proof::Obligations& obligations) const {
  CheckRequest alone = request_;
  alone.entry = function;
  alone.protocol.reset();
  alone.size_condition.reset();
  alone.smt_folder.reset();
  alone.infer_protocol = false;
  alone.recorded_events = 0;
  CheckResult result = check(alone);
  if (result.verdict == Verdict::bad_input) throw BadInput{result.diagnostics};
  if (result.verdict == Verdict::proved) {
    obligations.assumptions.insert(result.assumptions.begin(), result.assumptions.end());
    return {};
  }
  for (Diagnostic& reason : result.diagnostics) {
    reason.severity = Severity::warning;
    reason.notes.push_back(
        {fmt::format("in the check of `{}` against this contract", function), path_of(function)->location});
  }
  return result.diagnostics;
}

std::vector<Diagnostic> Contracts::prove(const ir::Program& program, proof::Proof& proof) const {
  proof::Obligations& obligations = proof.obligations;
  const skeleton::Skeleton& skeleton = obligations.instances.program();
  std::map<std::string, std::vector<proof::StepId>> calls;
  for (proof::StepId id = 0; id < skeleton.steps.size(); ++id)
    if (const skeleton::Step& step = skeleton.steps[id];
        std::holds_alternative<skeleton::Collective>(step.action) && is_contract_row(*step.mpi))
      calls[std::string(step.mpi->name)].push_back(id);

  std::vector<Diagnostic> reasons;
  if (request_.entry && path_of(*request_.entry) != nullptr) {
    protocol::prove_self_contained(obligations);
    reasons = uses_of_world(program);
  }
  for (const auto& [function, steps] : calls) {
    const Contract& contract = contracts_.at(function);
    protocol::Encoding encoding;
    const protocol::Outline outline(contract.protocol, logic::variable("size"), encoding);
    const bool is_followed = std::ranges::any_of(
        program.functions, [&](const ir::Function& one) { return one.body && one.name == function; });
    for (const proof::StepId step : steps) {
      prove_call(outline, step, request_.from_size_one ? 1 : 2, obligations);
      if (!is_followed) prove_call_isolated(outline, step, obligations);
    }
    if (!is_followed)
      obligations.assumptions.insert(
          fmt::format("`{0}` follows its contract {1}, as `--entry {0}` checks under the assumptions that it lists",
                      function, contract.path.message));
    else if (!request_.entry)
      std::ranges::move(check_body(function, obligations), std::back_inserter(reasons));
  }
  return reasons;
}

} // namespace partypes
