// The collectives that move data.

#include "simulator/mpi/collectives.h"

#include "mpi-models/sides.h"
#include "simulator/machine/arithmetic.h"
#include "simulator/mpi/matching.h"

#include <algorithm>

namespace partypes::simulator {
namespace {

using mpi::receiving;
using mpi::Role;
using mpi::sending;
using mpi::SideRoles;
using mpi::Variant;

bool has_amounts_by_pair(const mpi::Function& function) {
  return function.among_neighbours || function.has(Role::send_displacements) ||
         function.has(Role::receive_displacements);
}

/// Reads the two sides of one rank's call, with `MPI_IN_PLACE` resolved.
class SideReader {
public:
  SideReader(const MpiCall& call, Operation& operation)
      : call_(call), operation_(operation), size_(operation.communicator->size()),
        is_root_(operation.peer && operation.peer->bits == operation.member) {}

  void read() {
    switch (call_.function.variant) {
    case Variant::barrier: return;
    case Variant::broadcast: (is_root_ ? operation_.sent : operation_.received) = single(sending); return;
    case Variant::scatter: return read_scatter();
    case Variant::gather:
    case Variant::allgather:
    case Variant::alltoall: return read_gather();
    default: return read_reduction();
    }
  }

private:
  [[nodiscard]] Side checked(Side side) const {
    for (const Buffer& buffer : side.buffers)
      call_.check(buffer);
    return side;
  }

  [[nodiscard]] Side single(const SideRoles& roles, int shares = 1) const {
    Buffer buffer = call_.buffer(roles.buffer, roles.count, roles.type);
    buffer.shares = shares;
    return checked({{buffer}});
  }

  /// With a part for each rank.
  [[nodiscard]] Side divided(const SideRoles& roles) const {
    const Neighbours& around = operation_.neighbours;
    const int parts = call_.function.among_neighbours
                          ? static_cast<int>((&roles == &sending ? around.destinations : around.sources).size())
                          : size_;
    if (!call_.has(roles.displacements)) return single(roles, parts);
    const bool has_types = call_.has(roles.types);
    const std::vector<Value> counts = call_.array(roles.counts, parts);
    const std::vector<Value> displacements =
        call_.array(roles.displacements, parts, has_types && call_.function.among_neighbours ? long_type : int_type);
    const Role type_role = has_types ? roles.types : roles.type;
    Side side{.is_per_rank = true};
    for (int member = 0; member < parts; ++member) {
      const Value count = call_.checked_count(roles.counts, counts[member]);
      Value handle = call_[type_role];
      if (has_types)
        handle = count.bits == 0 ? Value{mpi::type_byte}
                                 : call_.get(type_role, call_.handle_type(mpi::HandleKind::datatype), member);
      const DatatypePtr type = call_.datatype(type_role, handle, true);
      const Value offset = times(call_.path, displacements[member], {has_types ? 1 : type->extent()});
      const Value base = call_.is(roles.buffer, mpi::bottom) ? Value{} : call_[roles.buffer];
      side.buffers.push_back({advance(call_.path, base, offset), type, count, 1, call_.position(roles.buffer),
                              call_.position(roles.counts), call_.position(type_role)});
    }
    call_.path.spend(4 * parts);
    return checked(std::move(side));
  }

  [[nodiscard]] Side own_part(const Side& side) const {
    const int member = operation_.member;
    return {{side.is_per_rank ? side.buffers[member] : side.buffers[0].share(call_.path, member)}};
  }

  void read_scatter() {
    if (is_root_) operation_.sent = divided(sending);
    if (is_root_ && call_.is(Role::receive_buffer, mpi::in_place)) return;
    operation_.received = single(receiving);
    call_.check_apart(operation_.sent, operation_.received);
  }

  void read_gather() {
    const bool sends_parts = call_.function.variant == Variant::alltoall;
    const bool receives = is_root_ || !operation_.peer;
    if (receives) operation_.received = divided(receiving);
    if (receives && !call_.function.among_neighbours && call_.is(Role::send_buffer, mpi::in_place)) {
      operation_.sent = sends_parts ? operation_.received : own_part(operation_.received);
      return;
    }
    operation_.sent = sends_parts ? divided(sending) : single(sending);
    call_.check_apart(operation_.sent, operation_.received);
  }

  void read_reduction() {
    const Variant variant = call_.function.variant;
    const bool may_be_in_place = is_root_ || !operation_.peer;
    const bool is_in_place = may_be_in_place && call_.is(Role::send_buffer, mpi::in_place);
    Buffer operand = call_.buffer(is_in_place ? Role::receive_buffer : Role::send_buffer, Role::count, Role::datatype);
    Buffer result = call_.buffer(Role::receive_buffer, Role::count, Role::datatype);
    call_.read_reduction(operation_, *operand.type);
    if (call_.has(Role::receive_counts)) {
      operand.count = {};
      operand.count_at = result.count_at = call_.position(Role::receive_counts);
      for (const Value count : call_.array(Role::receive_counts, size_))
        operand.count = plus(call_.path, operand.count, call_.checked_count(Role::receive_counts, count));
      result.count = call_.get(Role::receive_counts, int_type, operation_.member);
    } else if (variant == Variant::reduce_scatter) {
      operand.shares = size_;
    }
    operation_.sent = checked({{operand}});
    if (!may_be_in_place || (variant == Variant::exclusive_scan && operation_.member == 0)) return;
    operation_.received = checked({{result}});
    if (!is_in_place) call_.check_apart(operation_.sent, operation_.received);
  }

  const MpiCall& call_;
  Operation& operation_;
  int size_;
  bool is_root_;
};

/// Writes what one rank gets.
class Delivery {
public:
  Delivery(World& world, Operation& own)
      : path_(world.path), process_(world.owner(own).process), own_(own), gathering_(*own.gathering),
        size_(own.communicator->size()) {}

  void run() {
    if (own_.received.buffers.empty()) return;
    if (own_.function->reduces()) return deliver_reduction();
    if (own_.function->among_neighbours) return deliver_from_neighbours();
    const bool same_for_all = own_.function->variant == Variant::allgather && !own_.received.is_per_rank;
    if (same_for_all && own_.done) return write(process_, own_.received.buffers[0], concatenated());
    if (own_.function->flow == mpi::Flow::root_to_all) return deliver_from(static_cast<int>(own_.peer->bits));
    for (int member = 0; member < size_; ++member)
      deliver_from(member);
  }

private:
  void deliver_from(int member) {
    if (const Operation* other = gathering_.arrived[member].get()) deliver_part(*other, own_.member, member);
  }

  void deliver_part(const Operation& other, int sent_part, int received_part) {
    path_.spend(4);
    const Buffer& from = other.sent.buffer_for(sent_part);
    const Buffer& to = own_.received.buffer_for(received_part);
    if (has_amounts_by_pair(*own_.function)) check_transfer(path_, {other, from}, {own_, to}, Room::exact);
    write(process_, to.shares > 1 ? to.share(path_, received_part) : to,
          other.sent.data[other.sent.index_for(sent_part)], from.shares > 1 ? sent_part * from.bytes() : 0);
  }

  /// In a grid, what goes one way arrives from the other. In a graph, repeated edges pair up in order.
  void deliver_from_neighbours() {
    const bool is_grid = own_.communicator->topology.kind == mpi::cartesian_topology;
    std::map<std::int64_t, int> next_part;
    for (int part = 0; part < std::ssize(own_.neighbours.sources); ++part) {
      const std::int64_t source = own_.neighbours.sources[part];
      if (source == mpi::proc_null) continue;
      const Operation& other = *gathering_.arrived[source];
      const std::vector<std::int64_t>& theirs = other.neighbours.destinations;
      const auto found = std::find(theirs.begin() + next_part[source], theirs.end(), own_.member);
      if (found == theirs.end()) path_.stop(Stop::Kind::gave_up, "the two ends of an edge disagree on this graph");
      next_part[source] = static_cast<int>(found - theirs.begin()) + 1;
      deliver_part(other, is_grid ? part ^ 1 : next_part[source] - 1, part);
    }
  }

  const Data& concatenated() {
    if (!gathering_.results.empty()) return gathering_.results[0];
    const std::int64_t share = gathering_.arrived[0]->sent.data[0].bytes.size();
    Data all{Contents(share * size_)};
    for (int member = 0; member < size_; ++member) {
      const Data& part = gathering_.arrived[member]->sent.data[0];
      all.unknown_length = path_.mix(all.unknown_length, part.unknown_length);
      if (all.unknown_length == plain) all.bytes.copy(path_, member * share, part.bytes, 0, share);
    }
    return gathering_.results.emplace_back(std::move(all));
  }

  /// Of the members up to this one.
  const Data& reduced(int last) {
    std::vector<Data>& results = gathering_.results;
    while (std::ssize(results) <= last) {
      const Side& next = gathering_.arrived[results.size()]->sent;
      results.push_back(results.empty()
                            ? next.data[0]
                            : reduce(path_, own_.reduction, *next.buffers[0].type, results.back(), next.data[0]));
    }
    return results[last];
  }

  void deliver_reduction() {
    const Buffer& result = own_.received.buffers[0];
    if (path_.is_known(result.count) && result.bytes() == 0) return;
    const Variant variant = own_.function->variant;
    const int last = variant == Variant::scan             ? own_.member
                     : variant == Variant::exclusive_scan ? own_.member - 1
                                                          : size_ - 1;
    std::int64_t before = variant == Variant::reduce_scatter ? own_.member * result.count.bits : 0;
    if (!own_.agreed.empty()) {
      before = 0;
      for (int member = 0; member < own_.member; ++member)
        before += own_.agreed[0].second[member].bits;
    }
    write(process_, result, reduced(last), before * result.type->size);
  }

  Path& path_;
  Process& process_;
  Operation& own_;
  Gathering& gathering_;
  int size_;
};

} // namespace

void check_amounts(Path& path, const Operation& first, const Operation& later) {
  if (later.function->flow == mpi::Flow::none || has_amounts_by_pair(*later.function)) return;
  const auto end_of = [](const Operation& operation, bool prefers_sent) {
    const bool sends = operation.received.buffers.empty() || (prefers_sent && !operation.sent.buffers.empty());
    return End{operation, (sends ? operation.sent : operation.received).buffers[0]};
  };
  const bool reduces = later.function->reduces();
  if (&first == &later && reduces) return;
  check_transfer(path, end_of(first, true), end_of(later, reduces), Room::exact);
}

void run_collective_call(MpiCall& call) {
  const OperationPtr operation = call.new_operation(Event::Kind::collective, call.membership(Role::communicator));
  if (call.has(Role::root)) operation->peer = call.member(Role::root, *operation->communicator, false);
  if (call.function.among_neighbours) {
    const Communicator& communicator = *operation->communicator;
    if (communicator.topology.kind == mpi::undefined)
      call.reject(Role::communicator, communicator.name, "but it has no topology");
    operation->neighbours = communicator.topology.neighbours_of(operation->member);
  }
  SideReader(call, *operation).read();
  call.check_writable(operation->received);
  for (const Buffer& buffer : operation->sent.buffers)
    announce_access(call.process, buffer, Touch::read);
  for (const Buffer& buffer : operation->received.buffers)
    announce_access(call.process, buffer, Touch::write);
  if (!operation->sent.buffers.empty() && !operation->received.buffers.empty())
    check_amounts(call.path, *operation, *operation);
  take_part(call, operation, [&world = call.world](Operation& own) { Delivery(world, own).run(); });
}

} // namespace partypes::simulator
