#pragma once

#include "program/ir.h"
#include "program/scalars.h"

#include <bit>

namespace partypes::simulator {

/// Names what `Path` knows of a value beyond its bits.
using ShadowId = std::uint32_t;
inline constexpr ShadowId plain = 0;         ///< Follows from the size and the program's constants.
inline constexpr ShadowId uninitialised = 1; ///< Only a copy keeps this. Anything computed from it is merely unknown.

/// A C scalar. An integer is extended as its type says, and any floating value is held as a `double`.
struct Value {
  std::int64_t bits = 0;
  ShadowId shadow = plain;

  [[nodiscard]] double real() const { return std::bit_cast<double>(bits); }
  [[nodiscard]] Value with(std::int64_t other_bits) const { return {other_bits, shadow}; }
  static Value of_real(double real, ShadowId shadow = plain) { return {std::bit_cast<std::int64_t>(real), shadow}; }
};

/// The low bytes of `bits`, extended as an integer type says.
constexpr std::int64_t extend(std::int64_t bits, ir::Scalar type) {
  if (type.bytes >= 8) return bits;
  const int unused = 64 - 8 * type.bytes;
  const std::uint64_t high = static_cast<std::uint64_t>(bits) << unused;
  return is_signed(type) ? static_cast<std::int64_t>(high) >> unused : static_cast<std::int64_t>(high >> unused);
}

} // namespace partypes::simulator
