#include "typechecker/protocol/equivalence/subtyping.h"

#include "typechecker/protocol/conformance/alignment.h"
#include "typechecker/protocol/example.h"

#include <algorithm>

namespace partypes::protocol {
namespace {

using namespace logic;

std::vector<const Freedom*> vals_of(const Outline& outline) {
  std::vector<const Freedom*> vals;
  for (const Freedom& freedom : outline.freedoms)
    if (freedom.kind == Freedom::Kind::val) vals.push_back(&freedom);
  return vals;
}

/// One protocol, in the place of a program that follows another.
class ProtocolFollower : public Follower {
public:
  ProtocolFollower(const Outline& narrow, const Outline& wide) : narrow_(narrow), wide_(wide) {}

  [[nodiscard]] std::vector<proof::Site> sites() const override {
    std::vector<proof::Site> all;
    for (const Event& event : narrow_.events)
      all.push_back(site_of(narrow_, event));
    return all;
  }

  Term facts(Term /*query*/, std::size_t site, std::span<const Term> instance) override {
    if (instance.empty()) return truth(true);
    return substitute(narrow_.events[site].scope.known,
                      binding_of(narrow_, {site, {instance.begin(), instance.end()}}));
  }

  Term value_of(const Freedom& val, std::size_t /*next_site*/, const Alignment& so_far) override {
    const Freedom* own = counterpart(narrow_, wide_, val);
    if (own == nullptr || own->length || val.length || (own->extent == number(1)) != (val.extent == number(1)))
      return {};
    return carried_over(own->symbol(own->parameters), own->scope, val.scope, so_far);
  }

  std::pair<Term, Term> result_of(std::size_t site, const Event& /*event*/, Term position) override {
    const Freedom* named = narrow_.result_of(site);
    if (named == nullptr) return {};
    std::vector<Term> arguments = named->parameters;
    const Term element = substitute(named->symbol(arguments), {{narrow_.position, position}});
    if (!named->length) return {element, narrow_.events[site].length};
    arguments.pop_back();
    return {element, (*named->length)(arguments)};
  }

  Term leader_of(const Freedom& split, std::size_t site, const Alignment& so_far) override {
    const Scope& own = narrow_.events[site].scope;
    if (own.colour.is_null() ||
        carried_over(own.colour, own, split.scope, so_far) != so_far.resolved(split.scope.colour))
      return {};
    return carried_over(own.leader, own, split.scope, so_far);
  }

  Term must_finish() override { return truth(true); }

private:
  [[nodiscard]] Term carried_over(Term term, const Scope& from, const Scope& to, const Alignment& so_far) const {
    if (!from.colour.is_null() && to.colour.is_null()) return {};
    term = so_far.transferred(term, axes_of(from), to);
    return term.is_null() ? term : substitute(term, {{narrow_.rank, wide_.rank}, {narrow_.position, wide_.position}});
  }

  const Outline& narrow_;
  const Outline& wide_;
};

class Comparison {
public:
  Comparison(const Outline& narrow, const Outline& wide, Solver& solver)
      : narrow_(narrow), wide_(wide), solver_(solver), follower_(narrow, wide),
        alignment_(wide, follower_, solver, Alignment::Preference::earliest) {}

  std::optional<Gap> run() {
    for (const Freedom* val : vals_of(wide_))
      if (std::optional<Gap> gap = compare_val(*val)) return gap;
    if (const auto extra = alignment_.first_extra())
      return gap_at(narrow_.events[extra->first], "has its like in the other protocol", extra->second);
    if (const auto& missing = alignment_.missing(); !missing.empty())
      return gap_at(wide_.events[missing.front().first], "has its like in the other protocol", missing.front().second);
    for (const Match& match : alignment_.matches()) {
      const Term unlike = premise(match) && !fits(match);
      if (!is_impossible(narrow_, unlike, solver_))
        return gap_at(narrow_.events[match.source], "is the same in the other protocol", unlike);
    }
    return compare_order();
  }

private:
  static Gap gap_at(const Event& event, const std::string& claim, Term situation) {
    return {{"cannot prove that this step " + claim, event.step->location}, situation};
  }

  std::optional<Gap> compare_val(const Freedom& val) {
    Term unlike = truth(true);
    if (alignment_.is_decided(val)) {
      const Freedom& own = *counterpart(narrow_, wide_, val);
      const Term typed =
          alignment_.transferred(implies(own.scope.guard, own.scope.known && own.meets), axes_of(own.scope), val.scope);
      const Term extent = alignment_.transferred(own.extent, axes_of(own.scope), val.scope);
      const auto element = [](const Freedom& freedom) { return std::get<Val>(freedom.step->node).data.element; };
      if (!typed.is_null() && !extent.is_null() && element(own) == element(val))
        unlike =
            typed && alignment_.resolved(val.scope.guard && val.scope.known && !(val.meets && eq(val.extent, extent)));
    }
    if (is_impossible(narrow_, unlike, solver_)) return std::nullopt;
    return Gap{{"cannot prove that the other protocol has a `val` of this type", val.step->location}, unlike};
  }

  [[nodiscard]] Term premise(const Match& match) const {
    return match.link.left.paired && narrow_.events[match.source].scope.known;
  }

  [[nodiscard]] Term fits(const Match& match) const {
    const Event &own = narrow_.events[match.source], &other = wide_.events[match.event];
    const auto there = [&](Term term) {
      return substitute(alignment_.at(term, match), {{wide_.owner, narrow_.owner}, {wide_.peer, narrow_.peer}});
    };
    const auto same = [&](Term mine, Term theirs) {
      return theirs.is_null() ? truth(true) : (mine.is_null() ? truth(false) : eq(mine, there(theirs)));
    };
    const auto receive_count = [](const Event& event) { return event.room.is_null() ? event.length : event.room; };
    const Term is_member = narrow_.in_group(own.scope, narrow_.owner);
    Term alike = truth(own.op == other.op) && same(own.root, other.root) && same(own.tag, other.tag) &&
                 same(receive_count(own), receive_count(other));
    if (own.data != nullptr) {
      const Term length = own.length.is_null() ? narrow_.count : own.length;
      const Term meets = wide_.with_content(there(other.meets), length, [&](Term at) { return narrow_.content({at}); });
      alike = alike && truth(other.data->element == any_element || other.data->element == own.data->element) &&
              same(own.length, other.length) && implies(ge(length, number(0)) && own.meets, meets);
    }
    if (own.form == nullptr) return alike;
    const Term both_ranks = narrow_.is_rank(narrow_.owner) && narrow_.is_rank(narrow_.peer);
    return implies(both_ranks, eq(is_member, there(wide_.in_group(other.scope, wide_.owner))) &&
                                   implies(is_member && narrow_.in_group(own.scope, narrow_.peer), alike));
  }

  /// How many of its outermost rounds a match takes over one for one.
  [[nodiscard]] std::size_t rounds_in_step(const Match& match) const {
    const auto &own = narrow_.events[match.source].scope.rounds, &other = wide_.events[match.event].scope.rounds;
    std::size_t depth = 0;
    while (depth < std::min(own.size(), other.size()) && own[depth].interleaved == other[depth].interleaved &&
           match.link.left.partner[depth + 1] - alignment_.at(other[depth].low, match) ==
               own[depth].counter - own[depth].low)
      ++depth;
    return depth;
  }

  [[nodiscard]] Term takes_part(const Event& event, Term rank) const {
    return event.form != nullptr ? narrow_.in_group(event.scope, rank) : eq(event.from, rank) || eq(event.to, rank);
  }

  /// Where some rank has both events, and only the wider protocol puts the first before the second.
  [[nodiscard]] Term out_of_order(const Match& first, const Match& second) const {
    const Event &one = narrow_.events[first.source], &two = narrow_.events[second.source];
    Occurrence copy{second.source, narrow_.variables(two)};
    for (Term& value : copy.values)
      value = twin(value);
    const Substitution renaming = binding_of(narrow_, copy);
    Occurrence image{second.event, second.link.left.partner};
    for (Term& value : image.values)
      value = substitute(value, renaming);
    const Term rank = narrow_.owner;
    return premise(first) && takes_part(one, rank) && substitute(premise(second) && takes_part(two, rank), renaming) &&
           is_before(wide_, {first.event, first.link.left.partner}, image) &&
           !is_before(narrow_, {first.source, narrow_.variables(one)}, copy);
  }

  /// Whether the two matches' events stand alike to each other on both sides, whatever their counters.
  [[nodiscard]] bool stand_alike(std::size_t i, std::size_t j) const {
    const Match &first = alignment_.matches()[i], &second = alignment_.matches()[j];
    const std::size_t depth = common_rounds(wide_.events[first.event], wide_.events[second.event]);
    return (first.event < second.event) == (first.source < second.source) &&
           depth <= std::min(in_step_[i], in_step_[j]) &&
           depth == common_rounds(narrow_.events[first.source], narrow_.events[second.source]);
  }

  std::optional<Gap> compare_order(std::size_t i, std::size_t j) {
    const Match &first = alignment_.matches()[i], &second = alignment_.matches()[j];
    const bool share_no_round = common_rounds(wide_.events[first.event], wide_.events[second.event]) == 0;
    if ((share_no_round && first.event >= second.event) || stand_alike(i, j)) return std::nullopt;
    const Term swapped = out_of_order(first, second);
    if (is_impossible(narrow_, swapped, solver_)) return std::nullopt;
    return gap_at(narrow_.events[first.source], "has the same place in the other protocol", swapped);
  }

  /// Standing alike is transitive along a chain that rises on both sides, so only the matches off one are compared.
  std::optional<Gap> compare_order() {
    const std::vector<Match>& matches = alignment_.matches();
    for (const Match& match : matches)
      in_step_.push_back(rounds_in_step(match));
    std::optional<std::size_t> last;
    for (std::size_t i = 0; i < matches.size(); ++i) {
      if (std::optional<Gap> gap = compare_order(i, i)) return gap;
      if (!last || (matches[*last].event < matches[i].event && stand_alike(*last, i))) {
        last = i;
        continue;
      }
      for (std::size_t j = 0; j < matches.size(); ++j)
        for (const auto& [first, second] : {std::pair(i, j), std::pair(j, i)})
          if (std::optional<Gap> gap = compare_order(first, second)) return gap;
    }
    return std::nullopt;
  }

  const Outline& narrow_;
  const Outline& wide_;
  Solver& solver_;
  ProtocolFollower follower_;
  Alignment alignment_;
  std::vector<std::size_t> in_step_; ///< For each match.
};

} // namespace

const Freedom* counterpart(const Outline& outline, const Outline& other, const Freedom& val) {
  const std::vector<const Freedom*> own = vals_of(outline), theirs = vals_of(other);
  const auto name = [](const Freedom* freedom) { return freedom->symbol.name(); };
  if (std::ranges::is_permutation(own, theirs, {}, name, name) && std::ranges::count(own, name(&val), name) == 1)
    return *std::ranges::find(own, name(&val), name);
  const auto place = static_cast<std::size_t>(std::ranges::find(theirs, &val) - theirs.begin());
  return place < own.size() ? own[place] : nullptr;
}

std::optional<Gap> prove_subtype(const Outline& narrow, const Outline& wide, Solver& solver) {
  return Comparison(narrow, wide, solver).run();
}

} // namespace partypes::protocol
