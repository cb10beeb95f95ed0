#pragma once

#include "simulator/run.h"
#include "support/budget.h"
#include "support/diagnostic.h"

#include <functional>
#include <map>
#include <memory>

/// The whole check as a library: the command, the language server and the playground all call this.
namespace partypes {

namespace frontend {
class Cache;
}

class PastResults;

struct CheckRequest {
  std::vector<std::string> files; ///< C files of one program, or one protocol.
  std::optional<std::string> protocol;
  std::optional<std::string> build_folder;
  std::vector<std::string> compiler_flags;
  std::optional<std::string> size_condition;
  std::optional<std::string> entry;
  std::optional<std::string> smt_folder;
  std::map<std::string, std::string> unsaved; ///< Text that stands in for a file, by path.
  bool from_size_one = false;
  bool infer_protocol = false;
  /// Where the proof fails, finds further obstacles and simulates many sizes. Otherwise it stops at the first, and
  /// simulates only the smallest size, briefly.
  bool is_thorough = true;
  bool confine_includes = false; ///< Only `unsaved` files and the system's and MPI's headers may be read.
  Budget budget;
  std::shared_ptr<frontend::Cache> cache;
  std::shared_ptr<PastResults> past_results; ///< Not for a request that records runs.
  std::function<void(const std::string& stage)> progress;
  std::size_t recorded_events = 0; ///< Above 0, runs are recorded with at most this many events each.
  /// The recorded runs are to be repeated on real MPI. Without a fault, they are a few that reach every call.
  bool is_for_real_runs = false;
  std::vector<int> run_sizes; ///< The sizes to record besides the witness.
};

enum class Verdict : std::uint8_t { proved = 0, fault = 1, bad_input = 2, unknown = 3 }; ///< Values are exit statuses.

/// What is known of one MPI call.
struct CallReport {
  Location location;
  std::string function; ///< The C function that it is in.
  std::string name;     ///< As in "MPI_Send".
  bool proved = false;
  std::vector<Note> partners;
  std::vector<Note> protocol_steps;
  std::string obstacle; ///< Why it is not proved.
};

struct CheckResult {
  Verdict verdict = Verdict::unknown;
  std::string range; ///< As in "every size from 2" or "every even size; aborts otherwise".
  std::vector<Diagnostic> diagnostics;
  std::vector<std::string> assumptions;
  std::vector<int> clean_sizes; ///< Simulated without a fault.
  std::vector<CallReport> calls;
  std::optional<std::string> inferred_protocol;
  Location entry; ///< Of `main`.
  int suppressed = 0;
  std::string protocol;   ///< The path of the one that was used, if any.
  std::string conclusion; ///< Of a real run: stands in for the verdict line.
  std::optional<simulator::Run> witness_run;
  std::vector<simulator::Run> runs; ///< For those of `run_sizes` that are in range.
};

CheckResult check(const CheckRequest& request);

} // namespace partypes
