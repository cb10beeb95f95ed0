#include "typechecker/proof/obligations.h"

#include <algorithm>
#include <climits>

namespace partypes::proof {

using namespace logic;

namespace {

/// Later failures tend to follow from the first, and a search for the least size is many queries.
constexpr std::size_t most_minimised = 4;
constexpr std::size_t most_origins = 2;
constexpr std::size_t hopeful_effort = 60'000'000, hopeless_effort = 8'000'000, hopeful_effort_per_step = 40'000;

} // namespace

Obligations::Obligations(const skeleton::Skeleton& program, Solver& solver, Options options)
    : instances(program), facts(instances, solver), solver(solver), options(options),
      most_effort_(effort() + hopeful_effort + hopeful_effort_per_step * program.steps.size()) {
  if (!program.gaps.empty()) lose_hope();
}

void Obligations::lose_hope() {
  most_effort_ = std::min(most_effort_, options.stops_at_first_failure ? 0 : effort() + hopeless_effort);
}

bool Obligations::holds(Term premise, Term goal, std::span<const Instance> reached) {
  const Term violation = premise && !goal;
  return violation.is_false() || (!is_exhausted() && is_ruled_out(violation, facts.known(violation, reached), solver));
}

bool Obligations::require(Term premise, Term goal, std::span<const Instance> reached, const std::string& claim,
                          const std::vector<Note>& more_notes) {
  if (holds(premise, goal, reached)) return true;
  std::vector<StepId> steps;
  for (const Instance& instance : reached)
    steps.push_back(instance.step);
  const Term violation = premise && !goal;
  fail(is_exhausted() ? violation : violation && facts.known(violation, reached), steps, claim, {}, more_notes);
  return false;
}

void Obligations::fail(Term situation, std::span<const StepId> steps, const std::string& claim, std::string help,
                       const std::vector<Note>& more_notes) {
  const skeleton::Skeleton& program = instances.program();
  const skeleton::Step& step = instances.step(steps[0]);
  unproved.insert(steps.begin(), steps.end());
  const auto same_place = [&](const Failure& earlier) { return earlier.diagnostic.location == step.location; };
  // What was not even tried would only hide the cause.
  if (std::ranges::any_of(failures, same_place) || (is_exhausted() && !(failures.empty() && program.gaps.empty())))
    return;
  if (is_exhausted()) help = "the proof reached its limit of work here; check the routines one at a time with --entry";
  lose_hope();

  Failure failure{steps[0], {Severity::warning, Code::unproved, "cannot prove that " + claim, step.location}};
  std::vector<Note>& notes = failure.diagnostic.notes;
  notes = step.call_stack;
  for (const StepId other : steps.first(std::min(steps.size(), most_calls_named)).subspan(1))
    if (instances.step(other).location != step.location)
      notes.push_back({"the other call is this " + name_of(other), instances.step(other).location});
  if (failures.size() < most_minimised) {
    const std::vector<std::uint32_t> involved = facts.symbols_in(situation);
    std::size_t origins = 0;
    for (auto origin = program.origins.rbegin(); origin != program.origins.rend() && origins < most_origins; ++origin) {
      if (!std::ranges::binary_search(involved, origin->symbol.id())) continue;
      notes.push_back(origin->note);
      ++origins;
    }
    if (help.empty() && origins > 0)
      help = "if that value is the same on every rank, say so with `// partypes: uniform NAME`; if it has a bound, "
             "with `// partypes: assume CONDITION`";
    const Answer least = is_exhausted() ? Answer{} : solver.minimise(situation, program.size);
    if (least.result == Satisfiability::satisfiable && least.values[0] <= INT_MAX)
      failure.size = static_cast<int>(least.values[0]);
  }
  notes.insert(notes.end(), more_notes.begin(), more_notes.end());
  failure.diagnostic.help = std::move(help);
  failures.push_back(std::move(failure));
}

std::string Obligations::name_of(StepId step) const {
  const mpi::Function* function = instances.step(step).mpi;
  return function == nullptr ? "call" : std::string(function->name);
}

} // namespace partypes::proof
