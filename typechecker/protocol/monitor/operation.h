#pragma once

#include "mpi-models/table.h"
#include "support/diagnostic.h"
#include "typechecker/protocol/value.h"

namespace partypes::protocol {

/// One buffer argument.
struct Transfer {
  std::int64_t element = any_element; ///< The predefined datatype that it is made of, or `mixed_element`.
  /// Counted in `element`: one entry, or one for each member of the communicator. Empty where not known.
  std::vector<Value> lengths;
  std::vector<Value> values; ///< Its first integers, as far as they are known.
  Location count_location, datatype_location;
};

/// A send, receive or collective, as it is posted. Leave out probes and operations with `MPI_PROC_NULL`.
struct Operation {
  enum class Kind : std::uint8_t { send, receive, collective };
  std::uint64_t id = 0; ///< Unique among the rank's operations that are not yet complete.
  Kind kind = Kind::send;
  const mpi::Function* function = nullptr;
  Location location;
  int communicator = 0; ///< Tells this rank's communicators apart.
  /// Of the communicator, as ranks of `MPI_COMM_WORLD`; empty for that one itself. Must outlive the monitor.
  std::span<const int> members;
  std::optional<int> peer;                ///< Or root, as a rank of `MPI_COMM_WORLD`. Empty for `MPI_ANY_SOURCE`.
  std::optional<Value> tag;               ///< Empty for `MPI_ANY_TAG`.
  std::int64_t op = 0;                    ///< A reduction's operator.
  std::optional<Transfer> sent, received; ///< Each only where it is significant on this rank.
  Location peer_location, tag_location, op_location;
};

} // namespace partypes::protocol
