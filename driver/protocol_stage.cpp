#include "driver/protocol_stage.h"

#include "program/ir_walk.h"
#include "protocol-lang/parser.h"
#include "protocol-lang/resolve.h"
#include "support/reject.h"
#include "support/text_file.h"
#include "typechecker/protocol/conformance/conformance.h"
#include "typechecker/protocol/conformance/contract.h"
#include "typechecker/protocol/well_formed.h"

#include <algorithm>
#include <fmt/core.h>

namespace partypes {

std::string protocol_text(const std::string& path, const CheckRequest& request, const Location& named_at) {
  if (request.confine_includes && !request.unsaved.contains(path))
    reject(fmt::format("the file '{}' may not be read here", path), named_at, "give the protocol's text instead");
  return read_text_file(path, request.unsaved, named_at);
}

ProtocolStage::ProtocolStage(const std::string& path, const CheckRequest& request, const Location& named_at,
                             bool is_contract)
    : path_(path), text_(protocol_text(path, request, named_at)), protocol_(protocol::parse(text_, path)),
      is_contract_(is_contract) {}

void ProtocolStage::attach(const ir::Program& program) {
  std::set<std::string> bound, annotated;
  for (const ir::Function& function : program.functions) {
    if (!function.body) continue;
    ir::for_each_statement(*function.body, [&](const ir::Statement& statement) {
      const auto* binding = std::get_if<ir::BindVal>(&statement.node);
      if (binding != nullptr) bound.insert(binding->name);
      if (binding != nullptr && !binding->is_implicit) annotated.insert(binding->name);
    });
  }

  BadInput unbound;
  for (const protocol::Declaration& declaration : protocol_.declarations) {
    const std::string& name = declaration.name.text;
    if (declaration.kind != protocol::Declaration::Kind::val || bound.contains(name) ||
        bound.contains(protocol::element_name(name, 0)))
      continue;
    unbound.diagnostics.push_back(
        {.message = fmt::format(
             "the val `{}` is unbound: the program has no variable of that name where it communicates", name),
         .location = declaration.name.location,
         .help = fmt::format("give its value in the program, with `// partypes: val {} = EXPRESSION`", name)});
  }
  if (!unbound.diagnostics.empty()) throw unbound;
  observer_.emplace(protocol_, std::vector(annotated.begin(), annotated.end()));
}

simulator::Outcome ProtocolStage::simulate(const ir::Program& program, int size, const simulator::Options& options) {
  using simulator::Outcome;
  if (!allows_size(protocol_, size) || (ill_formed && size >= ill_formed->witness->size))
    return {.kind = Outcome::Kind::excluded, .exhaustive = true};
  simulator::Options observing = options;
  observing.observer = &*observer_;
  Outcome observed = simulator::simulate(program, size, observing);
  if (observed.kind != Outcome::Kind::fault || observed.diagnostic->code != Code::protocol_mismatch) return observed;

  // That the program also hangs, or fails in any other way of its own, matters more than where it departs.
  Outcome alone = simulator::simulate(program, size, options);
  if (alone.kind != Outcome::Kind::fault) return observed;
  const Diagnostic& departure = *observed.diagnostic;
  std::vector<Note>& notes = alone.diagnostic->notes;
  notes.push_back({departure.message, departure.location});
  std::ranges::copy_if(departure.notes, std::back_inserter(notes),
                       [&](const Note& note) { return note.location.file == path_; });
  return alone;
}

logic::Term ProtocolStage::prepare(skeleton::Skeleton& skeleton, logic::Term range, logic::Solver& solver) {
  outline_.emplace(protocol_, skeleton.size, encoding_, protocol::Outline::Farms::whole);
  protocol::Judgement form = check_well_formed(*outline_, range, solver);
  ill_formed = std::move(form.fault);
  doubts_ = std::move(form.doubts);
  expose_results(*outline_, skeleton);
  if (is_contract_) given = entry_condition(*outline_, skeleton);
  return range && outline_->sizes;
}

std::vector<Diagnostic> ProtocolStage::prove(proof::Proof& proof) {
  if (ill_formed) return {*ill_formed};
  if (proof.holds()) steps_ = prove_conformance(*outline_, proof);
  return doubts_;
}

void ProtocolStage::add_steps(std::vector<CallReport>& calls) const {
  for (CallReport& call : calls)
    for (auto [step, last] = steps_.equal_range(call.location); step != last; ++step)
      call.protocol_steps.push_back(step->second);
}

} // namespace partypes
