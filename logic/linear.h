#pragma once

#include "logic/node.h"

#include <llvm/ADT/SmallVector.h>

namespace partypes::logic {

inline Integer magnitude(Integer value) { return value < 0 ? -value : value; }
inline bool is_power_of_two(Integer value) { return value > 0 && (value & (value - 1)) == 0; }
/// Rounds down; `divisor` is positive.
inline Integer floor_divide(Integer value, Integer divisor) { return value / divisor - (value % divisor < 0 ? 1 : 0); }
/// `sum + a * b`, if that is small enough to be a constant.
std::optional<Integer> multiply_add(Integer sum, Integer a, Integer b);

/// An integer term, taken apart into a constant and multiples of terms that are not sums.
struct Linear {
  struct Part {
    Term term;
    Integer coefficient = 0;
  };
  Integer constant = 0;
  llvm::SmallVector<Part, 6> parts; ///< By id, with no zero coefficient.

  explicit Linear(Term term);
  explicit Linear(Integer constant) : constant(constant) {}
  /// The greatest common divisor of the coefficients; 0 if there are none.
  [[nodiscard]] Integer content() const;
  /// Divides the coefficients exactly, and leaves the constant alone.
  void divide_parts(Integer divisor);
  [[nodiscard]] Term term() const;
};

/// `constant` plus the multiples, whose terms may be anything.
Term sum_of(Integer constant, std::span<const Linear::Part> multiples);

/// The factors of a product of small degree, by id; otherwise the term alone.
std::vector<Term> factors_of(Term term);
Term product_of(std::span<const Term> factors);
/// What is left of a product without the factors of `divisor`; null unless it has them all.
Term cofactor(Term product, Term divisor);

} // namespace partypes::logic
