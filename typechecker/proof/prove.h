#pragma once

#include "typechecker/proof/events.h"
#include "typechecker/proof/farm.h"

namespace partypes::proof {

/// The proof rule of docs/architecture.md, applied to one skeleton. The solver must already assume the range of sizes.
///
/// It defines the skeleton's `Arrival` symbols and fuses each probe with its receive, so a skeleton is proved once.
class Proof {
public:
  Proof(skeleton::Skeleton& program, logic::Solver& solver, Options options = {});

  /// Whether no run has a fault, provided that the skeleton has no gaps.
  [[nodiscard]] bool holds() const { return obligations.failures.empty(); }

  Obligations obligations;
  Events events;
  Order order;
  std::vector<Farm> farms;
};

} // namespace partypes::proof
