#include "typechecker/protocol/conformance/conformance.h"

#include "protocol-lang/printer.h"
#include "typechecker/proof/edges.h"
#include "typechecker/protocol/conformance/call_fit.h"

#include <algorithm>
#include <fmt/core.h>

namespace partypes::protocol {
namespace {

using namespace logic;
using proof::FamilyId;
using proof::Instance;
using proof::StepId;

/// One pairing of a program with a protocol, and its proof.
class Attempt {
public:
  Attempt(const Outline& outline, proof::Proof& proof, Alignment::Preference preference)
      : outline_(outline), events_(proof.events), order_(proof.order), obligations_(proof.obligations),
        instances_(obligations_.instances), follower_(outline, proof),
        alignment_(outline, follower_, obligations_.solver, preference) {
    for (const Match& match : alignment_.matches())
      for (const FamilyId family : follower_.families_of(match.source))
        matches_[family].push_back(&match);
  }

  /// The first thing that is not proved; the rest may rely on it.
  std::optional<Doubt> prove() {
    for (const Freedom& freedom : outline_.freedoms)
      if (freedom.kind == Freedom::Kind::val)
        if (std::optional<Doubt> doubt = prove_val(freedom)) return doubt;
    if (std::optional<Doubt> doubt = prove_paired()) return doubt;
    for (const auto& [family, matches] : matches_)
      for (const Match* match : matches)
        if (std::optional<Doubt> doubt = prove_fit(*match, family)) return doubt;
    if (std::optional<Doubt> doubt = prove_order()) return doubt;
    if (std::optional<Doubt> doubt = prove_strands()) return doubt;
    return prove_stops_short();
  }

  [[nodiscard]] std::multimap<Location, Note> steps_of_calls() const {
    std::set<std::pair<Location, const Step*>> seen;
    std::multimap<Location, Note> notes;
    for (const auto& [family, matches] : matches_) {
      for (const Match* match : matches) {
        const Step* step = outline_.events[match->event].step;
        for (const proof::End& end : events_.families[family].ends)
          if (const Location& call = instances_.step(end.step).location; seen.emplace(call, step).second)
            notes.emplace(call, Note{heading(*step), step->location});
      }
    }
    return notes;
  }

  [[nodiscard]] bool has_missing_steps() const { return !alignment_.missing().empty(); }

  /// Whether some site was shared among several events, so that another preference could pair it otherwise.
  [[nodiscard]] bool has_split_sites() const {
    return std::ranges::any_of(matches_, [](const auto& entry) { return entry.second.size() > 1; });
  }

private:
  std::optional<Doubt> prove_fit(const Match& match, FamilyId family) {
    const Fitting fitting{outline_, alignment_, match, obligations_};
    proof::Farm* farm = follower_.farm_of(match.source);
    return farm != nullptr ? prove_farm_fit(fitting, *farm) : prove_family_fit(fitting, events_.families[family]);
  }

  /// Where `situation` cannot be ruled out with the facts at `reached`, returns it with them.
  std::optional<Term> may_arise(Term situation, std::span<const Instance> reached) {
    if (obligations_.holds(situation, truth(false), reached)) return std::nullopt;
    return situation && obligations_.facts.known(situation, reached);
  }

  std::optional<Doubt> prove_val(const Freedom& val) {
    const std::string& name = val.symbol.name();
    if (!alignment_.is_decided(val))
      return Doubt{truth(true), follower_.step_of(0),
                   fmt::format("the program gives `{}` one value on all ranks", name), val.step->location};
    const std::span<const Instance> chosen = follower_.bindings_for(val);
    if (const auto situation = may_arise(alignment_.resolved(val.scope.guard && val.scope.known && !val.meets), chosen))
      return Doubt{*situation, chosen.front().step, fmt::format("`{}` is of the type that the protocol gives it", name),
                   val.step->location};
    for (const Instance& binding : chosen)
      if (std::optional<Doubt> doubt = prove_uniform(val, binding)) return doubt;
    return std::nullopt;
  }

  /// Where a name stands for one value in the whole protocol, all its annotations must give that.
  std::optional<Doubt> prove_uniform(const Freedom& val, const Instance& chosen) {
    const skeleton::Binding& binding = follower_.binding_at(chosen.step);
    const auto is_namesake = [&](const Freedom& other) {
      return other.kind == val.kind && other.symbol.name() == binding.name;
    };
    const bool is_only_one =
        !binding.is_implicit && val.parameters.empty() && std::ranges::count_if(outline_.freedoms, is_namesake) == 1;
    for (const StepId step : is_only_one ? follower_.bindings_of(binding.name) : std::vector{chosen.step}) {
      Instance other = is_only_one ? instances_.own(step) : chosen;
      other.rank = outline_.owner;
      const Term differs =
          instances_.happens(other) && alignment_.resolved(outline_.in_group(val.scope, other.rank)) &&
          ne(instances_.at(follower_.binding_at(step).value, other), instances_.at(binding.value, chosen));
      if (const auto situation = may_arise(differs, std::array{other, chosen}))
        return Doubt{*situation, step, fmt::format("`{}` is the same on every rank", binding.name), val.step->location};
    }
    return std::nullopt;
  }

  /// The site that stands where the program would have done this event.
  [[nodiscard]] StepId step_near(std::size_t event) const {
    const auto next = std::ranges::lower_bound(alignment_.matches(), event, {}, &Match::event);
    return follower_.step_of(next == alignment_.matches().end() ? SIZE_MAX : next->source);
  }

  std::optional<Doubt> prove_paired() {
    const auto extra = alignment_.first_extra();
    const auto& missing = alignment_.missing();
    if (!extra && missing.empty()) return std::nullopt;
    const Location place =
        missing.empty() ? outline_.protocol.name.location : outline_.events[missing.front().first].step->location;
    if (!extra)
      return Doubt{missing.front().second, step_near(missing.front().first),
                   "the program does all of a step of the protocol", place};
    const StepId step = follower_.step_of(extra->first);
    return Doubt{missing.empty() ? extra->second : extra->second || missing.front().second, step,
                 fmt::format("each {} here is a step of the protocol", obligations_.name_of(step)), place};
  }

  [[nodiscard]] Occurrence occurrence(const Match& match, const Instance& anchor) const {
    Occurrence result{match.event, match.link.left.partner};
    for (Term& value : result.values)
      value = instances_.at(value, anchor);
    return result;
  }

  /// The protocol must not put the edge's later event before its earlier one.
  std::optional<Doubt> prove_not_reversed(const proof::Edge& edge) {
    for (const Match* first : matches_.at(edge.from)) {
      for (const Match* second : matches_.at(edge.to)) {
        const Term reversed = is_before(outline_, occurrence(*second, edge.later), occurrence(*first, edge.earlier));
        if (reversed.is_false()) continue;
        const Term both =
            instances_.at(first->link.left.paired, edge.earlier) && instances_.at(second->link.left.paired, edge.later);
        if (const auto situation = may_arise(edge.condition && both && reversed, std::array{edge.earlier, edge.later}))
          return Doubt{*situation, edge.step,
                       fmt::format("this {} comes in the protocol's order", obligations_.name_of(edge.step)),
                       outline_.events[second->event].step->location};
      }
    }
    return std::nullopt;
  }

  /// The families, cut wherever both the program and the protocol have all on one side before all on the other.
  [[nodiscard]] std::vector<std::vector<FamilyId>> stretches() const {
    struct Stretch {
      std::vector<FamilyId> families;
      std::size_t first = SIZE_MAX, last = 0; ///< Of their events.
    };
    const auto is_before = [&](const Stretch& a, const Stretch& b) {
      return a.last < b.first && common_rounds(outline_.events[a.last], outline_.events[b.first]) == 0;
    };
    std::vector<Stretch> done;
    for (const proof::Order& block : order_.children) {
      Stretch next;
      for (const FamilyId family : block.families) {
        const auto found = matches_.find(family);
        if (found == matches_.end()) continue;
        next.families.push_back(family);
        for (const Match* match : found->second)
          std::tie(next.first, next.last) =
              std::pair(std::min(next.first, match->event), std::max(next.last, match->event));
      }
      if (next.families.empty()) continue;
      for (; !done.empty() && !is_before(done.back(), next); done.pop_back()) {
        Stretch& earlier = done.back();
        earlier.families.insert(earlier.families.end(), next.families.begin(), next.families.end());
        next = {std::move(earlier.families), std::min(earlier.first, next.first), std::max(earlier.last, next.last)};
      }
      done.push_back(std::move(next));
    }
    std::vector<std::vector<FamilyId>> all;
    for (Stretch& stretch : done)
      all.push_back(std::move(stretch.families));
    return all;
  }

  std::optional<Doubt> prove_order() {
    for (const std::vector<FamilyId>& families : stretches())
      for (const proof::Edge& edge : required_edges(obligations_, events_, families, 0))
        if (std::optional<Doubt> doubt = prove_not_reversed(edge)) return doubt;
    return std::nullopt;
  }

  /// The rounds of an `interleave` are in no order, so an edge that touches one does not follow from the others.
  std::optional<Doubt> prove_strands() {
    const auto is_interleaved = [&](const Match* match) {
      return std::ranges::any_of(outline_.events[match->event].scope.rounds, &Round::interleaved);
    };
    std::vector<std::pair<FamilyId, const proof::End*>> ends;
    for (const auto& [family, matches] : matches_)
      if (std::ranges::any_of(matches, is_interleaved))
        for (const proof::End& end : events_.families[family].ends)
          ends.emplace_back(family, &end);
    for (const auto& [from, awaited] : ends) {
      for (const StepId wait_step : instances_.waits_for(awaited->step)) {
        const Instance wait = instances_.other(wait_step, 1), first = instances_.awaited(wait, 3);
        for (const auto& [to, posted] : ends) {
          Instance second = instances_.other(posted->step, 2);
          second.rank = first.rank;
          const Term follows = instances_.happens(wait) && instances_.precedes(wait, second) &&
                               instances_.at(awaited->condition, first) && instances_.at(posted->condition, second);
          if (auto doubt = prove_not_reversed({from, to, anchor_of(instances_, *awaited, first),
                                               anchor_of(instances_, *posted, second), follows, first.step}))
            return doubt;
        }
      }
    }
    return std::nullopt;
  }

  /// A run that may stop short must still leave out nothing before what it does.
  std::optional<Doubt> prove_stops_short() {
    for (const auto& [event, left_out] : alignment_.cut_off()) {
      const Occurrence skipped{event, outline_.variables(outline_.events[event])};
      for (const Match& match : alignment_.matches()) {
        const Instance own = instances_.own(follower_.step_of(match.source));
        const Term goes_on = left_out && match.link.left.paired && is_before(outline_, skipped, occurrence(match, own));
        if (const auto situation = may_arise(goes_on, std::array{own}))
          return Doubt{*situation, own.step, "a run that exits with an error skips no earlier step of the protocol",
                       outline_.events[event].step->location};
      }
    }
    return std::nullopt;
  }

  const Outline& outline_;
  const proof::Events& events_;
  const proof::Order& order_;
  proof::Obligations& obligations_;
  const proof::Instances& instances_;
  ProgramFollower follower_;
  Alignment alignment_;
  std::map<FamilyId, std::vector<const Match*>> matches_;
};

} // namespace

void expose_results(const Outline& outline, skeleton::Skeleton& program) {
  std::set<std::pair<const CollectiveForm*, std::int64_t>> named;
  for (const Freedom& freedom : outline.freedoms)
    if (freedom.kind == Freedom::Kind::result)
      named.emplace(outline.events[freedom.first - 1].form, outline.events[freedom.first - 1].data->element);
  for (skeleton::Step& step : program.steps) {
    auto* call = std::get_if<skeleton::Collective>(&step.action);
    if (call == nullptr) continue;
    for (const auto& [form, element] : named) {
      const std::optional<ir::Scalar> type = integer_type(element);
      if (type && form == form_of(*step.mpi) && call->received.element == number(element) &&
          arrival_of(*call, *type) == nullptr)
        call->arrivals.push_back({.symbol = Symbol::fresh("result"), .type = *type});
    }
  }
}

std::multimap<Location, Note> prove_conformance(const Outline& outline, proof::Proof& proof) {
  Attempt first(outline, proof, Alignment::Preference::earliest);
  const std::optional<Doubt> doubt = first.prove();
  for (const auto preference : {Alignment::Preference::whole, Alignment::Preference::by_position}) {
    // Non-blocking calls to what is the same peer only at some sizes need not pair in the order of their posting, and a
    // receiver like `i % size` does not tell its round.
    if (!doubt || !(preference == Alignment::Preference::whole ? first.has_split_sites() : first.has_missing_steps()))
      continue;
    Attempt other(outline, proof, preference);
    if (!other.prove()) return other.steps_of_calls();
  }
  if (doubt) {
    const bool is_extra = doubt->in_protocol == outline.protocol.name.location;
    proof.obligations.fail(
        doubt->situation, std::array{doubt->step}, doubt->claim, {},
        {{is_extra ? "no step of this protocol is left for it" : "this part of the protocol", doubt->in_protocol}});
  }
  return first.steps_of_calls();
}

} // namespace partypes::protocol
