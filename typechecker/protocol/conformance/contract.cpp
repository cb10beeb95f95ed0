#include "typechecker/protocol/conformance/contract.h"

#include "protocol-lang/walk.h"
#include "support/reject.h"
#include "typechecker/proof/envelopes.h"

#include <algorithm>
#include <fmt/core.h>

namespace partypes::protocol {
namespace {

using namespace logic;
using proof::Instance;
using proof::StepId;

/// That the group has one of the contract's sizes, and that these first `val`s are of their types.
Term precondition(const Outline& contract, Term size, std::span<const Term> values) {
  Term holds = contract.sizes;
  Substitution given{{contract.size, size}};
  for (std::size_t i = 0; i < values.size(); ++i) {
    holds = holds && contract.freedoms[i].meets;
    given.emplace_back(contract.freedoms[i].symbol({}), values[i]);
  }
  return substitute(holds, given);
}

/// Whether a wait for `post` surely comes between it and `call`.
Term is_over_before(const proof::Instances& instances, const Instance& post, const Instance& call) {
  Term is_over = truth(false);
  for (const StepId step : instances.waits_for(post.step)) {
    if (!std::get<skeleton::Wait>(instances.step(step).action).is_exact) continue;
    Instance wait = instances.own(step);
    wait.rank = post.rank;
    for (Term& counter : wait.counters)
      counter = substitute(counter, instances.binding(post));
    Term is_named = truth(true);
    const std::vector<Term>& named = std::get<skeleton::Wait>(instances.step(step).action).counters;
    for (std::size_t i = 0; i < named.size(); ++i)
      if (!named[i].is_null()) is_named = is_named && eq(instances.at(named[i], wait), post.counters[i]);
    is_over = is_over ||
              (instances.happens(wait) && is_named && instances.precedes(post, wait) && instances.precedes(wait, call));
  }
  return is_over;
}

} // namespace

std::vector<Note> contract_vals(const Protocol& contract) {
  std::vector<Note> vals;
  for_each_step(contract.body, [&](const Step& step) {
    const auto* val = std::get_if<Val>(&step.node);
    if (val == nullptr) return;
    if (&step != &contract.body.steps[vals.size()])
      reject("in a contract, each `val` comes before all other steps", step.location);
    if (Environment(contract, Value()).length(val->data) != Value(1))
      reject("in a contract, a `val` is one integer", val->data.location);
    vals.push_back({val->name.text, val->name.location});
  });
  return vals;
}

Term entry_condition(const Outline& contract, const skeleton::Skeleton& function) {
  const std::size_t count = contract_vals(contract.protocol).size();
  std::vector<Term> values;
  for (const skeleton::Step& step : function.steps)
    if (const auto* binding = std::get_if<skeleton::Binding>(&step.action);
        binding != nullptr && !binding->is_implicit && values.size() < count)
      values.push_back(binding->value);
  return precondition(contract, function.size, values);
}

void prove_call(const Outline& contract, StepId call, int least_size, proof::Obligations& obligations) {
  const proof::Instances& instances = obligations.instances;
  const skeleton::Collective& given = proof::collective_of(instances, call);
  const std::array reached{instances.own(call)};
  const Term size = given.communicator.size;
  const auto require = [&](Term goal, const std::string& claim, const Location& place) {
    obligations.require(instances.happens(reached[0]), goal, reached, claim,
                        {{"the contract asks for it here", place}});
  };
  require(ge(size, number(least_size)) && precondition(contract, size, {}),
          fmt::format("`{}` is called by a group of a size that its contract covers", obligations.name_of(call)),
          contract.protocol.name.location);
  for (std::size_t count = 1; count <= given.agree.size(); ++count) {
    const Freedom& val = contract.freedoms[count - 1];
    require(precondition(contract, size, std::span(given.agree).first(count)),
            fmt::format("the argument `{}` of `{}` is of the type that its contract gives it", val.symbol.name(),
                        obligations.name_of(call)),
            val.step->location);
  }
}

void prove_call_isolated(const Outline& contract, StepId call, proof::Obligations& obligations) {
  if (std::ranges::none_of(contract.events, [](const Event& event) { return event.form == nullptr; })) return;
  const proof::Instances& instances = obligations.instances;
  for (StepId id = 0; id < instances.program().steps.size(); ++id) {
    const auto* post = std::get_if<skeleton::Post>(&instances.step(id).action);
    if (post == nullptr || post->communicator.id != proof::communicator_of(instances.step(call)).id) continue;
    const bool is_wildcard = proof::is_wildcard(instances.step(id));
    if (instances.blocks(id) && !is_wildcard) continue;
    std::array calls{instances.other(call, 1), instances.other(id, 2)};
    calls[1].rank = calls[0].rank;
    const Term is_apart =
        implies(instances.precedes(calls[1], calls[0]), is_over_before(instances, calls[1], calls[0]));
    obligations.require(instances.happens(calls[0]) && instances.happens(calls[1]), is_apart && truth(!is_wildcard),
                        calls,
                        fmt::format("the messages of `{}` cannot mix with its caller's", obligations.name_of(call)));
  }
}

void prove_self_contained(proof::Obligations& obligations) {
  const proof::Instances& instances = obligations.instances;
  for (StepId id = 0; id < instances.program().steps.size(); ++id) {
    const skeleton::Step& step = instances.step(id);
    const auto forbid = [&](const char* claim) {
      obligations.require(instances.happens(instances.own(id)), truth(false), std::array{instances.own(id)}, claim);
    };
    if (!std::holds_alternative<skeleton::Post>(step.action) &&
        !std::holds_alternative<skeleton::Collective>(step.action))
      continue;
    if (step.mpi->variant == mpi::Variant::finalize)
      forbid("this function leaves MPI running, as one with a contract must");
    if (proof::is_wildcard(step)) forbid("this wildcard takes no message of the caller's, as a contract promises");
  }
}

} // namespace partypes::protocol
