#pragma once

#include "program/skeleton.h"
#include "typechecker/proof/pairing.h"

#include <map>

namespace partypes::proof {

using logic::Substitution;
using logic::Term;
using skeleton::LoopId;
using skeleton::StepId;

/// One execution of a step.
struct Instance {
  StepId step = 0;
  Term rank;
  std::vector<Term> counters; ///< One for each of the step's frames.
};

/// Speaks of any rank's steps, by substituting into the skeleton.
class Instances {
public:
  explicit Instances(const skeleton::Skeleton& program);

  [[nodiscard]] const skeleton::Skeleton& program() const { return program_; }
  [[nodiscard]] const skeleton::Step& step(StepId id) const { return program_.steps[id]; }

  /// Over the skeleton's own variables.
  [[nodiscard]] Instance own(StepId id) const;
  /// Over variables that stand for the same things in all instances of this `copy`, and in no others.
  [[nodiscard]] Instance other(StepId id, int copy) const;

  /// The rank, then the counters of the loops around the step that were not unrolled.
  [[nodiscard]] std::vector<Term> variables(StepId id) const;
  /// The instance at which `variables` have these values.
  [[nodiscard]] Instance with_values(StepId id, std::span<const Term> values) const;
  /// The loops around the step that were not unrolled, outermost first.
  [[nodiscard]] std::vector<LoopId> loops(StepId id) const;
  /// All loops around the step, as the pairing sees them.
  [[nodiscard]] std::vector<Axis> axes(StepId id) const;
  [[nodiscard]] Term counter(const Instance& instance, LoopId loop) const;

  [[nodiscard]] Substitution binding(const Instance& instance) const;
  /// A term of the instance's step, at that instance. Null stays null.
  [[nodiscard]] Term at(Term term, const Instance& instance) const;
  [[nodiscard]] Term is_rank(Term rank) const;
  [[nodiscard]] Term happens(const Instance& instance) const;

  /// The disjoint ways in which `a` can come before `b` on one rank: in an earlier iteration of each common loop, and
  /// in the same one.
  [[nodiscard]] std::vector<Term> ways_to_precede(const Instance& a, const Instance& b) const;
  [[nodiscard]] Term precedes(const Instance& a, const Instance& b) const;
  /// How many of `loops` two steps have in common.
  [[nodiscard]] std::size_t common_loops(StepId a, StepId b) const;

  /// Whether the step after this post or collective waits for exactly it.
  [[nodiscard]] bool blocks(StepId post) const;
  [[nodiscard]] const std::vector<StepId>& waits_for(StepId post) const { return waits_[post]; }
  /// An instance that `wait` waits for, over the variables of `copy` where it waits for every iteration.
  [[nodiscard]] Instance awaited(const Instance& wait, int copy) const;

private:
  const skeleton::Skeleton& program_;
  std::vector<std::vector<StepId>> waits_;
};

/// The communicator of a post or collective.
const skeleton::Communicator& communicator_of(const skeleton::Step& step);

} // namespace partypes::proof
