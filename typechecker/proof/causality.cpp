#include "typechecker/proof/causality.h"

#include "typechecker/proof/envelopes.h"

namespace partypes::proof {

using namespace logic;

namespace {

/// Bounds the search for a fence; the events nearest to the receive are tried first.
constexpr int most_fences = 48;

enum class Moment : std::uint8_t { posted, completed };

/// Shows that a send is posted only after a moment of a receive, through one event between them.
class FenceSearch {
public:
  FenceSearch(const Events& events, Obligations& obligations, Instance receive, Moment moment, Instance send)
      : events_(events), obligations_(obligations), instances_(obligations.instances), receive_(std::move(receive)),
        send_(std::move(send)), moment_(moment) {}

  /// The part of `race` that no fence was found for.
  Term unfenced(Term race, FamilyId start) {
    open_ = race;
    if (rule_out(eq(receive_.rank, send_.rank) && follows_receive(send_))) return truth(false);
    const std::size_t count = events_.families.size();
    for (std::size_t offset = 0; offset < count && tries_ < most_fences; ++offset) {
      const Family& family =
          events_.families[(offset % 2 == 0 ? start + offset / 2 : start + count - (offset + 1) / 2) % count];
      for (const End& from : family.ends)
        for (const End& to : family.ends)
          if (try_fence(family, from, to)) return truth(false);
    }
    return open_;
  }

private:
  bool rule_out(Term fenced) {
    if ((fenced.is_false() && tries_ > 0) || obligations_.is_exhausted()) return false;
    ++tries_;
    open_ = open_ && !fenced;
    const std::array ranks{send_.rank};
    return !obligations_.solver.possible(open_ && obligations_.facts.settled(open_, receive_, ranks, 0));
  }

  /// The instance of `step` in the iteration of `reference`, or `back` iterations earlier.
  [[nodiscard]] std::optional<Instance> beside(StepId step, Term rank, const Instance& reference, int back) const {
    const std::vector<LoopId> loops = instances_.loops(step);
    if (instances_.common_loops(step, reference.step) < loops.size() || (loops.empty() && back > 0))
      return std::nullopt;
    std::vector<Term> values{rank};
    for (const LoopId loop : loops)
      values.push_back(instances_.counter(reference, loop));
    values.back() = values.back() - back;
    return instances_.with_values(step, values);
  }

  [[nodiscard]] Term completes_before(const Instance& post, const Instance& later) const {
    if (instances_.blocks(post.step)) return instances_.precedes(post, later);
    std::vector<Term> ways;
    for (const StepId id : instances_.waits_for(post.step)) {
      const auto& action = std::get<skeleton::Wait>(instances_.step(id).action);
      const auto wait = beside(id, post.rank, post, 0);
      if (!action.is_exact || !wait) continue;
      Term way = instances_.happens(*wait) && instances_.precedes(post, *wait) && instances_.precedes(*wait, later);
      for (std::size_t i = 0; i < post.counters.size(); ++i)
        if (!action.counters[i].is_null()) way = way && eq(instances_.at(action.counters[i], *wait), post.counters[i]);
      ways.push_back(way);
    }
    return any_of(ways);
  }

  [[nodiscard]] Term follows_receive(const Instance& later) const {
    return moment_ == Moment::posted ? instances_.precedes(receive_, later) : completes_before(receive_, later);
  }

  /// Whether `to` cannot complete before `from` is posted, whatever is buffered.
  [[nodiscard]] Term must_wait(const Family& family, const Instance& from, const Instance& to) const {
    if (!family.is_collective) {
      if (from.step == to.step) return truth(false);
      return truth(from.step == family.send().step || post_of(instances_, to.step).mode == mpi::SendMode::synchronous);
    }
    return holds_back(instances_, from, to);
  }

  bool try_event(const Family& family, const End& from_end, const End& to_end, const Instance& anchor) {
    const Instance from = events_.end_of(instances_, from_end, anchor, receive_.rank);
    const Instance to = events_.end_of(instances_, to_end, anchor, send_.rank);
    const Term causes = must_wait(family, from, to);
    if (causes.is_false()) return false;
    return rule_out(causes && eq(from.rank, receive_.rank) && eq(to.rank, send_.rank) && follows_receive(from) &&
                    completes_before(to, send_) && is_end(instances_, from_end, from, anchor) &&
                    is_end(instances_, to_end, to, anchor));
  }

  bool try_fence(const Family& family, const End& from, const End& to) {
    const std::array guesses{std::pair(&from, beside(from.step, receive_.rank, receive_, 0)),
                             std::pair(&to, beside(to.step, send_.rank, send_, 0)),
                             std::pair(&to, beside(to.step, send_.rank, send_, 1))};
    for (const auto& [end, instance] : guesses)
      if (instance && try_event(family, from, to, anchor_of(instances_, *end, *instance))) return true;
    return false;
  }

  const Events& events_;
  Obligations& obligations_;
  const Instances& instances_;
  Instance receive_, send_;
  Moment moment_;
  Term open_;
  int tries_ = 0;
};

} // namespace

void prove_fences(const Races& races, const Events& events, Obligations& obligations) {
  const Instances& instances = obligations.instances;
  for (FamilyId id = 0; id < events.families.size(); ++id) {
    const Family& family = events.families[id];
    if (family.is_collective || !is_wildcard(instances.step(family.receive().step))) continue;
    const Instance receive = instances.other(family.receive().step, 1);
    const Term partner = anchor_of(instances, family.receive(), receive).rank;
    for (const Family& rival : events.families) {
      if (rival.is_collective || are_strangers(instances, receive.step, rival.send().step)) continue;
      const Instance send = instances.other(rival.send().step, 2);
      const Instance taker = events.end_of(instances, rival.receive(), send, receive.rank);
      // The partner's own later messages cannot overtake, and an earlier receive takes its message first.
      const Term race = could_take(instances, receive, send) && instances.at(family.receive().condition, receive) &&
                        instances.at(rival.send().condition, send) && ne(send.rank, partner) &&
                        instances.precedes(receive, taker) && !races.same_group(receive, taker);
      if (race.is_false()) continue;
      if (const Term open = FenceSearch(events, obligations, receive, Moment::completed, send).unfenced(race, id);
          !open.is_false())
        obligations.fail(open, std::array{receive.step, send.step},
                         "this receive from MPI_ANY_SOURCE cannot take a message that is meant for a later receive",
                         "give each round of messages its own tag, or put an MPI_Barrier between the rounds");
    }
  }
}

void prove_readiness(const Events& events, Obligations& obligations) {
  const Instances& instances = obligations.instances;
  for (FamilyId id = 0; id < events.families.size(); ++id) {
    const Family& family = events.families[id];
    if (family.is_collective || post_of(instances, family.send().step).mode != mpi::SendMode::ready) continue;
    const End& receive = family.receive();
    const Term early = FenceSearch(events, obligations, instances.own(receive.step), Moment::posted, receive.anchor)
                           .unfenced(receive.condition, id);
    if (!early.is_false())
      obligations.fail(early, std::array{family.send().step, receive.step},
                       "the receive is posted before this ready send",
                       "use a standard send, which is correct wherever a ready send is");
  }
}

} // namespace partypes::proof
