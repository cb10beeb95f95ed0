#pragma once

#include "driver/pipeline.h"
#include "program/ir.h"
#include "simulator/simulate.h"
#include "typechecker/proof/prove.h"
#include "typechecker/protocol/monitor/observer.h"
#include "typechecker/protocol/outline.h"

namespace partypes {

/// Throws `BadInput`.
std::string protocol_text(const std::string& path, const CheckRequest& request, const Location& named_at);

/// What a protocol adds to the check of a program.
class ProtocolStage {
public:
  /// The entry's contract has `val`s that are parameters, whose types are assumed. Throws `BadInput`.
  ProtocolStage(const std::string& path, const CheckRequest& request, const Location& named_at,
                bool is_contract = false);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const protocol::Protocol& protocol() const { return protocol_; }

  /// Throws `BadInput` if the program never binds one of the protocol's `val`s.
  void attach(const ir::Program& program);
  /// Like `simulator::simulate`, with a departure from the protocol as one more kind of fault. Excludes the sizes that
  /// the header does, and those from where the protocol is known to be ill formed.
  simulator::Outcome simulate(const ir::Program& program, int size, const simulator::Options& options);

  /// Checks that the protocol is well formed in `range`, and readies the skeleton for `prove`. Returns the part of
  /// the range that the header allows.
  logic::Term prepare(skeleton::Skeleton& skeleton, logic::Term range, logic::Solver& solver);
  /// Adds what is not proved of conformance to the proof's failures. Returns what stands against the protocol itself.
  std::vector<Diagnostic> prove(proof::Proof& proof);
  void add_steps(std::vector<CallReport>& calls) const;

  std::optional<Diagnostic> ill_formed;
  logic::Term given = logic::truth(true); ///< Once it is prepared: what a contract lets its function assume.

private:
  std::string path_, text_;
  protocol::Protocol protocol_;
  bool is_contract_;
  std::optional<protocol::RunObserver> observer_;
  protocol::Encoding encoding_;
  std::optional<protocol::Outline> outline_;
  std::vector<Diagnostic> doubts_; ///< Of being well formed.
  std::multimap<Location, Note> steps_;
};

} // namespace partypes
