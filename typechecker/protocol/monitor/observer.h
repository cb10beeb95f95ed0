#pragma once

#include "simulator/observer.h"
#include "typechecker/protocol/monitor/monitor.h"

#include <map>

namespace partypes::protocol {

/// Follows every rank of a simulated run through a protocol, and makes a departure from it a fault.
class RunObserver : public simulator::Observer {
public:
  /// Implicit bindings of the `annotated` names are ignored.
  RunObserver(const Protocol& protocol, std::vector<std::string> annotated);

  void begin(int size, simulator::RunControl& control) override;
  void post(const simulator::Posting& posting) override;
  void wait(int rank, std::span<const simulator::EventId> operations, bool for_all, Location location) override;
  void complete(const simulator::Posting& posting) override;
  void bind(int rank, const std::string& name, const simulator::Number& value, bool is_implicit,
            Location location) override;
  void finalize(int rank, Location location) override;
  void end(std::span<const simulator::Number> statuses) override;

private:
  /// The values that the ranks have given one `val`, in turn.
  struct History {
    std::vector<std::pair<int, Value>> firsts; ///< With the rank that gave each first.
    std::map<int, std::size_t> given;          ///< How many each rank has given.
    std::optional<Location> first_bound;       ///< Where a variable first gave it one, if no annotation does.
  };

  Operation operation_of(const simulator::Posting& posting, bool is_complete);
  void tell(int rank, const std::function<void(Monitor&)>& action);
  void check_implicit_vals(int rank, const Monitor& monitor);
  void check_uniform(int rank, const std::string& name, const Value& value, const Location& location);

  const Protocol& protocol_;
  std::vector<std::string> annotated_;
  std::size_t values_needed_;
  simulator::RunControl* control_ = nullptr;
  std::vector<std::optional<Monitor>> monitors_; ///< Empty for a rank that has used a value that is not known.
  std::map<int, std::vector<int>> members_;      ///< By communicator.
  std::map<std::string, History> histories_;
  std::optional<Diagnostic> undone_;
};

} // namespace partypes::protocol
