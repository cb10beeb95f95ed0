#include "typechecker/proof/matching.h"

#include "typechecker/proof/arrivals.h"
#include "typechecker/proof/envelopes.h"
#include "typechecker/proof/open_loops.h"

#include <algorithm>
#include <list>

namespace partypes::proof {

using namespace logic;
using skeleton::Post;

namespace {

/// Past this many, a call with no partner is given up on, so that a failing proof is not quadratic.
constexpr std::size_t most_open_sites = 400;

/// A step with instances that may still need partners. A collective has two: its leader looks for each member's call.
struct Seeker {
  enum class Role : std::uint8_t { sender, receiver, leader, member };
  Role role = Role::sender;
  StepId step = 0;
  Site site;
  std::vector<Instance> partners; ///< Of its pairings so far.

  [[nodiscard]] bool is_left() const { return role == Role::sender || role == Role::leader; }
  [[nodiscard]] bool is_collective() const { return role == Role::leader || role == Role::member; }
  [[nodiscard]] bool could_pair_with(const Seeker& other) const {
    return is_left() != other.is_left() && is_collective() == other.is_collective();
  }
};
using Role = Seeker::Role;

void add_instance(Site& site, const skeleton::Communicator& communicator) {
  site.key.insert(site.key.end(), communicator.instance.begin(), communicator.instance.end());
}

class Matcher {
public:
  Matcher(const Races& races, Obligations& obligations)
      : races_(races), obligations_(obligations), instances_(obligations.instances), arrivals_(events_, obligations),
        open_loops_(obligations) {
    for (StepId id = 0; id < instances_.program().steps.size(); ++id)
      if (std::holds_alternative<skeleton::Collective>(instances_.step(id).action))
        last_calls_[instances_.step(id).mpi] = id;
  }

  Events run() {
    for (StepId id = 0; id < instances_.program().steps.size(); ++id) {
      obligations_.facts.advance(id, open_.empty());
      const skeleton::Step& step = instances_.step(id);
      const auto* post = std::get_if<Post>(&step.action);
      if (step.guard.is_false()) continue;
      if (post != nullptr && post->side != Post::Side::probe)
        add(message_seeker(id, *post));
      else if (std::holds_alternative<skeleton::Collective>(step.action))
        add_collective(id);
      else
        continue;
      settle();
      if (std::ranges::all_of(open_, [&](const Seeker& seeker) { return is_stranded(seeker, id); })) give_up_on_all();
    }
    give_up_on_all();
    return std::move(events_);
  }

private:
  [[nodiscard]] Site site_of(StepId id) const {
    Site site{instances_.variables(id), instances_.axes(id)};
    site.exists = site.unpaired = instances_.happens(instances_.own(id));
    return site;
  }

  [[nodiscard]] Seeker message_seeker(StepId id, const Post& post) const {
    const bool sends = post.side == Post::Side::send;
    const Term rank = instances_.program().rank;
    const Term peer = post.peer.is_null() ? races_.source(id) : peer_of(instances_, instances_.own(id));
    Site site = site_of(id);
    site.key = {sends ? rank : peer, sends ? peer : rank, number(post.communicator.id), post.tag};
    add_instance(site, post.communicator);
    site.hinted = sends ? 1 : 0;
    races_.add_hint(id, site);
    return {sends ? Role::sender : Role::receiver, id, std::move(site)};
  }

  void add_collective(StepId id) {
    const skeleton::Communicator& communicator = communicator_of(instances_.step(id));
    const Term rank = instances_.program().rank, member = events_.member;
    undefined_.push_back(id);
    const auto is_behind = [&](const Seeker& seeker) {
      return seeker.is_collective() && communicator_of(instances_.step(seeker.step)).id == communicator.id;
    };
    if (communicator.member.is_true() && communicator.leader == number(0) &&
        !mentions(instances_.step(id).guard, rank) && std::ranges::none_of(open_, is_behind) &&
        std::ranges::none_of(communicator.instance, [&](Term term) { return mentions(term, rank); }))
      return add_unanimous(id);

    Site leader = site_of(id), follower = site_of(id);
    const Term is_mine = communicator.member && instances_.is_rank(rank);
    leader.variables.push_back(member);
    leader.exists = leader.unpaired = leader.exists && eq(rank, communicator.leader) &&
                                      substitute(is_mine, {{rank, member}}) &&
                                      eq(substitute(communicator.leader, {{rank, member}}), rank);
    const Term function = number(last_calls_.at(instances_.step(id).mpi)); // Only has to tell functions apart.
    leader.key = {rank, member, number(communicator.id), function};
    follower.key = {communicator.leader, rank, number(communicator.id), function};
    add_instance(leader, communicator);
    add_instance(follower, communicator);
    add({Role::leader, id, std::move(leader)});
    add({Role::member, id, std::move(follower)});
  }

  /// All ranks make this call together, which needs no solver.
  void add_unanimous(StepId id) {
    Instance anchor = instances_.own(id), member = anchor;
    anchor.rank = number(0);
    member.rank = events_.member;
    add_collective_end(id, {id, instances_.happens(instances_.own(id)), anchor, member});
  }

  void add_collective_end(StepId leader, End end) {
    const auto [entry, is_new] = family_led_by_.try_emplace(leader, events_.families.size());
    if (is_new) events_.families.push_back({true, {}});
    families_of_[end.step].push_back(entry->second);
    events_.families[entry->second].ends.push_back(std::move(end));
  }

  void add(Seeker seeker) {
    for (auto other = open_.begin();
         other != open_.end() && !seeker.site.is_closed() && !obligations_.is_exhausted();) {
      if (seeker.could_pair_with(*other)) seeker.is_left() ? pair(seeker, *other) : pair(*other, seeker);
      other = other->site.is_closed() ? open_.erase(other) : std::next(other);
    }
    if (!is_done(seeker)) open_.push_back(std::move(seeker));
    if (open_.size() > most_open_sites) give_up_on_oldest();
  }

  /// Whether no later step could be its partner. Once that is true of all, nothing more will be learnt of them.
  [[nodiscard]] bool is_stranded(const Seeker& seeker, StepId reached) const {
    return seeker.is_collective() && last_calls_.at(instances_.step(seeker.step).mpi) <= reached;
  }

  bool is_done(const Seeker& seeker) {
    if (seeker.site.is_closed() || obligations_.is_exhausted()) return seeker.site.is_closed();
    // A call that has only just been met is seldom dead code, so a short query will do.
    const Term rest = left_over(seeker);
    return !obligations_.solver.possible(seeker.partners.empty() ? with_nearest(seeker.site.unpaired, rest) : rest);
  }

  Term left_over(const Seeker& seeker, std::size_t depth = 0) {
    Term unpaired = seeker.site.unpaired;
    if (obligations_.is_exhausted()) return unpaired;
    if (!seeker.partners.empty()) unpaired = unpaired && open_loops_run(instances_, instances_.own(seeker.step));
    for (const Instance& partner : seeker.partners)
      unpaired = unpaired && open_loops_run(instances_, partner);
    const Term partner = seeker.site.key[seeker.is_left() ? 1 : 0];
    return unpaired && obligations_.facts.settled(unpaired, instances_.own(seeker.step),
                                                  std::span(&partner, partner.is_null() ? 0 : 1), depth);
  }

  void pair(Seeker& left, Seeker& right) {
    const std::size_t depth = instances_.common_loops(left.step, right.step);
    const Knowledge knowledge = [&](Term query, bool is_left, std::span<const Term> values, Term partner_rank) {
      const Instance instance = instances_.with_values(is_left ? left.step : right.step, values);
      return obligations_.facts.settled(query, instance, std::array{partner_rank}, depth);
    };
    const std::optional<Link> link = pair_sites(left.site, right.site, obligations_.solver, knowledge);
    if (!link) return;
    const End far{right.step, link->right.paired, instances_.with_values(left.step, link->right.partner),
                  instances_.with_values(right.step, link->left.partner)};
    left.partners.push_back(far.from_anchor);
    right.partners.push_back(far.anchor);
    for (const auto& [step, partner] : {std::pair(right.step, &far.anchor), std::pair(left.step, &far.from_anchor)}) {
      for (const LoopId loop : instances_.loops(step))
        if (instances_.counter(*partner, loop) != instances_.program().loops[loop].counter)
          obligations_.facts.mark_out_of_step(loop);
      open_loops_.notice(step, *partner);
    }
    if (left.is_collective()) return add_collective_end(left.step, far);
    const Instance send = instances_.own(left.step);
    events_.families.push_back({false, {{left.step, link->left.paired, send, send}, far}});
    arrivals_.define_received(events_.families.back());
  }

  /// Draws the consequences of the latest pairs.
  void settle() {
    define_collected();
    if (!open_.empty() && !obligations_.is_exhausted() && open_loops_.resolve())
      std::erase_if(open_, [&](const Seeker& seeker) { return is_done(seeker); });
  }

  void define_collected() {
    std::erase_if(undefined_, [&](StepId step) {
      const std::vector<FamilyId>& families = families_of_[step];
      const auto is_incomplete = [&](const Seeker& seeker) {
        if (seeker.role == Role::member) return seeker.step == step;
        return seeker.role == Role::leader && std::ranges::any_of(families, [&](FamilyId family) {
                 return events_.families[family].anchor() == seeker.step;
               });
      };
      if (std::ranges::any_of(open_, is_incomplete)) return false;
      arrivals_.define_collected(step, families);
      return true;
    });
  }

  void give_up_on_all() {
    while (!open_.empty())
      give_up_on_oldest();
    define_collected();
  }

  void give_up_on_oldest() {
    const Seeker seeker = std::move(open_.front());
    open_.pop_front();
    const auto is_dead = [&](std::size_t depth) { return obligations_.solver.proves(!left_over(seeker, depth)); };
    if (obligations_.options.waived == Obligation::once ||
        (!obligations_.is_exhausted() && (is_dead(0) || is_dead(SIZE_MAX))))
      return;
    const std::string name = obligations_.name_of(seeker.step);
    const std::string claim = seeker.is_collective()        ? "all ranks call this " + name + " equally often"
                              : seeker.role == Role::sender ? "each message of this " + name + " is received"
                                                            : "a message is sent for each " + name + " here";
    // The calls that might have been its partners fail for the same cause.
    std::vector<StepId> steps{seeker.step};
    Term situation = left_over(seeker);
    std::erase_if(open_, [&](const Seeker& other) {
      if (!seeker.could_pair_with(other) || keys_differ(seeker.site, other.site)) return false;
      steps.push_back(other.step);
      if (steps.size() <= most_calls_named) situation = situation || left_over(other);
      return true;
    });
    obligations_.fail(situation, steps, claim);
  }

  const Races& races_;
  Obligations& obligations_;
  const Instances& instances_;
  Events events_{variable("member"), {}};
  Arrivals arrivals_;
  OpenLoops open_loops_;
  std::list<Seeker> open_;
  std::map<const mpi::Function*, StepId> last_calls_;
  std::map<StepId, FamilyId> family_led_by_;
  std::map<StepId, std::vector<FamilyId>> families_of_; ///< For each collective step.
  std::vector<StepId> undefined_;                       ///< Collective steps whose arrivals wait for more ends.
};

} // namespace

Events match_calls(const Races& races, Obligations& obligations) { return Matcher(races, obligations).run(); }

} // namespace partypes::proof
