#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

/// Immutable, hash-consed terms over unbounded integers. Constructors fold what they can, so that equal linear
/// expressions are the same node and most goals never reach the solver. Arithmetic whose constants would not fit
/// `Integer` is left as an uninterpreted function of its operands.
namespace partypes::logic {

using Integer = __int128;

enum class Sort : std::uint8_t { integer, boolean };

enum class Kind : std::uint8_t {
  constant,     ///< `value()`. A boolean one is 0 or 1.
  apply,        ///< `symbol()` of `operands()`; a variable has none.
  sum,          ///< `value()` plus each of `operands()` times its entry of `coefficients()`. No operand is a sum.
  product,      ///< Two factors, neither a constant.
  quotient,     ///< C's `/`; any value for a zero divisor.
  remainder,    ///< C's `%`; any value for a zero divisor.
  modulo,       ///< The non-negative remainder by a positive constant.
  power_of_two, ///< Two to the operand; any value for a negative one.
  bit_and,      ///< In two's complement without a width, like `bit_or` and `bit_xor`.
  bit_or,
  bit_xor,
  select,       ///< Condition, then, else; of integers.
  is_zero,      ///< The operand equals 0.
  at_most_zero, ///< The operand is at most 0.
  conjunction,
  disjunction,
  negation, ///< Only of `is_zero` or `apply`: other negations are pushed inwards.
};

struct Node;
struct Shape;
struct SymbolData;
class Term;

/// Owns the terms and symbols that this thread makes while it lives. A nested arena shares the outermost one's.
class Arena {
public:
  Arena();
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  struct Storage;

private:
  std::unique_ptr<Storage> storage_;
};

/// An uninterpreted function or variable. Each `Symbol::fresh` is distinct, whatever its name.
class Symbol {
public:
  Symbol() = default;
  static Symbol fresh(std::string name, Sort sort = Sort::integer);

  Term operator()(std::vector<Term> arguments) const;
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] std::uint32_t id() const; ///< In order of creation.

  /// States `fact` of every application: the solver adds it with the arguments in place of the variables `parameters`.
  /// Some interpretation must meet it for all arguments, or every proof is vacuous. It may apply this symbol only to
  /// `parameters`, and other symbols only if their axioms do not lead back to this one.
  void add_axiom(std::vector<Term> parameters, Term fact) const;
  /// The axioms' instances at these arguments.
  [[nodiscard]] std::vector<Term> axioms_at(std::span<const Term> arguments) const;
  /// Whether `term` applies this symbol, directly or through the axioms of the symbols that it applies.
  [[nodiscard]] bool reached_from(Term term) const;

  bool operator==(const Symbol&) const = default;

private:
  friend class Term;
  SymbolData* data_ = nullptr;
};

/// A pointer-sized handle. `==` is identity; `eq` builds an equation.
class Term {
public:
  Term() = default; ///< Null: only for assigning to, comparing and `is_null`.
  explicit Term(const Shape* shape) : shape_(shape) {}

  [[nodiscard]] bool is_null() const { return shape_ == nullptr; }
  [[nodiscard]] const Shape& shape() const { return *shape_; }
  [[nodiscard]] const Node& node() const; ///< Only for this folder.
  [[nodiscard]] Kind kind() const;
  [[nodiscard]] Sort sort() const;
  [[nodiscard]] std::uint32_t id() const; ///< In order of creation, so ordering by it is repeatable.
  [[nodiscard]] Integer value() const;
  [[nodiscard]] Symbol symbol() const;
  [[nodiscard]] std::span<const Term> operands() const;
  [[nodiscard]] std::span<const Integer> coefficients() const;

  [[nodiscard]] std::optional<Integer> as_constant() const;
  [[nodiscard]] bool is_true() const;
  [[nodiscard]] bool is_false() const;
  [[nodiscard]] bool is_variable() const;

  bool operator==(const Term&) const = default;

private:
  const Shape* shape_ = nullptr;
};

/// What makes a term the one that it is. It is here so that reading it costs no call.
struct Shape {
  Kind kind = Kind::constant;
  Sort sort = Sort::integer;
  std::uint32_t id = 0;
  SymbolData* symbol = nullptr;
  Integer value = 0;
  std::span<const Term> operands;
  std::span<const Integer> coefficients;
};

inline Kind Term::kind() const { return shape_->kind; }
inline Sort Term::sort() const { return shape_->sort; }
inline std::uint32_t Term::id() const { return shape_->id; }
inline Integer Term::value() const { return shape_->value; }
inline std::span<const Term> Term::operands() const { return shape_->operands; }
inline std::span<const Integer> Term::coefficients() const { return shape_->coefficients; }
inline bool Term::is_true() const { return kind() == Kind::constant && sort() == Sort::boolean && value() == 1; }
inline bool Term::is_false() const { return kind() == Kind::constant && sort() == Sort::boolean && value() == 0; }
inline bool Term::is_variable() const { return kind() == Kind::apply && operands().empty(); }
inline std::optional<Integer> Term::as_constant() const {
  return kind() == Kind::constant ? std::optional(value()) : std::nullopt;
}

Term number(Integer value);
Term truth(bool value);
Term variable(std::string name, Sort sort = Sort::integer); ///< A fresh symbol, applied to nothing.
/// Another variable for this one. It is the same at each call, so that like queries share the solver's answer.
Term twin(Term original, std::size_t copy = 0);

Term operator+(Term a, Term b);
Term operator-(Term a, Term b);
Term operator-(Term a);
Term operator*(Term a, Term b);
Term operator/(Term a, Term b);
Term operator%(Term a, Term b);
inline Term operator+(Term a, Integer b) { return a + number(b); }
inline Term operator-(Term a, Integer b) { return a - number(b); }
inline Term operator*(Term a, Integer b) { return a * number(b); }
Term modulo(Term a, Integer divisor);
Term power_of_two(Term exponent);
Term bit_and(Term a, Term b);
Term bit_or(Term a, Term b);
Term bit_xor(Term a, Term b);
Term minimum(Term a, Term b);
Term maximum(Term a, Term b);
/// `a` converted to a C integer type.
Term wrap(Term a, int bits, bool is_signed);
/// Of either sort.
Term select(Term condition, Term then, Term otherwise);

/// Of either sort.
Term eq(Term a, Term b);
Term ne(Term a, Term b);
Term lt(Term a, Term b);
Term le(Term a, Term b);
inline Term gt(Term a, Term b) { return lt(b, a); }
inline Term ge(Term a, Term b) { return le(b, a); }
/// `low <= a < high`.
Term within(Term a, Term low, Term high);

Term operator!(Term a);
Term operator&&(Term a, Term b);
Term operator||(Term a, Term b);
Term implies(Term a, Term b);
Term all_of(std::span<const Term> terms);
Term any_of(std::span<const Term> terms);
Term as_integer(Term a);   ///< 1 or 0 for a boolean; an integer is unchanged.
Term as_condition(Term a); ///< "Is not zero" for an integer; a boolean is unchanged.

/// Pairs of a subterm (usually a variable) and its replacement, applied all at once.
using Substitution = std::vector<std::pair<Term, Term>>;
Substitution pairs_of(std::span<const Term> subterms, std::span<const Term> replacements);
Term substitute(Term term, const Substitution& substitution);
/// Rebuilds `term` from the leaves up, passing each rebuilt node through `change` once.
Term rewrite(Term term, const std::function<Term(Term)>& change);
/// Calls `visit` once for each distinct subterm, operands first.
void for_each_subterm(Term term, const std::function<void(Term)>& visit);
bool mentions(Term term, Term subterm);
/// The operands of a conjunction; nothing for `true`; otherwise the term alone.
std::vector<Term> conjuncts(Term term);
/// `term`, simplified without the solver for where `context` holds.
Term simplify_under(Term term, Term context);

/// In C's syntax, under the symbols' names.
std::string to_string(Term term);
std::string to_string(Integer value);

} // namespace partypes::logic

template <> struct std::hash<partypes::logic::Term> {
  std::size_t operator()(partypes::logic::Term term) const { return term.is_null() ? 0 : term.id(); }
};
