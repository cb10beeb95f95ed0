#pragma once

#include "program/ir.h"

#include <array>

namespace partypes::frontend {

/// A program without its places, and without all that its entry does not reach.
struct Fingerprint {
  std::array<std::uint8_t, 32> hash{};
  std::vector<Location> places; ///< In two programs of one hash, those at one position correspond.
};

/// `context` is hashed with the program.
Fingerprint fingerprint_of(const ir::Program& program, std::string_view context);

} // namespace partypes::frontend
