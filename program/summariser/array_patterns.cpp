// What is known of an array that a loop appends to, sums along or counts in.
#include "program/summariser/recurrence.h"
#include "program/summariser/sums.h"

#include <algorithm>

namespace partypes::summariser {
namespace {

constexpr std::size_t max_appends = 12, max_floor_choices = 3;
constexpr int max_cases = 256;

/// What one iteration writes, with places and the cursor's step counted from its start.
struct Tiling {
  std::vector<std::pair<Term, Term>> writes; ///< Each one's guard and offset.
  Term step;
  Integer bytes = 0;

  [[nodiscard]] Tiling where(Term condition) const {
    Tiling part{{}, simplify_under(step, condition), bytes};
    for (const auto& [guard, offset] : writes)
      part.writes.emplace_back(simplify_under(guard, condition), simplify_under(offset, condition));
    return part;
  }
};

Term first_condition(Term term) {
  if (term.kind() == Kind::sum) {
    const auto choice = std::ranges::find(term.operands(), Kind::select, &Term::kind);
    return choice == term.operands().end() ? Term() : first_condition(*choice);
  }
  if (term.kind() == Kind::select || term.kind() == Kind::conjunction || term.kind() == Kind::disjunction)
    return first_condition(term.operands()[0]);
  return term.sort() == logic::Sort::boolean && !term.as_constant() ? term : Term();
}

/// Whether, on every path, the writes lie one after another and the cursor ends just behind them.
bool has_no_gaps(const Tiling& tiling, int& allowance) {
  const auto in_both_cases = [&](Term undecided) {
    const Term condition = first_condition(undecided);
    return !condition.is_null() && --allowance >= 0 && has_no_gaps(tiling.where(condition), allowance) &&
           has_no_gaps(tiling.where(!condition), allowance);
  };
  Integer written = 0;
  for (const auto& [guard, offset] : tiling.writes) {
    if (guard.is_false()) continue;
    if (!guard.is_true()) return in_both_cases(guard);
    if (!offset.as_constant()) return in_both_cases(offset);
    if (offset.value() != tiling.bytes * written++) return false;
  }
  return tiling.step.as_constant() ? tiling.step.value() == written : in_both_cases(tiling.step);
}

/// Whether `value` is at least the lesser of 0 and `old`, which is the element at `place`.
bool keeps_floor(Ranges& ranges, Term value, Term old, Term place, int& allowance) {
  if (value == old || ranges.of(value).low >= 0) return true;
  if (--allowance < 0) return false;
  if (value.kind() == Kind::select) {
    const Term test = value.operands()[0];
    const auto line = test.kind() == Kind::is_zero ? as_line(test.operands()[0], place) : std::nullopt;
    const Integer slope = line ? line->slope.as_constant().value_or(0) : 0;
    const Term there = slope == 1 || slope == -1 ? line->intercept * -slope : place;
    const auto moved = [&](Term term) { return substitute(term, {{place, there}}); };
    return keeps_floor(ranges, moved(value.operands()[1]), moved(old), place, allowance) &&
           keeps_floor(ranges, value.operands()[2], old, place, allowance);
  }
  return value.kind() == Kind::sum && std::ranges::any_of(value.operands(), [&](Term part) {
           return ranges.of(value - part).low >= 0 && keeps_floor(ranges, part, old, place, allowance);
         });
}

/// A condition on `offset` alone that holds wherever `element`, which was read there, is negative.
Term may_be_negative(Ranges& ranges, Term element, Term offset) {
  const Sum place(offset);
  const auto about_place = [&](Term condition) {
    std::vector<Term> parts = conjuncts(condition);
    std::erase_if(parts, [&](Term part) {
      return std::ranges::none_of(place.parts, [&](const auto& each) { return mentions(part, each.first); });
    });
    return all_of(parts);
  };
  logic::TermMap<Term> results;
  const std::function<Term(Term)> visit = [&](Term value) {
    if (ranges.of(value).low >= 0 || value.kind() != Kind::select) return truth(ranges.of(value).low < 0);
    if (const auto found = results.find(value); found != results.end()) return found->second;
    const auto operands = value.operands();
    const Term then = about_place(operands[0]) && visit(operands[1]);
    const Term otherwise = about_place(!operands[0]) && visit(operands[2]);
    return results[value] = then || otherwise;
  };
  return visit(element);
}

} // namespace

std::optional<Recurrence::Appending> Recurrence::find_appending(ObjectId id) {
  std::vector<Write> writes;
  std::ranges::copy_if(writes_, back_inserter(writes), [&](const Write& write) { return write.object == id; });
  const auto is_like_first = [&](const Write& write) {
    return write.type && write.type == writes[0].type && write.bytes == number(write.type->bytes) &&
           write.drains_to.is_null();
  };
  if (writes.empty() || writes.size() > max_appends || !end_.is_live || !std::ranges::all_of(writes, is_like_first))
    return std::nullopt;
  const Integer bytes = writes[0].type->bytes;
  for (const auto& [part, coefficient] : Sum(writes[0].offset).parts) {
    const auto cursor = by_placeholder_.find(part);
    if (cursor == by_placeholder_.end() || coefficient != bytes || !is_invariant(writes[0].offset - part * bytes))
      continue;
    Tiling tiling{{}, update_of(*cursor->second) - part, bytes};
    for (const Write& write : writes)
      tiling.writes.emplace_back(write.guard, write.offset - writes[0].offset);
    int allowance = max_cases;
    if (!tiling.step.as_constant() && has_no_gaps(tiling.where(entry_.guard && continues_), allowance))
      return Appending{cursor->second, writes[0].offset, *writes[0].type};
  }
  return std::nullopt;
}

const std::optional<Recurrence::Appending>& Recurrence::appending(ObjectId id) {
  auto& known = arrays_.at(id).appending;
  if (!known) known = find_appending(id);
  return *known;
}

/// Each place behind the cursor holds what some earlier iteration put in some place of its part.
Term Recurrence::read_appended(ObjectId id, Term offset, ir::Scalar type) {
  if (!appending(id) || appending(id)->type != type) return {};
  const auto [cursor, start, stored] = *appending(id);
  const Term first = substitute(start, {{cursor->placeholder, cursor->initial}});
  const Term index = divide(offset - first, type.bytes).quotient;

  auto& [iteration, place] = appended_at_[cursor];
  if (iteration.is_null()) {
    const auto of_index = [&](const std::string& name, Range range) {
      std::vector<Term> arguments = dependence_of(cursor->placeholder).arguments(counters_);
      arguments.push_back(residue_);
      return world_.symbols.make_bounded(name, arguments.size(), {.range = range})(arguments);
    };
    iteration = of_index("iteration", world_.ranges.under(counter_, passing_).join({0, 0}));
    place = of_index("place", {0, max_appends - 1});
    const std::vector<Term> parameters = world_.symbols.parameters(iteration.operands().size());
    iteration.symbol().add_axiom(parameters,
                                 lt(iteration.symbol()(parameters), maximum(parameters.end()[-2], number(1))));
  }

  const Term own_place = start + residue_ * type.bytes;
  const Term written = world_.memory.content(end_, id)->read(own_place, type);
  const Term old = element_at(id, own_place, type);
  const Term fresh = without_arms(written, [&](Term arm) { return arm == old; });
  const Term value = world_.ranges.tidy(close(fresh), passing_);
  const auto at_index = [&](Term term) { return substitute(term, {{residue_, index}}); };
  return select(within(offset, first, close(start)),
                substitute(value, {{counter_, at_index(iteration)}, {residue_, at_index(place)}}),
                world_.memory.content(entry_, id)->read(offset, type));
}

/// What an iteration of `a[i] = a[i - 1] + step` writes; null for any other loop.
Term Recurrence::running_sum(ObjectId id, ir::Scalar type) {
  const auto write = std::ranges::find(writes_, id, &Write::object);

  if (std::ranges::count(writes_, id, &Write::object) != 1 || write->type != type ||
      !simplify_under(write->guard, entry_.guard && continues_).is_true())
    return {};
  const Term old = arrays_.at(id).identity->placeholder;
  const Term step =
      world_.memory.content(end_, id)->read(write->offset, type) - element_at(id, write->offset - type.bytes, type);
  const auto line = as_line(writes_to(id).front().offset, counter_);
  if (mentions(step, old) || !line || line->slope != number(type.bytes)) return {};
  const Term total = sum_below(close(step), counter_);
  if (total.is_null()) return {};
  return world_.memory.content(entry_, id)->read(line->intercept - type.bytes, type) +
         in_iteration(total, counter_ + 1);
}

/// An element that is only ever raised, or set to what is not negative; null for any other.
Term Recurrence::read_natural(ObjectId id, Term offset, ir::Scalar type) {
  Array& array = arrays_.at(id);
  if (type != int_type || !end_.is_live) return {};
  if (!array.stays_natural) {
    const Term old = element_at(id, residue_, type);
    int allowance = max_cases;
    array.stays_natural =
        keeps_floor(world_.ranges, world_.memory.content(end_, id)->read(residue_, type), old, residue_, allowance);
  }
  if (!*array.stays_natural) return {};
  const Term growth =
      world_.symbols.apply("growth", {ir::Scalar::Kind::unsigned_integer, 4}, {solve(*array.identity), offset});
  const Term before = world_.memory.content(entry_, id)->read(offset, type);
  if (!has_many_choices(before, max_floor_choices)) return minimum(before, number(0)) + growth;
  return select(may_be_negative(world_.ranges, before, offset), number(range_of(type).low), number(0)) + growth;
}

} // namespace partypes::summariser
