#include "runtime/library/buffers.h"

#include "mpi-models/sides.h"
#include "runtime/trace/format.h"

#include <algorithm>
#include <climits>
#include <utility>

namespace partypes::runtime {
namespace {

using mpi::Flow;
using mpi::Operation;
using mpi::receiving;
using mpi::sending;
using mpi::SideRoles;
using mpi::Variant;

Buffer read_buffer(const Call& call, const SideRoles& roles, int parts = 1) {
  return {call[roles.buffer],
          call.get(roles.count, 0),
          call.get(roles.type, MPI_DATATYPE_NULL),
          parts,
          call.get<const int*>(roles.counts, nullptr),
          call.get<const int*>(roles.displacements, nullptr),
          call.get<const MPI_Datatype*>(roles.types, nullptr)};
}

std::optional<Buffer> unless_in_place(const Buffer& buffer) {
  return buffer.address == MPI_IN_PLACE ? std::nullopt : std::optional(buffer);
}

bool is_root(const Call& call, Seat seat) { return call.get(Role::root, -1) == seat.member; }

std::int64_t size_of(MPI_Datatype type) {
  MPI_Count size = 0;
  PMPI_Type_size_x(type, &size);
  return size;
}

} // namespace

std::optional<Buffer> sent_by(const Call& call, Seat seat) {
  const Variant variant = call.row().variant;
  if (variant == Variant::write || call.has(Role::destination)) return read_buffer(call, sending);
  if (call.row().operation != Operation::collective || variant == Variant::barrier ||
      variant == Variant::reduce_scatter || (call.row().flow == Flow::root_to_all && !is_root(call, seat)))
    return std::nullopt;
  Buffer buffer =
      read_buffer(call, sending, variant == Variant::scatter || variant == Variant::alltoall ? seat.size : 1);
  if (buffer.address == MPI_IN_PLACE && call.has(Role::op)) buffer.address = call[Role::receive_buffer];
  return unless_in_place(buffer);
}

std::optional<Buffer> received_by(const Call& call, Seat seat) {
  const Variant variant = call.row().variant;
  if (variant == Variant::read || variant == Variant::receive || variant == Variant::send_receive)
    return read_buffer(call, receiving);
  if (call.row().operation != Operation::collective || variant == Variant::barrier ||
      (call.row().flow == Flow::all_to_root && !is_root(call, seat)) ||
      (variant == Variant::broadcast && is_root(call, seat)) ||
      (variant == Variant::exclusive_scan && seat.member == 0))
    return std::nullopt;
  const bool gathers = variant == Variant::gather || variant == Variant::allgather || variant == Variant::alltoall;
  Buffer buffer = read_buffer(call, receiving, gathers ? seat.size : 1);
  if (variant == Variant::reduce_scatter && buffer.counts != nullptr)
    buffer.count = std::exchange(buffer.counts, nullptr)[seat.member];
  return unless_in_place(buffer);
}

std::int64_t Piece::bytes() const { return count <= 0 ? 0 : count * size_of(type); }

std::string Piece::packed() const {
  if (bytes() > INT_MAX) throw trace::Unusable("cannot keep a message of over 2 GB");
  std::string data(bytes(), '\0');
  int position = 0;
  if (!data.empty())
    PMPI_Pack(address, count, type, data.data(), static_cast<int>(data.size()), &position, MPI_COMM_SELF);
  return data;
}

void Piece::unpack(std::string_view data) const {
  int position = 0;
  if (!data.empty())
    PMPI_Unpack(data.data(), static_cast<int>(data.size()), &position, address, count, type, MPI_COMM_SELF);
}

Piece Piece::filled(const MPI_Status& status) const {
  MPI_Count received = 0;
  PMPI_Get_elements_x(&status, MPI_BYTE, &received);
  const std::int64_t size = std::max<std::int64_t>(size_of(type), 1);
  return {address, static_cast<int>(std::clamp<std::int64_t>((received + size - 1) / size, 0, count)), type};
}

Piece Piece::retained() const {
  Piece copy = *this;
  if (is_derived(type)) PMPI_Type_dup(type, &copy.type);
  return copy;
}

void Piece::release() {
  if (is_derived(type)) PMPI_Type_free(&type);
}

std::vector<Piece> pieces_of(const Buffer& buffer) {
  if (buffer.counts == nullptr) return {{buffer.address, buffer.count * buffer.parts, buffer.type}};
  MPI_Aint lower = 0;
  MPI_Aint extent = 1;
  if (buffer.types == nullptr) PMPI_Type_get_extent(buffer.type, &lower, &extent);
  std::vector<Piece> pieces;
  for (int part = 0; part < buffer.parts; ++part)
    if (buffer.counts[part] > 0)
      pieces.push_back({static_cast<char*>(buffer.address) + buffer.displacements[part] * extent, buffer.counts[part],
                        buffer.types != nullptr ? buffer.types[part] : buffer.type});
  return pieces;
}

bool is_derived(MPI_Datatype type) {
  int integers = 0, addresses = 0, types = 0, combiner = 0;
  PMPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner);
  return combiner != MPI_COMBINER_NAMED;
}

} // namespace partypes::runtime
