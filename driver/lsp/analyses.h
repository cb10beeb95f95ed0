#pragma once

#include "driver/fixes/fixes.h"
#include "driver/lsp/documents.h"

#include <set>

namespace partypes::lsp {

/// Thrown where work stopped because its flag was raised.
struct Interrupted {};

/// The last check of one program, or of one protocol alone.
struct Analysis {
  CheckRequest request;
  CheckResult result;
  bool is_stale = true;
  bool is_on_show = false; ///< `diagnostics` are of the present text, though perhaps not yet the last word on it.
  bool is_refusal = false; ///< `result` says why no check could be set up.
  std::map<std::string, json::Array> diagnostics; ///< By path, as they are published.
  std::optional<std::vector<Fix>> fixes;          ///< Found at first use.
};

/// Keeps the checks of the open files up to date, and publishes their diagnostics. For one thread.
class Analyses {
public:
  /// Checks stop, with `Interrupted`, when `interrupted` is raised.
  Analyses(Client& client, Checker checker, const std::atomic<bool>& interrupted, std::chrono::milliseconds patience);

  /// `path` was opened, edited or closed; an empty one means that anything on disk may have changed.
  void update(Documents documents, const std::string& path);
  [[nodiscard]] bool has_work() const;
  /// Does some of the work that updates have left, that of the latest first.
  void work();

  /// Those that are about `path`, up to date. Valid until the next call of a function above.
  std::vector<Analysis*> of(const std::string& path);
  Documents& documents() { return documents_; }
  [[nodiscard]] CheckResult check(const CheckRequest& request) const;

private:
  using Clock = std::chrono::steady_clock;

  void find_programs();
  std::vector<std::string> register_checks(const std::string& path);
  CheckResult check_patiently(const CheckRequest& request, Clock::time_point until,
                              const std::function<void()>& meanwhile) const;
  CheckResult recheck(Analysis& analysis);
  void show(Analysis& analysis, const CheckResult& result);
  void refresh(Analysis& analysis);
  [[nodiscard]] const Analysis* checked_twin(const Analysis& analysis) const;
  void publish(const std::set<std::string>& paths);

  Client& client_;
  Checker checker_;
  const std::atomic<bool>& interrupted_;
  std::chrono::milliseconds patience_;
  std::shared_ptr<frontend::Cache> cache_;
  std::shared_ptr<PastResults> past_results_;
  Documents documents_;
  std::string latest_;
  std::set<std::string> unplaced_;                       ///< Paths whose entry in `keys_` is out of date.
  std::map<std::string, std::vector<std::string>> keys_; ///< Into `analyses_`, for each open path.
  std::map<std::string, Analysis> analyses_;
};

} // namespace partypes::lsp
