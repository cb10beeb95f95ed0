#include "logic/digits.h"

#include "logic/linear.h"

#include <algorithm>

namespace partypes::logic {
namespace {

struct Division {
  Term quotient, remainder;
};

bool is_division(Term term) {
  return (term.kind() == Kind::quotient || term.kind() == Kind::remainder) && !term.operands()[1].as_constant();
}

/// The parts of `sum` that are evidently multiples of `divisor`, divided by it.
Term multiplier_in(Term sum, Term divisor) {
  Term multiplier = number(0);
  for (const auto& [part, coefficient] : Linear(sum).parts)
    if (const Term rest = cofactor(part, divisor); !rest.is_null()) multiplier = multiplier + rest * coefficient;
  return multiplier;
}

bool has_multiples(Term dividend, Term divisor) {
  if (dividend.kind() != Kind::select) return multiplier_in(dividend, divisor) != number(0);
  return has_multiples(dividend.operands()[1], divisor) || has_multiples(dividend.operands()[2], divisor);
}

/// A step round a ring, `(x + n) % n`, is left to the lemmas.
bool has_digit_division(Term term) {
  bool found = false;
  for_each_subterm(term, [&](Term part) {
    if (found || !is_division(part) || !has_multiples(part.operands()[0], part.operands()[1])) return;
    found = part.kind() == Kind::quotient || !multiplier_in(part.operands()[0], part.operands()[1]).as_constant();
  });
  return found;
}

Division divide(Term dividend, Term divisor, Term context, const Refuter& refutes) {
  if (dividend.kind() == Kind::select && has_multiples(dividend, divisor)) {
    const Term test = dividend.operands()[0];
    const Division then = divide(dividend.operands()[1], divisor, context && test, refutes);
    const Division otherwise = divide(dividend.operands()[2], divisor, context && !test, refutes);
    return {select(test, then.quotient, otherwise.quotient), select(test, then.remainder, otherwise.remainder)};
  }
  const Term zero = number(0), multiplier = multiplier_in(dividend, divisor), rest = dividend - multiplier * divisor;
  const auto holds = [&](Term claim) { return refutes(context && !claim); };
  const bool may_be_digit = multiplier != zero || rest.kind() == Kind::remainder || rest.kind() == Kind::quotient;
  if (may_be_digit && holds(within(rest, zero, divisor)) && holds(ge(multiplier, zero))) return {multiplier, rest};
  if (multiplier != zero && holds(ge(rest, zero) && gt(divisor, zero)) && holds(ge(dividend, zero)))
    return {rest / divisor + multiplier, rest % divisor};
  return {dividend / divisor, dividend % divisor};
}

} // namespace

Term without_digit_divisions(Term query, const Refuter& refutes) {
  std::vector<Term> plain = conjuncts(query);
  const auto rest = std::ranges::stable_partition(plain, std::not_fn(has_digit_division));
  if (rest.empty()) return query;
  const Term context = all_of(std::span(plain.begin(), rest.begin()));
  return context && rewrite(all_of(std::span(rest.begin(), rest.end())), [&](Term term) {
           if (!is_division(term)) return term;
           const Division division = divide(term.operands()[0], term.operands()[1], context, refutes);
           return term.kind() == Kind::quotient ? division.quotient : division.remainder;
         });
}

} // namespace partypes::logic
