#pragma once

#include "typechecker/protocol/conformance/doubt.h"
#include "typechecker/protocol/conformance/program_follower.h"

namespace partypes::protocol {

/// A match whose calls are to fit its event.
struct Fitting {
  const Outline& outline;
  const Alignment& alignment;
  const Match& match;
  proof::Obligations& obligations;
};

/// Proves that the calls of one family have the group, root, operator, lengths and values that the matched event asks
/// for. The peers, the tag and a message's datatype were settled by pairing.
std::optional<Doubt> prove_family_fit(const Fitting& fitting, const proof::Family& family);

/// Proves that a task farm has the master and workers of the matched `farm`, and each turn the messages of its role.
std::optional<Doubt> prove_farm_fit(const Fitting& fitting, proof::Farm& farm);

} // namespace partypes::protocol
