#include "typechecker/protocol/conformance/program_follower.h"

#include "program/scalars.h"
#include "protocol-lang/resolve.h"
#include "typechecker/proof/envelopes.h"
#include "typechecker/proof/equations.h"

#include <algorithm>

namespace partypes::protocol {

using namespace logic;
using proof::Instance;
using proof::StepId;

std::optional<ir::Scalar> integer_type(std::int64_t element) {
  return holds_integers(element) ? scalar_of(*mpi::find_basic_type(element)) : std::nullopt;
}

const skeleton::Arrival* arrival_of(const skeleton::Collective& call, ir::Scalar type) {
  const auto found = std::ranges::find_if(call.arrivals, [&](const skeleton::Arrival& arrival) {
    return arrival.part == skeleton::Arrival::Part::data && arrival.type == type;
  });
  return found == call.arrivals.end() ? nullptr : &*found;
}

proof::Farm* farm_at(proof::Proof& proof, StepId step) {
  const auto found =
      std::ranges::find(proof.farms, step, [](const proof::Farm& farm) { return farm.shape().posts.front(); });
  return found == proof.farms.end() ? nullptr : &*found;
}

const CollectiveForm* form_at(proof::Proof& proof, StepId step) {
  return farm_at(proof, step) != nullptr ? &farm_form() : form_of(*proof.obligations.instances.step(step).mpi);
}

Term is_fellow(const skeleton::Skeleton& program, const skeleton::Communicator& communicator, Term other) {
  const Substitution there{{program.rank, other}};
  return substitute(communicator.member, there) && eq(substitute(communicator.leader, there), communicator.leader);
}

ProgramFollower::ProgramFollower(const Outline& outline, proof::Proof& proof)
    : outline_(outline), proof_(proof), obligations_(proof.obligations), instances_(obligations_.instances),
      program_(instances_.program()) {
  std::map<StepId, std::vector<proof::FamilyId>> by_anchor;
  for (proof::FamilyId id = 0; id < proof.events.families.size(); ++id) {
    const proof::Family& family = proof.events.families[id];
    if (!family.is_collective || form_at(proof, family.anchor()) != nullptr) by_anchor[family.anchor()].push_back(id);
  }
  for (auto& [step, families] : by_anchor)
    anchors_.push_back({step, std::move(families)});
  for (StepId id = 0; id < program_.steps.size(); ++id)
    if (const auto* binding = std::get_if<skeleton::Binding>(&program_.steps[id].action))
      bindings_.emplace(binding->name, id);
}

StepId ProgramFollower::step_of(std::size_t site) const {
  return site < anchors_.size() ? anchors_[site].step : static_cast<StepId>(program_.steps.size() - 1);
}

std::vector<proof::Site> ProgramFollower::sites() const {
  std::vector<proof::Site> all;
  for (const Anchor& anchor : anchors_) {
    const skeleton::Step& step = instances_.step(anchor.step);
    const Instance own = instances_.own(anchor.step);
    proof::Site site{instances_.variables(anchor.step), instances_.axes(anchor.step), instances_.happens(own)};
    if (const auto* post = std::get_if<skeleton::Post>(&step.action)) {
      site.key = key_of(nullptr, own.rank, peer_of(instances_, own), post->payload.element, post->tag);
    } else {
      site.exists = site.exists && eq(own.rank, proof::communicator_of(step).leader);
      site.key = key_of(form_at(proof_, anchor.step), own.rank, {}, {}, {});
    }
    site.unpaired = site.exists;
    all.push_back(std::move(site));
  }
  return all;
}

Term ProgramFollower::facts(Term query, std::size_t site, std::span<const Term> instance) {
  if (!instance.empty())
    return obligations_.facts.known(query, std::array{instances_.with_values(step_of(site), instance)});
  Instance anywhere = instances_.own(step_of(site));
  anywhere.rank = outline_.rank;
  return obligations_.facts.settled(query, anywhere, {}, 0);
}

std::vector<StepId> ProgramFollower::bindings_of(const std::string& name) const {
  std::vector<StepId> implicit, annotated;
  for (auto [entry, last] = bindings_.equal_range(name); entry != last; ++entry)
    (binding_at(entry->second).is_implicit ? implicit : annotated).push_back(entry->second);
  return annotated.empty() ? implicit : annotated;
}

const skeleton::Binding& ProgramFollower::binding_at(StepId step) const {
  return std::get<skeleton::Binding>(instances_.step(step).action);
}

/// The last before the next site, or else the first.
std::optional<Instance> ProgramFollower::choose_binding(const std::string& name, const Scope& scope,
                                                        std::size_t next_site, const Alignment& so_far) const {
  const std::vector<StepId> steps = bindings_of(name);
  if (steps.empty()) return std::nullopt;
  const auto after = std::ranges::upper_bound(steps, step_of(next_site));
  const StepId step = after == steps.begin() ? *after : after[-1];

  Instance instance = instances_.own(step);
  const std::vector<proof::Axis> axes = instances_.axes(step);
  for (Term& counter : instance.counters) {
    counter = so_far.transferred(counter, axes, scope);
    if (counter.is_null()) counter = number(0);
  }
  const Term likely = proof::isolate(instances_.step(step).guard, program_.rank).value_or(number(0));
  instance.rank = scope.colour.is_null() ? instances_.at(likely, instance) : outline_.rank;
  return instance;
}

Term ProgramFollower::value_of(const Freedom& val, std::size_t next_site, const Alignment& so_far) {
  const std::string& name = val.symbol.name();
  const Integer length = val.extent.as_constant().value_or(0);
  std::vector<Instance> chosen;
  Term value;
  for (std::int64_t position = 0; position < length; ++position) {
    const auto instance =
        choose_binding(length == 1 ? name : element_name(name, position), val.scope, next_site, so_far);
    if (!instance) return {};
    const Term element = instances_.at(binding_at(instance->step).value, *instance);
    if (mentions(element, program_.rank)) return {};
    value = value.is_null() ? element : select(eq(outline_.position, number(position)), element, value);
    chosen.push_back(*instance);
  }
  chosen_.insert_or_assign(&val, std::move(chosen));
  return value;
}

std::pair<Term, Term> ProgramFollower::result_of(std::size_t site, const Event& event, Term position) {
  const StepId step = step_of(site);
  const skeleton::Collective& call = proof::collective_of(instances_, step);
  const bool gathers = event.form->variant == mpi::Variant::allgather;
  const Term part = substitute(call.received.count, {{program_.peer, number(0)}});
  const Term length = gathers ? part * call.communicator.size : part;
  const std::optional<ir::Scalar> type = integer_type(event.data->element);
  if (!type) return {number(0), length};
  const skeleton::Arrival* arrival = arrival_of(call, *type);
  if (arrival == nullptr) return {};
  std::vector<Term> arguments = instances_.variables(step);
  if (call.is_shared) arguments.front() = call.communicator.leader;
  arguments.push_back(gathers ? position / part : number(0));
  arguments.push_back((gathers ? position % part : position) * type->bytes);
  return {arrival->symbol(std::move(arguments)), length};
}

Term ProgramFollower::leader_of(const Freedom& split, std::size_t site, const Alignment& so_far) {
  const skeleton::Step& step = instances_.step(step_of(site));
  if (!std::holds_alternative<skeleton::Collective>(step.action)) return {};
  const skeleton::Communicator& communicator = proof::communicator_of(step);
  const auto carried_over = [&](Term term) {
    term = so_far.transferred(term, instances_.axes(step_of(site)), split.scope);
    return term.is_null() ? term : substitute(term, {{program_.rank, outline_.rank}});
  };
  const Term fellow = carried_over(communicator.member && is_fellow(program_, communicator, outline_.owner));
  if (fellow.is_null()) return {};
  const Scope& scope = split.scope;
  const Term differs =
      so_far.resolved(scope.guard && scope.known && ge(scope.colour, number(0)) && outline_.is_rank(outline_.owner) &&
                      ne(fellow, outline_.in_group(scope, outline_.owner)));
  return obligations_.solver.proves(!(differs && facts(differs, site, {}))) ? carried_over(communicator.leader)
                                                                            : Term();
}

Term ProgramFollower::must_finish() {
  const Term rank = variable("succeeding");
  std::vector<Term> ways;
  for (StepId id = 0; id < program_.steps.size(); ++id) {
    const auto* end = std::get_if<skeleton::End>(&program_.steps[id].action);
    if (end == nullptr) continue;
    Instance instance = instances_.other(id, 1);
    instance.rank = rank;
    ways.push_back(instances_.happens(instance) && eq(instances_.at(end->status, instance), number(0)));
  }
  return ways.empty() ? truth(true) : any_of(ways);
}

} // namespace partypes::protocol
