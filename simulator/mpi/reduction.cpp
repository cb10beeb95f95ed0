#include "simulator/machine/arithmetic.h"
#include "simulator/mpi/collectives.h"

namespace partypes::simulator {
namespace {

using ir::BinaryOp;

constexpr std::int64_t most_bytes_reduced = 1 << 16;

/// Integers wrap here, as they do in MPI libraries.
Value wrapping(Path& path, BinaryOp op, ir::Scalar type, Value a, Value b) {
  if (is_floating(type)) return apply(path, op, type, a, b);
  const ir::Scalar wide{type.bytes < 8 && is_signed(type) ? type.kind : ir::Scalar::Kind::unsigned_integer, 8};
  return convert(path, apply(path, op, wide, convert(path, a, type, wide), convert(path, b, type, wide)), wide, type);
}

Value combine(Path& path, std::int64_t op, ir::Scalar type, Value a, Value b) {
  const auto binary = [&](BinaryOp binary_op) { return apply(path, binary_op, type, a, b); };
  switch (op) {
  case mpi::op_max: return blend(path, type, binary(BinaryOp::less), b, a);
  case mpi::op_min: return blend(path, type, binary(BinaryOp::less), a, b);
  case mpi::op_sum: return wrapping(path, BinaryOp::add, type, a, b);
  case mpi::op_prod: return wrapping(path, BinaryOp::multiply, type, a, b);
  case mpi::op_land: return binary(BinaryOp::logical_and);
  case mpi::op_lor: return binary(BinaryOp::logical_or);
  case mpi::op_lxor: return differ(path, differ(path, a, {}), differ(path, b, {}));
  case mpi::op_band: return binary(BinaryOp::bit_and);
  case mpi::op_bor: return binary(BinaryOp::bit_or);
  default: return binary(BinaryOp::bit_xor);
  }
}

/// The pair at `offset` with the least or greatest value; of equal ones, that with the lower index.
void locate(Path& path, bool wants_least, const mpi::BasicType& pair, std::int64_t offset, const Contents& other,
            Contents& result) {
  const ir::Scalar type = *scalar_of(*mpi::find_basic_type(pair.first));
  const ir::Scalar index_type = *scalar_of(*mpi::find_basic_type(pair.second));
  const Value a = result.load(path, offset, type), b = other.load(path, offset, type);
  const Value i = result.load(path, offset + type.bytes, index_type),
              j = other.load(path, offset + type.bytes, index_type);
  const Value keeps = apply(path, BinaryOp::less, type, wants_least ? a : b, wants_least ? b : a);
  const Value tied = blend(path, index_type, apply(path, BinaryOp::less, index_type, i, j), i, j);
  result.store(offset, type, blend(path, type, keeps, a, b));
  result.store(
      offset + type.bytes, index_type,
      blend(path, index_type, apply(path, BinaryOp::equal, type, a, b), tied, blend(path, index_type, keeps, i, j)));
}

} // namespace

Data reduce(Path& path, std::int64_t op, const Datatype& type, const Data& a, const Data& b) {
  if (op == mpi::op_no_op) return a;
  if (op == mpi::op_replace) return b;
  if (a.unknown_length != plain || b.unknown_length != plain)
    return {.unknown_length = path.mix(a.unknown_length, b.unknown_length)};
  if (a.bytes.size() == 0 || a.bytes.wholly_unknown(path)) return a;
  if (b.bytes.wholly_unknown(path)) return b;

  const bool locates = op == mpi::op_minloc || op == mpi::op_maxloc;
  const std::optional<ir::Scalar> scalar = operand_type(*type.signature[0].basic);
  const bool is_modelled =
      mpi::is_predefined_op(op) && scalar && (locates ? type.predefined != nullptr : type.signature.size() == 1);
  if (!is_modelled || a.bytes.size() > most_bytes_reduced || a.bytes.size() != b.bytes.size())
    return {Contents(a.bytes.size(), path.unknown([] { return "the result of this reduction"; }))};

  Data result = a;
  const std::int64_t stride = locates ? type.size : scalar->bytes;
  path.spend(2 * a.bytes.size() / stride);
  for (std::int64_t offset = 0; offset < a.bytes.size(); offset += stride) {
    if (locates)
      locate(path, op == mpi::op_minloc, *type.predefined, offset, b.bytes, result.bytes);
    else
      result.bytes.store(
          offset, *scalar,
          combine(path, op, *scalar, a.bytes.load(path, offset, *scalar), b.bytes.load(path, offset, *scalar)));
  }
  return result;
}

} // namespace partypes::simulator
