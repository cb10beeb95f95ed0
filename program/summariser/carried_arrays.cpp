// The memory that a loop carries: scalars at fixed places, and arrays that it fills, cycles through or drains.

#include "program/summariser/layouts.h"
#include "program/summariser/recurrence.h"
#include "support/add_once.h"

namespace partypes::summariser {
namespace {

constexpr std::size_t max_separate_fills = 6;
constexpr std::ptrdiff_t max_placed_writes = 24;

bool is_fixed_scalar(const Write& write) {
  return write.type && !write.offset.is_null() && write.offset.as_constant() && write.drains_to.is_null() &&
         write.bytes.as_constant() == write.type->bytes;
}

/// A write of constant length whose place moves by a constant in each iteration.
struct Stride {
  Term start;
  Integer stride = 0, bytes = 0;
};

std::optional<Stride> stride_of(const Write& write, Term counter) {
  if (write.offset.is_null() || !write.bytes.as_constant()) return std::nullopt;
  const auto line = as_line(write.offset, counter);
  const Integer stride = line ? line->slope.as_constant().value_or(0) : 0;
  if (write.bytes.value() > std::max(stride, -stride) || stride == 0) return std::nullopt;
  return Stride{line->intercept, stride, write.bytes.value()};
}

/// The one stretch, no longer than the stride, that holds all the writes of an iteration.
std::optional<Stride> common_window(std::span<const Stride> strides) {
  Range hull{0, 0};
  for (const Stride& each : strides) {
    const auto apart = (each.start - strides[0].start).as_constant();
    if (!apart || each.stride != strides[0].stride) return std::nullopt;
    hull = hull.join({*apart, *apart + each.bytes});
  }
  if (hull.high - hull.low > std::max(strides[0].stride, -strides[0].stride)) return std::nullopt;
  return Stride{strides[0].start + hull.low, strides[0].stride, hull.high - hull.low};
}

} // namespace

Recurrence::Cell& Recurrence::cell_at(ObjectId id, Integer offset, ir::Scalar type) {
  Cell*& cell = arrays_.at(id).cells[{offset, type.kind, type.bytes}];
  if (cell != nullptr) return *cell;
  Memory& memory = world_.memory;
  const auto read_in = [&memory, id, offset, type](const State& state) {
    return memory.content(state, id)->read(number(offset), type);
  };
  std::shared_ptr<Pointees> pointees = is_pointer(type) ? memory[id].holds : nullptr;
  if (pointees && growing_ != nullptr) {
    pointees = growing_->pointers.try_emplace({id, offset}, std::make_shared<Pointees>()).first->second;
    pointees->add(world_.symbols.pointees_of(read_in(entry_)));
  }
  cell = &add_cell({.name = name_at(memory[id], number(offset)),
                    .type = type,
                    .initial = read_in(entry_),
                    .read_in = read_in,
                    .pointees = pointees,
                    .is_tracker = memory[id].is_tracker,
                    .place = {{id, offset}}});
  return *cell;
}

/// What the head holds at a place that moves.
Term Recurrence::element_at(ObjectId id, Term offset, ir::Scalar type) {
  const Object& object = world_.memory[id];
  Array& array = arrays_.at(id);
  const auto [element, is_new] = array.elements.try_emplace({type.kind, type.bytes});
  if (is_new) {
    element->second = world_.symbols.make(
        object.name, {.range = range_of(type), .pointees = is_pointer(type) ? object.holds : nullptr});
    by_element_[element->second.id()] = {id, type};
  }
  return element->second({array.identity->placeholder, offset});
}

void Recurrence::widen_pointers(const State& end) {
  for (std::size_t i = 0; i < cells_.size() && end.is_live; ++i) // Reading may add cells.
    if (Cell& cell = cells_[i]; cell.place && cell.pointees)
      world_.memory.include(*cell.pointees, world_.symbols.pointees_of(cell.read_in(end)));
}

const Layer* Recurrence::placeholder_layer(ObjectId id) {
  Memory& memory = world_.memory;
  const Layer* before = memory.content(entry_, id);
  arrays_[id].identity =
      &add_cell({.name = memory[id].name,
                 .type = token_type,
                 .initial = before->identity(),
                 .read_in = [&memory, id](const State& state) { return memory.content(state, id)->identity(); }});
  const auto read = [this, id, before](Term offset, ir::Scalar type) {
    const Object& object = world_.memory[id];
    const Range place = world_.ranges.of(offset);
    const bool is_carried = std::ranges::any_of(shape_.objects.at(id), [&](const Shape::Region& region) {
      return may_alias(object, region.type, type) && place.low <= region.bytes.high &&
             region.bytes.low < place.high + type.bytes;
    });
    if (!is_carried) return before->read(offset, type);
    if (offset.as_constant()) return cell_at(id, offset.value(), type).placeholder;
    return element_at(id, offset, type);
  };
  return memory.make(read, [this, id] { return arrays_.at(id).identity->placeholder; });
}

const Layer* Recurrence::head_layer(ObjectId id) {
  Array& array = arrays_.at(id);
  if (array.head == nullptr)
    array.head = world_.memory.make([this, id](Term offset, ir::Scalar type) { return read_head(id, offset, type); },
                                    [this, &array] { return solve(*array.identity); });
  return array.head;
}

Write Recurrence::closed_write(const Write& write) {
  Write closed = write;
  if (!write.offset.is_null() && std::ranges::count(writes_, write.object, &Write::object) > max_placed_writes &&
      !world_.memory[write.object].is_tracker)
    return {.object = write.object, .guard = truth(true), .type = write.type};
  closed.guard = simplify_under(close(write.guard), entry_.guard);
  if (write.offset.is_null()) return closed;
  closed.offset = world_.ranges.tidy(unwrapped(close(write.offset), 64), closed.guard);
  closed.bytes = close(write.bytes);
  return closed;
}

const std::vector<Write>& Recurrence::writes_to(ObjectId id) {
  Array& array = arrays_.at(id);
  if (array.writes) return *array.writes;
  // A place may depend on this same object; until all are known, a write may be anywhere.
  array.writes = {{.object = id, .guard = truth(true)}};
  std::vector<Write> closed;
  for (const Write& write : writes_) {
    if (write.object != id) continue;
    if (is_fixed_scalar(write))
      closed.push_back(write);
    else if (const Write each = closed_write(write); !each.guard.is_false())
      closed.push_back(each);
  }
  return *(array.writes = std::move(closed));
}

Term Recurrence::read_unknown(ObjectId id, Term offset, ir::Scalar type) {
  if (world_.memory[id].is_tracker) return world_.memory.content(entry_, id)->read(offset, type);
  if (const Term natural = read_natural(id, offset, type); !natural.is_null()) return natural;
  return world_.memory.opaque_read(id, solve(*arrays_.at(id).identity), offset, type);
}

Term Recurrence::read_head(ObjectId id, Term offset, ir::Scalar type) {
  const auto may_touch = [&](const Write& write) {
    if (!may_alias(world_.memory[id], write.type, type)) return false;
    if (write.offset.is_null()) return true;
    // The write is that of any earlier iteration.
    if (other_counter_.is_null()) other_counter_ = world_.symbols.index("j", world_.ranges.of(counter_));
    const Term touched = overlaps(offset, number(type.bytes), in_iteration(write.offset, other_counter_),
                                  in_iteration(write.bytes, other_counter_));
    return !world_.ranges.tidy(touched, truth(true)).is_false();
  };
  std::vector<Write> moving;
  std::set<Integer> fixed;
  for (const Write& write : writes_to(id)) {
    if (!may_touch(write)) continue;
    if (is_fixed_scalar(write) && write.type->bytes == type.bytes)
      fixed.insert(write.offset.value());
    else
      moving.push_back(write);
  }
  if (offset.as_constant() && !fixed.empty()) return solve(cell_at(id, offset.value(), type));
  Term value = read_moving(id, moving, offset, type);
  for (const Integer place : fixed)
    value = select(eq(offset, number(place)), solve(cell_at(id, place, type)), value);
  return value;
}

Term Recurrence::read_moving(ObjectId id, std::span<const Write> writes, Term offset, ir::Scalar type) {
  const Layer* before = world_.memory.content(entry_, id);
  if (writes.empty() || !end_.is_live) return before->read(offset, type);
  if (is_drain(writes)) return read_drained(id, writes[0], offset, type);
  Array& array = arrays_.at(id);
  if (!array.own_window.is_null()) {
    const Term into = offset - array.own_window;
    const auto at = into.as_constant();
    if (into == residue_ || (at && *at >= 0 && *at + type.bytes <= array.window_bytes))
      return before->read(offset, type);
  }
  // Of floating-point data only what it depends on matters.
  if (!array.is_reading && !is_floating(type)) {
    array.is_reading = true;
    Term value = read_appended(id, offset, type);
    if (value.is_null()) value = read_filled(id, writes, offset, type);
    if (value.is_null()) value = read_cycled(id, writes, offset, type);
    array.is_reading = false;
    if (!value.is_null()) return value;
  }
  if (offset.as_constant()) return solve(cell_at(id, offset.value(), type));
  std::vector<Term> ways;
  for (const Write& write : writes) {
    const bool is_placed = !write.offset.is_null() && is_invariant(write.offset) && is_invariant(write.bytes);
    ways.push_back(is_placed ? overlaps(offset, number(type.bytes), write.offset, write.bytes) : truth(true));
  }
  return select(any_of(ways), read_unknown(id, offset, type), before->read(offset, type));
}

/// The iteration whose window, from `start + stride * counter`, holds `offset`.
Recurrence::Visit Recurrence::visit_of(ObjectId id, Term start, Integer stride, Term offset, ir::Scalar type,
                                       Term guard) {
  const auto [windows, into] = divide(offset - start, std::max(stride, -stride));
  const Term iteration = stride > 0 ? windows : -windows;

  const Term place = start + counter_ * stride + (into.as_constant() ? into : residue_);
  Term value = into == number(0) ? running_sum(id, type) : Term();
  if (value.is_null()) value = simplify_under(close(world_.memory.content(end_, id)->read(place, type)), guard);
  const logic::Substitution there{{counter_, iteration}, {residue_, into}};
  return {within(iteration, number(0), counter_) && substitute(guard, there), iteration, substitute(value, there)};
}

Term Recurrence::read_filled(ObjectId id, std::span<const Write> writes, Term offset, ir::Scalar type) {
  std::vector<Stride> strides;
  for (const Write& write : writes) {
    const auto stride = stride_of(write, counter_);
    if (!stride || stride->stride % type.bytes != 0) return {};
    strides.push_back(*stride);
  }
  const Term before = world_.memory.content(entry_, id)->read(offset, type);
  if (const auto window = common_window(strides)) {
    Array& array = arrays_.at(id);
    array.own_window = window->start + counter_ * window->stride;
    array.window_bytes = std::max(window->stride, -window->stride);
    const Visit visit = visit_of(id, window->start, window->stride, offset, type, truth(true));
    array.own_window = {};
    return select(visit.happened, visit.value, before);
  }
  if (writes.size() > max_separate_fills) return {};
  std::vector<Visit> visits;
  for (std::size_t i = 0; i < writes.size(); ++i) {
    const auto [start, stride, bytes] = strides[i];
    Visit& visit = visits.emplace_back(visit_of(id, start, stride, offset, type, writes[i].guard));
    visit.happened = visit.happened && lt(offset, start + visit.iteration * stride + bytes);
  }
  Term value = before;
  for (std::size_t i = 0; i < visits.size(); ++i) {
    Term is_latest = visits[i].happened;
    for (std::size_t j = 0; j < i; ++j)
      is_latest = is_latest && (!visits[j].happened || ge(visits[i].iteration, visits[j].iteration));
    value = select(is_latest, visits[i].value, value);
  }
  return value;
}

/// One place that is written over and over, or two in turn.
Term Recurrence::read_cycled(ObjectId id, std::span<const Write> writes, Term offset, ir::Scalar type) {
  const Term place = writes[0].offset;
  const auto is_same = [&](const Write& write) { return write.offset == place && write.bytes == number(type.bytes); };
  if (place.is_null() || place.as_constant() || !std::ranges::all_of(writes, is_same)) return {};
  const Term periodic = rewrite(place, [&](Term term) {
    const bool is_natural = term.kind() == Kind::remainder && world_.ranges.of(term.operands()[0]).low >= 0;
    return is_natural && term.operands()[1] == number(2) ? modulo(term.operands()[0], 2) : term;
  });
  if (in_iteration(periodic, counter_ + 2) != periodic) return {};
  const Term left = close(world_.memory.content(end_, id)->read(place, type));
  Term value = world_.memory.content(entry_, id)->read(offset, type);
  for (Integer back = is_invariant(place) ? 1 : 2; back >= 1; --back) {
    const Term earlier = counter_ - back;
    value =
        select(ge(earlier, number(0)) && eq(offset, in_iteration(place, earlier)), in_iteration(left, earlier), value);
  }
  return value;
}

bool Recurrence::is_drain(std::span<const Write> writes) {
  if (writes.size() != 1 || writes[0].drains_to.is_null()) return false;
  const Write& write = writes[0];
  return is_invariant(write.offset) && is_invariant(write.bytes) &&
         simplify_under(write.guard, close(continues_)).is_true();
}

/// Each iteration empties one place, so after as many iterations as places none is left.
Term Recurrence::read_drained(ObjectId id, const Write& write, Term offset, ir::Scalar type) {
  std::vector<Term> arguments = prefixed(world_.symbols.rank, counters_);
  arguments.push_back(offset);
  const std::string name = "completed " + std::to_string(counter_.id());
  const Term is_done =
      as_condition(world_.symbols.apply(name, int_type, arguments)) || ge(counter_ * type.bytes, write.bytes);
  const Term before = world_.memory.content(entry_, id)->read(offset, type);
  return select(within(offset, write.offset, write.offset + write.bytes) && is_done, write.drains_to, before);
}

/// Whether a tracker's content at the head follows from the body, with no guess.
bool Recurrence::is_exact(ObjectId id) {
  const auto is_solved = [&](const Write& write) {
    if (!is_fixed_scalar(write)) return false;
    Cell& cell = cell_at(id, write.offset.value(), *write.type);
    solve(cell);
    return !cell.is_guess;
  };
  return is_drain(writes_to(id)) || appending(id) || std::ranges::all_of(writes_to(id), is_solved);
}

std::vector<ObjectId> Recurrence::guessed_trackers() {
  std::vector<ObjectId> guessed;
  for (const auto& [id, array] : arrays_)
    if (world_.memory[id].is_tracker && !is_exact(id)) guessed.push_back(id);
  return guessed;
}

std::vector<Write> Recurrence::writes_until(Term last) {
  std::vector<Write> hulls;
  for (std::size_t i = 0; i < writes_.size(); ++i) {
    Write hull = is_fixed_scalar(writes_[i]) ? writes_[i] : closed_write(writes_[i]);
    if (hull.guard.is_false()) continue;
    if (const auto stride = stride_of(hull, counter_)) {
      const Term moved = (i < early_writes_ ? last : last - 1) * stride->stride;
      hull.offset = stride->stride > 0 ? stride->start : stride->start + moved;
      hull.bytes = (stride->stride > 0 ? moved : -moved) + stride->bytes;
    } else if (!hull.offset.is_null() && (!is_invariant(hull.offset) || !is_invariant(hull.bytes))) {
      const Range start = world_.ranges.under(hull.offset, hull.guard);
      const Range end = world_.ranges.under(hull.offset + hull.bytes, hull.guard);
      hull.offset = number(start.low);
      hull.bytes = number(end.high - start.low);
    }
    hull.guard = hull.offset.is_null() ? truth(true) : entry_.guard;
    hull.drains_to = {};
    add_once(hulls, hull);
  }
  return hulls;
}

} // namespace partypes::summariser
