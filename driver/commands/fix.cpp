#include "driver/commands/fix.h"

#include "driver/commands/supervise.h"
#include "driver/fixes/fixes.h"
#include "frontend/frontend.h"
#include "support/text_file.h"

#include <fmt/core.h>

#include <climits>

namespace partypes {
namespace {

// A suggestion was not asked for, so it must not hold up the report. Its limits count work, not time, so that load
// does not change the report.
constexpr std::uint64_t most_bytes_for_suggestion = 64 << 10;
constexpr int rechecks_for_suggestion = 6;

bool is_small(const CheckRequest& request) {
  std::uint64_t bytes = 0;
  for (const std::string& file : request.files)
    bytes += read_text_file(file).size();
  return !request.build_folder && bytes <= most_bytes_for_suggestion;
}

std::optional<Fix> best_fix(CheckRequest request, const CheckResult& result, double seconds, int rechecks = INT_MAX) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  request.cache = frontend::make_cache();
  request.smt_folder.reset();
  std::vector<Fix> fixes = find_fixes(request, result, 1, [&](const CheckRequest& edited) {
    const double left = seconds - std::chrono::duration<double>(Clock::now() - start).count();
    if (left <= 0 || rechecks-- == 0) throw OutOfTime{};
    return check_within(edited, left);
  });
  return fixes.empty() ? std::nullopt : std::optional(std::move(fixes.front()));
}

} // namespace

void suggest_fix(const CheckRequest& request, ProgramReport& report, double time_limit) {
  if (report.status != Verdict::fault || !is_small(request)) return;
  CheckRequest hasty = request;
  hasty.is_thorough = false;
  const auto fix = best_fix(hasty, report.result, time_limit, rechecks_for_suggestion);
  if (fix && fix->outcome.verdict == Verdict::proved) report.suggestion = "--fix would " + to_text(*fix);
}

void fix_program(const CheckRequest& request, ProgramReport& report, double time_limit) {
  if (report.result.verdict != Verdict::fault) return;
  const auto fix = best_fix(request, report.result, time_limit);
  if (!fix) return fmt::print(stderr, "partypes: no known fix removes this fault; nothing was changed\n");
  apply_fix(*fix);
  fmt::print(stderr, "fixed: {}", to_text(*fix));
  report = {.name = report.name, .result = fix->outcome};
}

} // namespace partypes
