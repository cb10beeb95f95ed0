#pragma once

#include "logic/effort.h"
#include "typechecker/proof/facts.h"

namespace partypes::proof {

enum class Obligation : std::uint8_t { once, fit, nothing_owed, no_overtaking };

inline constexpr std::size_t most_calls_named = 5; ///< In one failure.

struct Options {
  std::optional<Obligation> waived;    ///< Only the testing campaign sets this, to show that it would notice.
  bool stops_at_first_failure = false; ///< Otherwise it goes on for a while, to prove the other calls.
};

/// Something that was not proved. Only the simulator can tell whether it is a fault.
struct Failure {
  StepId step = 0;
  Diagnostic diagnostic;
  std::optional<int> size; ///< The least at which the solver saw it fail.
};

/// What all parts of a proof share, and where they report what they could not show.
class Obligations {
public:
  Obligations(const skeleton::Skeleton& program, logic::Solver& solver, Options options = {});

  /// Whether `goal` follows from `premise` and the facts known where all of `reached` are reached.
  bool holds(Term premise, Term goal, std::span<const Instance> reached);
  /// Like `holds`, and fails at the first of `reached` otherwise. `claim` completes "cannot prove that ...".
  bool require(Term premise, Term goal, std::span<const Instance> reached, const std::string& claim,
               const std::vector<Note>& more_notes = {});
  /// `situation` says where the claim may be false.
  void fail(Term situation, std::span<const StepId> steps, const std::string& claim, std::string help = {},
            const std::vector<Note>& more_notes = {});

  /// Whether so much work has been done that nothing more is tried.
  [[nodiscard]] bool is_exhausted() const { return logic::effort() > most_effort_; }

  /// As in "MPI_Send".
  [[nodiscard]] std::string name_of(StepId step) const;

  Instances instances;
  Facts facts;
  logic::Solver& solver;
  Options options;
  std::vector<Failure> failures;
  std::set<StepId> unproved;
  std::set<std::string> assumptions; ///< Besides the skeleton's.

private:
  /// Leaves only a little more work to do, since no proof of the whole is possible.
  void lose_hope();

  std::size_t most_effort_;
};

} // namespace partypes::proof
