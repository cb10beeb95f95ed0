#include "typechecker/proof/pairing.h"

#include "typechecker/proof/equations.h"
#include "typechecker/proof/facts.h"
#include "typechecker/proof/guesses.h"

#include <algorithm>
#include <utility>

namespace partypes::proof {

using namespace logic;

namespace {

/// A site that partial pairings have cut up into more subterms than this is given up on.
constexpr std::size_t most_subterms_left = 1000;

Site renamed(Site site, const Substitution& renaming) {
  const auto rename = [&](Term& term) {
    if (!term.is_null()) term = substitute(term, renaming);
  };
  for (auto* terms : {&site.variables, &site.key, &site.hints, &site.consumed})
    std::ranges::for_each(*terms, rename);
  for (Axis& axis : site.axes)
    for (Term* term : {&axis.counter, &axis.first, &axis.last})
      rename(*term);
  rename(site.exists);
  rename(site.unpaired);
  return site;
}

class Pairer {
public:
  Pairer(const Site& left, const Site& right, Solver& solver, const Knowledge& knowledge)
      : left_(left), right_(right), solver_(solver), knowledge_(knowledge), guesser_(left, right) {}

  struct Attempt {
    Link link;
    Term left_unpaired, right_unpaired;
    Term left_trips, right_trips;
  };

  /// The first guess that keeps each channel's order and either stays in step or leaves nothing more to pair between
  /// the two sites. Failing that, the first that leaves nothing, or the first that pairs anything.
  std::optional<Attempt> run() {
    if (!can_meet(left_.unpaired, right_.unpaired)) return std::nullopt;
    std::optional<Attempt> complete, partial;
    std::vector<Term> tried;
    for (const Equations& guess : guesser_.guesses()) {
      std::optional<Attempt> attempt = solve_for_both(guess);
      if (!attempt || std::ranges::count(tried, attempt->link.left.paired) > 0) continue;
      tried.push_back(attempt->link.left.paired);
      const bool left_closes = close(attempt->link.left, left_, attempt->left_unpaired);
      const bool right_closes = close(attempt->link.right, right_, attempt->right_unpaired);
      const bool is_complete =
          left_closes || right_closes || !can_meet(attempt->left_unpaired, attempt->right_unpaired);
      if (!is_complete && !solver_.possible(attempt->link.left.paired)) continue;
      if ((is_complete || guesser_.is_in_lockstep(guess)) &&
          !skips(left_, attempt->link.left, attempt->left_unpaired) &&
          !skips(right_, attempt->link.right, attempt->right_unpaired))
        return attempt;
      if (std::optional<Attempt>& best = is_complete ? complete : partial; !best) best = attempt;
    }
    return complete ? complete : partial;
  }

private:
  bool can_meet(Term left, Term right) {
    const Term query = all_of(guesser_.keys()) && left && right;
    return !query.is_false() &&
           solver_.possible(with_nearest(query, knowledge_(query, true, left_.variables, right_.variables[0])));
  }

  /// Whether an instance is paired although one on its channel, an iteration earlier, is still left.
  bool skips(const Site& site, const Half& half, Term unpaired) {
    return !unpaired.is_false() && std::ranges::any_of(site.axes, [&](const Axis& axis) {
      if (!axis.counter.is_variable()) return false;
      const Substitution earlier{{axis.counter, axis.counter - 1}};
      Term skipped = half.paired && substitute(unpaired, earlier);
      for (const Term entry : site.key)
        if (!entry.is_null()) skipped = skipped && eq(entry, substitute(entry, earlier));
      return solver_.possible(skipped);
    });
  }

  /// Where all that was unpaired is now paired, says so in the simplest terms.
  bool close(Half& half, const Site& site, Term& after) {
    const Term facts = after.is_false() ? after : knowledge_(after, &site == &left_, site.variables, half.partner[0]);
    if (solver_.possible(with_nearest(after, facts)) && solver_.possible(after && facts)) return false;
    half.paired = site.unpaired;
    after = truth(false);
    return true;
  }

  static std::optional<Substitution> solve_all(const Equations& equations, const Site& site) {
    const Substitution solved = solve(equations, site.variables);
    if (solved.size() < site.variables.size()) return std::nullopt;
    Substitution ordered;
    for (const Term variable : site.variables)
      ordered.emplace_back(variable, substitute(variable, solved));
    return ordered;
  }

  static Half half(Term relation, const Substitution& partner) {
    Half result{substitute(relation, partner), {}};
    for (const auto& [variable, value] : partner)
      result.partner.push_back(value);
    return result;
  }

  std::optional<Attempt> solve_for_both(const Equations& equations) {
    if (all_of(equations).is_false()) return std::nullopt;
    const auto to_right = solve_all(equations, right_), to_left = solve_all(equations, left_);
    if (!to_right || !to_left) return std::nullopt;
    Term relation = all_of(guesser_.keys()) && left_.exists && right_.exists;
    for (const Substitution* map : {&*to_right, &*to_left})
      for (const auto& [variable, value] : *map)
        relation = relation && eq(variable, value);
    // What earlier pairings took is left out where it cannot matter, or the terms would double with each.
    const Term both_unpaired = left_.unpaired && right_.unpaired;
    if (both_unpaired != (left_.exists && right_.exists) &&
        solver_.possible(substitute(relation && !both_unpaired, *to_right)))
      relation = relation && both_unpaired;

    const Link link{half(relation, *to_right), half(relation, *to_left)};
    if (link.left.paired.is_false() || link.right.paired.is_false()) return std::nullopt;
    return Attempt{link, left_.unpaired && !link.left.paired, right_.unpaired && !link.right.paired,
                   substitute(guesser_.trips_taken(right_, left_), *to_right),
                   substitute(guesser_.trips_taken(left_, right_), *to_left)};
  }

  const Site& left_;
  const Site& right_;
  Solver& solver_;
  const Knowledge& knowledge_;
  Guesser guesser_;
};

bool is_in_shreds(const Site& site) {
  return site.unpaired != site.exists && count_subterms(site.unpaired) > most_subterms_left;
}

std::optional<Link> pair_as_they_are(Site& left, Site& right, Solver& solver, const Knowledge& knowledge) {
  Substitution apart, back;
  for (const Term original : right.variables) {
    apart.emplace_back(original, twin(original));
    back.emplace_back(apart.back().second, original);
  }
  const Site other = renamed(right, apart);
  auto attempt = Pairer(left, other, solver, knowledge).run();
  if (!attempt) return std::nullopt;

  Half& half = attempt->link.right;
  half.paired = substitute(half.paired, back);
  for (Term& value : half.partner)
    value = substitute(value, back);
  left.unpaired = attempt->left_unpaired;
  right.unpaired = substitute(attempt->right_unpaired, back);
  left.consumed.push_back(attempt->left_trips);
  right.consumed.push_back(substitute(attempt->right_trips, back));
  return attempt->link;
}

/// The conditions of both sites that share no symbol with what tells their instances apart, like a test of an option.
std::vector<Term> common_asides(const Site& left, const Site& right) {
  std::vector<Term> common, topics;
  std::ranges::set_intersection(conjuncts(left.exists), conjuncts(right.exists), back_inserter(common), {}, &Term::id,
                                &Term::id);
  for (const Site* site : {&left, &right}) {
    const auto names_instance = [&](Term part) {
      return std::ranges::any_of(site->variables, [&](Term variable) { return mentions(part, variable); });
    };
    std::ranges::copy_if(conjuncts(site->exists), back_inserter(topics), names_instance);
    std::ranges::remove_copy_if(site->key, back_inserter(topics), &Term::is_null);
  }
  const std::set<std::uint32_t> symbols = symbols_of(topics);
  std::erase_if(common, [&](Term part) {
    return std::ranges::any_of(symbols_of({&part, 1}), [&](std::uint32_t symbol) { return symbols.contains(symbol); });
  });
  return common;
}

/// An aside holds for all instances or for none, so a pairing without it is one with it. Its queries are shorter, and
/// like ones have often been answered.
std::optional<Link> pair_wholly_without_asides(Site& left, Site& right, Solver& solver, const Knowledge& knowledge) {
  if (left.unpaired != left.exists || right.unpaired != right.exists) return std::nullopt;
  const std::vector<Term> asides = common_asides(left, right);
  if (asides.empty()) return std::nullopt;
  const auto without_asides = [&](Site site) {
    std::vector<Term> rest;
    std::ranges::set_difference(conjuncts(site.exists), asides, back_inserter(rest), {}, &Term::id, &Term::id);
    site.exists = site.unpaired = all_of(rest);
    return site;
  };
  Site plain_left = without_asides(left), plain_right = without_asides(right);
  std::optional<Link> link = pair_as_they_are(plain_left, plain_right, solver, knowledge);
  if (!link || !plain_left.is_closed() || !plain_right.is_closed()) return std::nullopt;
  link->left.paired = std::exchange(left.unpaired, truth(false));
  link->right.paired = std::exchange(right.unpaired, truth(false));
  return link;
}

} // namespace

bool keys_differ(const Site& left, const Site& right) {
  for (std::size_t i = 0; i < left.key.size(); ++i) {
    const Term a = left.key[i], b = right.key[i];
    if (!a.is_null() && !b.is_null() && a.as_constant() && b.as_constant() && a != b) return true;
  }
  return false;
}

std::optional<Link> pair_sites(Site& left, Site& right, Solver& solver, const Knowledge& knowledge) {
  if (left.is_closed() || right.is_closed() || keys_differ(left, right) || is_in_shreds(left) || is_in_shreds(right))
    return std::nullopt;
  if (std::optional<Link> link = pair_wholly_without_asides(left, right, solver, knowledge)) return link;
  return pair_as_they_are(left, right, solver, knowledge);
}

} // namespace partypes::proof
