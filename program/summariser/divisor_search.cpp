// Loops that step through the numbers until one divides another, as in choosing the width of a grid.

#include "program/summariser/loops.h"

namespace partypes::summariser {
namespace {

bool mentions_division(Term test) {
  bool found = false;
  for_each_subterm(
      test, [&](Term part) { found = found || (part.kind() == Kind::remainder && !part.operands()[1].as_constant()); });
  return found;
}

} // namespace

Term Loops::iteration_at_divisor(const Analysis& analysis) {
  if (analysis.tally.steps > 0 || !mentions_division(analysis.tests)) return {};
  const auto [name, value] = analysis.recurrence->induction_variable(analysis.tests);
  const auto line = value.is_null() ? std::nullopt : as_line(value, analysis.counter);
  const Integer slope = line ? line->slope.as_constant().value_or(0) : 0;
  if (slope != 1 && slope != -1) return {};
  const Range start = machine_.ranges.under(line->intercept, machine_.context());
  const Range range =
      slope == 1 ? Range{start.low, start.high + max_counter} : Range{start.low - max_counter, start.high};
  const auto [divisor, arguments] =
      analysis.recurrence->decided_by(select(analysis.continues, value, value + 1), name, range);
  return (divisor(arguments) - line->intercept) * slope;
}

/// Such a search always finds a divisor, and its other way out would leave the results unset.
Term Loops::finding_divisor(const Analysis& analysis, Term last, Term ends) {
  if (analysis.taken.size() != 2 || analysis.tally.steps > 0 || !mentions_division(analysis.tests)) return {};
  const auto leaves_by = [&](std::size_t exit) { return substitute(analysis.taken[exit], {{analysis.counter, last}}); };
  if (!machine_.proves(!(ends && leaves_by(0)))) return {};
  return ge(last, number(0)) && !leaves_by(0) && leaves_by(1);
}

} // namespace partypes::summariser
