#pragma once

#include "logic/term.h"

/// The representation of terms, private to this folder.
namespace partypes::logic {

/// Every constant and coefficient is smaller than this in magnitude, so that negating or adding two cannot overflow.
inline constexpr int constant_bits = 125;
inline constexpr Integer infinity = Integer{1} << constant_bits;

/// Inclusive bounds; `-infinity` and `infinity` stand for none.
struct Range {
  Integer low = -infinity;
  Integer high = infinity;

  [[nodiscard]] bool contains(Integer value) const { return low <= value && value <= high; }
};

struct Node : Shape {
  std::uint64_t symbols = 0; ///< A Bloom filter of the symbols applied here and below.
  Range range;               ///< What the term's shape alone shows.
  mutable Term negated;      ///< Filled in at first use, like `base`.
  mutable Term base;         ///< Of a comparison: its operand without the constant, with a positive first coefficient.
};

inline const Node& Term::node() const { return static_cast<const Node&>(*shape_); }

/// The one term of this shape, whose spans are copied. Does no simplifying.
Term intern(const Shape& shape);
Term intern(Kind kind, Sort sort, std::initializer_list<Term> operands);
Range range_of(const Node& node);

/// An uninterpreted stand-in for an operation whose result cannot be represented.
Term unrepresentable(const std::string& operation, std::vector<Term> operands);
/// How many axioms this thread's arena holds.
std::size_t axiom_count();

struct ById {
  bool operator()(Term a, Term b) const { return a.node().id < b.node().id; }
};

/// `term`'s operation, applied to other operands.
Term rebuild(Term term, std::span<const Term> operands);

} // namespace partypes::logic
