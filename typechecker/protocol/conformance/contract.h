#pragma once

#include "typechecker/proof/prove.h"
#include "typechecker/protocol/outline.h"

/// A protocol as the contract of a function. Its header and its leading `val`s are what each call must meet, and its
/// other steps are what the function then does.
namespace partypes::protocol {

/// The `val`s' names and places. Throws `BadInput` if one is no scalar, or comes after another step.
std::vector<Note> contract_vals(const Protocol& contract);

/// What the function may assume of its parameters, which its first annotated bindings give.
Term entry_condition(const Outline& contract, const skeleton::Skeleton& function);

/// Proves that a call meets the precondition, with a group of `least_size` or more.
void prove_call(const Outline& contract, proof::StepId call, int least_size, proof::Obligations& obligations);

/// For a function whose body is not followed: proves that no message of the caller's can mix with its own.
void prove_call_isolated(const Outline& contract, proof::StepId call, proof::Obligations& obligations);

/// For the function's own check: proves that it does nothing that a caller who knows only the contract would miss.
void prove_self_contained(proof::Obligations& obligations);

} // namespace partypes::protocol
