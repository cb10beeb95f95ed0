// The lemmas of powers of two and of bit operations.

#include "logic/lemmas.h"
#include "logic/linear.h"

namespace partypes::logic {
namespace {

constexpr int max_power_depth = 4;

Term complement(Term a) { return -a - 1; }

} // namespace

Term Lemmas::is_power(Term term, int depth) const {
  if (const auto tests = listed(List::power_tests, term); !tests.empty())
    return gt(term, number(0)) && eq(tests[0], number(0));
  if (depth == max_power_depth) return truth(false);
  const auto operands = term.operands();
  const auto operand_is_power = [&](std::size_t index) { return is_power(operands[index], depth + 1); };
  switch (term.kind()) {
  case Kind::constant: return truth(is_power_of_two(term.value()));
  case Kind::power_of_two: return ge(operands[0], number(0));
  case Kind::sum:
    if (term.value() != 0 || operands.size() != 1 || !is_power_of_two(term.coefficients()[0])) return truth(false);
    return operand_is_power(0);
  case Kind::product: return operand_is_power(0) && operand_is_power(1);
  case Kind::quotient: return operand_is_power(0) && operand_is_power(1) && le(operands[1], operands[0]);
  case Kind::modulo: return operand_is_power(0) && lt(operands[0], operands[1]);
  case Kind::select: return select(operands[0], operand_is_power(1), operand_is_power(2));
  case Kind::bit_and: return operands[0] == -operands[1] ? ne(operands[0], number(0)) : truth(false);
  default: return truth(false);
  }
}

void Lemmas::note_power_test(Term conjunction) {
  const auto operands = conjunction.operands();
  for (const auto& [value, other] : {std::pair(operands[0], operands[1]), std::pair(operands[1], operands[0])}) {
    if (other != value - 1) continue;
    // What the shape of `value` shows must be tied to the test, which speaks for it from here on.
    state_if(is_power(value), gt(value, number(0)) && eq(conjunction, number(0)));
    append(List::power_tests, value, conjunction);
    add_power(value);
  }
}

void Lemmas::describe_power(Term power) {
  const Term exponent = power.operands()[0];
  state_if(ge(exponent, number(0)), gt(power, exponent));
  state_if(eq(exponent, number(0)), eq(power, number(1)));
  state_if(eq(exponent, number(1)), eq(power, number(2)));
  if (const Integer shift = exponent.value(); exponent.kind() == Kind::sum && 0 < shift && shift < 64)
    state_if(ge(exponent, number(shift)), eq(power, power_of_two(exponent - shift) * (Integer{1} << shift)));
  add_power(power);
}

void Lemmas::add_power(Term power) {
  const auto earlier = enlist(List::powers, {}, power);
  if (!earlier) return;
  state_if(is_power(power), eq(power, number(1)) || (gt(power, number(1)) && eq(modulo(power, 2), number(0))));
  for (const Term other : *earlier) {
    order_powers(power, other);
    order_powers(other, power);
  }
  for (const Term divisor : listed(List::power_divisors))
    divide_powers(power, divisor);
}

void Lemmas::add_power_divisor(Term divisor) {
  if (is_power(divisor).is_false() || !enlist(List::power_divisors, {}, divisor)) return;
  for (const Term power : listed(List::powers))
    divide_powers(power, divisor);
}

void Lemmas::divide_powers(Term power, Term divisor) {
  if (power == divisor) return;
  const auto constant = divisor.as_constant();
  const Term remainder = constant ? modulo(power, *constant) : power % divisor;
  state_if(is_power(power) && is_power(divisor) && le(divisor, power), eq(remainder, number(0)));
}

void Lemmas::order_powers(Term a, Term b) {
  const Term both = is_power(a) && is_power(b);
  state_if(both && lt(a, b), le(a * 2, b));
  if (a.kind() != Kind::power_of_two || b.kind() != Kind::power_of_two) return;
  const Term gap = b.operands()[0] - a.operands()[0];
  state_if(both && ge(gap, number(1)), le(a * 2, b));
  state_if(both && ge(gap, number(2)), le(a * 4, b));
  state_if(both && eq(gap, number(1)), eq(a * 2, b));
}

void Lemmas::describe_power_division(Term dividend, Term divisor) {
  if (is_power(divisor).is_false()) return;
  if (const auto earlier = enlist(List::power_divisors_of, dividend, divisor)) {
    for (const Term other : *earlier) {
      nest_remainders(dividend, divisor, other);
      nest_remainders(dividend, other, divisor);
    }
  }
  divide_powers(dividend, divisor);
  add_power_divisor(divisor);
  if (divisor.kind() == Kind::power_of_two) {
    // Dividing by `2^(k + 1)` is dividing by `2 * 2^k`, whose multiples can be compared with those of `2^k`.
    const Term exponent = divisor.operands()[0];
    if (exponent.kind() == Kind::sum && exponent.value() == 1) {
      const Term doubled = power_of_two(exponent - 1) * 2;
      state_if(ge(exponent, number(1)),
               eq(dividend % divisor, dividend % doubled) && eq(dividend / divisor, dividend / doubled));
    }
  }
}

/// The remainder by a smaller power of two is the low bits of that by a larger one.
void Lemmas::nest_remainders(Term dividend, Term small, Term large) {
  const Term zero = number(0);
  const Term high_bits = dividend % large - dividend % small;
  state_if(is_power(small) && is_power(large) && le(small, large) && ge(dividend, zero),
           (eq(high_bits, zero) || ge(high_bits, small)) && le(high_bits, large - small));
}

void Lemmas::describe_and(Term a, Term b) {
  const Term zero = number(0);
  const Term result = intern(Kind::bit_and, Sort::integer, {a, b});
  state_if(lt(a, zero) && lt(b, zero), lt(result, zero) && le(result, a) && le(result, b) && gt(result, a + b));
  for (const auto& [value, mask] : {std::pair(a, b), std::pair(b, a)}) {
    state_if(ge(value, zero), ge(result, zero) && le(result, value));
    if (mask == -value)
      state_if(gt(value, zero), gt(result, zero) && eq(value % (result * 2), result));
    else if (mask != value - 1 && mask != value + 1)
      describe_mask(value, mask);
  }
}

void Lemmas::describe_mask(Term value, Term mask) {
  const Term zero = number(0);
  const Term result = bit_and(value, mask);
  const Term is_natural = ge(value, zero);
  if (const Term is_bit = is_power(mask); !is_bit.is_false()) {
    state_if(is_bit, eq(result, zero) || eq(result, mask));
    state_if(is_bit && is_natural, eq(result, select(ge(value % (mask * 2), mask), mask, zero)));
  } else if (const Term is_low_bits = is_power(mask + 1); !is_low_bits.is_false()) {
    state_if(is_low_bits && is_natural, eq(result, value % (mask + 1)));
  } else if (!is_power(complement(mask)).is_false() || !is_power(-mask).is_false()) {
    state(eq(result, value - bit_and(value, complement(mask))));
  }
}

} // namespace partypes::logic
