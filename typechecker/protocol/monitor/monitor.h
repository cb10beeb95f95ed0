#pragma once

#include "typechecker/protocol/monitor/operation.h"

namespace partypes::protocol {

/// Thrown where a rank has certainly left the protocol. The caller adds the witness.
struct Departure {
  Diagnostic diagnostic;
};

/// Follows one rank's calls through a protocol at one size. Where the protocol depends on a value that is not known,
/// it stops following and reports nothing more. Needs a live `logic::Arena`.
class Monitor {
public:
  /// Gives meaning to terms over the run's inputs. Not needed where no value is a term.
  struct Inputs {
    std::function<bool(logic::Term)> decide;
    std::function<logic::Integer(logic::Term)> evaluate;
  };

  /// `protocol` must outlive the monitor.
  Monitor(const Protocol& protocol, int size, int rank, Inputs inputs = {});
  Monitor(Monitor&& other) noexcept;
  ~Monitor();

  /// Gives a `val` its value. One that never gets any is not known; a `foreach` up to it may stop after any round.
  /// A variable's value, which `is_implicit`, holds only until the next step.
  void bind(const std::string& name, const Value& value, const Location& location, bool is_implicit = false);
  /// Ignores a collective that protocols do not mention.
  void post(Operation operation);
  /// The rank starts to wait for this operation. A blocking call posts, waits and completes.
  void wait(std::uint64_t id, const Location& location);
  /// The operation is over: a wildcard's `peer` and `tag` are filled in, and `received` has its values.
  void complete(const Operation& operation);
  /// At `MPI_Finalize`. Returns what the rank has left undone, which is a fault unless every rank exits non-zero.
  std::optional<Diagnostic> finish(const Location& location);

  /// What a name stands for, if the calls so far leave no doubt.
  [[nodiscard]] Value value_of(const Name& name) const;
  /// Why the monitor stopped following, if it did.
  [[nodiscard]] const std::optional<Note>& lost() const;

private:
  class State;
  std::unique_ptr<State> state_;
};

/// How many of a buffer's first integers a monitor may look at; 0 if the protocol names and refines nothing.
std::size_t values_needed(const Protocol& protocol);

/// Whether the protocol's header allows this size.
bool allows_size(const Protocol& protocol, int size);

} // namespace partypes::protocol
