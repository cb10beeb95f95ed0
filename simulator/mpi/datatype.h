#pragma once

#include "mpi-models/constants.h"
#include "simulator/machine/path.h"

namespace partypes::simulator {

struct Datatype;
using DatatypePtr = std::shared_ptr<const Datatype>;

/// A type map, flattened.
struct Datatype {
  /// Adjacent elements of one basic type, which is never a pair.
  struct Block {
    const mpi::BasicType* basic = nullptr;
    std::int64_t count = 0;
    std::int64_t offset = 0;

    [[nodiscard]] std::int64_t end() const { return offset + count * basic->bytes; }
  };
  std::vector<Block> blocks;
  std::vector<Block> signature; ///< `blocks` as if they were packed.
  std::int64_t size = 0;
  std::int64_t lower = 0, upper = 0; ///< The bounds that give the extent.
  bool has_set_bounds = false;
  const mpi::BasicType* predefined = nullptr;
  std::int64_t handle = 0;
  Location made_at;
  ShadowId shadow = plain; ///< Of the arguments that made it.

  static const DatatypePtr& of(const mpi::BasicType& basic);

  [[nodiscard]] std::int64_t extent() const { return upper - lower; }
  /// Whether any number of them lie end to end without a gap.
  [[nodiscard]] bool is_dense() const { return blocks.size() == 1 && size == extent(); }
  [[nodiscard]] std::string name() const;

  /// Adds `count` of `part`, one extent apart.
  void append(Path& path, const Datatype& part, std::int64_t count, std::int64_t offset);
};

/// As in "3 MPI_INT".
std::string describe(std::int64_t count, const Datatype& type);

struct SignatureClash {
  std::int64_t index = 0;
  const mpi::BasicType *first = nullptr, *second = nullptr;
};

/// The first place within `bytes` where endless repeats of the two types differ. `MPI_PACKED` matches anything.
std::optional<SignatureClash> find_clash(const Datatype& first, const Datatype& second, std::int64_t bytes);

/// Like `scalar_of`, with bytes as numbers.
std::optional<ir::Scalar> operand_type(const mpi::BasicType& basic);

} // namespace partypes::simulator
