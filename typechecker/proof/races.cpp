#include "typechecker/proof/races.h"

#include "typechecker/proof/envelopes.h"

#include <algorithm>

namespace partypes::proof {

using namespace logic;
using skeleton::Post;

namespace {

std::vector<Term> with(std::vector<Term> terms, Term last) {
  terms.push_back(last);
  return terms;
}

struct Bijection {
  Symbol place, share, turn;
};

/// Maps the turns `0 .. length-1` to the pairs of a place and a share that `is_dealt` admits, of which there must be as
/// many, for each value of `context`.
Bijection bijection(const std::vector<Term>& context, Term length, const std::function<Term(Term, Term)>& is_dealt) {
  // Each axiom speaks of twins of the symbols, which have none, so that instantiation ends.
  const Bijection own{Symbol::fresh("sender"), Symbol::fresh("share"), Symbol::fresh("turn")};
  const Bijection twin{Symbol::fresh("sender"), Symbol::fresh("share"), Symbol::fresh("turn")};
  const auto related = [&](Term turn, Term place, Term share) {
    return eq(twin.turn(with(with(context, place), share)), turn) && eq(twin.place(with(context, turn)), place) &&
           eq(twin.share(with(context, turn)), share) && eq(within(turn, number(0), length), is_dealt(place, share));
  };
  const Term turn = variable("turn"), place = variable("place"), share = variable("share");
  const std::vector<Term> of_turn = with(context, turn), of_pair = with(with(context, place), share);
  own.place.add_axiom(of_turn, related(turn, own.place(of_turn), twin.share(of_turn)));
  own.share.add_axiom(of_turn, related(turn, twin.place(of_turn), own.share(of_turn)));
  own.turn.add_axiom(of_pair, related(own.turn(of_pair), place, share));
  return own;
}

bool has_collective(const Instances& instances, LoopId loop) {
  return std::ranges::any_of(instances.program().steps, [&](const skeleton::Step& step) {
    return std::holds_alternative<skeleton::Collective>(step.action) &&
           std::ranges::count(step.frames, loop, &skeleton::Frame::loop) > 0;
  });
}

} // namespace

Races::Races(Obligations& obligations) : obligations_(obligations), instances_(obligations.instances) {
  for (StepId step = 0; step < instances_.program().steps.size(); ++step) {
    if (!is_wildcard(instances_.step(step)) || group_of(step) != nullptr) continue;
    std::vector<StepId> receives = run_from(step);
    const std::vector<LoopId> loops = instances_.loops(step);
    if (receives.size() == 1 && (loops.empty() || has_collective(instances_, loops.back()))) continue;
    if (const auto senders = several_senders(step)) add_group(std::move(receives), *senders);
  }
}

/// The like receives that follow `first` before any collective that waits.
std::vector<StepId> Races::run_from(StepId first) const {
  const skeleton::Step& model = instances_.step(first);
  const Post& pattern = std::get<Post>(model.action);
  std::vector<StepId> run;
  for (StepId id = first; id < instances_.program().steps.size(); ++id) {
    const skeleton::Step& step = instances_.step(id);
    if (const auto* wait = std::get_if<skeleton::Wait>(&step.action);
        wait != nullptr && wait->post == run.back() && !instances_.blocks(wait->post))
      break;
    if (std::holds_alternative<skeleton::Collective>(step.action) && instances_.blocks(run.back())) break;
    if (!is_wildcard(step) || step.guard != model.guard || instances_.loops(id) != instances_.loops(first)) continue;
    const Post& post = std::get<Post>(step.action);
    if (post.tag == pattern.tag && post.communicator.id == pattern.communicator.id) run.push_back(id);
  }
  return run;
}

/// Takes a guess at the senders from the guard and the loops of a send.
void Races::read_bounds(StepId send, StepId receive, Senders& senders) const {
  const skeleton::Communicator& communicator = communicator_of(instances_.step(send));
  const Term rank = communicator.local_rank, peer = post_of(instances_, send).peer;
  const auto keeps_peer = [&](LoopId loop) { return !mentions(peer, instances_.program().loops[loop].counter); };
  senders.repeat = std::ranges::count_if(instances_.loops(send), keeps_peer) >= std::ssize(instances_.loops(receive));
  const std::vector<Term> variables = instances_.variables(send);
  const auto is_formula = [&](Term bound) {
    bound = substitute(bound, {{communicator.size, instances_.program().size}});
    return !bound.as_constant() &&
           std::ranges::none_of(variables, [&](Term variable) { return mentions(bound, variable); });
  };
  for (const Term test : conjuncts(instances_.step(send).guard)) {
    if (test.kind() != Kind::at_most_zero) continue;
    if (const Term lowest = test.operands()[0] + rank; is_formula(lowest)) senders.lowest = lowest;
    if (const Term end = rank - test.operands()[0] + 1; is_formula(end)) senders.end = end;
  }
}

std::optional<Races::Senders> Races::several_senders(StepId receive) {
  const Instance receiver = instances_.own(receive);
  const auto reaches = [&](StepId send, int copy) {
    const Instance sender = instances_.other(send, copy);
    return instances_.happens(receiver) && instances_.happens(sender) && could_take(instances_, receiver, sender);
  };
  const Term one = instances_.other(receive, 1).rank, another = instances_.other(receive, 2).rank;
  Term from_one = truth(false), from_another = truth(false);
  const auto is_reply = [&](const Post& send) {
    return std::ranges::any_of(post_of(instances_, receive).arrivals, [&](const skeleton::Arrival& arrival) {
      return arrival.symbol.reached_from(send.peer);
    });
  };
  std::optional<StepId> nearest;
  for (StepId id = 0; id < instances_.program().steps.size(); ++id) {
    const auto* post = std::get_if<Post>(&instances_.step(id).action);
    if (post == nullptr || post->side != Post::Side::send || are_strangers(instances_, receive, id) ||
        is_reply(*post) || !obligations_.solver.possible(reaches(id, 1)))
      continue;
    from_one = from_one || reaches(id, 1);
    from_another = from_another || reaches(id, 2);
    if (!nearest || (*nearest < receive && (id < receive || id - receive < receive - *nearest))) nearest = id;
  }
  const skeleton::Communicator& communicator = communicator_of(instances_.step(receive));
  const Term local = substitute(communicator.local_rank, {{receiver.rank, one}});
  const Term several = from_one && from_another && ne(one, another) && within(local, number(0), communicator.size);
  const Answer lowest = obligations_.solver.minimise(several, local);
  if (lowest.result != Satisfiability::satisfiable) return std::nullopt;
  Senders senders{number(lowest.values[0])};
  read_bounds(*nearest, receive, senders);
  if (senders.repeat && senders.end.is_null()) {
    const Answer silent = obligations_.solver.minimise(several, communicator.size - 1 - local);
    senders.end = communicator.size - (silent.values.empty() ? 0 : silent.values[0]);
  }
  return senders;
}

void Races::add_group(std::vector<StepId> receives, Senders senders) {
  const StepId first = receives[0];
  Group group{std::move(receives), std::nullopt, instances_.variables(first)};
  Term length = number(static_cast<Integer>(group.receives.size()));
  if (group.receives.size() == 1) {
    group.loop = instances_.loops(first).back();
    group.context.pop_back();
    length = instances_.program().loops[*group.loop].trips;
  }
  senders.repeat = senders.repeat && group.loop;
  const skeleton::Communicator& communicator = communicator_of(instances_.step(first));
  const Term own = communicator.local_rank;
  const Term is_skipped =
      ge(own, senders.lowest) && (senders.repeat ? lt(own, senders.end) : lt(length, communicator.size));
  const auto [place, share, turn] = bijection(group.context, length, [&](Term place, Term share) {
    const Term once = eq(share, number(0)) && within(place, number(0), length);
    if (!senders.repeat) return once;
    const auto among = [&](Term places) {
      return select(gt(places, number(0)),
                    within(place, number(0), places) && ge(share, number(0)) && lt(share * places + place, length),
                    once);
    };
    return select(is_skipped, among(senders.end - senders.lowest - 1), among(senders.end - senders.lowest));
  });
  std::tie(group.place, group.share, group.turn, group.senders) = std::tie(place, share, turn, senders);
  group.skipped = select(is_skipped, own, communicator.size);
  groups_.push_back(std::move(group));
}

const Races::Group* Races::group_of(StepId receive) const {
  const auto found = std::ranges::find_if(
      groups_, [&](const Group& group) { return std::ranges::count(group.receives, receive) > 0; });
  return found == groups_.end() ? nullptr : &*found;
}

Term Races::source(StepId receive) const {
  const Group* group = group_of(receive);
  if (group == nullptr) return {};
  const Term turn = group->loop ? instances_.program().loops[*group->loop].counter
                                : number(std::ranges::find(group->receives, receive) - group->receives.begin());
  const Term place = group->senders.lowest + group->place(with(group->context, turn));
  return world_rank(instances_, receive, select(lt(place, group->skipped), place, place + 1));
}

void Races::add_hint(StepId step, Site& site) const {
  const std::vector<LoopId> loops = instances_.loops(step);
  for (const Group& group : groups_) {
    if (!group.loop || std::ranges::count(loops, *group.loop) == 0) continue;
    const Term counter = instances_.program().loops[*group.loop].counter, peer = site.key[site.hinted];
    if (peer.is_null() || !mentions(peer, counter)) continue;
    site.wanted = variable("peer");
    site.wanted_share = variable("share");
    const Term local_rank = communicator_of(instances_.step(group.receives[0])).local_rank;
    const Term local = substitute(local_rank, {{instances_.program().rank, site.wanted}});
    const Term place = select(lt(local, group.skipped), local, local - 1) - group.senders.lowest;
    site.hints = {eq(
        counter, group.turn(with(with(group.context, place), group.senders.repeat ? site.wanted_share : number(0))))};
    if (group.senders.repeat) site.hints.push_back(eq(site.wanted_share, group.share(with(group.context, counter))));
  }
}

Term Races::turns_ascend(std::span<const Term> terms) const {
  std::vector<Term> facts;
  for (const Group& group : groups_) {
    if (!group.senders.repeat) continue;
    std::vector<Term> turns;
    for (const Term term : terms)
      for_each_subterm(term, [&](Term part) {
        if (part.kind() == Kind::apply && part.symbol() == group.turn && std::ranges::count(turns, part) == 0)
          turns.push_back(part);
      });
    const Term length = instances_.program().loops[*group.loop].trips;
    for (const Term a : turns)
      for (const Term b : turns) {
        Substitution context;
        Term is_earlier = lt(a.operands().back(), b.operands().back());
        for (std::size_t i = 0; i + 1 < a.operands().size(); ++i) {
          is_earlier = is_earlier && eq(a.operands()[i], b.operands()[i]);
          if (i < group.context.size()) context.emplace_back(group.context[i], a.operands()[i]);
        }
        const Term end = substitute(length, context);
        facts.push_back(implies(is_earlier && within(a, number(0), end) && within(b, number(0), end), lt(a, b)));
      }
  }
  return all_of(facts);
}

Term Races::same_group(const Instance& a, const Instance& b) const {
  const Group* group = group_of(a.step);
  if (group == nullptr || group != group_of(b.step)) return truth(false);
  Term same = truth(true);
  for (const Term variable : group->context)
    same = same && eq(instances_.at(variable, a), instances_.at(variable, b));
  return same;
}

} // namespace partypes::proof
