#include "typechecker/protocol/inference/names.h"

#include "protocol-lang/resolve.h"
#include "typechecker/proof/envelopes.h"
#include "typechecker/protocol/conformance/program_follower.h"
#include "typechecker/protocol/inference/spelling.h"

#include <algorithm>
#include <cctype>
#include <fmt/core.h>

namespace partypes::protocol::inference {

using namespace logic;
using proof::StepId;

Names::Names(proof::Proof& proof, Naming naming)
    : size(proof.obligations.instances.program().size), rank(variable("rank")), peer(variable("peer")),
      obligations_(proof.obligations), instances_(obligations_.instances) {
  for (const Term term : {size, rank, peer, encoding.log2(size)})
    writable_.insert(term.symbol().id());
  for (const proof::Family& family : proof.events.families)
    if (family.is_collective && naming != Naming::none) name_result(family);
  if (naming <= Naming::fixed) name_vals(naming);
}

std::string Names::unique(const std::string& wanted, const std::set<std::string>& taken) {
  const auto is_part = [](unsigned char c) { return c < 128 && (std::isalnum(c) != 0 || c == '_' || c == '.'); };
  const bool is_legal = !wanted.empty() && std::ranges::all_of(wanted, is_part) && std::isdigit(wanted.front()) == 0 &&
                        !wanted.ends_with('.');
  const std::string stem = is_legal ? wanted : "value";
  std::string name = stem;
  for (int suffix = 2; taken.contains(name) || std::ranges::count(reserved_words(), name) > 0; ++suffix)
    name = stem + std::to_string(suffix);
  return name;
}

Symbol Names::add_symbol(const std::string& name) {
  const Symbol symbol = Symbol::fresh(*taken_.insert(unique(name, taken_)).first);
  writable_.insert(symbol.id());
  return symbol;
}

Term Names::add_variable(const std::string& name) {
  const Term term = variable(name);
  writable_.insert(term.symbol().id());
  return term;
}

std::string Names::type_of(Term named, Term value, const std::string& base, const std::function<bool(Term)>& holds) {
  const auto accept = [&](const auto& claim) {
    if (!holds(claim(value))) return false;
    if (named.operands().empty())
      facts_ = facts_ && claim(named);
    else
      named.symbol().add_axiom({named.operands().begin(), named.operands().end()},
                               implies(gt(size, number(0)), claim(named)));
    return true;
  };
  const bool is_positive = accept([](Term x) { return gt(x, number(0)); });
  const bool is_natural = is_positive || accept([](Term x) { return ge(x, number(0)); });
  std::string type = base, refinement;
  const auto refine = [&](const char* text) { refinement += (refinement.empty() ? "" : " and ") + std::string(text); };
  if (is_natural && base == "integer")
    type = is_positive ? "positive" : "natural";
  else if (is_natural)
    refine(is_positive ? "x > 0" : "x >= 0");

  if (accept([&](Term x) { return eq(x % size, number(0)); }))
    refine("x % size = 0");
  else if (is_positive && named.operands().empty() && accept([&](Term x) { return eq(x * x, size); }))
    refine("x*x = size");
  else if (is_positive && accept([&](Term x) { return eq(size % x, number(0)); }))
    refine("size % x = 0");
  else if (is_natural && !holds(le(value, number(1))) && accept([&](Term x) { return lt(x, size); }))
    refine("x < size");
  return refinement.empty() ? type : fmt::format("{{x: {} | {}}}", type, refinement);
}

void Names::name_result(const proof::Family& family) {
  const StepId anchor = family.anchor();
  const CollectiveForm* form = form_of(*instances_.step(anchor).mpi);
  const skeleton::Collective& call = proof::collective_of(instances_, anchor);
  if (form == nullptr || !form->is_shared || call.communicator.leader != number(0)) return;
  const auto element = static_cast<std::int64_t>(call.received.element.as_constant().value_or(any_element));
  const std::optional<ir::Scalar> type = integer_type(element);
  if (!type) return;

  const bool is_scalar = call.received.count == number(1) && form->variant != mpi::Variant::allgather;
  for (const proof::End& end : family.ends) {
    const skeleton::Arrival* arrival = arrival_of(proof::collective_of(instances_, end.step), *type);
    if (arrival == nullptr) continue;
    std::vector<Term> counters = instances_.variables(end.step);
    counters.erase(counters.begin());
    const auto [result, is_new] = results_.try_emplace(anchor);
    if (is_new) result->second = {add_symbol(arrival->symbol.name()), std::string(word_for(datatype_words(), element))};
    readings_.try_emplace(arrival->symbol.id(), Reading{result->second.symbol, counters,
                                                        is_scalar ? Term() : call.received.count, type->bytes});
  }
  const auto result = results_.find(anchor);
  if (result == results_.end() || !is_scalar || !call.content || form->has_op || family.ends.size() > 1) return;
  proof::Instance root = instances_.own(anchor);
  root.rank = substitute(world_rank(instances_, anchor, call.root), {{root.rank, number(0)}});
  result->second.type =
      type_of(result->second.symbol({}), instances_.at(call.content(number(0), *type), root), result->second.type,
              [&](Term goal) { return obligations_.holds(instances_.happens(root), goal, std::array{root}); });
}

Term Names::value_at(StepId binding) const {
  return std::get<skeleton::Binding>(instances_.step(binding).action).value;
}

bool Names::holds_at(StepId binding, Term goal) {
  proof::Instance instance = instances_.own(binding);
  instance.rank = number(0);
  const Term is_reached = rounds_of(binding).second ? instances_.happens(instance) : truth(true);
  return obligations_.holds(is_reached, goal, std::array{instance});
}

std::pair<std::vector<Term>, std::optional<proof::LoopId>> Names::rounds_of(StepId binding) const {
  std::pair<std::vector<Term>, std::optional<proof::LoopId>> rounds;
  for (const proof::LoopId loop : instances_.loops(binding)) {
    const Term counter = instances_.program().loops[loop].counter;
    if (!mentions(value_at(binding), counter)) continue;
    rounds.first.push_back(counter);
    rounds.second = loop;
  }
  return rounds;
}

void Names::name_scalar(StepId binding, Naming naming) {
  const Term value = renamed(value_at(binding));
  const Symbol symbol = add_symbol(std::get<skeleton::Binding>(instances_.step(binding).action).name);
  const auto [counters, loop] = rounds_of(binding);
  const Term named = symbol(counters);
  if (loop) changing_.insert(symbol.id());
  const bool is_typed = !loop || naming == Naming::all;
  vals_.push_back(
      {symbol,
       type_of(named, value_at(binding), "integer", [&](Term goal) { return is_typed && holds_at(binding, goal); }),
       loop});
  replacements_.emplace_back(value, named);
}

/// Such as the dimensions of a grid of ranks.
void Names::name_array(const std::string& name, const std::map<std::string, StepId>& bindings) {
  std::vector<StepId> elements;
  while (bindings.contains(element_name(name, std::ssize(elements))))
    elements.push_back(bindings.at(element_name(name, std::ssize(elements))));
  if (elements.size() < 2) return;
  const Symbol symbol = add_symbol(name);
  Substitution replacements;
  Term positive = truth(true), product = number(1);
  std::string factors;
  for (const StepId element : elements) {
    const Term position = number(std::ssize(replacements));
    replacements.emplace_back(value_at(element), symbol({position}));
    positive = positive && gt(value_at(element), number(0));
    product = product * value_at(element);
    factors += fmt::format("{}x[{}]", factors.empty() ? "" : " * ", to_string(position));
  }
  const StepId last = std::ranges::max(elements);
  const bool is_positive = holds_at(last, positive), is_grid = is_positive && holds_at(last, eq(product, size));
  const std::string type = fmt::format("{}[{}]", is_positive ? "positive" : "integer", elements.size());
  vals_.push_back({symbol, is_grid ? fmt::format("{{x: {} | {} = size}}", type, factors) : type});

  product = number(1);
  for (const auto& [value, named] : replacements) {
    if (is_positive) facts_ = facts_ && gt(named, number(0));
    product = product * named;
  }
  if (is_grid) facts_ = facts_ && eq(product, size);
  std::ranges::sort(replacements, std::greater{}, [](const auto& entry) { return entry.first.id(); });
  for (const auto& [value, named] : replacements)
    if (!can_write(renamed(value))) replacements_.emplace_back(renamed(value), named);
}

void Names::name_vals(Naming naming) {
  std::map<std::string, StepId> latest;
  for (StepId id = 0; id < instances_.program().steps.size(); ++id) {
    const auto* binding = std::get_if<skeleton::Binding>(&instances_.step(id).action);
    if (binding == nullptr || mentions(binding->value, instances_.program().rank)) continue;
    if (rounds_of(id).second && (naming == Naming::fixed || binding->name.ends_with(']'))) continue;
    if (const auto [entry, is_new] = latest.try_emplace(binding->name, id); value_at(entry->second) != binding->value)
      entry->second = id;
  }
  // The simplest values first, so that what is made of them needs no name of its own; scalars before arrays.
  std::multimap<std::pair<std::uint32_t, bool>, std::string> in_turn;
  for (const auto& [name, step] : latest)
    in_turn.emplace(std::pair(value_at(step).id(), name.ends_with(']')), name);
  for (const auto& [turn, full_name] : in_turn) {
    const std::string name = full_name.substr(0, full_name.find('['));
    Substitution stand_ins;
    for (const Term counter : rounds_of(latest.at(full_name)).first)
      stand_ins.emplace_back(counter, rank);
    if (can_write(substitute(renamed(value_at(latest.at(full_name))), stand_ins)) || unique(name, taken_) != name)
      continue;
    if (name == full_name)
      name_scalar(latest.at(name), naming);
    else
      name_array(name, latest);
  }
}

Term Names::renamed(Term term) const {
  if (term.is_null()) return term;
  term = rewrite(term, [&](Term part) {
    const auto found = part.kind() == Kind::apply ? readings_.find(part.symbol().id()) : readings_.end();
    if (found == readings_.end()) return part;
    const Reading& reading = found->second;
    const std::span<const Term> arguments = part.operands();
    if (!std::ranges::equal(arguments.subspan(1, reading.counters.size()), reading.counters)) return part;
    if (reading.part.is_null()) return reading.name({});
    return reading.name({arguments.end()[-2] * reading.part + arguments.back() / number(reading.bytes)});
  });
  for (const auto& replacement : replacements_)
    term = substitute(term, {replacement});
  return term;
}

bool Names::can_write(Term term) const {
  return is_made_of(
      term, [&](Term part) { return changing_.contains(part.symbol().id()); },
      [&](Term part) { return writable_.contains(part.symbol().id()); });
}

const NamedValue* Names::result_of(StepId step) const {
  const auto found = results_.find(step);
  return found == results_.end() ? nullptr : &found->second;
}

} // namespace partypes::protocol::inference
