#pragma once

#include "typechecker/protocol/well_formed.h"

namespace partypes::protocol {

/// Whether two well-formed protocols allow the same sizes in `range`, and at each of them ask the same of every rank.
/// The outlines must share their size and their encoding.
Judgement check_equivalent(const Outline& a, const Outline& b, Term range, logic::Solver& solver);

} // namespace partypes::protocol
