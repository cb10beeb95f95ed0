#pragma once

#include "logic/solver.h"
#include "support/diagnostic.h"
#include "typechecker/protocol/outline.h"

namespace partypes::protocol {

/// A step of the narrower protocol, or else of the wider, that was not shown to have its like in the other.
struct Gap {
  Note note;
  Term situation; ///< Where it may have none.
};

/// Tries to prove that whatever follows `narrow` also follows `wide`, at the sizes that the solver assumes: the same
/// events in the same order on each rank, with data of a subtype. Empty if that is proved.
std::optional<Gap> prove_subtype(const Outline& narrow, const Outline& wide, logic::Solver& solver);

/// The `val` of `outline` that stands for this one of `other`: the one of its name where both have the same names, and
/// else the one in the same place. Null if there is none.
const Freedom* counterpart(const Outline& outline, const Outline& other, const Freedom& val);

} // namespace partypes::protocol
