#pragma once

#include "program/summariser/machine.h"

namespace partypes::summariser {

/// Runs loops: unrolled where that helps, and otherwise for a symbolic counter.
class Loops {
public:
  Loops(Machine& machine, std::function<void(const ir::Body&)> run_body)
      : machine_(machine), run_body_(std::move(run_body)) {}

  void run(const ir::Loop& loop);

private:
  struct Analysis;
  /// No run lasts this many iterations.
  static constexpr Integer max_counter = Integer{1} << 56;

  void run_iteration(const ir::Loop& loop);
  Analysis analyse(const ir::Loop& loop, Machine::Polls polls);
  bool widen(Shape& shape, const State& entry, const State& head);
  void enter_symbolic(Term counter, Machine::Polls polls);
  std::optional<Integer> rounds_to_unroll(const Analysis& analysis, Term bound);
  void unroll(const ir::Loop& loop, Integer rounds);
  Term last_iteration(const Analysis& analysis);
  void run_symbolic(const ir::Loop& loop, const Analysis& analysis, const struct Trips& trips);
  void emit_body(const ir::Loop& loop, const Analysis& analysis, skeleton::Loop description, Term runs, bool may_spin);
  void account_for(const Analysis& analysis, Term last);
  void leave_at(const ir::Loop& loop, const Analysis& analysis, Term last, std::size_t first_exit);

  // polling_loops.cpp
  bool run_polling(const ir::Loop& loop);

  // divisor_search.cpp. Both are null for any other loop.
  /// Where a search for a divisor ends, over a symbol for the divisor, which is simpler to divide by than one for that.
  Term iteration_at_divisor(const Analysis& analysis);
  /// Given that the loop `ends` in iteration `last`: that it does so by its second exit, where that is proved.
  Term finding_divisor(const Analysis& analysis, Term last, Term ends);

  Machine& machine_;
  std::function<void(const ir::Body&)> run_body_;
  std::map<const ir::Loop*, ir::Body> retests_;
  std::map<Machine::ContextId, Shape> shapes_;
};

/// One pass over the body from placeholders.
struct Loops::Analysis {
  Term counter;
  Machine::Polls polls = Machine::Polls::anything;
  Recurrence* recurrence = nullptr;
  std::vector<Machine::Exit> exits;
  std::vector<Term> taken; ///< For each exit, in closed form.
  Term tests;              ///< Of all exits, over the placeholders.
  Term continues, passes_head;
  bool repeats = false;
  Machine::Tally tally;
  std::size_t work = 0;
};

} // namespace partypes::summariser
