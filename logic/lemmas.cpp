// Finds the terms that need lemmas, and states those of products and divisions.

#include "logic/lemmas.h"

#include "logic/evaluate.h"
#include "logic/linear.h"
#include "logic/traversal.h"

#include <algorithm>

namespace partypes::logic {
namespace {

/// Lemmas mention new terms, which get lemmas in turn, up to this depth.
constexpr int max_generation = 5;
/// The items of a list are paired, so lists are kept short.
constexpr std::size_t max_paired = 40;
/// Against axioms that break their contract by leading back to their own symbol.
constexpr std::size_t max_lemmas = 50'000;

/// Each factor of a product, after the product of the others.
std::vector<std::pair<Term, Term>> splittings(Term product) {
  std::vector<std::pair<Term, Term>> result;
  std::vector<Term> factors = factors_of(product);
  for (std::size_t i = 0; i < factors.size() && factors.size() > 1; ++i) {
    std::swap(factors[0], factors[i]);
    result.emplace_back(product_of(std::span(factors).subspan(1)), factors[0]);
  }
  return result;
}

} // namespace

std::vector<Term> Lemmas::about(std::span<const Term> terms) {
  stated_.clear();
  generation_ = 0;
  scan(terms);
  std::vector<Term> lemmas;
  for (std::size_t i = 0; i < std::min(stated_.size(), max_lemmas); ++i) {
    lemmas.push_back(stated_[i].lemma);
    generation_ = stated_[i].generation;
    if (generation_ <= max_generation) scan({&lemmas.back(), 1});
  }
  return lemmas;
}

void Lemmas::forget_since(std::size_t mark) {
  for (; trail_.size() > mark; trail_.pop_back()) {
    if (trail_.back().seen.is_null())
      lists_[trail_.back().slot].pop_back();
    else
      seen_.erase(trail_.back().seen);
  }
}

std::uint64_t Lemmas::slot(List list, Term key) {
  return std::hash<Term>{}(key) * static_cast<std::uint64_t>(List::count) + static_cast<std::uint64_t>(list);
}

std::span<const Term> Lemmas::listed(List list, Term key) const {
  const auto found = lists_.find(slot(list, key));
  return found == lists_.end() ? std::span<const Term>() : found->second;
}

void Lemmas::append(List list, Term key, Term item) {
  lists_[slot(list, key)].push_back(item);
  trail_.push_back({.slot = slot(list, key)});
}

std::optional<std::vector<Term>> Lemmas::enlist(List list, Term key, Term item) {
  const auto items = listed(list, key);
  if (extent_ == Extent::basic || items.size() == max_paired || std::ranges::count(items, item) > 0)
    return std::nullopt;
  std::vector<Term> earlier(items.begin(), items.end());
  append(list, key, item);
  return earlier;
}

void Lemmas::state(Term lemma) {
  if (!lemma.is_true()) stated_.push_back({lemma, generation_ + 1});
}

void Lemmas::state_if(Term condition, Term conclusion) {
  if (condition.is_false() || conclusion.is_true()) return;
  // Only Z3 reads a lemma, so simplifying the implication would be wasted.
  state(condition.is_true() ? conclusion : intern(Kind::disjunction, Sort::boolean, {!condition, conclusion}));
}

void Lemmas::scan(std::span<const Term> terms) {
  std::vector<Term> found;
  const auto is_new = [&](Term subterm) { return seen_.insert(subterm).second; };
  const auto keep = [&](Term subterm) {
    trail_.push_back({.seen = subterm});
    found.push_back(subterm);
  };
  for (const Term term : terms)
    walk(term, is_new, keep);
  for (const Term subterm : found)
    if (subterm.kind() == Kind::bit_and) note_power_test(subterm);
  for (const Term subterm : found)
    describe(subterm);
}

/// The simplifier drops what a term's range shows, from lemmas too, so these comparisons are built without it.
void Lemmas::state_range(Term term) {
  const auto [low, high] = term.node().range;
  if (low > -infinity) state(intern(Kind::at_most_zero, Sort::boolean, {number(low) - term}));
  if (high < infinity) state(intern(Kind::at_most_zero, Sort::boolean, {term - high}));
}

void Lemmas::describe(Term term) {
  const auto operands = term.operands();
  if (is_abstracted(term)) {
    append(List::abstracted, {}, term);
    state_range(term);
  }
  switch (term.kind()) {
  case Kind::apply:
    for (const Term axiom : term.symbol().axioms_at(operands))
      stated_.push_back({axiom, generation_});
    break;
  case Kind::product: return describe_product(term);
  case Kind::quotient: return scan({{intern(Kind::remainder, Sort::integer, {operands[0], operands[1]})}});
  case Kind::remainder: return describe_division(operands[0], operands[1]);
  case Kind::modulo: return add_power_divisor(operands[1]);
  case Kind::power_of_two: return describe_power(term);
  case Kind::bit_and: return describe_and(operands[0], operands[1]);
  case Kind::bit_or: return state(eq(term, operands[0] + operands[1] - bit_and(operands[0], operands[1])));
  case Kind::bit_xor: return state(eq(term, operands[0] + operands[1] - bit_and(operands[0], operands[1]) * 2));
  default: break;
  }
}

void Lemmas::describe_product(Term product) {
  append(List::products, {}, product);
  for (const auto& [cofactor, factor] : splittings(product))
    add_multiplier(cofactor, factor);
  const auto divisors = listed(List::compound_divisors);
  for (const Term divisor : std::vector(divisors.begin(), divisors.end()))
    add_cofactor(product, divisor);
}

void Lemmas::describe_division(Term dividend, Term divisor) {
  const Term zero = number(0);
  const Term quotient = dividend / divisor;
  const Term remainder = dividend % divisor;
  const Term is_defined = gt(divisor, zero);
  if (is_defined.is_false()) return;
  if (extent_ == Extent::all || divisor.kind() == Kind::constant)
    state_if(is_defined, eq(dividend, quotient * divisor + remainder));
  state_if(is_defined && ge(dividend, zero), within(remainder, zero, divisor) && ge(quotient, zero));
  state_if(is_defined && le(dividend, zero), within(-remainder, zero, divisor) && le(quotient, zero));
  describe_power_division(dividend, divisor);
  if (divisor.kind() == Kind::constant) return;

  state_if(lt(-divisor, dividend) && lt(dividend, divisor), eq(quotient, zero) && eq(remainder, dividend));
  state_if(within(dividend, divisor, divisor * 2), eq(quotient, number(1)) && eq(remainder, dividend - divisor));
  state_if(within(dividend, divisor * 2, divisor * 3),
           eq(quotient, number(2)) && eq(remainder, dividend - divisor * 2));
  if (extent_ == Extent::basic) return;
  add_multiplier(quotient, divisor);
  // The digits of a quotient, put back into what it came from.
  if (const Term unit = dividend.kind() == Kind::quotient ? dividend.operands()[1] : Term(); !unit.is_null())
    state_if(is_defined, eq(dividend * unit, quotient * divisor * unit + remainder * unit));
  // What divides a factor divides the product.
  for (const auto& [cofactor, factor] : splittings(dividend))
    state_if(is_defined && eq(factor % divisor, zero),
             eq(remainder, zero) && eq(quotient, cofactor * (factor / divisor)));
  // `a * b / d` is below `a` where `b` is below `d`.
  for (const Linear::Part& part : Linear(dividend).parts)
    for (const auto& [cofactor, factor] : splittings(part.term))
      add_multiplier(factor, divisor);
  if (dividend.kind() == Kind::constant) add_constant_dividend(dividend, divisor);
  if (divisor.kind() != Kind::sum && divisor.kind() != Kind::product) return;

  for (const auto& [cofactor, factor] : splittings(divisor)) {
    add_multiplier((quotient + 1) * cofactor, factor);
    state_if(is_defined && gt(factor, zero) && ge(dividend, zero), eq(quotient, dividend / factor / cofactor));
  }
  // A multiple of `k * m` is also one of `m`.
  if (const Linear form(divisor); form.constant == 0 && form.content() > 1) {
    const Term unit = divisor / number(form.content());
    add_multiplier(quotient * form.content(), unit);
    add_multiplier(quotient * form.content() + 1, unit);
  } else if (enlist(List::compound_divisors, {}, divisor)) {
    const auto known = listed(List::products);
    for (const Term product : std::vector(known.begin(), known.end()))
      add_cofactor(product, divisor);
  }
}

/// A product of constants is folded, so its factors are looked for among the other constants over this divisor.
void Lemmas::add_constant_dividend(Term dividend, Term divisor) {
  for (const Term other : enlist(List::constant_dividends, divisor, dividend).value_or(std::vector<Term>{}))
    for (const auto& [whole, factor] : {std::pair(dividend, other), std::pair(other, dividend)})
      if (factor.value() != 0 && whole.value() % factor.value() == 0)
        state_if(gt(divisor, number(0)) && eq(factor % divisor, number(0)),
                 eq(whole % divisor, number(0)) && eq(whole / divisor, factor / divisor * (whole / factor)));
}

/// Products are expanded, so `row * (columns + 1)` must be recognised as a multiple of `columns + 1` by `row *
/// columns`.
void Lemmas::add_cofactor(Term product, Term divisor) {
  const Term rest = cofactor(product, Linear(divisor).parts.back().term);
  if (!rest.is_null() && rest != number(1)) add_multiplier(rest, divisor);
}

void Lemmas::add_multiplier(Term multiplier, Term factor) {
  const auto earlier = enlist(List::multipliers, factor, multiplier);
  if (!earlier) return;
  describe_multiple(multiplier, factor);
  if (earlier->empty()) append(List::shared_factors, {}, factor);
}

void Lemmas::describe_multiple(Term multiplier, Term factor) {
  if (multiplier.kind() == Kind::constant) return;
  const Term multiple = multiplier * factor;
  const Term is_natural = ge(factor, number(0));
  // With both bounds at each of -1, 0 and 1, these give the exact multiple there.
  for (const Integer bound : {-1, 0, 1, 2}) {
    state_if(is_natural && ge(multiplier, number(bound)), ge(multiple, factor * bound));
    state_if(is_natural && le(multiplier, number(-bound)), le(multiple, factor * -bound));
  }
}

} // namespace partypes::logic
