#pragma once

#include "program/summariser/symbols.h"

namespace partypes::summariser {

/// Interval analysis of the values that terms take in real runs. It settles wrap-around and bounds without the solver.
class Ranges {
public:
  explicit Ranges(Symbols& symbols) : symbols_(symbols) {}

  Range of(Term term);
  Range under(Term term, Term context);
  /// `term`, simplified for where `context` holds.
  Term tidy(Term term, Term context);
  /// Narrows the range of a variable.
  void restrict(Term variable, Range range);

private:
  using Lookup = std::function<Range(Term)>;

  Range from_operands(Term term, const Lookup& range);
  Range refine(Term term, Range range, Term context);
  Range within_depth(Term term, Term context, int depth);
  Term settle(Term term, Term context);
  Term settle_each_arm(Term comparison);

  Symbols& symbols_;
  llvm::DenseMap<Term, Range> ranges_;
};

/// `constant` plus each term times its coefficient.
struct Sum {
  Integer constant = 0;
  std::vector<std::pair<Term, Integer>> parts;

  explicit Sum(Term term);
};

/// `term` as `slope * variable + intercept`, where neither mentions `variable`.
struct Line {
  Term slope, intercept;
};
std::optional<Line> as_line(Term term, Term variable);

/// Rounds down, by a positive constant.
struct Division {
  Term quotient, remainder;
};
Division divide(Term dividend, Integer divisor);

/// A term congruent to `term` modulo two to the `bits`, without the wrap-around that this makes needless.
Term unwrapped(Term term, int bits);

} // namespace partypes::summariser
