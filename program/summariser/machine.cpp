#include "program/summariser/machine.h"

#include "support/add_once.h"

namespace partypes::summariser {
namespace {

constexpr std::size_t max_known_bounds = 32, max_shown_callers = 12;
/// After this many gaps the solver is no longer asked whether the next can be reached.
constexpr std::size_t max_examined_gaps = 50;

/// A bound on a large term is unlikely to be met again, and would crowd out others.
bool is_simple(Term bound) {
  constexpr std::size_t max_parts = 40;
  std::size_t parts = 0;
  for_each_subterm(bound, [&](Term) { ++parts; });
  return parts <= max_parts;
}

Term with_bounds(Term known, Term condition) {
  std::vector<Term> bounds = conjuncts(known);
  for (const Term conjunct : conjuncts(condition))
    if ((conjunct.kind() == Kind::at_most_zero || conjunct.kind() == Kind::is_zero) &&
        bounds.size() < max_known_bounds && is_simple(conjunct))
      bounds.push_back(conjunct);
  return all_of(bounds);
}

} // namespace

Machine::Machine(const ir::Program& program, logic::Solver& solver, const Budget& budget)
    : program(program), solver(solver), world(std::make_shared<World>(program, budget)), symbols(world->symbols),
      ranges(world->ranges), memory(world->memory), activations(program.functions.size()) {
  skeleton.rank = symbols.rank;
  skeleton.size = symbols.size;
  skeleton.peer = symbols.peer;
  skeleton.sizes = truth(true);
}

void Machine::spend(std::size_t amount) {
  work += amount;
  world->pace.spend(amount);
  if (work % 64 < amount) world->check_limits();
}

void Machine::descend() {
  callers_.resize(place.depth++);
  callers_.push_back({"called from `" + place.function->name + '`', location()});
}

std::vector<Note> Machine::call_stack() const {
  const auto shown = std::span(callers_).first(place.depth).last(std::min(place.depth, max_shown_callers));
  return {shown.rbegin(), shown.rend()};
}

void Machine::enter(std::int64_t which) {
  const auto next = static_cast<ContextId>(contexts_.size() + 1);
  place.context = contexts_.try_emplace({place.context, place.statement, which}, next).first->second;
}

Machine::Mark Machine::mark() const { return {state.path.size(), exits.size(), state.guard, state.known}; }

/// `into` keeps its own values where `condition` holds.
void Machine::merge(State& into, Term condition, const State& other) {
  for (const auto [slot, own, others] : into.variables.differences_from(other.variables)) {
    const bool is_temporary = slot < program.variables.size() && program.variables[slot].name.empty();
    if (is_temporary && (own.is_null() || others.is_null())) {
      into.variables.set(slot, own.is_null() ? others : own);
      continue;
    }
    const Term merged =
        select(condition, own.is_null() ? describe(slot).unset : own, others.is_null() ? describe(slot).unset : others);
    into.variables.set(slot, world->abridger.value(merged, type_of(slot)));
  }
  for (const auto [id, own, others] : into.memory.differences_from(other.memory)) {
    const bool is_born_on_one_path =
        (memory[id].is_heap || memory[id].local_of) && (own == nullptr || others == nullptr);
    if (!is_born_on_one_path)
      into.memory.set(id, memory.choice(condition, memory.content(into, id), memory.content(other, id)));
    else if (own == nullptr)
      into.memory.set(id, others);
  }
}

/// Only paths that are still on their way elsewhere narrow the guard; those that aborted do not.
void Machine::restore(const Mark& start, bool keeps_bounds) {
  if (!state.is_live) return;
  state.known = keeps_bounds ? with_bounds(state.known, state.path_since(start.depth)) : start.known;
  state.path.resize(start.depth);
  state.guard = start.guard;
  for (const Exit& exit : std::span(exits).subspan(start.exits))
    state.narrow(!world->abridger.condition(exit.state.path_since(start.depth)));
  state.is_live = !state.guard.is_false();
}

void Machine::branch(Term condition, const std::function<void()>& then, const std::function<void()>& otherwise) {
  if (!state.is_live) return;
  if (condition.is_false() || (state.guard && condition).is_false()) return otherwise();
  if (condition.is_true() || (state.guard && !condition).is_false()) return then();
  condition = world->abridger.condition(condition);
  const Mark start = mark();
  State other = state;
  state.narrow(condition);
  then();
  std::swap(state, other);
  state.narrow(!condition);
  otherwise();
  const bool both_live = state.is_live && other.is_live;
  if (both_live)
    merge(state, !condition, other);
  else if (other.is_live)
    state = std::move(other);
  restore(start, !both_live && exits.size() == start.exits);
}

void Machine::when(Term condition, const std::function<void()>& then) {
  branch(condition, then, [] {});
}

void Machine::leave(Destination destination, Term value) {
  exits.push_back({destination, state, value, tally.steps, tally.writes.size()});
  state.is_live = false;
}

Term Machine::join(const Mark& start, std::optional<Destination> destination) {
  Term value;
  std::size_t paths = state.is_live ? 1 : 0;
  for (std::size_t i = exits.size(); i-- > start.exits;) {
    if (exits[i].destination != destination) continue;
    Exit exit = std::move(exits[i]);
    exits.erase(exits.begin() + static_cast<std::ptrdiff_t>(i));
    const Term taken = world->abridger.condition(exit.state.path_since(start.depth));
    if (paths++ > 0) merge(exit.state, taken, state);
    if (!exit.value.is_null()) value = value.is_null() ? exit.value : select(taken, exit.value, value);
    state = std::move(exit.state);
  }
  restore(start, paths == 1 && exits.size() == start.exits);
  return value;
}

void Machine::abort() {
  fact(truth(false), skeleton::Fact::Reason::no_abort);
  state.is_live = false;
}

Term Machine::peel(Term term) const {
  while (term.kind() == Kind::select && !state.guard.is_true()) {
    const Term condition = simplify_under(term.operands()[0], state.guard);
    if (condition.kind() != Kind::constant) break;
    term = term.operands()[condition.is_true() ? 1 : 2];
  }
  return term;
}

bool Machine::proves(Term goal) {
  goal = ranges.tidy(goal, context());
  return goal.is_true() ||
         solver.proves(implies(within(symbols.rank, number(0), symbols.size) && skeleton.sizes && context(), goal));
}

Symbol Machine::own_symbol(const std::string& name, std::size_t arity, Traits traits) {
  const auto [found, is_new] =
      own_symbols_.try_emplace({place.context, place.statement, name.substr(name.find('#') + 1)});
  if (!is_new) return found->second;
  const std::string shown = name.substr(0, name.find('#'));
  // The proof defines an arrival, and a range could contradict that where the sender's term overflows.
  if (traits.source == Traits::Source::arrival) return found->second = symbols.make(shown, std::move(traits));
  return found->second = symbols.make_bounded(shown, arity, std::move(traits));
}

Term Machine::varying(const std::string& name, ir::Scalar type, Traits traits, const std::string& why) {
  traits.range = traits.range.meet(range_of(type));
  if (is_pointer(type) && !traits.pointees) traits.pointees = anywhere_;
  const std::size_t known = own_symbols_.size();
  const Symbol symbol = own_symbol(name, place.counters.size() + 1, std::move(traits));
  if (own_symbols_.size() > known) world->origins.push_back({symbol, {why, location()}});
  return symbol(prefixed(symbols.rank, place.counters));
}

Term Machine::unknown(ir::Scalar type) {
  const Traits traits{.range = range_of(type), .pointees = is_pointer(type) ? anywhere_ : nullptr};
  const Symbol symbol = symbols.make_bounded("unknown", place.counters.size() + 1, traits);
  world->origins.push_back({symbol, {"this value is not tracked, and may differ between ranks", location()}});
  return symbol(prefixed(symbols.rank, place.counters));
}

Slot Machine::add_ghost(std::string name, ir::Scalar type) {
  ghosts_.push_back({std::move(name), type, number(0)});
  return static_cast<Slot>(program.variables.size() + ghosts_.size() - 1);
}

ir::Scalar Machine::type_of(Slot slot) const {
  const std::size_t variables = program.variables.size();
  return slot < variables ? program.variables[slot].layout->scalar : ghosts_[slot - variables].type;
}

Shape::Variable Machine::describe(Slot slot) {
  if (slot >= program.variables.size()) return ghosts_[slot - program.variables.size()];
  const ir::Variable& variable = program.variables[slot];
  Term& unset = unset_[slot];
  if (unset.is_null()) {
    const Symbol symbol = symbols.make(variable.name, {Traits::Source::unset, range_of(variable.layout->scalar)});
    world->origins.push_back({symbol, {'`' + variable.name + "` may not have been set", variable.location}});
    unset = symbol({symbols.rank});
  }
  return {variable.name, variable.layout->scalar, unset};
}

Term Machine::get(Slot slot) {
  const Term value = state.variables.get(slot);
  return value.is_null() ? describe(slot).unset : peel(value);
}

Location Machine::location() const { return place.statement != nullptr ? place.statement->location : Location{}; }

std::optional<skeleton::StepId> Machine::emit(Action action, Term condition) {
  const Term guard = state.guard && condition;
  if (!state.is_live || guard.is_false()) return std::nullopt;
  if (!std::holds_alternative<skeleton::Fact>(action)) ++tally.steps;
  if (std::holds_alternative<skeleton::Post>(action) || std::holds_alternative<skeleton::Collective>(action) ||
      std::holds_alternative<skeleton::Wait>(action))
    ++tally.communication;
  if (!place.is_emitting) return std::nullopt;
  skeleton.steps.push_back({.guard = guard,
                            .frames = place.frames,
                            .location = location(),
                            .function = place.function->name,
                            .call_stack = call_stack(),
                            .mpi = place.mpi,
                            .action = std::move(action)});
  return skeleton.steps.size() - 1;
}

void Machine::check(Term holds, Code code, std::string claim, std::function<std::optional<std::string>()> excuse) {
  if (holds.is_true()) return;
  holds = tidy(holds);
  if (!holds.is_true()) emit(skeleton::Check{holds, code, std::move(claim), std::move(excuse)});
}

void Machine::fact(Term holds, skeleton::Fact::Reason reason) {
  if (holds.is_true()) return;
  emit(skeleton::Fact{holds, reason});
  learn(holds);
}

void Machine::learn(Term holds) { state.known = with_bounds(state.known, holds); }

void Machine::gap(const std::string& message, std::string help) {
  const auto is_same = [&](const Diagnostic& gap) { return gap.location == location() && gap.message == message; };
  if (!state.is_live || std::ranges::any_of(skeleton.gaps, is_same)) return;
  if (examined_gaps_++ < max_examined_gaps && !state.guard.is_true() && proves(truth(false))) return;
  skeleton.gaps.push_back({.severity = Severity::warning,
                           .code = Code::unproved,
                           .message = message,
                           .location = location(),
                           .notes = call_stack(),
                           .help = std::move(help)});
}

void Machine::assume(const std::string& assumption) { add_once(skeleton.assumptions, assumption); }

} // namespace partypes::summariser
