#include "program/summariser/pace.h"

#include "logic/effort.h"
#include "program/ir_walk.h"

namespace partypes::summariser {
namespace {

// In `logic::effort`.
constexpr std::size_t least_allowance = 6'000'000, allowance_per_statement = 8, allowance_per_mpi_call = 2000;
/// What one piece of local code may cost in all, once the allowance is used up.
constexpr std::size_t costly = 30'000;
/// Multiples of the allowance.
constexpr std::size_t follows_once_from = 2, gives_up_at = 4;

constexpr std::size_t max_local_statements = 4000, max_wrapper_statements = 40;

} // namespace

Pace::Pace(const ir::Program& program) : start_(logic::effort()), allowance_(least_allowance) {
  for (const ir::Function& function : program.functions)
    if (function.body)
      ir::for_each_statement(*function.body, [&](const ir::Statement& statement) {
        allowance_ +=
            ir::mpi_function_of(program, statement) != nullptr ? allowance_per_mpi_call : allowance_per_statement;
      });
}

std::size_t Pace::work() const { return logic::effort() - start_ + other_work_; }

bool Pace::follows(const Location& place, const Effects& effects, bool is_emitting) const {
  if (!effects.needs_inlining && effects.statements > max_local_statements) return false;
  const std::size_t level = work() / allowance_;
  if (level == 0 || (!effects.has_loop && effects.statements <= max_wrapper_statements)) return true;
  const auto found = records_.find(place);
  const Record record = found != records_.end() ? found->second : Record{};
  if (effects.needs_inlining) return level < follows_once_from || (is_emitting && !record.was_emitted);
  return level < follows_once_from && record.work < costly;
}

void Pace::follow(const Location& place, bool is_emitting, const std::function<void()>& run) {
  const std::size_t before = work();
  run();
  Record& record = records_[place];
  record.work += work() - before;
  record.was_emitted = record.was_emitted || is_emitting;
}

void Pace::check() const {
  if (!is_finished_ && work() > gives_up_at * allowance_) throw OutOfWork{};
}

} // namespace partypes::summariser
