#pragma once

#include "mpi-models/constants.h"
#include "program/ir.h"

namespace partypes {

inline constexpr ir::Scalar char_type{ir::Scalar::Kind::signed_integer, 1};
inline constexpr ir::Scalar byte_type{ir::Scalar::Kind::unsigned_integer, 1};
inline constexpr ir::Scalar int_type{ir::Scalar::Kind::signed_integer, 4};
inline constexpr ir::Scalar long_type{ir::Scalar::Kind::signed_integer, 8};
inline constexpr ir::Scalar double_type{ir::Scalar::Kind::floating, 8};
inline constexpr ir::Scalar pointer_type{ir::Scalar::Kind::pointer, 8};

constexpr bool is_signed(ir::Scalar type) { return type.kind == ir::Scalar::Kind::signed_integer; }
constexpr bool is_integer(ir::Scalar type) {
  return is_signed(type) || type.kind == ir::Scalar::Kind::unsigned_integer;
}
constexpr bool is_pointer(ir::Scalar type) { return type.kind == ir::Scalar::Kind::pointer; }
constexpr bool is_floating(ir::Scalar type) { return type.kind == ir::Scalar::Kind::floating; }

/// The C type of a basic datatype's values, if they are numbers.
std::optional<ir::Scalar> scalar_of(const mpi::BasicType& type);

} // namespace partypes
