#include "driver/lsp/analyses.h"

#include "driver/lsp/diagnostics.h"
#include "driver/lsp/programs.h"
#include "driver/past_results.h"
#include "frontend/frontend.h"

#include <llvm/ADT/StringExtras.h>

#include <future>

namespace partypes::lsp {
namespace {

std::string key_of(const CheckRequest& request) {
  return llvm::join_items("\n", llvm::join(request.files, "\t"), llvm::join(request.compiler_flags, "\t"),
                          request.build_folder.value_or(""), request.protocol.value_or(""),
                          request.size_condition.value_or(""), request.entry.value_or(""),
                          request.from_size_one ? "1" : "2");
}

bool lists(const CheckRequest& request, const std::string& path) {
  return llvm::any_of(request.files, [&](const std::string& file) { return normal_path(file) == path; });
}

/// Any program may include a header.
bool may_depend_on(const Analysis& analysis, const std::string& path) {
  if (lists(analysis.request, path) || analysis.result.verdict == Verdict::bad_input) return true;
  if (is_protocol(path)) return !analysis.result.protocol.empty() && normal_path(analysis.result.protocol) == path;
  return !path.ends_with(".c") || analysis.request.build_folder.has_value();
}

void add_paths(const Analysis& analysis, std::set<std::string>& paths) {
  for (const auto& entry : analysis.diagnostics)
    paths.insert(entry.first);
}

} // namespace

Analyses::Analyses(Client& client, Checker checker, const std::atomic<bool>& interrupted,
                   std::chrono::milliseconds patience)
    : client_(client), checker_(std::move(checker)), interrupted_(interrupted), patience_(patience),
      cache_(frontend::make_cache()), past_results_(std::make_shared<PastResults>()) {}

void Analyses::update(Documents documents, const std::string& path) {
  documents_ = std::move(documents);
  for (auto& [key, analysis] : analyses_)
    if (may_depend_on(analysis, path)) {
      analysis.is_stale = true;
      analysis.is_on_show = false;
    }
  if (!path.empty()) unplaced_.insert(latest_ = path);
  // A protocol's programs are found by their annotations, which any edit may change.
  for (const std::string& open : documents_.open_paths())
    if (path.empty() || is_protocol(open)) unplaced_.insert(open);
}

bool Analyses::has_work() const {
  return !unplaced_.empty() || llvm::any_of(analyses_, [](const auto& entry) { return entry.second.is_stale; });
}

void Analyses::work() {
  find_programs();
  if (keys_.contains(latest_)) of(latest_);
  const auto stale = llvm::find_if(analyses_, [](const auto& entry) { return entry.second.is_stale; });
  if (stale != analyses_.end()) refresh(stale->second);
}

std::vector<Analysis*> Analyses::of(const std::string& path) {
  find_programs();
  std::vector<Analysis*> found;
  if (const auto own = keys_.find(path); own != keys_.end())
    for (const std::string& key : own->second)
      found.push_back(&analyses_.at(key));
  for (auto& [key, analysis] : analyses_)
    if (!path.ends_with(".c") && may_depend_on(analysis, path) && !llvm::is_contained(found, &analysis))
      found.push_back(&analysis);
  for (Analysis* analysis : found)
    if (analysis->is_stale) refresh(*analysis);
  return found;
}

CheckResult Analyses::check(const CheckRequest& request) const {
  CheckResult result;
  if (interrupted_) throw Interrupted{};
  if (const auto failure = failure_of([&] { result = checker_(request); }))
    result.diagnostics.push_back({Severity::warning, Code::unproved, failure->message});
  if (interrupted_) throw Interrupted{};
  return result;
}

std::vector<std::string> Analyses::register_checks(const std::string& path) {
  std::vector<std::string> keys;
  try {
    for (CheckRequest& request : checks_for(path, documents_.unsaved())) {
      keys.push_back(key_of(request));
      analyses_.try_emplace(keys.back(), Analysis{.request = std::move(request)});
    }
  } catch (const BadInput& refusal) {
    keys.push_back(path);
    Analysis& analysis = analyses_[path];
    analysis.request.files = {path};
    analysis.result = {.verdict = Verdict::bad_input, .diagnostics = refusal.diagnostics};
    analysis.is_refusal = analysis.is_stale = true;
  }
  return keys;
}

void Analyses::find_programs() {
  if (unplaced_.empty()) return;
  for (const std::string& path : std::exchange(unplaced_, {})) {
    if (documents_.is_open(path))
      keys_[path] = register_checks(path);
    else
      keys_.erase(path);
  }
  std::set<std::string> orphaned;
  std::erase_if(analyses_, [&](const auto& entry) {
    const bool is_wanted =
        llvm::any_of(keys_, [&](const auto& open) { return llvm::is_contained(open.second, entry.first); });
    if (!is_wanted) add_paths(entry.second, orphaned);
    return !is_wanted;
  });
  publish(orphaned);
}

/// Files of one build that last led to the same `main` are one program, so one check serves them all.
const Analysis* Analyses::checked_twin(const Analysis& analysis) const {
  const auto key_without_files = [](const Analysis& of) {
    CheckRequest request = of.request;
    request.files = {std::string(of.result.entry.file)};
    return key_of(request);
  };
  if (!analysis.request.build_folder || analysis.result.entry.file.empty() || lists(analysis.request, latest_))
    return nullptr;
  for (const auto& [key, other] : analyses_)
    if (!other.is_stale && key_without_files(other) == key_without_files(analysis)) return &other;
  return nullptr;
}

CheckResult Analyses::check_patiently(const CheckRequest& request, Clock::time_point until,
                                      const std::function<void()>& meanwhile) const {
  std::future<CheckResult> result = std::async(std::launch::async, [&] { return check(request); });
  if (result.wait_until(until) == std::future_status::timeout) meanwhile();
  return result.get();
}

/// Syntax errors and plain faults are found before the proof starts, so after a while the old one is taken back. In the
/// same way, the first obstacle to the proof is shown while the thorough check goes on.
CheckResult Analyses::recheck(Analysis& analysis) {
  const Clock::time_point impatient = Clock::now() + patience_;
  CheckRequest hasty = analysis.request;
  hasty.is_thorough = false;
  CheckResult first = check_patiently(hasty, impatient, [&] {
    if (analysis.result.verdict == Verdict::fault || analysis.result.verdict == Verdict::bad_input) show(analysis, {});
  });
  if (first.verdict != Verdict::unknown) return first;
  return check_patiently(analysis.request, impatient, [&] { show(analysis, first); });
}

void Analyses::refresh(Analysis& analysis) {
  analysis.request.unsaved = documents_.unsaved();
  analysis.request.cache = cache_;
  analysis.request.past_results = past_results_;
  analysis.request.budget.cancelled = &interrupted_;
  if (const Analysis* twin = checked_twin(analysis))
    analysis.result = twin->result;
  else if (!analysis.is_refusal)
    analysis.result = recheck(analysis);
  analysis.is_stale = false;
  analysis.fixes.reset();
  show(analysis, analysis.result);
}

void Analyses::show(Analysis& analysis, const CheckResult& result) {
  std::set<std::string> paths;
  add_paths(analysis, paths);
  const std::string home = normal_path(analysis.request.files.front());
  analysis.diagnostics = diagnostics_by_path(result, home, documents_);
  analysis.is_on_show = true;
  add_paths(analysis, paths);
  for (const std::string& open : documents_.open_paths())
    if (lists(analysis.request, open)) paths.insert(open);
  publish(paths);
}

void Analyses::publish(const std::set<std::string>& paths) {
  for (const std::string& path : paths) {
    json::Array all;
    for (const auto& [key, analysis] : analyses_) {
      // A stale check's places are out of date; it publishes again when it is done.
      const auto own = analysis.diagnostics.find(path);
      if (!analysis.is_on_show || own == analysis.diagnostics.end()) continue;
      for (const json::Value& diagnostic : own->second)
        if (!llvm::is_contained(all, diagnostic)) all.push_back(diagnostic);
    }
    const Document& document = documents_.at(path);
    json::Object parameters{{"uri", document.uri}, {"diagnostics", std::move(all)}};
    if (document.version) parameters["version"] = *document.version;
    client_.notify("textDocument/publishDiagnostics", std::move(parameters));
  }
}

} // namespace partypes::lsp
