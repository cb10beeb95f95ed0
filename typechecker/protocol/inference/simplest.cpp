#include "typechecker/protocol/inference/simplest.h"

#include "logic/linear.h"

#include <algorithm>
#include <utility>

namespace partypes::protocol::inference {
namespace {

using namespace logic;

constexpr std::size_t most_candidates = 24, most_selects = 2;

bool is_junction(Term term) { return term.kind() == Kind::conjunction || term.kind() == Kind::disjunction; }

/// A comparison with a few `select`s in it, as a junction of comparisons without the outermost.
Term by_cases(Term atom) {
  std::vector<Term> selects;
  for_each_subterm(atom, [&](Term part) {
    if (part.kind() == Kind::select) selects.push_back(part);
  });
  if (selects.empty() || selects.size() > most_selects) return atom;
  const auto arm = [&](std::size_t which) {
    return substitute(atom, {{selects.back(), selects.back().operands()[which]}});
  };
  const Term taken = selects.back().operands()[0];
  return (taken && arm(1)) || (!taken && arm(2));
}

/// `c ? a : d ? a : b` as one choice between `a` and `b`.
Term with_arms_merged(Term choice) {
  for (const std::size_t side : {1U, 2U}) {
    const Term inner = choice.operands()[side], other = choice.operands()[3 - side];
    if (inner.kind() != Kind::select) continue;
    const Term enters = side == 1 ? choice.operands()[0] : !choice.operands()[0];
    if (inner.operands()[1] == other) return select(enters && !inner.operands()[0], inner.operands()[2], other);
    if (inner.operands()[2] == other) return select(enters && inner.operands()[0], inner.operands()[1], other);
  }
  return choice;
}

/// With `a / b * b` as `a`, which is right only where `b` divides `a`.
Term cancelled(Term term) {
  return rewrite(term, [](Term part) {
    if (part.kind() != Kind::product) return part;
    std::vector<Term> factors = factors_of(part);
    const auto quotient = std::ranges::find(factors, Kind::quotient, &Term::kind);
    const auto divisor = quotient == factors.end() ? quotient : std::ranges::find(factors, quotient->operands()[1]);
    if (divisor == factors.end()) return part;
    *quotient = quotient->operands()[0];
    *divisor = number(1);
    return product_of(factors);
  });
}

class Shortener {
public:
  Shortener(Solver& solver, const Prefer& prefer) : solver_(solver), prefer_(prefer) {}

  Term condition(Term term, Term context) {
    if (!solver_.possible(context && term)) return truth(false);
    if (!solver_.possible(context && !term)) return truth(true);
    if (!is_junction(term)) {
      term = without_selects(term, context);
      if (term.kind() == Kind::at_most_zero && term.operands()[0].kind() != Kind::sum &&
          !solver_.possible(context && lt(term.operands()[0], number(0))))
        return eq(term.operands()[0], number(0));
      const Term cases = by_cases(term);
      return cases == term ? term : std::ranges::min({term, condition(cases, context)}, {}, weight);
    }
    const Term pruned = term.kind() == Kind::conjunction ? conjunction(conjuncts(term), context)
                                                         : !conjunction(conjuncts(!term), context);
    if (std::ranges::none_of(conjuncts(pruned), is_junction)) return pruned;
    // Cases that were split apart often add up to a plain conjunction.
    std::vector<Term> implied;
    for (const Term atom : atoms_of(term))
      for (const Term literal : {atom, !atom})
        if (implied.size() < most_candidates && !solver_.possible(context && term && !literal))
          implied.push_back(literal);
    return solver_.possible(context && all_of(implied) && !term) ? pruned : conjunction(implied, context);
  }

  Term value(Term term, Term context) {
    term = without_selects(term, context);
    if (const Term whole = cancelled(term); whole != term && solver_.proves(implies(context, eq(whole, term))))
      term = whole;
    std::vector<Term> parts;
    for_each_subterm(term, [&](Term part) {
      if (part.sort() == Sort::integer && part != term && prefer_(part)) parts.push_back(part);
    });
    std::ranges::stable_sort(parts, {}, weight);
    parts.resize(std::min(parts.size(), most_candidates));
    const auto is_equal = [&](Term part) { return !solver_.possible(context && ne(part, term)); };
    const auto found = std::ranges::find_if(parts, is_equal);
    return found == parts.end() ? term : *found;
  }

private:
  Term conjunction(std::vector<Term> parts, Term context) {
    std::ranges::stable_sort(parts, std::greater{}, [&](Term part) { return std::pair(!prefer_(part), weight(part)); });
    for (const bool may_rewrite : {false, true}) {
      for (Term& part : parts) {
        const Term own = std::exchange(part, truth(true));
        const Term rest = context && all_of(parts);
        if (may_rewrite)
          part = condition(own, rest);
        else if (solver_.possible(rest && !own))
          part = own;
      }
    }
    return all_of(parts);
  }

  Term without_selects(Term term, Term context) {
    return rewrite(term, [&](Term part) {
      if (part.kind() != Kind::select) return part;
      const Term merged = with_arms_merged(part);
      if (merged.kind() != Kind::select) return merged;
      return select(condition(merged.operands()[0], context), merged.operands()[1], merged.operands()[2]);
    });
  }

  Solver& solver_;
  const Prefer& prefer_;
};

} // namespace

std::size_t weight(Term term) { return to_string(term).size(); }

std::vector<Term> atoms_of(Term condition) {
  std::vector<Term> atoms;
  for_each_subterm(condition, [&](Term part) {
    if (part.sort() == Sort::boolean && !is_junction(part) && part.kind() != Kind::negation && !part.as_constant())
      atoms.push_back(part);
  });
  return atoms;
}

Term simplest_condition(Term condition, Term context, Solver& solver, const Prefer& prefer) {
  return Shortener(solver, prefer).condition(condition, context);
}

Term simplest_value(Term value, Term context, Solver& solver, const Prefer& prefer) {
  return Shortener(solver, prefer).value(value, context);
}

} // namespace partypes::protocol::inference
