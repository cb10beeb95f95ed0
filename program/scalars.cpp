#include "program/scalars.h"

namespace partypes {

std::optional<ir::Scalar> scalar_of(const mpi::BasicType& type) {
  const auto bytes = static_cast<std::uint8_t>(type.bytes);
  using Kind = mpi::BasicType::Kind;
  switch (type.kind) {
  case Kind::signed_integer:
  case Kind::address:
  case Kind::character: return ir::Scalar{ir::Scalar::Kind::signed_integer, bytes};
  case Kind::unsigned_integer:
  case Kind::logical: return ir::Scalar{ir::Scalar::Kind::unsigned_integer, bytes};
  case Kind::floating: return ir::Scalar{ir::Scalar::Kind::floating, bytes};
  case Kind::complex:
  case Kind::byte:
  case Kind::packed:
  case Kind::pair: break;
  }
  return std::nullopt;
}

} // namespace partypes
