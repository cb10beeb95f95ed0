#pragma once

#include "typechecker/proof/prove.h"
#include "typechecker/protocol/outline.h"

namespace partypes::protocol {

/// Makes every collective whose result a protocol could name take that result in, even if the program never reads it.
/// Call before the skeleton is proved.
void expose_results(const Outline& outline, skeleton::Skeleton& program);

/// Proves that a program whose `proof` holds follows the protocol: their events are the same one for one, each fits,
/// and no rank waits for one before it has posted its ends of those that the protocol puts earlier. What is not proved
/// is added to the proof's failures. Returns the protocol's steps for each call, by the call's location.
std::multimap<Location, Note> prove_conformance(const Outline& outline, proof::Proof& proof);

} // namespace partypes::protocol
