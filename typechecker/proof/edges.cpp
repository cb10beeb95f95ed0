#include "typechecker/proof/edges.h"

#include "typechecker/proof/envelopes.h"

#include <algorithm>

namespace partypes::proof {

using namespace logic;

namespace {

struct Member {
  FamilyId family = 0;
  const End* end = nullptr;
};

class EdgeBuilder {
public:
  EdgeBuilder(const Instances& instances, const Events& events, std::span<const FamilyId> families, std::size_t depth)
      : instances_(instances), events_(events), depth_(depth) {
    for (const FamilyId family : families)
      for (const End& end : events.families[family].ends)
        members_[end.step].push_back({family, &end});
  }

  std::vector<Edge> run(std::optional<Obligation> waived) {
    for (const auto& [step, members] : members_) {
      if (waived != Obligation::nothing_owed)
        for (const StepId wait : instances_.waits_for(step))
          add_owed(wait, members);
      if (waived != Obligation::no_overtaking && !instances_.blocks(step)) add_overtaking(step, members);
    }
    return std::move(edges_);
  }

private:
  /// An instance of `step` on the rank of `first`, in the same iteration of the shared loops.
  [[nodiscard]] Instance after(StepId step, const Instance& first) const {
    Instance second = instances_.other(step, 2);
    second.rank = first.rank;
    const std::vector<LoopId> loops = instances_.loops(step);
    for (std::size_t i = 0; i < depth_; ++i)
      std::ranges::replace(second.counters, instances_.counter(second, loops[i]), instances_.counter(first, loops[i]));
    return second;
  }

  /// Whether each instance of `step` is followed, in its own iteration, by the blocking call `next`. Whatever comes
  /// later is then ordered through that call.
  [[nodiscard]] bool is_shielded_by(StepId step, StepId next) const {
    if (next <= step || !instances_.blocks(next) || instances_.common_loops(step, next) < instances_.loops(next).size())
      return false;
    const std::vector<Term> given = conjuncts(instances_.step(step).guard);
    return std::ranges::all_of(conjuncts(instances_.step(next).guard),
                               [&](Term part) { return std::ranges::count(given, part) > 0; });
  }

  /// The steps whose instances can come after `step` with no shield in between.
  [[nodiscard]] std::vector<StepId> successors(StepId step) const {
    std::vector<StepId> found;
    for (auto next = members_.upper_bound(step); next != members_.end(); ++next) {
      found.push_back(next->first);
      if (is_shielded_by(step, next->first) && instances_.loops(next->first) == instances_.loops(step)) return found;
    }
    for (auto earlier = members_.begin(); earlier != members_.upper_bound(step); ++earlier)
      if (instances_.common_loops(earlier->first, step) > 0) found.push_back(earlier->first);
    return found;
  }

  void add(const Member& a, const Instance& first, const Member& b, const Instance& second, Term condition) {
    condition = condition && instances_.at(a.end->condition, first) && instances_.at(b.end->condition, second);
    if (condition.is_false()) return;
    edges_.push_back({a.family, b.family, anchor_of(instances_, *a.end, first), anchor_of(instances_, *b.end, second),
                      condition, first.step});
  }

  void add_owed(StepId wait_step, const std::vector<Member>& awaited) {
    const Instance wait = instances_.other(wait_step, 1);
    const Instance first = instances_.awaited(wait, 3);
    for (const StepId step : successors(wait_step)) {
      const Instance second = after(step, first);
      for (const Term way : instances_.ways_to_precede(wait, second))
        for (const Member& a : awaited)
          for (const Member& b : members_.at(step))
            add(a, first, b, second, instances_.happens(wait) && way);
    }
  }

  /// Whether MPI could pair the second post with the first one's partner, were the partners posted the other way round.
  [[nodiscard]] Term could_overtake(const Instance& first, const Member& b, const Instance& second) const {
    const skeleton::Step &one = instances_.step(first.step), &two = instances_.step(second.step);
    if (one.action.index() != two.action.index() || communicator_of(one).id != communicator_of(two).id)
      return truth(false);
    const Family& family = events_.families[b.family];
    if (family.is_collective) return truth(true);
    const skeleton::Post::Side side = post_of(instances_, first.step).side;
    if (side != post_of(instances_, second.step).side) return truth(false);
    if (side == skeleton::Post::Side::receive)
      return could_take(instances_, first, anchor_of(instances_, *b.end, second));
    return eq(peer_of(instances_, first), peer_of(instances_, second)) &&
           admits_tag(instances_, events_.end_of(instances_, family.receive(), second, second.rank), first);
  }

  void add_overtaking(StepId first_step, const std::vector<Member>& firsts) {
    const Instance first = instances_.other(first_step, 1);
    const std::optional<StepId> wait = own_wait(first_step);
    for (const auto& [step, seconds] :
         std::ranges::subrange(wait ? members_.upper_bound(first_step) : members_.begin(),
                               wait ? members_.upper_bound(std::max(*wait, first_step)) : members_.end())) {
      const Instance second = after(step, first);
      for (const Term way : instances_.ways_to_precede(first, second)) {
        if (way.is_false()) continue;
        for (const Member& b : seconds)
          for (const Member& a : firsts)
            add(a, first, b, second, way && could_overtake(first, b, second));
      }
    }
  }

  /// The first wait that every instance of `post` has in its own iteration. Only what comes between the two can
  /// overtake.
  [[nodiscard]] std::optional<StepId> own_wait(StepId post) const {
    const std::vector<StepId>& waits = instances_.waits_for(post);
    const auto found = std::ranges::find_if(waits, [&](StepId wait) {
      const auto& counters = std::get<skeleton::Wait>(instances_.step(wait).action).counters;
      return instances_.step(wait).guard == instances_.step(post).guard &&
             instances_.loops(wait) == instances_.loops(post) && counters == instances_.own(post).counters;
    });
    return found == waits.end() ? std::nullopt : std::optional(*found);
  }

  const Instances& instances_;
  const Events& events_;
  std::size_t depth_;
  std::map<StepId, std::vector<Member>> members_;
  std::vector<Edge> edges_;
};

} // namespace

std::vector<Edge> required_edges(const Obligations& obligations, const Events& events,
                                 std::span<const FamilyId> families, std::size_t depth) {
  return EdgeBuilder(obligations.instances, events, families, depth).run(obligations.options.waived);
}

} // namespace partypes::proof
