// Collectives among the neighbours in a Cartesian grid.

#include "mpi-models/sides.h"
#include "program/summariser/mpi/session.h"

namespace partypes::summariser {
namespace {

/// What a call sends to one neighbour, or receives from it. Each axis has two: down, then up.
Buffer part_of(Session& s, const Call& call, bool sends, Integer position) {
  Machine& m = s.m;
  const auto [buffer, one_count, counts, starts, one_type, types] = sends ? mpi::sending : mpi::receiving;
  const ir::Scalar handle = handle_type(s, HandleKind::datatype);

  const Term count = call.has(counts) ? m.tidy(int_at(s, call[counts], number(position))) : call[one_count];
  const Term named = call.has(types) ? m.tidy(m.peek(call[types] + position * handle.bytes, handle)) : call[one_type];
  if (named.kind() == Kind::select) unsupported(s, call, " of types that vary");
  check_count(s, count, "each count");
  const Datatype type = datatype_of(s, named);
  const bool is_shared = sends && call.row->variant == Variant::allgather;
  const Term start = call.has(types)    ? m.peek(call[starts] + position * long_type.bytes, long_type)
                     : call.has(starts) ? int_at(s, call[starts], number(position)) * type.extent
                                        : count * type.extent * (is_shared ? 0 : position);
  return {call[buffer] + start, count, type, call.pointee(buffer)};
}

/// All ranks are at this statement, so the neighbour's part is this term at its rank.
void check_agreement(Session& s, const Call& call, Term world_rank, const Buffer& sent, const Buffer& received) {
  const auto there = [&](Term term) { return substitute(term, {{s.m.symbols.rank, world_rank}}); };
  const skeleton::Payload own = received.payload();
  s.m.check(eq(there(sent.payload().count), own.count), Code::count_mismatch,
            "neighbours agree on the count of this " + call.name());
  s.m.check(le(own.count, number(0)) || eq(there(sent.payload().element), own.element), Code::type_mismatch,
            "neighbours agree on the datatype of this " + call.name());
}

/// Parts that differ only in their datatypes are often the interleaved faces of one array, which no footprint
/// separates.
void check_parts_apart(Session& s, const Call& call, std::span<const Loan> loans) {
  if (call.has(Role::send_types))
    return s.m.assume("the parts that " + call.name() + " receives overlap nothing else that it uses");
  for (std::size_t i = 0; i < loans.size(); ++i)
    for (const Loan& earlier : loans.first(i))
      if (earlier.access == Access::write || loans[i].access == Access::write)
        check_apart(s, earlier, loans[i], "each part that is received overlaps no other part");
}

void check_arrays(Session& s, const Call& call, Integer neighbours) {
  for (const Role role :
       {Role::send_counts, Role::receive_counts, Role::send_displacements, Role::receive_displacements}) {
    const bool is_wide = call.has(Role::send_types) && role != Role::send_counts && role != Role::receive_counts;
    const Term bytes = number(neighbours * (is_wide ? long_type : int_type).bytes);
    if (call.has(role)) check_room(s, call[role], {number(0), bytes}, truth(neighbours == 0), Access::read);
  }
}

} // namespace

/// The proof sees a collective of the whole communicator that moves no data, and so may wait for more than it must.
void neighbourhood_call(Session& s, const Call& call) {
  Machine& m = s.m;
  const Team team = team_of(s, call);
  const Term identity = m.varying("neighbours", token_type, {}, "what the neighbours send may differ between ranks");
  if (!team.grid) {
    unsupported(s, call, " on other than a Cartesian topology");
    return m.havoc_around(call[Role::receive_buffer], identity, std::nullopt);
  }

  check_arrays(s, call, 2 * std::ssize(team.grid->dimensions));
  std::vector<Loan> loans;
  for (Integer position = 0; position < 2 * std::ssize(team.grid->dimensions); ++position) {
    const Term next = neighbour(team, static_cast<std::size_t>(position / 2), number(position % 2 == 0 ? -1 : 1));
    const auto [is_null, peer] = split_off(s, next, mpi::proc_null);
    const Buffer sent = part_of(s, call, true, position);
    const Buffer received = part_of(s, call, false, position);
    const Buffer answering = part_of(s, call, true, position ^ 1);
    m.when(!is_null, [&] {
      check_agreement(s, call, at_peer(s, team.communicator.world_rank, peer), answering, received);
      use(s, sent, Access::read);
      use(s, received, Access::write);
      scramble(s, received, received.footprint(), identity);
    });
    std::ranges::copy(loans_for(s, sent, Access::read, !is_null), back_inserter(loans));
    std::ranges::copy(loans_for(s, received, Access::write, !is_null), back_inserter(loans));
  }
  check_parts_apart(s, call, loans);

  const skeleton::Payload nothing{number(mpi::type_byte), number(0), number(1)};
  const auto step = m.emit(skeleton::Collective{.communicator = team.communicator,
                                                .agree = prefixed(number(m.place.context), m.place.counters),
                                                .sent = nothing,
                                                .received = nothing});
  call.has(Role::new_request) ? start_request(s, call, step, empty_status(), loans) : wait_for(s, step);
}

} // namespace partypes::summariser
