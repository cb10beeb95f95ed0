#include "program/summariser/recurrence.h"

namespace partypes::summariser {

Recurrence::Recurrence(World& world, State entry, Shape& shape, std::vector<Term> counters, Location location)
    : world_(world), entry_(std::move(entry)), shape_(shape), growing_(&shape), counters_(std::move(counters)),
      counter_(counters_.back()), residue_(world.symbols.index("residue")), location_(location) {}

Recurrence::Cell& Recurrence::add_cell(Cell cell) {
  const Traits traits{.source = Traits::Source::placeholder, .range = range_of(cell.type), .pointees = cell.pointees};
  cell.placeholder = world_.symbols.make(cell.name, traits)(counters_);
  Cell& added = cells_.emplace_back(std::move(cell));
  by_placeholder_.try_emplace(added.placeholder, &added);
  return added;
}

State Recurrence::placeholders() {
  State state = entry_;
  for (const auto& [slot, variable] : shape_.variables) {
    const auto value_in = [slot, unset = variable.unset](const State& from) {
      const Term value = from.variables.get(slot);
      return value.is_null() ? unset : value;
    };
    Cell& cell = add_cell({.name = variable.name,
                           .type = variable.type,
                           .initial = value_in(entry_),
                           .read_in = value_in,
                           .pointees = variable.pointees});
    if (cell.pointees) world_.memory.include(*cell.pointees, world_.symbols.pointees_of(cell.initial));
    variables_[slot] = &cell;
    state.variables.set(slot, cell.placeholder);
  }
  for (const auto& [id, regions] : shape_.objects)
    state.memory.set(id, placeholder_layer(id));
  return state;
}

void Recurrence::finish(State end, Term continues, std::vector<Write> writes, std::size_t early) {
  end_ = std::move(end);
  growing_ = nullptr;
  continues_ = continues;
  writes_ = std::move(writes);
  early_writes_ = early;
}

/// Only iterations that come round again matter, so their path may simplify the update.
Term Recurrence::update_of(Cell& cell) {
  if (!cell.update.is_null()) return cell.update;
  Term update = cell.read_in(end_);
  if (update != cell.placeholder && (mentions(update, cell.placeholder) || mentions(continues_, cell.placeholder))) {
    update = pruned(simplify_under(update, continues_));
    if (simplify_under(eq(cell.placeholder, number(0)), continues_).is_true())
      update = substitute(update, {{cell.placeholder, number(0)}});
  }
  return cell.update = update;
}

Term Recurrence::close(Term term) { return close(term, nullptr); }

Term Recurrence::close(Term term, const Cell* kept) {
  if (is_invariant(term)) return term;
  world_.check_limits();
  return rewrite(term, [&](Term subterm) {
    if (subterm.kind() != Kind::apply) return subterm;
    if (const auto found = by_placeholder_.find(subterm); found != by_placeholder_.end()) {
      Cell& cell = *found->second;
      if (&cell == kept) return subterm;
      return cell.place ? head_layer(cell.place->first)->read(number(cell.place->second), cell.type) : solve(cell);
    }
    const auto element = by_element_.find(subterm.symbol().id());
    if (element == by_element_.end()) return world_.memory.resolve(subterm);
    const auto [id, type] = element->second;
    const Term offset = subterm.operands()[1];
    if (kept != nullptr && mentions(offset, kept->placeholder)) return read_unknown(id, offset, type);
    return head_layer(id)->read(offset, type);
  });
}

Term Recurrence::solve(Cell& cell) {
  if (!cell.closed.is_null()) return cell.closed;
  if (cell.is_solving) return fallback(cell, update_of(cell));
  if (cell.type == token_type) return cell.closed = unknown(cell, {});
  if (!end_.is_live || update_of(cell) == cell.placeholder) return cell.closed = cell.initial;
  if (const Term rotated = rotating(cell); !rotated.is_null()) return cell.closed = rotated;
  cell.is_solving = true;
  const Term update = world_.ranges.tidy(close(update_of(cell), &cell), truth(true));
  const Term closed = cell.fallback.is_null() ? closed_form(cell, update) : cell.fallback;
  cell.is_solving = false;
  return cell.closed = world_.abridger.value(closed, cell.type);
}

/// Through any number of iterations.
Dependence Recurrence::dependence_of(Term term) {
  Dependence dependence(world_.symbols);
  dependence.is_fixed = [this](Term leader) { return is_invariant(leader); };
  dependence.expand = [this](Term subterm, std::vector<Term>& pending) {
    const auto found = by_placeholder_.find(subterm);
    if (found == by_placeholder_.end()) return false;
    pending.push_back(found->second->initial);
    if (end_.is_live) pending.push_back(update_of(*found->second));
    return true;
  };
  dependence.add(term);
  return dependence;
}

Term Recurrence::varying_with(Term term, const std::string& name, Traits traits) {
  const Dependence dependence = dependence_of(term);
  const std::vector<Term> arguments = dependence.arguments(counters_);
  const Symbol symbol = world_.symbols.make_bounded(name, arguments.size(), dependence.traits(std::move(traits)));
  if (dependence.takes_rank && !name.empty())
    world_.origins.push_back({symbol, {'`' + name + "` is computed from this rank's data in this loop", location_}});
  return symbol(arguments);
}

Term Recurrence::unknown(Cell& cell, Range range) {
  cell.is_guess = cell.is_tracker;
  if (cell.is_tracker) return cell.initial;
  if (cell.unknown.is_null())
    cell.unknown = varying_with(cell.placeholder, cell.name, {.range = range, .pointees = cell.pointees});
  return cell.unknown;
}

std::pair<Symbol, std::vector<Term>> Recurrence::decided_by(Term term, std::string name, Range range) {
  const Dependence dependence = dependence_of(term);
  const std::vector<Term> arguments = dependence.arguments(std::span(counters_).first(counters_.size() - 1));
  const Traits traits = dependence.traits({.range = range});
  return {world_.symbols.make_bounded(std::move(name), arguments.size(), traits), arguments};
}

Term Recurrence::close_test(Term test) {
  may_guess_ = true;
  test = close(test);
  may_guess_ = false;
  return test;
}

std::vector<std::pair<std::string, Term>> Recurrence::guesses_hold(const State& end) {
  std::vector<std::pair<std::string, Term>> claims;
  for (const Cell* cell : guessed_)
    claims.emplace_back(cell->name, eq(cell->read_in(end), in_iteration(cell->closed, counter_ + 1)));
  return claims;
}

State Recurrence::head() {
  State state = entry_;
  for (const auto& [slot, cell] : variables_)
    state.variables.set(slot, solve(*cell));
  for (const auto& [id, array] : arrays_)
    state.memory.set(id, head_layer(id));
  return state;
}

State Recurrence::at(const State& state, Term counter) {
  const auto move = [this, counter](Term term) {
    return is_invariant(term) ? term : in_iteration(close(term), counter);
  };
  State moved = state;
  for (const auto [slot, value, on_entry] : state.variables.differences_from(entry_.variables))
    if (!value.is_null()) moved.variables.set(slot, move(value));
  for (const auto [id, layer, on_entry] : state.memory.differences_from(entry_.memory))
    if (layer != nullptr) moved.memory.set(id, world_.memory.mapped(layer, move));
  moved.path = entry_.path;
  moved.guard = entry_.guard;
  moved.known = entry_.known;
  return moved;
}

std::vector<skeleton::Loop::Carried> Recurrence::carried_integers() {
  std::vector<skeleton::Loop::Carried> carried;
  for (std::size_t i = 0; i < cells_.size() && end_.is_live; ++i) { // Closing an update may add cells.
    Cell& cell = cells_[i];
    if (is_integer(cell.type) && !cell.unknown.is_null() && !cell.closed.is_null())
      carried.push_back({cell.closed, cell.initial, close(update_of(cell))});
  }
  return carried;
}

std::pair<std::string, Term> Recurrence::induction_variable(Term term) {
  for (Cell& cell : cells_) {
    if (cell.name.empty() || !is_integer(cell.type) || !mentions(term, cell.placeholder)) continue;
    const Term value = solve(cell);
    if (cell.unknown.is_null() && !is_invariant(value)) return {cell.name, value};
  }
  return {};
}

} // namespace partypes::summariser
