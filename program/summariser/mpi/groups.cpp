// Groups, as maps between their ranks and those of the world.

#include "program/summariser/mpi/session.h"

namespace partypes::summariser {
namespace {

/// The members `first`, `first + stride` and so on of another group.
struct Progression {
  Term first, stride, count;
};

Term position_in(const Progression& run, Term rank) {
  const Term steps = (rank - run.first) / run.stride;
  return select(eq((rank - run.first) % run.stride, number(0)) && within(steps, number(0), run.count), steps,
                number(-1));
}

Group unknown_group(Session& s) {
  const auto part = [&, identity = s.m.unknown(token_type)](const std::string& name) {
    return s.m.symbols.apply(name, int_type, {identity, s.m.symbols.peer});
  };
  return {s.m.unknown(int_type), part("world_rank"), part("group_rank")};
}

/// The ranks that a call names, as progressions.
std::optional<std::vector<Progression>> named_ranks(Session& s, const Call& call) {
  Machine& m = s.m;
  const Term length = call[Role::length];
  std::vector<Progression> runs;
  if (call.has(Role::ranges)) {
    const auto triples = short_array(s, call, call[Role::ranges], length * 3);
    if (!triples) return std::nullopt;
    for (std::size_t i = 0; i < triples->size(); i += 3) {
      const Term stride = (*triples)[i + 2];
      const Term span = (*triples)[i + 1] - (*triples)[i];
      m.check(ne(stride, number(0)) && ge(span * stride, number(0)), Code::invalid_argument,
              "each range leads to its last rank");
      runs.push_back({(*triples)[i], stride, span / stride + 1});
    }
    return runs;
  }
  const Term index = m.symbols.peer;
  const Term entry =
      m.ranges.tidy(int_at(s, call[Role::ranks], index), m.state.guard && within(index, number(0), length));
  for (const Arm& arm : length.as_constant() ? std::vector<Arm>{} : arms_of(entry)) {
    const Term value = arm.value;
    const auto line = as_line(value, index);
    if (!line || line->slope == number(0) ||
        !m.proves(implies(within(index, number(0), length), eq(entry, value) && ne(line->slope, number(0)))))
      continue;
    check_count(s, length, "the number of ranks");
    return {{{line->intercept, line->slope, length}}};
  }
  const auto ranks = short_array(s, call, call[Role::ranks], length);
  if (!ranks) return std::nullopt;
  for (const Term rank : *ranks) {
    if (!runs.empty() && rank == runs.back().first + runs.back().count)
      runs.back().count = runs.back().count + 1;
    else
      runs.push_back({rank, number(1), number(1)});
  }
  return runs;
}

void check_distinct_members(Session& s, std::span<const Progression> runs, const Group& old) {
  const Term any = s.m.symbols.index("member");
  Term earlier = truth(false);
  for (const Progression& run : runs) {
    const Term last = run.first + (run.count - 1) * run.stride;
    const Term is_named = ge(position_in(run, any), number(0));
    s.m.check(le(run.count, number(0)) || (within(run.first, number(0), old.size) && within(last, number(0), old.size)),
              Code::invalid_argument, "each rank is in the group");
    s.m.check(!(earlier && is_named), Code::invalid_argument, "no rank is named twice");
    earlier = earlier || is_named;
  }
}

Group included(Session& s, const Group& old, std::span<const Progression> runs) {
  const Term peer = s.m.symbols.peer;
  Term size = number(0), old_rank = number(0), rank_of = number(-1);
  for (const Progression& run : runs) {
    const Term position = position_in(run, old.rank_of);
    const Term named = run.first + (peer - size) * run.stride;
    old_rank = size == number(0) ? named : select(ge(peer, size), named, old_rank);
    rank_of = select(ge(position, number(0)), size + position, rank_of);
    size = size + run.count;
  }
  return {size, at_peer(s, old.world_rank, old_rank), rank_of};
}

/// Each run is of consecutive ranks, and they ascend.
Group excluded(Session& s, const Group& old, std::span<const Progression> runs) {
  Term size = old.size, old_rank = s.m.symbols.peer, rank_of = old.rank_of, is_out = lt(old.rank_of, number(0));
  for (const Progression& run : runs) {
    size = size - run.count;
    old_rank = select(ge(old_rank, run.first), old_rank + run.count, old_rank);
    rank_of = select(ge(old.rank_of, run.first), rank_of - run.count, rank_of);
    is_out = is_out || within(old.rank_of, run.first, run.first + run.count);
  }
  return {size, at_peer(s, old.world_rank, old_rank), select(is_out, number(-1), rank_of)};
}

Group subgroup(Session& s, const Call& call) {
  const Group old = group_of(s, call[Role::group]);
  const auto runs = named_ranks(s, call);
  if (!runs) return unknown_group(s);
  check_distinct_members(s, *runs, old);
  if (call.row->variant == Variant::include) return included(s, old, *runs);
  Term ascends = truth(true);
  for (std::size_t i = 0; i < runs->size(); ++i)
    ascends = ascends && eq((*runs)[i].stride, number(1)) &&
              (i == 0 ? truth(true) : lt((*runs)[i - 1].first, (*runs)[i].first));
  if (s.m.proves(ascends)) return excluded(s, old, *runs);
  unsupported(s, call, " of ranks that are strided or out of order");
  return unknown_group(s);
}

Term or_undefined(Term rank) { return select(ge(rank, number(0)), rank, number(mpi::undefined)); }

void translate_ranks(Session& s, const Call& call) {
  const Group from = group_of(s, call[Role::group]);
  const Group to = group_of(s, call[Role::other_handle]);
  const auto ranks = short_array(s, call, call[Role::ranks], call[Role::length]);
  if (!ranks) return s.m.havoc(call[Role::results], {}, s.m.unknown(token_type));
  for (std::size_t i = 0; i < ranks->size(); ++i) {
    check_rank(s, (*ranks)[i], from.size, "each rank");
    put(s, call[Role::results] + static_cast<Integer>(i * int_type.bytes), int_type,
        or_undefined(at_peer(s, to.rank_of, at_peer(s, from.world_rank, (*ranks)[i]))));
  }
}

} // namespace

void publish_group(Session& s, const Call& call, const Group& group) {
  Handle& handle = own_handle(s, call);
  handle.meaning = group;
  publish(s, call, handle);
}

Group group_of(Session& s, Term value) {
  if (valid_handle(s, value, HandleKind::group).is_null()) return unknown_group(s);
  value = without_arms(s.m.peel(value), [&](Term arm) { return !is_valid_handle(s, arm, HandleKind::group); });
  const auto part = [&](Term Group::* member, Integer if_empty) {
    return map_arms(value, [&](Term arm) {
      const Handle* handle = created_handle(s, arm);
      return handle != nullptr ? std::get<Group>(handle->meaning).*member : number(if_empty);
    });
  };
  return {part(&Group::size, 0), part(&Group::world_rank, 0), part(&Group::rank_of, -1)};
}

Group group_of(Session& s, const Team& team) {
  const skeleton::Communicator& own = team.communicator;
  const auto at_other = [&](Term term) { return substitute(term, {{s.m.symbols.rank, s.m.symbols.peer}}); };
  const Term is_member = at_other(own.member) && eq(at_other(own.leader), own.leader);
  return {own.size, own.world_rank, select(is_member, at_other(own.local_rank), number(-1))};
}

void group_call(Session& s, const Call& call) {
  switch (call.row->variant) {
  case Variant::rank:
    return put(s, call[Role::result], int_type,
               or_undefined(at_peer(s, group_of(s, call[Role::group]).rank_of, s.m.symbols.rank)));
  case Variant::size: return put(s, call[Role::result], int_type, group_of(s, call[Role::group]).size);
  case Variant::compare: return compare_handles(s, call);
  case Variant::translate_ranks: return translate_ranks(s, call);
  case Variant::free: return free_handle(s, call);
  case Variant::include:
  case Variant::exclude: return publish_group(s, call, subgroup(s, call));
  default: unsupported(s, call); return publish_group(s, call, unknown_group(s));
  }
}

} // namespace partypes::summariser
