// A loop that only a successful poll ends is some idle iterations, and then a wait.

#include "program/summariser/loops.h"

namespace partypes::summariser {

using Polls = Machine::Polls;

bool Loops::run_polling(const ir::Loop& loop) {
  Machine& m = machine_;
  const std::size_t gaps = m.skeleton.gaps.size();
  const Analysis idle = analyse(loop, Polls::nothing);
  if (!idle.repeats || !idle.continues.is_true() || idle.tally.polls != 1 || idle.tally.communication > 0) return false;
  const Term tries = m.varying("tries", long_type, {.range = {0, max_counter}}, "how often a poll fails may differ");
  const State polled = idle.recurrence->at(idle.recurrence->head(), tries);
  const auto finish = [&](bool is_emitting) {
    const Excursion excursion(m);
    m.place.polls = Polls::success;
    m.place.is_emitting = is_emitting;
    m.state = polled;
    for (std::int64_t round = 0; round < 2; ++round) {
      const Excursion iteration(m);
      m.enter(round);
      run_iteration(loop);
    }
  };
  const State entry = m.state;
  const std::size_t exits = m.exits.size();
  Machine::Tally outer = std::exchange(m.tally, {});
  finish(false);
  const bool ends = !m.state.is_live && m.tally.polls == 1;
  m.state = entry;
  m.exits.resize(exits);
  m.tally = std::move(outer);
  if (!ends) {
    m.skeleton.gaps.resize(gaps);
    return false;
  }
  emit_body(loop, idle, {.trips = tries}, truth(true), false);
  const std::size_t polls = m.tally.polls;
  account_for(idle, tries);
  finish(m.place.is_emitting);
  m.tally.polls = polls;
  return true;
}

} // namespace partypes::summariser
