#pragma once

#include "typechecker/proof/instances.h"

/// Whom posts and collectives address, and what they carry.
namespace partypes::proof {

bool is_wildcard(const skeleton::Step& step);
const skeleton::Post& post_of(const Instances& instances, StepId step);
const skeleton::Collective& collective_of(const Instances& instances, StepId step);

/// The world rank of a local rank of the step's communicator, over the step's variables.
Term world_rank(const Instances& instances, StepId step, Term local);
/// The world rank that a post names; null for `MPI_ANY_SOURCE`.
Term peer_of(const Instances& instances, const Instance& post);
Term local_rank(const Instances& instances, const Instance& instance);
/// Whether the receive's tag admits the send's.
Term admits_tag(const Instances& instances, const Instance& receive, const Instance& send);
/// Whether the two posts evidently differ in communicator or tag. It makes no term, so all pairs may be asked.
bool are_strangers(const Instances& instances, StepId one, StepId other);
/// Whether MPI would let this receive match this send.
Term could_take(const Instances& instances, const Instance& receive, const Instance& send);

/// The part of a collective's payload that is for or from `other`.
skeleton::Payload part_for(const Instances& instances, const skeleton::Payload& payload, const Instance& own,
                           const Instance& other);
/// Whether the collective moves a part from one of its calls to the other.
Term flows(const Instances& instances, const Instance& from, const Instance& to);
/// Whether one call of a collective cannot return before the other is made, in any MPI library.
Term holds_back(const Instances& instances, const Instance& from, const Instance& to);

} // namespace partypes::proof
