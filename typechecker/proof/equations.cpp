#include "typechecker/proof/equations.h"

#include <algorithm>

namespace partypes::proof {

using namespace logic;

namespace {

std::optional<Term> invert(Term expression, Term target, Term unknown);

std::optional<Term> invert_sum(Term sum, Term target, Term unknown) {
  const auto operands = sum.operands();
  const auto has_unknown = [&](Term operand) { return mentions(operand, unknown); };
  if (std::ranges::count_if(operands, has_unknown) != 1) return std::nullopt;
  const auto found = std::ranges::find_if(operands, has_unknown);
  const Integer factor = sum.coefficients()[static_cast<std::size_t>(found - operands.begin())];
  const Term rest = target - (sum - *found * factor);
  return invert(*found, factor < 0 ? -rest / number(-factor) : rest / number(factor), unknown);
}

/// A step round a ring: the unknown is taken to lie below the divisor.
std::optional<Term> invert_remainder(Term remainder, Term target, Term unknown) {
  const Term divisor = remainder.operands()[1];
  if (divisor.as_constant() || mentions(divisor, unknown)) return std::nullopt;
  const auto value = invert(remainder.operands()[0], target, unknown);
  if (!value) return std::nullopt;
  return select(lt(*value, number(0)), *value + divisor, select(ge(*value, divisor), *value - divisor, *value));
}

std::optional<Term> invert_select(Term choice, Term target, Term unknown) {
  const Term condition = choice.operands()[0], then = choice.operands()[1], otherwise = choice.operands()[2];
  const auto by_then = invert(then, target, unknown), by_otherwise = invert(otherwise, target, unknown);
  if (by_then && by_otherwise) return select(substitute(condition, {{unknown, *by_then}}), *by_then, *by_otherwise);
  if (!by_then && !by_otherwise) return std::nullopt;
  const Term general = by_then ? *by_then : *by_otherwise, special_arm = by_then ? otherwise : then;
  const auto special = isolate(by_then ? !condition : condition, unknown);
  if (!special || mentions(special_arm, unknown)) return general;
  return select(eq(target, special_arm), *special, general);
}

/// The value of `unknown` at which `expression` equals `target`.
std::optional<Term> invert(Term expression, Term target, Term unknown) {
  if (expression == unknown) return target;
  switch (expression.kind()) {
  case Kind::sum: return invert_sum(expression, target, unknown);
  case Kind::remainder: return invert_remainder(expression, target, unknown);
  case Kind::select: return invert_select(expression, target, unknown);
  case Kind::product:
    for (const std::size_t side : {0U, 1U})
      if (const Term other = expression.operands()[1 - side]; !mentions(other, unknown))
        return invert(expression.operands()[side], target / other, unknown);
    return std::nullopt;
  default: return std::nullopt;
  }
}

/// Whether the equation gives `unknown` with no need to invert anything.
bool is_explicit(Term equation, Term unknown) {
  if (equation.kind() != Kind::is_zero) return false;
  const Term side = equation.operands()[0];
  return side == unknown || (side.kind() == Kind::sum && std::ranges::count(side.operands(), unknown) > 0);
}

} // namespace

std::size_t count_subterms(Term term) {
  std::size_t count = 0;
  for_each_subterm(term, [&](Term) { ++count; });
  return count;
}

std::set<std::uint32_t> symbols_of(std::span<const Term> terms) {
  std::set<std::uint32_t> symbols;
  for (const Term term : terms)
    for_each_subterm(term, [&](Term part) {
      if (part.kind() == Kind::apply) symbols.insert(part.symbol().id());
    });
  return symbols;
}

std::optional<Term> isolate(Term condition, Term unknown) {
  for (const Term part : conjuncts(condition))
    if (part.kind() == Kind::is_zero)
      if (const auto value = invert(part.operands()[0], number(0), unknown)) return value;
  return std::nullopt;
}

Substitution solve(std::span<const Term> equations, std::span<const Term> unknowns) {
  Substitution solution;
  std::vector<Term> open(unknowns.begin(), unknowns.end());
  const auto solve_one = [&](bool only_explicit) {
    for (const Term equation : equations) {
      const Term reduced = substitute(equation, solution);
      const auto occurs = [&](Term unknown) { return mentions(reduced, unknown); };
      if (std::ranges::count_if(open, occurs) != 1) continue;
      const auto unknown = std::ranges::find_if(open, occurs);
      if (only_explicit && !is_explicit(reduced, *unknown)) continue;
      if (const auto value = isolate(reduced, *unknown)) {
        solution.emplace_back(*unknown, *value);
        open.erase(unknown);
        return true;
      }
    }
    return false;
  };
  while (solve_one(true) || solve_one(false)) {
  }
  return solution;
}

} // namespace partypes::proof
