#include "program/summariser/loops.h"

#include "program/ir_walk.h"
#include "program/summariser/flags.h"
#include "program/summariser/trips.h"

namespace partypes::summariser {
namespace {

using Polls = Machine::Polls;

constexpr Integer max_unrolled = 16;
constexpr std::size_t max_quiet_unrolled_work = 1200;
constexpr std::size_t max_unrolled_work = 20000;
/// The contexts of a loop's body, below those of its unrolled iterations.
constexpr std::int64_t symbolic_context = -1, idle_context = -2;

Machine::Destination end_of(const ir::Loop& loop) { return {Machine::Destination::Kind::label, loop.label}; }

Term in_iteration(Term term, Term counter, Term value) { return substitute(term, {{counter, value}}); }

/// The integer to which the body's last statement adds, as in the step of a `for`.
std::optional<Slot> stepped_variable(const ir::Loop& loop) {
  const auto* step = loop.body.empty() ? nullptr : std::get_if<ir::Assign>(&loop.body.back().node);
  const auto* sum = step != nullptr ? ir::as<ir::Binary>(step->value) : nullptr;
  const auto* read = sum != nullptr && is_integer(step->value->type) ? ir::as<ir::Read>(sum->left) : nullptr;
  return read != nullptr && read->variable == step->variable ? std::optional(step->variable) : std::nullopt;
}

/// Moves each test for zero of a choice into its arms, where what is known of a flag can settle it.
Term on_each_arm(Term condition) {
  return rewrite(condition, [](Term test) {
    if (test.kind() != Kind::is_zero || test.operands()[0].kind() != Kind::select) return test;
    const std::span<const Term> choice = test.operands()[0].operands();
    return select(choice[0], eq(choice[1], number(0)), eq(choice[2], number(0)));
  });
}

} // namespace

void Loops::run_iteration(const ir::Loop& loop) {
  const auto [retests, is_new] = retests_.try_emplace(&loop);
  if (is_new) retests->second = flag_retests(loop);
  run_body_(loop.body);
  run_body_(retests->second);
}

void Loops::enter_symbolic(Term counter, Polls polls) {
  machine_.enter(polls == Polls::nothing ? idle_context : symbolic_context);
  machine_.place.counters.push_back(counter);
  machine_.place.polls = polls;
}

/// Adds what the pass changed on its way round. Returns whether any of it was new.
bool Loops::widen(Shape& shape, const State& entry, const State& head) {
  Machine& m = machine_;
  if (!m.state.is_live) return false;
  bool has_grown = false;
  for (const auto [slot, value, at_head] : m.state.variables.differences_from(head.variables)) {
    if (value.is_null()) continue;
    const auto [found, is_new] = shape.variables.try_emplace(slot);
    Shape::Variable& variable = found->second;
    if (is_new) variable = m.describe(slot);
    if (is_new && is_pointer(variable.type)) variable.pointees = std::make_shared<Pointees>();
    if (variable.pointees) m.memory.include(*variable.pointees, m.symbols.pointees_of(value));
    has_grown = has_grown || is_new;
  }
  for (const Write& write : m.tally.writes) {
    const Object& object = m.memory[write.object];
    const bool is_born_inside = (object.is_heap || object.local_of) && entry.memory.get(write.object) == nullptr;
    if (is_born_inside || m.state.memory.get(write.object) == head.memory.get(write.object)) continue;
    Shape::Region region{.type = write.type};
    if (!write.offset.is_null() && write.offset.as_constant() && write.bytes.as_constant())
      region.bytes = {write.offset.value(), write.offset.value() + write.bytes.value() - 1};
    std::vector<Shape::Region>& regions = shape.objects[write.object];
    const auto covers = [&](const Shape::Region& known) {
      return known.bytes.contains(region.bytes) && (!known.type || known.type == region.type);
    };
    if (std::ranges::any_of(regions, covers)) continue;
    regions.push_back(region);
    has_grown = true;
  }
  return has_grown;
}

Loops::Analysis Loops::analyse(const ir::Loop& loop, Polls polls) {
  Machine& m = machine_;
  const Excursion excursion(m);
  Analysis analysis{.counter = m.symbols.index("k" + std::to_string(m.place.counters.size()), {0, max_counter}),
                    .polls = polls};
  enter_symbolic(analysis.counter, polls);
  m.place.is_emitting = m.place.may_spin = false;
  Shape& shape = shapes_[m.place.context];
  // A pass in which the counter is still a constant would only unroll the inner loops.
  if (const std::optional<Slot> stepped = stepped_variable(loop); stepped && !m.state.variables.get(*stepped).is_null())
    shape.variables.try_emplace(*stepped, m.describe(*stepped));
  const State entry = m.state;
  const Machine::Mark start = m.mark();
  const std::size_t gaps = m.skeleton.gaps.size();
  Machine::Tally outer = std::move(m.tally);
  std::shared_ptr<Recurrence> recurrence;
  for (bool has_grown = true; has_grown;) {
    m.skeleton.gaps.resize(gaps);
    m.exits.resize(start.exits);
    m.tally = {};
    recurrence = std::make_shared<Recurrence>(*m.world, entry, shape, m.place.counters, m.location());
    const State head = m.state = recurrence->placeholders();
    const std::size_t version = m.memory.version();
    const std::size_t work = m.work;
    run_iteration(loop);
    analysis.work = m.work - work;
    recurrence->widen_pointers(m.state);
    has_grown = widen(shape, entry, head) || m.memory.version() != version;
  }
  analysis.recurrence = m.world->recurrences.emplace_back(recurrence).get();
  analysis.repeats = m.state.is_live;
  analysis.tally = std::exchange(m.tally, std::move(outer));
  std::move(m.exits.begin() + static_cast<std::ptrdiff_t>(start.exits), m.exits.end(), back_inserter(analysis.exits));
  m.exits.resize(start.exits);
  std::vector<Term> paths;
  for (const Machine::Exit& exit : analysis.exits)
    paths.push_back(exit.state.path_since(start.depth));
  analysis.tests = any_of(paths);
  Term comes_round = truth(true);
  for (const Term path : paths)
    comes_round = comes_round && simplify_under(on_each_arm(!path), comes_round);
  recurrence->finish(std::exchange(m.state, entry), comes_round, analysis.tally.writes,
                     analysis.exits.empty() ? 0 : analysis.exits.back().writes_before);
  analysis.continues = analysis.passes_head = truth(true);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const Term taken = analysis.taken.emplace_back(m.tidy(recurrence->close_test(paths[i])));
    analysis.continues = analysis.continues && simplify_under(!taken, analysis.continues);
    if (analysis.exits[i].steps_before == 0) analysis.passes_head = analysis.passes_head && !taken;
  }
  recurrence->passes(analysis.continues);
  return analysis;
}

std::optional<Integer> Loops::rounds_to_unroll(const Analysis& analysis, Term bound) {
  if (!analysis.repeats || analysis.continues.is_false()) return 1;
  if (bound.is_null()) return std::nullopt;
  const Integer rounds = std::max<Integer>(machine_.ranges.under(bound, machine_.context()).high, 0) + 1;
  if (rounds > max_unrolled + 1) return std::nullopt;
  const bool reads_table = std::ranges::any_of(analysis.tally.table_indices, [&](Term index) {
    if (!mentions(index, analysis.counter)) return false;
    index = analysis.recurrence->close(index);
    return mentions(index, analysis.counter) && !machine_.symbols.uses(index, Traits::Source::arrival);
  });
  const bool is_quiet = analysis.tally.communication == 0;
  const std::size_t work = analysis.work * static_cast<std::size_t>(rounds);
  const bool helps = rounds == 1 || (reads_table && work <= max_unrolled_work) ||
                     (is_quiet && analysis.tally.steps == 0 && bound.as_constant() && work <= max_quiet_unrolled_work);
  return helps ? std::optional(rounds) : std::nullopt;
}

/// The caller knows that no path gets round `rounds` times.
void Loops::unroll(const ir::Loop& loop, Integer rounds) {
  Machine& m = machine_;
  const auto id = static_cast<skeleton::LoopId>(m.skeleton.loops.size());
  const std::size_t steps = m.skeleton.steps.size();
  const bool has_frame = m.place.is_emitting && rounds > 1;
  if (has_frame) m.skeleton.loops.push_back({.location = m.location(), .trips = number(rounds)});
  for (Integer round = 0; round < rounds && m.state.is_live; ++round) {
    const Excursion excursion(m);
    m.enter(static_cast<std::int64_t>(round));
    if (has_frame) m.place.frames.push_back({id, number(round)});
    run_iteration(loop);
  }
  if (has_frame && m.skeleton.steps.size() == steps) m.skeleton.loops.resize(id);
}

void Loops::emit_body(const ir::Loop& loop, const Analysis& analysis, skeleton::Loop description, Term runs,
                      bool may_spin) {
  Machine& m = machine_;
  if (!m.place.is_emitting) return;
  const std::vector<ObjectId> trackers = analysis.recurrence->guessed_trackers();
  if (analysis.tally.steps == 0 && trackers.empty() && !(may_spin && analysis.tally.polls > 0)) return;
  const Excursion excursion(m);
  const Term counter = description.counter = analysis.counter;
  description.location = m.location();
  std::tie(description.variable, description.value) = analysis.recurrence->induction_variable(analysis.tests);
  enter_symbolic(counter, analysis.polls);
  m.place.frames.push_back({static_cast<skeleton::LoopId>(m.skeleton.loops.size()), counter});
  m.place.may_spin = m.place.may_spin || may_spin;
  description.entered = m.state.guard;
  const std::size_t id = m.skeleton.loops.size();
  // The work may run out in the body, and the proof must not then meet an open loop without its exits.
  const std::optional<Symbol> open_trips = std::exchange(description.open_trips, std::nullopt);
  m.skeleton.loops.push_back(description);
  const State head = analysis.recurrence->head();
  State entry = std::exchange(m.state, head);
  Machine::Tally outer = std::exchange(m.tally, {});
  const std::size_t exits = m.exits.size();
  m.state.narrow(within(counter, number(0), description.trips) && runs);
  const std::size_t depth = m.mark().depth;
  if (!m.state.guard.is_false()) run_iteration(loop);
  if (open_trips) {
    m.skeleton.loops[id].open_trips = open_trips;
    // Inner loops have new symbols in this pass, and the steps speak of those.
    Term& leaves = m.skeleton.loops[id].exits = truth(false);
    for (const Machine::Exit& exit : std::span(m.exits).subspan(exits))
      leaves = leaves || exit.state.path_since(depth);
  }
  for (const auto& [name, holds] : analysis.recurrence->guesses_hold(m.state))
    m.check(holds, Code::deadlock, "`" + name + "` advances alike on the ranks that pass it to each other");
  if (analysis.tally.communication > 0) m.skeleton.loops[id].carried = analysis.recurrence->carried_integers();
  for (const ObjectId tracker : trackers) {
    for (const Term slot : m.slots_of(tracker)) {
      const Term expected =
          in_iteration(m.memory.content(head, tracker)->read(slot, tracker_type(m.program)), counter, counter + 1);
      m.check(eq(m.memory.content(m.state, tracker)->read(slot, tracker_type(m.program)), expected),
              Code::request_misuse,
              "each iteration completes the requests in `" + m.memory[tracker].name + "` that it starts");
    }
  }
  m.state = std::move(entry);
  m.tally = std::move(outer);
  m.exits.resize(exits);
}

/// Tells an enclosing loop's analysis what iterations 0 to `last` do.
void Loops::account_for(const Analysis& analysis, Term last) {
  Machine::Tally& tally = machine_.tally;
  tally.steps += analysis.tally.steps + analysis.recurrence->guessed_trackers().size();
  tally.communication += analysis.tally.communication;
  tally.polls += 2 * analysis.tally.polls;
  if (machine_.place.is_emitting) return;
  for (const Term index : analysis.tally.table_indices)
    tally.table_indices.push_back(analysis.recurrence->close(index));
  std::ranges::copy(analysis.recurrence->writes_until(last), back_inserter(tally.writes));
}

void Loops::leave_at(const ir::Loop& loop, const Analysis& analysis, Term last, std::size_t first_exit) {
  Machine& m = machine_;
  std::vector<std::size_t> order;
  for (std::size_t i = first_exit; i < analysis.exits.size(); ++i)
    if (!analysis.taken[i].is_false()) order.push_back(i);
  std::ranges::stable_partition(order, [&](std::size_t i) { return analysis.exits[i].destination != end_of(loop); });
  const Term known = m.state.known;
  Term none_yet = truth(true);
  m.state.is_live = false;
  for (const std::size_t i : order) {
    const Machine::Exit& exit = analysis.exits[i];
    const Term taken = i == order.back() ? none_yet : in_iteration(analysis.taken[i], analysis.counter, last);
    none_yet = none_yet && !taken;
    m.state = analysis.recurrence->at(exit.state, last);
    m.state.known = known;
    m.state.narrow(m.world->abridger.condition(taken));
    m.leave(exit.destination, exit.value.is_null()
                                  ? exit.value
                                  : in_iteration(analysis.recurrence->close(exit.value), analysis.counter, last));
  }
}

/// A symbol for where a loop ends.
Term Loops::last_iteration(const Analysis& analysis) {
  if (const Term found = iteration_at_divisor(analysis); !found.is_null()) return found;
  const auto [trips, arguments] = analysis.recurrence->decided_by(analysis.continues, "trips", {1, max_counter});
  return trips(arguments) - 1;
}

void Loops::run_symbolic(const ir::Loop& loop, const Analysis& analysis, const Trips& trips) {
  Machine& m = machine_;
  const Term counter = analysis.counter;
  skeleton::Loop description;
  Term last;
  if (!trips.bound.is_null()) {
    last = m.ranges.under(trips.bound, m.context()).low >= 0 ? trips.bound : maximum(trips.bound, number(0));
    description.trips = trips.bound_at_head == trips.bound ? trips.bound
                        : trips.bound_at_head.is_null()    ? last + 1
                                                           : minimum(trips.bound_at_head, last + 1);
  }
  const Term bound = last;
  const bool is_open = trips.is_running.is_null();
  if (trips.has_other_tests) {
    last = last_iteration(analysis);
    const Term count = last + 1;
    if (is_open) description.trips = count;
    if (is_open && count.kind() == Kind::apply && std::ranges::all_of(count.operands(), &Term::is_variable))
      description.open_trips = count.symbol();
  }
  const bool may_spin = bound.is_null() && mentions(analysis.continues, m.symbols.rank);
  emit_body(loop, analysis, description, is_open ? truth(true) : trips.is_running, may_spin);
  account_for(analysis, last);
  std::size_t first_exit = 0;
  if (trips.has_other_tests) {
    Term holds = !in_iteration(analysis.continues, counter, last) &&
                 (eq(last, number(0)) || in_iteration(analysis.continues, counter, last - 1));
    holds = holds && ge(last, number(0));
    if (!bound.is_null()) holds = holds && le(last, bound);
    if (!is_open) holds = holds && in_iteration(trips.is_running, counter, last);
    if (const Term found = finding_divisor(analysis, last, holds); !found.is_null()) {
      holds = found;
      first_exit = 1;
    }
    if (!is_open && analysis.tally.communication > 0 && !m.symbols.uses(holds, Traits::Source::arrival))
      m.fact(implies(!in_iteration(analysis.continues, counter, bound) && ge(bound, number(0)), holds),
             skeleton::Fact::Reason::definition);
    else
      m.fact(m.world->abridger.condition(holds));
  }
  leave_at(loop, analysis, last, first_exit);
}

void Loops::run(const ir::Loop& loop) {
  Machine& m = machine_;
  const Machine::Mark start = m.mark();
  const std::size_t gaps = m.skeleton.gaps.size();
  const Analysis analysis = analyse(loop, Polls::anything);
  const Trips trips = count_trips(*m.world, analysis.counter, analysis.continues, analysis.passes_head, m.context());
  // A gap of the analysis stands unless the body is run afresh: the closed forms rest on that pass.
  if (const auto rounds = rounds_to_unroll(analysis, trips.bound)) {
    m.skeleton.gaps.resize(gaps);
    unroll(loop, *rounds);
    m.state.is_live = false;
  } else if (analysis.tally.polls != 1 || analysis.tally.communication > 0 || !run_polling(loop)) {
    run_symbolic(loop, analysis, trips);
  }
  m.join(start, end_of(loop));
}

} // namespace partypes::summariser
