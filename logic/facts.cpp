#include "logic/facts.h"

#include "logic/linear.h"
#include "logic/memo.h"
#include "logic/traversal.h"

#include <algorithm>

namespace partypes::logic {
namespace {

/// A comparison, read as "`base` is in `range`".
struct Constraint {
  Term base;
  Range range;
};

std::optional<Constraint> as_constraint(Term condition) {
  if (condition.kind() != Kind::is_zero && condition.kind() != Kind::at_most_zero) return std::nullopt;
  const Term operand = condition.operands()[0];
  const bool is_flipped = operand.kind() == Kind::sum && operand.coefficients()[0] < 0;
  const Integer limit = is_flipped ? operand.value() : -operand.value();
  Term& base = condition.node().base;
  if (base.is_null()) base = (is_flipped ? -operand : operand) + limit;
  if (condition.kind() == Kind::is_zero) return Constraint{base, {limit, limit}};
  return Constraint{base, is_flipped ? Range{.low = limit} : Range{.high = limit}};
}

} // namespace

void Facts::assume(Term condition) {
  simplified_.shrink_and_clear();
  if (condition.kind() != Kind::conjunction) return assume_conjunct(condition);
  for (const Term conjunct : condition.operands())
    assume_conjunct(conjunct);
}

void Facts::assume_conjunct(Term condition) {
  if (!conditions_.insert(condition).second) return;
  Change& change = trail_.emplace_back(Change{.condition = condition});
  const auto constraint = as_constraint(condition);
  if (!constraint) return;
  Bounds& bounds = bounds_[constraint->base];
  change.base = constraint->base;
  change.before = bounds;
  bounds.range = {std::max(bounds.range.low, constraint->range.low),
                  std::min(bounds.range.high, constraint->range.high)};
  bounds.has_equation = bounds.has_equation || condition.kind() == Kind::is_zero;
}

void Facts::forget_since(std::size_t mark) {
  simplified_.shrink_and_clear();
  for (; trail_.size() > mark; trail_.pop_back()) {
    const Change& change = trail_.back();
    conditions_.erase(change.condition);
    if (!change.base.is_null()) bounds_[change.base] = change.before;
  }
}

Facts::Bounds Facts::bounds_on(Term base) const {
  const auto found = bounds_.find(base);
  return found == bounds_.end() ? Bounds{} : found->second;
}

std::optional<bool> Facts::decide_by_bounds(Term condition) const {
  if (condition.kind() == Kind::negation) {
    const auto opposite = decide_by_bounds(condition.operands()[0]);
    return opposite ? std::optional(!*opposite) : std::nullopt;
  }
  const auto constraint = as_constraint(condition);
  if (!constraint) return std::nullopt;
  const Range known = bounds_on(constraint->base).range;
  if (known.high < constraint->range.low || constraint->range.high < known.low) return false;
  if (constraint->range.contains(known.low) && constraint->range.contains(known.high)) return true;
  return std::nullopt;
}

std::optional<bool> Facts::decide(Term condition) const {
  if (condition.kind() == Kind::constant) return condition.is_true();
  // A negation that was never built was never assumed, unless it is the operand of `condition`, which built it.
  const Term negated = condition.node().negated;
  if (!negated.is_null() && conditions_.contains(negated)) return false;
  if (const auto decided = decide_by_bounds(condition)) return decided;
  if (conditions_.contains(condition)) return true;
  return std::nullopt;
}

bool Facts::is_superseded(Term condition) const {
  if (condition.kind() == Kind::negation) return decide_by_bounds(condition) == true;
  if (condition.kind() != Kind::at_most_zero) return false;
  const auto [base, range] = *as_constraint(condition);
  const Bounds known = bounds_on(base);
  return known.has_equation || (range.low == -infinity ? known.range.high < range.high : known.range.low > range.low);
}

Term Facts::simplify(Term term) {
  if (conditions_.empty()) return term;
  const auto decided = [this](Term subterm) {
    const auto value = subterm.sort() == Sort::boolean ? decide(subterm) : std::nullopt;
    return value ? truth(*value) : Term();
  };
  return transform(term, simplified_, decided, [&](Term rebuilt) {
    if (rebuilt.kind() == Kind::remainder || rebuilt.kind() == Kind::modulo) {
      const Term dividend = rebuilt.operands()[0];
      if (decide(ge(dividend, number(0))) == true && decide(lt(dividend, rebuilt.operands()[1])) == true)
        return dividend;
    }
    const Term value = decided(rebuilt);
    return value.is_null() ? rebuilt : value;
  });
}

Term simplify_under(Term term, Term context) {
  if (context.is_true() || term.kind() == Kind::constant) return term;
  Memo& kept = trimmed_memo();
  const auto [entry, is_new] = kept.contexts.try_emplace(context.id());
  Facts& facts = entry->second;
  if (is_new) facts.assume(context);
  const std::size_t before = is_new ? 0 : facts.bytes();
  const Term result = facts.simplify(term);
  kept.bytes += facts.bytes() - before;
  return result;
}

} // namespace partypes::logic
