#include "typechecker/proof/prove.h"

#include "typechecker/proof/causality.h"
#include "typechecker/proof/envelopes.h"
#include "typechecker/proof/fit.h"
#include "typechecker/proof/matching.h"
#include "typechecker/proof/ordering.h"
#include "typechecker/proof/probes.h"

#include <algorithm>

namespace partypes::proof {

namespace {

/// A post whose every instance has a partner names a rank, which spares its checks the same arithmetic.
Term next_peer_exists(StepId check, const Obligations& obligations) {
  const Instances& instances = obligations.instances;
  StepId next = check;
  while (next < instances.program().steps.size() &&
         std::holds_alternative<skeleton::Check>(instances.step(next).action))
    ++next;
  const auto* post =
      next == instances.program().steps.size() ? nullptr : std::get_if<skeleton::Post>(&instances.step(next).action);
  if (post == nullptr || post->peer.is_null() || obligations.unproved.contains(next) ||
      instances.loops(next) != instances.loops(check))
    return logic::truth(true);
  return implies(instances.step(next).guard, instances.is_rank(peer_of(instances, instances.own(next))));
}

void prove_checks(Obligations& obligations) {
  const Instances& instances = obligations.instances;
  for (StepId id = 0; id < instances.program().steps.size(); ++id) {
    const auto* check = std::get_if<skeleton::Check>(&instances.step(id).action);
    if (check == nullptr) continue;
    const Instance instance = instances.own(id);
    if (obligations.holds(instances.happens(instance) && next_peer_exists(id, obligations), check->holds,
                          std::array{instance}))
      continue;
    if (const auto assumption = check->excuse ? check->excuse() : std::nullopt)
      obligations.assumptions.insert(*assumption);
    else
      obligations.require(instances.happens(instance), check->holds, std::array{instance}, check->claim);
  }
}

void check_trust(Obligations& obligations) {
  const std::optional<LoopId> loop = obligations.facts.wrongly_trusted();
  if (!loop) return;
  StepId first = 0;
  while (std::ranges::count(obligations.instances.loops(first), *loop) == 0)
    ++first;
  obligations.fail(logic::truth(true), std::array{first}, "the ranks go through this loop's iterations together");
}

} // namespace

Proof::Proof(skeleton::Skeleton& program, logic::Solver& solver, Options options)
    : obligations(program, solver, options) {
  fuse_probes(program, obligations);
  for (FarmShape& shape : find_farms(obligations.instances))
    farms.emplace_back(std::move(shape), program);
  const Races races(obligations);
  events = match_calls(races, obligations);
  for (Farm& farm : farms)
    farm.prove(events, obligations);
  check_trust(obligations);
  if (options.waived != Obligation::fit) prove_fit(events, obligations);
  prove_checks(obligations);
  prove_fences(races, events, obligations);
  prove_readiness(events, obligations);
  order = order_events(events, races, obligations);
}

} // namespace partypes::proof
