#include "program/summariser/sums.h"

#include "program/summariser/ranges.h"

namespace partypes::summariser {
namespace {

/// How many values below `index` pass the test, or null.
Term hits_below(Term test, Term index) {
  const bool compares = test.kind() == Kind::is_zero || test.kind() == Kind::at_most_zero;
  const auto line = compares ? as_line(test.operands()[0], index) : std::nullopt;
  const Integer slope = line ? line->slope.as_constant().value_or(0) : 0;
  if (slope != 1 && slope != -1) return {};
  const Term turning_point = line->intercept * -slope;
  const auto below = [&](Term end) { return maximum(number(0), minimum(end, index)); };
  if (test.kind() == Kind::is_zero) return as_integer(within(turning_point, number(0), index));
  return slope == 1 ? below(turning_point + 1) : index - below(turning_point);
}

Term sum_of_choice(Term test, Term then, Term otherwise, Term index) {
  if (!mentions(test, index)) {
    const Term first = sum_below(then, index), second = sum_below(otherwise, index);
    return first.is_null() || second.is_null() ? Term() : select(test, first, second);
  }
  const Term hits = mentions(then, index) || mentions(otherwise, index) ? Term() : hits_below(test, index);
  return hits.is_null() ? hits : index * otherwise + hits * (then - otherwise);
}

/// Of `f(index + 1) - f(index)`, as in the length of a block that ends where the next one starts.
Term telescoped(const Sum& sum, Term index) {
  const auto at = [&](Term term, Term value) { return substitute(term, {{index, value}}); };
  Term varying = number(0), start = number(0), fixed = number(sum.constant);
  for (const auto& [part, coefficient] : sum.parts) {
    Term& group = mentions(part, index) ? varying : fixed;
    group = group + part * coefficient;
    if (coefficient < 0 && mentions(part, index)) start = start - part * coefficient;
  }
  return varying == at(start, index + 1) - start ? fixed * index + start - at(start, number(0)) : Term();
}

} // namespace

Term sum_below(Term term, Term index) {
  const Sum sum(term);
  Term total = index * sum.constant;
  for (const auto& [part, coefficient] : sum.parts) {
    Term own;
    if (!mentions(part, index))
      own = index * part;
    else if (part.kind() == Kind::select)
      own = sum_of_choice(part.operands()[0], part.operands()[1], part.operands()[2], index);
    if (own.is_null()) return telescoped(sum, index);
    total = total + own * coefficient;
  }
  return total;
}

} // namespace partypes::summariser
