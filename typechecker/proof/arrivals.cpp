#include "typechecker/proof/arrivals.h"

#include "typechecker/proof/envelopes.h"

#include <algorithm>

namespace partypes::proof {

using namespace logic;
using skeleton::Arrival;

namespace {

void define(Symbol symbol, const std::vector<Term>& parameters, Term condition, Term value) {
  if (condition.is_false() || symbol.reached_from(condition) || symbol.reached_from(value)) return;
  symbol.add_axiom(parameters, implies(condition, eq(symbol(parameters), value)));
}

Term lies_in(const skeleton::Payload& payload, Term offset, ir::Scalar type) {
  return ge(offset, number(0)) && le(offset + type.bytes, payload.count * payload.element_bytes);
}

const End& end_at(const Family& family, StepId step) { return *std::ranges::find(family.ends, step, &End::step); }

Known sent(const Instances& instances, const Instance& sender, const Arrival& arrival, Term offset) {
  const skeleton::Post& send = post_of(instances, sender.step);
  // The offset may be over the receiver's variables, which the sender's must not replace.
  const Term place = variable("offset");
  Substitution binding = instances.binding(sender);
  binding.emplace_back(place, offset);
  const auto known = [&](Term condition, Term value) -> Known {
    return {substitute(condition, binding), substitute(value, binding)};
  };
  switch (arrival.part) {
  case Arrival::Part::source: return known(truth(true), send.communicator.local_rank);
  case Arrival::Part::tag: return known(truth(true), send.tag);
  case Arrival::Part::bytes: return known(truth(true), send.payload.count * send.payload.element_bytes);
  case Arrival::Part::data: break;
  }
  if (!send.content) return {truth(false), number(0)};
  return known(lies_in(send.payload, place, arrival.type), send.content(place, arrival.type));
}

} // namespace

Term took(const Instances& instances, const Instance& receive, const Instance& send, Term formula) {
  std::vector<Term> equations, who = instances.variables(receive.step);
  for (Term& term : who)
    term = instances.at(term, receive);
  for_each_subterm(formula, [&](Term term) {
    for (const Arrival& arrival : post_of(instances, receive.step).arrivals) {
      if (term.kind() != Kind::apply || term.symbol() != arrival.symbol) continue;
      std::vector<Term> arguments = who;
      arguments.insert(arguments.end(), {number(0), term.operands().back()});
      const Known known = sent(instances, send, arrival, arguments.back());
      equations.push_back(implies(known.condition, eq(arrival.symbol(arguments), known.value)));
    }
  });
  return all_of(equations);
}

Arrivals::Parameters Arrivals::parameters_of(StepId step) const {
  Parameters parameters{instances_.variables(step), from_, offset_};
  parameters.all.insert(parameters.all.end(), {parameters.from, parameters.offset});
  return parameters;
}

void Arrivals::define_received(const Family& family) {
  const End& end = family.receive();
  const skeleton::Post& receive = post_of(instances_, end.step);
  if (receive.arrivals.empty()) return;
  Term& defined = defined_.try_emplace(end.step, truth(false)).first->second;
  const Term condition = end.condition && !defined;
  defined = defined || end.condition;

  received_[end.step].push_back(end);
  if (const auto found = forwarded_.find(end.step); found != forwarded_.end()) {
    obligations_.require(end.condition, forwards(end, found->second), std::array{instances_.own(end.step)},
                         "this receive gets the same value on every rank");
    return;
  }
  const Parameters parameters = parameters_of(end.step);
  bool is_circular = false;
  for (const Arrival& arrival : receive.arrivals) {
    const Known known = sent(instances_, end.anchor, arrival, parameters.offset);
    is_circular = is_circular || arrival.symbol.reached_from(known.value);
    define(arrival.symbol, parameters.all, condition && known.condition, known.value);
  }
  if (is_circular) try_forwarding(end.step);
}

/// That the sender gives these values, if its own instances of this receive got them.
Term Arrivals::forwards(const End& end, std::span<const Term> values) const {
  const std::vector<Arrival>& arrivals = post_of(instances_, end.step).arrivals;
  const Parameters parameters = parameters_of(end.step);
  const auto by_induction = [&](Term term) {
    if (term.kind() != Kind::apply) return term;
    const auto arrival = std::ranges::find(arrivals, term.symbol(), &Arrival::symbol);
    if (arrival == arrivals.end()) return term;
    const Substitution binding = pairs_of(parameters.all, term.operands());
    return substitute(values[static_cast<std::size_t>(arrival - arrivals.begin())], binding);
  };
  Term all = truth(true);
  for (std::size_t i = 0; i < arrivals.size(); ++i) {
    if (arrivals[i].part == Arrival::Part::source) continue;
    if (!post_of(instances_, end.anchor.step).content) return truth(false);
    const Known known = sent(instances_, end.anchor, arrivals[i], offset_);
    all = all && rewrite(implies(known.condition, eq(known.value, values[i])), by_induction);
  }
  return all;
}

/// Where ranks pass a message on unchanged, all get what the first one sent, by induction on the time of arrival.
void Arrivals::try_forwarding(StepId step) {
  const std::vector<Arrival>& arrivals = post_of(instances_, step).arrivals;
  const std::vector<End>& ends = received_[step];
  const Parameters parameters = parameters_of(step);
  Instance origin = ends[0].anchor;
  if (mentions(origin.rank, instances_.program().rank)) origin.rank = number(0);
  std::vector<Term> values;
  for (const Arrival& arrival : arrivals) {
    const bool is_source = arrival.part == Arrival::Part::source;
    values.push_back(is_source ? arrival.symbol(parameters.all) : sent(instances_, origin, arrival, offset_).value);
    const auto is_reached = [&](const Arrival& other) { return other.symbol.reached_from(values.back()); };
    if (!is_source && std::ranges::any_of(arrivals, is_reached)) return;
  }
  for (const End& end : ends)
    if (!obligations_.solver.proves(implies(end.condition, forwards(end, values)))) return;
  for (std::size_t i = 0; i < arrivals.size(); ++i)
    define(arrivals[i].symbol, parameters.all, truth(true), values[i]);
  forwarded_[step] = std::move(values);
}

/// What the event `anchor` gives to the member with this local rank.
Known Arrivals::collected(FamilyId id, const Instance& anchor, Term to_local, const Arrival& arrival,
                          const Parameters& parameters) {
  const Family& family = events_.families[id];
  const mpi::Function& function = *instances_.step(anchor.step).mpi;
  if (function.variant == mpi::Variant::allreduce) {
    const auto [entry, is_new] = reductions_.try_emplace({id, arrival.type.kind, arrival.type.bytes});
    if (is_new) entry->second = Symbol::fresh("reduced");
    std::vector<Term> arguments = anchor.counters;
    arguments.insert(arguments.end(), {anchor.rank, parameters.offset});
    return {truth(true), entry->second(arguments)};
  }
  Known known{truth(false), number(0)};
  if (function.reduces() || function.flow == mpi::Flow::none || arrival.part != Arrival::Part::data) return known;
  const Term from =
      function.flow == mpi::Flow::root_to_all ? collective_of(instances_, anchor.step).root : parameters.from;
  const Term giver = instances_.at(world_rank(instances_, anchor.step, from), anchor);
  for (const End& end : family.ends) {
    const skeleton::Collective& call = collective_of(instances_, end.step);
    if (!call.content || instances_.step(end.step).mpi != &function) continue;
    const Instance instance = events_.end_of(instances_, end, anchor, giver);
    Substitution binding = instances_.binding(instance);
    binding.emplace_back(instances_.program().peer, to_local);
    const Term gives = is_end(instances_, end, instance, anchor) &&
                       substitute(lies_in(call.sent, parameters.offset, arrival.type), binding);
    const Term value = substitute(call.content(parameters.offset, arrival.type), binding);
    known = {known.condition || gives, known.condition.is_false() ? value : select(gives, value, known.value)};
  }
  return known;
}

/// The summariser took the result to depend only on the leader and the counters, so they must name one event.
void Arrivals::define_shared(StepId step, std::span<const FamilyId> families) {
  const skeleton::Collective& call = collective_of(instances_, step);
  const Instance own = instances_.own(step);
  const Parameters parameters = parameters_of(step);
  std::vector<std::pair<Instance, Term>> events; // Each family's, over the leader's rank, and where it is the one.
  Term earlier = truth(false);
  for (const FamilyId id : families) {
    const End& end = end_at(events_.families[id], step);
    Instance anchor = end.anchor;
    anchor.rank = own.rank;
    const Term applies = id == families.back() ? !earlier : !earlier && instances_.happens(anchor);
    earlier = earlier || applies;
    events.emplace_back(anchor, applies);

    Instance as_leader = own;
    as_leader.rank = call.communicator.leader;
    const Term is_the_one = instances_.at(applies, as_leader) &&
                            same_instance(end.anchor, anchor_of(instances_, End{.anchor = anchor}, as_leader));
    obligations_.require(end.condition, is_the_one, std::array{own},
                         "all ranks get the result of this " + obligations_.name_of(step) + " in the same iteration");
  }
  for (const Arrival& arrival : call.arrivals) {
    for (std::size_t i = 0; i < families.size(); ++i) {
      const auto& [anchor, applies] = events[i];
      const Known known = collected(families[i], anchor, number(0), arrival, parameters);
      define(arrival.symbol, parameters.all, applies && known.condition, known.value);
    }
  }
}

void Arrivals::define_collected(StepId step, std::span<const FamilyId> families) {
  const skeleton::Collective& call = collective_of(instances_, step);
  if (call.arrivals.empty()) return;
  if (call.is_shared) return define_shared(step, families);
  const Parameters parameters = parameters_of(step);
  Term earlier = truth(false);
  for (const FamilyId id : families) {
    const End& end = end_at(events_.families[id], step);
    if (instances_.step(end.anchor.step).mpi != instances_.step(step).mpi) continue;
    for (const Arrival& arrival : call.arrivals) {
      const Known known = collected(id, end.anchor, call.communicator.local_rank, arrival, parameters);
      define(arrival.symbol, parameters.all, !earlier && end.condition && known.condition, known.value);
    }
    earlier = earlier || end.condition;
  }
}

} // namespace partypes::proof
