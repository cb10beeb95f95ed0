// The normal form of sums and products.

#include "logic/linear.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <numeric>

namespace partypes::logic {
namespace {

/// Past these limits a product is kept as written, so that repeated squaring stays small.
constexpr std::size_t max_degree = 8;
constexpr std::size_t max_expansion = 36;

bool accumulate(Integer& sum, Integer a, Integer b) {
  const auto result = multiply_add(sum, a, b);
  if (result) sum = *result;
  return result.has_value();
}

/// Sorts the parts and adds up those of one term. False on overflow.
bool collect(llvm::SmallVectorImpl<Linear::Part>& parts) {
  std::ranges::sort(parts, ById{}, &Linear::Part::term);
  std::size_t kept = 0;
  for (const Linear::Part& part : parts) {
    if (kept == 0 || parts[kept - 1].term != part.term)
      parts[kept++] = part;
    else if (!accumulate(parts[kept - 1].coefficient, part.coefficient, 1))
      return false;
  }
  parts.resize(kept);
  llvm::erase_if(parts, [](const Linear::Part& part) { return part.coefficient == 0; });
  return true;
}

bool add_multiple(Linear& sum, Term term, Integer factor) {
  if (term.kind() != Kind::constant && term.kind() != Kind::sum) {
    sum.parts.push_back({term, factor});
    return true;
  }
  for (std::size_t i = 0; i < term.operands().size(); ++i) {
    const auto coefficient = multiply_add(0, term.coefficients()[i], factor);
    if (!coefficient) return false;
    sum.parts.push_back({term.operands()[i], *coefficient});
  }
  return accumulate(sum.constant, term.value(), factor);
}

Term oversized_sum(Integer constant, std::span<const Linear::Part> multiples) {
  std::vector<Term> operands{number(constant)};
  for (const auto& [term, coefficient] : multiples)
    operands.insert(operands.end(), {number(coefficient), term});
  return unrepresentable("huge_sum" + std::to_string(multiples.size()), std::move(operands));
}

Term plain_product(Term a, Term b) {
  return intern(Kind::product, Sort::integer, {std::min(a, b, ById{}), std::max(a, b, ById{})});
}

Term monomial(Term a, Term b) {
  std::vector<Term> factors = factors_of(a);
  std::ranges::copy(factors_of(b), std::back_inserter(factors));
  if (factors.size() > max_degree) return plain_product(a, b);
  std::ranges::sort(factors, ById{});
  Term product = factors.front();
  for (const Term factor : std::span(factors).subspan(1))
    product = plain_product(product, factor);
  return product;
}

Term scaled(Term term, Integer factor) { return sum_of(0, {{{term, factor}}}); }

} // namespace

std::optional<Integer> multiply_add(Integer sum, Integer a, Integer b) {
  Integer result = 0;
  if (__builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, sum, &result)) return std::nullopt;
  if (result <= -infinity || result >= infinity) return std::nullopt;
  return result;
}

Linear::Linear(Term term) { add_multiple(*this, term, 1); }

Integer Linear::content() const {
  Integer divisor = 0;
  for (const Part& part : parts) {
    for (Integer other = magnitude(part.coefficient); other != 0;)
      divisor = std::exchange(other, divisor % other);
    if (divisor == 1) break;
  }
  return divisor;
}

void Linear::divide_parts(Integer divisor) {
  for (Part& part : parts)
    part.coefficient /= divisor;
}

Term Linear::term() const {
  if (parts.empty()) return number(constant);
  if (magnitude(constant) >= infinity) return oversized_sum(constant, parts);
  if (constant == 0 && parts.size() == 1 && parts[0].coefficient == 1) return parts[0].term;
  llvm::SmallVector<Term, 8> operands;
  llvm::SmallVector<Integer, 8> coefficients;
  for (const auto& [operand, coefficient] : parts) {
    operands.push_back(operand);
    coefficients.push_back(coefficient);
  }
  return intern({.kind = Kind::sum, .value = constant, .operands = operands, .coefficients = coefficients});
}

Term sum_of(Integer constant, std::span<const Linear::Part> multiples) {
  if (magnitude(constant) >= infinity) return oversized_sum(constant, multiples);
  Linear sum(constant);
  for (const auto& [term, coefficient] : multiples)
    if (!add_multiple(sum, as_integer(term), coefficient)) return oversized_sum(constant, multiples);
  return collect(sum.parts) ? sum.term() : oversized_sum(constant, multiples);
}

std::vector<Term> factors_of(Term term) {
  std::vector<Term> factors{term};
  for (std::size_t i = 0; i < factors.size();) {
    if (factors[i].kind() != Kind::product) {
      ++i;
      continue;
    }
    if (factors.size() == max_degree) return {term};
    const auto pair = factors[i].operands();
    factors[i] = pair[0];
    factors.push_back(pair[1]);
  }
  std::ranges::sort(factors, ById{});
  return factors;
}

Term product_of(std::span<const Term> factors) {
  return std::accumulate(factors.begin(), factors.end(), number(1), std::multiplies{});
}

Term cofactor(Term product, Term divisor) {
  const std::vector<Term> all = factors_of(product), taken = factors_of(divisor);
  if (!std::ranges::includes(all, taken, ById{})) return {};
  std::vector<Term> rest;
  std::ranges::set_difference(all, taken, std::back_inserter(rest), ById{});
  return product_of(rest);
}

Term number(Integer value) {
  if (-infinity < value && value < infinity) return intern({.kind = Kind::constant, .value = value});
  return unrepresentable("huge_number", {number(value >> 64), number(static_cast<std::uint64_t>(value))});
}

Term operator+(Term a, Term b) { return b.as_constant() == 0 ? as_integer(a) : sum_of(0, {{{a, 1}, {b, 1}}}); }
Term operator-(Term a, Term b) { return b.as_constant() == 0 ? as_integer(a) : sum_of(0, {{{a, 1}, {b, -1}}}); }
Term operator-(Term a) { return scaled(a, -1); }

Term operator*(Term a, Term b) {
  if (const auto factor = a.as_constant()) return scaled(b, *factor);
  if (const auto factor = b.as_constant()) return scaled(a, *factor);
  const Linear left(as_integer(a));
  const Linear right(as_integer(b));
  if (left.parts.size() * right.parts.size() > max_expansion) return plain_product(a, b);

  std::vector<Linear::Part> multiples{{b, left.constant}};
  for (const auto& [x, x_coefficient] : left.parts) {
    std::vector<Linear::Part> row{{x, right.constant}};
    for (const auto& [y, y_coefficient] : right.parts)
      row.push_back({monomial(x, y), y_coefficient});
    multiples.push_back({sum_of(0, row), x_coefficient});
  }
  return sum_of(0, multiples);
}

} // namespace partypes::logic
