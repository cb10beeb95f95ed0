// Closed forms and invariants for the scalars that a loop carries. Each guess here is checked against the update.

#include "program/summariser/recurrence.h"
#include "program/summariser/sums.h"

namespace partypes::summariser {
namespace {

constexpr std::size_t max_rotation = 4, max_alternatives = 6;

Term with(Term term, Term from, Term to) { return substitute(term, {{from, to}}); }

/// The exponent of a power of two, of its double or of its half; or null. Half of 1 is 0, and has the exponent -1.
Term exponent_of(Term value, const std::function<bool(Term)>& is_natural) {
  const bool is_halved = value.kind() == Kind::quotient && value.operands()[1] == number(2);
  const bool is_doubled = value.kind() == Kind::sum && value == value.operands()[0] * 2;
  const Term power = is_halved || is_doubled ? value.operands()[0] : value;
  if (power.kind() != Kind::power_of_two || !is_natural(power.operands()[0])) return {};
  return power.operands()[0] + (is_doubled ? 1 : 0) - (is_halved ? 1 : 0);
}

/// Whether `update` is one of the ways to halve the natural number `own`, rounding either way.
bool halves(Term update, Term own) {
  const Term two = number(2);
  return update == (own + 1) / two || update == own / two + own % two || update == own - own / two;
}

} // namespace

/// Values that take turns, as when two buffers are swapped.
Term Recurrence::rotating(Cell& cell) {
  std::vector<Term> turns;
  for (Cell* next = &cell; turns.size() < max_rotation;) {
    turns.push_back(next->initial);
    const auto found = by_placeholder_.find(update_of(*next));
    if (found == by_placeholder_.end()) return {};
    next = found->second;
    if (next != &cell) continue;
    const Term turn = modulo(counter_, static_cast<Integer>(turns.size()));
    Term value = turns[0];
    for (std::size_t i = 1; i < turns.size(); ++i)
      value = select(eq(turn, number(static_cast<Integer>(i))), turns[i], value);
    return value;
  }
  return {};
}

/// A value that never changes, changes once, or alternates.
Term Recurrence::settling(const Cell& cell, Term update) {
  const auto after = [&](Term value) {
    return world_.ranges.tidy(with(update, cell.placeholder, value), entry_.guard);
  };
  const Term once = after(cell.initial);
  if (once == cell.initial || once == world_.ranges.tidy(cell.initial, entry_.guard)) return cell.initial;
  if (!is_invariant(once)) return {};
  const Term twice = after(once);
  if (twice == once) return select(le(counter_, number(0)), cell.initial, once);
  return twice == cell.initial ? select(eq(modulo(counter_, 2), number(0)), cell.initial, once) : Term();
}

Term Recurrence::accumulating(const Cell& cell, Term update) {
  const int bits = 8 * cell.type.bytes;
  const bool wraps = is_integer(cell.type) && bits <= 64 && update.kind() != Kind::select &&
                     update == wrap(unwrapped(update, bits), bits, is_signed(cell.type));
  const Term step =
      map_arms(wraps ? unwrapped(update, bits) : update, [&](Term arm) { return arm - cell.placeholder; });
  const Term total = mentions(step, cell.placeholder) ? Term() : sum_below(step, counter_);
  if (total.is_null()) return {};
  if (wraps) return wrap(cell.initial + total, bits, is_signed(cell.type));
  // The variable stays within its type, which bounds the counter.
  if (const auto stride = step.as_constant(); stride && *stride != 0 && is_integer(cell.type)) {
    const Range type = range_of(cell.type);
    const Range start = world_.ranges.of(cell.initial).meet(type);
    world_.ranges.restrict(counter_, {0, (*stride > 0 ? type.high - start.low : type.low - start.high) / *stride});
  }
  return cell.initial + total;
}

/// Doubling, halving, and stepping round a ring.
Term Recurrence::scaling(const Cell& cell, Term update) {
  const Term own = cell.placeholder;
  const auto is_natural = [&](Term term) { return world_.ranges.under(term, entry_.guard).low >= 0; };
  if (const Term exponent = exponent_of(cell.initial, is_natural); update == own / number(2) && !exponent.is_null())
    return select(ge(exponent - counter_, number(0)), power_of_two(exponent - counter_), number(0));
  for (Integer bits = 1; bits <= 4; ++bits) {
    const Integer factor = Integer{1} << bits;
    if (update == own * factor) return cell.initial * power_of_two(counter_ * bits);
    if (update == own / number(factor)) return cell.initial / power_of_two(counter_ * bits);
  }
  if (update.kind() != Kind::remainder) return {};
  const Term period = update.operands()[1];
  const Term step = update.operands()[0] - own;
  if (!is_invariant(step) || !is_invariant(period) || !is_natural(step) || !is_natural(cell.initial)) return {};
  const Term back = step - period;
  const Term later = back.as_constant() ? ((cell.initial + counter_ * back) % period + period) % period
                                        : (cell.initial + counter_ * step) % period;
  return is_natural(period - cell.initial - 1) ? later : select(le(counter_, number(0)), cell.initial, later);
}

/// Where the value only ever becomes a divisor of something, as in a search for a grid's width.
void Recurrence::add_divisibility(const Cell& cell, Term update) {
  const Term dividend = world_.symbols.size;
  if (cell.initial != number(1)) return;
  for (const Arm& arm : arms_of(update))
    if (arm.value != cell.placeholder && !simplify_under(eq(dividend % arm.value, number(0)), arm.condition).is_true())
      return;
  const std::vector<Term> parameters = world_.symbols.parameters(cell.unknown.operands().size());
  cell.unknown.symbol().add_axiom(parameters, eq(dividend % cell.unknown.symbol()(parameters), number(0)));
}

/// A value that is only ever replaced by one of a few that do not change, like a flag or a cached rank.
Term Recurrence::one_of_few(Cell& cell, Term update) {
  std::vector<Term> values{cell.initial};
  bool is_few = true;
  const Term choice = map_arms(update, [&](Term arm) {
    if (arm == cell.placeholder) return number(-1);
    if (arm != cell.initial) values.push_back(arm);
    is_few = is_few && values.size() <= max_alternatives && is_invariant(arm);
    return number(arm == cell.initial ? 0 : std::ssize(values) - 1);
  });
  if (!is_few) return {};
  // Values that are replaced together share one symbol, and so stay in step.
  Term& which = choices_[choice];
  if (which.is_null()) which = varying_with(choice, cell.name, {.range = {0, std::ssize(values) - 1}});
  cell.unknown = which;
  Term value = values[0];
  for (std::size_t i = 1; i < values.size(); ++i)
    value = select(eq(which, number(static_cast<Integer>(i))) && gt(counter_, number(0)), values[i], value);
  return value;
}

Term Recurrence::bounded_unknown(Cell& cell, Term update) {
  Ranges& ranges = world_.ranges;
  const Range type = range_of(cell.type);
  if (!is_integer(cell.type) || cell.is_tracker) return unknown(cell, type);
  update = ranges.tidy(update, passing_);
  const Range step = ranges.of(map_arms(update, [&](Term arm) { return arm - cell.placeholder; }));
  if (step.low >= 0) {
    // The symbol is the growth alone, so that an outer loop sees that this one never lowers the value.
    const Term growth = unknown(cell, {0, type.high - type.low});
    const std::vector<Term> parameters = world_.symbols.parameters(growth.operands().size());
    if (step.high < type.high)
      growth.symbol().add_axiom(parameters,
                                le(growth.symbol()(parameters), maximum(parameters.back(), number(0)) * step.high));
    return cell.initial + growth;
  }
  const Range start = ranges.under(cell.initial, entry_.guard && entry_.known).meet(type);
  Range range = type;
  for (const Integer least : {Integer{0}, Integer{1}}) {
    const Term trial = world_.symbols.index(cell.name, {least, type.high});
    if (start.low >= least && ranges.under(with(update, cell.placeholder, trial), entry_.guard).low >= least)
      range.low = least;
  }
  unknown(cell, range);
  add_divisibility(cell, update);
  return step.high <= 0 || (range.low >= 0 && halves(update, cell.placeholder)) ? minimum(cell.unknown, cell.initial)
                                                                                : cell.unknown;
}

Term Recurrence::fallback(Cell& cell, Term update) {
  if (cell.fallback.is_null() && !is_pointer(cell.type)) cell.fallback = one_of_few(cell, update);
  if (cell.fallback.is_null()) cell.fallback = bounded_unknown(cell, update);
  return cell.fallback;
}

/// A counter that ranks take turns to advance and to receive is guessed to advance on all. The caller checks that.
Term Recurrence::echoed(Cell& cell, Term update) {
  if (!may_guess_ || update.kind() != Kind::select || !mentions(continues_, cell.placeholder)) return {};
  const auto is_received = [&](Term term) { return world_.symbols.uses(term, Traits::Source::arrival); };
  if (is_received(update.operands()[0]) || is_received(update.operands()[1]) == is_received(update.operands()[2]))
    return {};
  const Term own = update.operands()[is_received(update.operands()[1]) ? 2 : 1];
  if ((own - cell.placeholder).as_constant().value_or(0) == 0) return {};
  guessed_.push_back(&cell);
  return cell.initial + counter_ * (own - cell.placeholder);
}

Term Recurrence::closed_form(Cell& cell, Term update) {
  if (!mentions(update, cell.placeholder)) {
    const Term previous = in_iteration(update, counter_ - 1);
    if (in_iteration(previous, number(0)) == cell.initial) return previous;
    return select(le(counter_, number(0)), cell.initial, previous);
  }
  Term closed;
  if (is_integer(cell.type) || is_pointer(cell.type)) closed = accumulating(cell, update);
  if (closed.is_null()) closed = settling(cell, update);
  if (closed.is_null() && is_integer(cell.type)) closed = scaling(cell, update);
  if (closed.is_null() && is_integer(cell.type)) closed = echoed(cell, update);
  return closed.is_null() ? fallback(cell, update) : closed;
}

} // namespace partypes::summariser
