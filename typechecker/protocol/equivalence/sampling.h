#pragma once

#include "support/diagnostic.h"
#include "typechecker/protocol/outline.h"

namespace partypes::protocol {

/// Plays seeded runs of one protocol at this size to monitors of the other. Returns the first run that they reject.
/// `hints` are values worth trying for data and `val`s.
std::optional<Diagnostic> find_rejected_run(const Outline& played, const Outline& judge, int size,
                                            std::span<const logic::Integer> hints);

} // namespace partypes::protocol
