// The making and freeing of communicators.

#include "program/summariser/mpi/session.h"

namespace partypes::summariser {
namespace {

Team named_after(Session& s, const Handle& handle, Team made) {
  made.communicator.id = handle.number;
  made.communicator.name = handle.name;
  made.communicator.instance = s.m.place.counters;
  return made;
}

void create_from_group(Session& s, const Call& call, const Team& parent, Team& made) {
  Machine& m = s.m;
  const Group group = group_of(s, call[Role::group]);
  const Term local_rank = m.ranges.tidy(at_peer(s, group.rank_of, m.symbols.rank), truth(true));
  skeleton::Communicator& communicator = made.communicator;
  communicator.member = parent.communicator.member && ge(local_rank, number(0));
  communicator.leader = at_peer(s, group.world_rank, number(0));
  communicator.local_rank = simplify_under(local_rank, communicator.member);
  communicator.size = group.size;
  communicator.world_rank = group.world_rank;
  const Term is_named = within(m.symbols.peer, number(0), group.size);
  m.check(implies(is_named, ge(at_peer(s, group_of(s, parent).rank_of, group.world_rank), number(0))),
          Code::invalid_argument, "the group is part of the communicator");
  // Ranks may give different groups, but each member of a group must give that same one.
  const auto as_member = [&](Term term) {
    const Term other = m.symbols.parameters(1)[0];
    return substitute(at_peer(s, term, other), {{m.symbols.rank, group.world_rank}});
  };
  const Term any = m.symbols.parameters(1)[0];
  const Term same_members =
      implies(within(any, number(0), group.size), eq(as_member(group.world_rank), at_peer(s, group.world_rank, any)));
  m.check(implies(is_named, eq(as_member(group.size), group.size) && same_members), Code::collective_mismatch,
          "all members of the group give the same group");
}

void create(Session& s, const Call& call) {
  Machine& m = s.m;
  const Team parent = team_of(s, call);
  const Variant variant = call.row->variant;
  const Term colour = call.value_or(Role::color, number(0));
  const Term is_left_out = split_off(s, colour, mpi::undefined).first;
  m.check(is_left_out || ge(colour, number(0)), Code::invalid_argument, "the colour is not negative");
  Team made = derive(s, call, parent);
  if (variant != Variant::duplicate) made.grid.reset();
  if (variant == Variant::create) create_from_group(s, call, parent, made);
  if (variant == Variant::split) split(s, parent.communicator, colour, call[Role::key], made.communicator);
  if (variant == Variant::split_type) {
    const Term node = m.symbols.apply("node", {ir::Scalar::Kind::unsigned_integer, 3}, {m.symbols.rank});
    split(s, parent.communicator, select(is_left_out, number(mpi::undefined), node), call[Role::key],
          made.communicator);
  }
  publish_team(s, call, parent, made);
}

/// Only the group's members take part, so the collective is one on what they make.
void create_among_group(Session& s, const Call& call) {
  const Team parent = team_of(s, call);
  s.m.check(ge(call[Role::tag], number(0)), Code::invalid_argument, "the tag is not negative");
  Team made = named_after(s, own_handle(s, call), parent);
  made.grid.reset();
  create_from_group(s, call, parent, made);
  s.m.when(s.m.tidy(made.communicator.member), [&] { synchronise(s, made, {call[Role::tag]}); });
  publish_team(s, call, parent, made);
}

} // namespace

Team derive(Session& s, const Call& call, const Team& parent, std::vector<Term> agree) {
  const Handle& handle = own_handle(s, call);
  // All ranks must be at this same statement, for its terms to describe what they make.
  agree.push_back(number(handle.number));
  agree.insert(agree.end(), s.m.place.counters.begin(), s.m.place.counters.end());
  synchronise(s, parent, std::move(agree));
  return named_after(s, handle, parent);
}

void publish_team(Session& s, const Call& call, const Team& parent, const Team& made) {
  Handle& handle = own_handle(s, call);
  handle.meaning = made;
  publish(s, call, handle, s.m.tidy(simplify_under(made.communicator.member, parent.communicator.member)));
}

void communicator_call(Session& s, const Call& call) {
  switch (call.row->variant) {
  case Variant::rank: return put(s, call[Role::result], int_type, team_of(s, call).communicator.local_rank);
  case Variant::size: return put(s, call[Role::result], int_type, team_of(s, call).communicator.size);
  case Variant::compare: return compare_handles(s, call);
  case Variant::create_among_group: return create_among_group(s, call);
  case Variant::get_group: return publish_group(s, call, group_of(s, team_of(s, call)));
  case Variant::free:
    return free_handle(s, call, [&](Handle& handle) { synchronise(s, std::get<Team>(handle.meaning)); });
  default: return create(s, call);
  }
}

} // namespace partypes::summariser
