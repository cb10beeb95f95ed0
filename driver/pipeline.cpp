#include "driver/pipeline.h"

#include "driver/call_reports.h"
#include "driver/contracts.h"
#include "driver/inference.h"
#include "driver/past_results.h"
#include "driver/protocol_commands.h"
#include "driver/protocol_stage.h"
#include "driver/runs/covering.h"
#include "driver/source_request.h"
#include "driver/witness_search.h"
#include "program/slicer.h"
#include "program/summariser/summarise.h"
#include "protocol-lang/resolve.h"
#include "support/catalogue.h"
#include "typechecker/proof/size_range.h"

#include <algorithm>
#include <climits>
#include <fmt/core.h>

namespace partypes {

using logic::number;
using logic::Term;
using simulator::Outcome;

namespace {

/// A proved program is also run at its smallest sizes up to this one, for warnings and as a test of the proof.
constexpr int largest_glance = 16;
constexpr std::size_t most_reasons = 5;

ir::Program load(const CheckRequest& request, std::optional<ProtocolStage>& protocol, Contracts& contracts) {
  frontend::Request source = source_request(request);
  if (request.progress)
    source.progress = [&](int done, int total) {
      request.progress(fmt::format("reading files: {} of {}", done, total));
    };
  source.contract_vals = std::bind_front(&Contracts::add, &contracts);
  source.val_names = [&](const std::optional<Note>& annotated) {
    const Note* contract = request.entry ? contracts.path_of(*request.entry) : nullptr;
    if (request.protocol)
      protocol.emplace(*request.protocol, request, Location{});
    else if (contract != nullptr && !request.infer_protocol)
      protocol.emplace(contract->message, request, contract->location, true);
    else if (annotated && !request.infer_protocol)
      protocol.emplace(annotated->message, request, annotated->location);
    return protocol ? val_names(protocol->protocol()) : std::vector<std::string>{};
  };
  ir::Program program = frontend::load_program(source);
  if (protocol) protocol->attach(program);
  return slice(std::move(program), {.keeps_integer_messages = protocol && values_needed(protocol->protocol()) > 0,
                                    .keeps_stream_reads = request.is_for_real_runs});
}

/// Keeps some of the time for the search for a fault.
Budget proofs_share(Budget budget) {
  budget.deadline -= (budget.deadline - std::chrono::steady_clock::now()) / 4;
  return budget;
}

Diagnostic out_of_time(const std::string& what, const Location& entry) {
  return {Severity::warning,
          Code::unproved,
          what + " ran out of time",
          entry,
          {},
          "allow more with --time-limit, or check one routine with --entry"};
}

/// One check of one program. Only the proof says `proved`, and only the simulator says `fault`.
class ProgramCheck {
public:
  ProgramCheck(const CheckRequest& request, CheckResult& result)
      : request_(request), result_(result), contracts_(request), program_(load(request, protocol_, contracts_)),
        least_size_(request.from_size_one ? 1 : 2), search_solver_(request.budget),
        search_(program_, [this](int size, simulator::Limits limits) { return simulate(size, limits); }, least_size_) {
    result_.entry = program_.functions[program_.entry].location;
    if (protocol_) result_.protocol = protocol_->path();
  }

  void run() {
    if (!request_.past_results || request_.infer_protocol || !contracts_.empty()) return check_afresh();
    frontend::Fingerprint slice = frontend::fingerprint_of(program_, question());
    if (std::optional<CheckResult> past = request_.past_results->find(slice, request_.is_thorough)) {
      result_ = std::move(*past);
      return;
    }
    check_afresh();
    if (!ran_out_of_time_) request_.past_results->add(std::move(slice), result_, request_.is_thorough);
  }

private:
  /// All that a result depends on besides the slice.
  [[nodiscard]] std::string question() const {
    const std::string options = fmt::format("{} {}\n", least_size_, request_.entry.has_value());
    return protocol_ ? options + protocol_->path() + '\n' + protocol_->text() : options;
  }

  void check_afresh() {
    search_.glance_at(least_size_);
    try {
      decide();
    } catch (const OutOfTime&) {
      ran_out_of_time_ = true;
      if (!search_.failing_size()) {
        list_clean_sizes();
        throw;
      }
    }
    report();
    record_runs();
    if (request_.infer_protocol && result_.verdict == Verdict::proved) infer_protocol(request_, program_, result_);
  }

  void decide() {
    if (search_.failing_size() && !protocol_) return;
    announce("proving");
    try {
      prove();
    } catch (const OutOfTime&) {
      request_.budget.check();
      is_proved_ = false;
      ran_out_of_time_ = true;
      reasons_.insert(reasons_.begin(), out_of_time("the proof", result_.entry));
    }
    if (is_proved_) {
      for (const int size : smallest_sizes_)
        search_.glance_at(size);
    } else if (request_.is_thorough && !request_.entry && !search_.failing_size()) {
      search_.hunt(suspects_);
    }
    if (search_.failing_size()) search_.shrink();
  }

  void announce(const std::string& stage) const {
    if (request_.progress) request_.progress(stage);
  }

  Outcome simulate(int size, simulator::Limits limits, std::size_t recorded_events = 0,
                   std::function<void(simulator::Run)> on_clean_run = {}) {
    if (size > least_size_) announce(fmt::format("simulating {} ranks", size));

    const simulator::Options options{limits,          request_.budget, &search_solver_,
                                     recorded_events, nullptr,         std::move(on_clean_run)};
    return protocol_ ? protocol_->simulate(program_, size, options) : simulator::simulate(program_, size, options);
  }

  void prove() {
    const Budget budget = proofs_share(request_.budget);
    logic::Solver solver(budget);
    if (request_.smt_folder) solver.dump_to(*request_.smt_folder);
    skeleton::Skeleton skeleton = summarise(program_, solver, budget, least_size_);
    Term range = within(skeleton.size, number(least_size_), number(logic::Integer{INT_MAX} + 1)) && skeleton.sizes;
    if (protocol_) range = protocol_->prepare(skeleton, range, solver);
    if (search_.failing_size()) return;
    const logic::Solver::Assumption in_range(solver, protocol_ ? range && protocol_->given : range);
    reasons_ = skeleton.gaps;
    warnings_ = skeleton.warnings;
    result_.assumptions = skeleton.assumptions;

    proof::Proof proof(skeleton, solver, {.stops_at_first_failure = !request_.is_thorough});
    if (protocol_ && reasons_.empty()) reasons_ = protocol_->prove(proof);
    std::ranges::move(contracts_.prove(program_, proof), std::back_inserter(reasons_));
    for (const proof::Failure& failure : proof.obligations.failures) {
      reasons_.push_back(failure.diagnostic);
      if (failure.size) suspects_.push_back(*failure.size);
    }
    for (const std::string& assumption : proof.obligations.assumptions)
      result_.assumptions.push_back(assumption);
    result_.calls = report_calls(program_, proof);
    if (protocol_) protocol_->add_steps(result_.calls);
    if (!reasons_.empty() && !request_.is_thorough) return;
    if (!proof::can_run_through(skeleton, solver) || !solver.possible(range)) {
      reasons_.insert(reasons_.begin(), nothing_left());
      return;
    }
    is_proved_ = reasons_.empty();
    describe_range(skeleton, range, solver);
  }

  [[nodiscard]] Diagnostic nothing_left() const {
    return {Severity::warning,
            Code::unproved,
            "no size is left to prove anything of: at each size in range, every run aborts or breaks an annotation",
            result_.entry,
            {},
            "check the conditions under which the program aborts, its annotations and --size"};
  }

  void describe_range(const skeleton::Skeleton& skeleton, Term range, logic::Solver& solver) {
    const Term running = proof::surviving_sizes(skeleton, skeleton::Fact::Reason::no_abort);
    const Term assumed = proof::surviving_sizes(skeleton, skeleton::Fact::Reason::annotation);
    const bool aborts = solver.possible(!running), excludes = solver.possible(!assumed);
    const Term sizes = aborts || excludes ? range && running && assumed : range;
    result_.range = proof::describe_sizes(sizes, skeleton.size, search_solver_);
    if (aborts) result_.range += excludes ? "; aborts or breaks an annotation otherwise" : "; aborts otherwise";
    if (excludes && !aborts) result_.range += "; an annotation excludes the others";
    for (int size = least_size_; size <= largest_glance && smallest_sizes_.size() < 2; ++size)
      if (!substitute(sizes, {{skeleton.size, number(size)}}).is_false()) smallest_sizes_.push_back(size);
  }

  [[nodiscard]] std::optional<Diagnostic> smallest_fault() const {
    const std::optional<int> size = search_.failing_size();
    if (protocol_ && protocol_->ill_formed && (!size || protocol_->ill_formed->witness->size <= *size))
      return protocol_->ill_formed;
    return size ? search_.outcomes().at(*size).diagnostic : std::nullopt;
  }

  void report() {
    if (const std::optional<Diagnostic> fault = smallest_fault()) {
      result_.verdict = Verdict::fault;
      result_.diagnostics.push_back(*fault);
      return;
    }
    result_.verdict = is_proved_ ? Verdict::proved : Verdict::unknown;
    list_clean_sizes();
    if (!is_proved_) explain_unknown();
    if (is_proved_) name_aborting_sizes();
    for (const auto& [size, outcome] : search_.outcomes())
      warnings_.insert(warnings_.end(), outcome.warnings.begin(), outcome.warnings.end());
    try_one_rank();
    for (Diagnostic& warning : warnings_)
      add_warning(std::move(warning));
  }

  void list_clean_sizes() {
    for (const auto& [size, outcome] : search_.outcomes())
      if (outcome.kind == Outcome::Kind::clean) result_.clean_sizes.push_back(size);
  }

  /// For aborts that depend on the size in a way that has no closed form.
  void name_aborting_sizes() {
    std::string sizes;
    for (const int size : smallest_sizes_)
      if (const Outcome& outcome = search_.outcomes().at(size);
          outcome.kind == Outcome::Kind::only_aborts && outcome.exhaustive)
        sizes += (sizes.empty() ? "" : ", ") + std::to_string(size);
    if (!sizes.empty()) result_.range += "; only aborts at some, such as " + sizes;
  }

  void explain_unknown() {
    const auto is_possible = [](const auto& entry) { return entry.second.kind == Outcome::Kind::possible_fault; };
    if (const auto possible = std::ranges::find_if(search_.outcomes(), is_possible);
        possible != search_.outcomes().end())
      result_.diagnostics.push_back(*possible->second.diagnostic);
    reasons_.resize(std::min(reasons_.size(), most_reasons));
    result_.diagnostics.insert(result_.diagnostics.end(), reasons_.begin(), reasons_.end());
  }

  void try_one_rank() {
    if (least_size_ == 1) return;
    const Outcome outcome = simulate(1, simulator::quick_limits);
    if (outcome.kind != Outcome::Kind::fault) return;
    warnings_.push_back(outside_range(*outcome.diagnostic));
  }

  void add_warning(Diagnostic warning) {
    if (!warned_.emplace(warning.code, warning.location).second) return;
    const auto silences = [&](const ir::Suppression& suppression) {
      return suppression.code == code_name(warning.code) && covers(suppression.statement, warning.location);
    };
    if (std::ranges::any_of(program_.suppressions, silences))
      ++result_.suppressed;
    else
      result_.diagnostics.push_back(std::move(warning));
  }

  void record_runs() {
    if (request_.recorded_events == 0) return;
    if (const std::optional<int> size = search_.failing_size())
      result_.witness_run = simulate(*size, simulator::deep_limits, request_.recorded_events).run;
    else if (request_.is_for_real_runs)
      result_.runs = covering_runs(program_, result_.calls, [&](int size, simulator::Limits limits, auto take) {
        simulate(size, limits, request_.recorded_events, take);
      });
    const simulator::Limits one_good_run{.steps = simulator::deep_limits.steps / 4, .runs = 16, .queries = 16};
    for (const int size : request_.run_sizes)
      if (auto run = simulate(size, one_good_run, request_.recorded_events).run)
        result_.runs.push_back(std::move(*run));
  }

  const CheckRequest& request_;
  CheckResult& result_;
  std::optional<ProtocolStage> protocol_;
  Contracts contracts_;
  const ir::Program program_;
  const int least_size_;
  logic::Solver search_solver_;
  WitnessSearch search_;

  bool is_proved_ = false, ran_out_of_time_ = false;
  std::vector<Diagnostic> reasons_; ///< Why there is no proof.
  std::vector<Diagnostic> warnings_;
  std::set<std::pair<Code, Location>> warned_;
  std::vector<int> suspects_;
  std::vector<int> smallest_sizes_;
};

} // namespace

CheckResult check(const CheckRequest& request) {
  logic::warm_up_solver();
  CheckResult result;
  try {
    if (request.files.size() == 1 && request.files.front().ends_with(".prot")) return check_protocol(request);
    const logic::Arena arena;
    ProgramCheck(request, result).run();
  } catch (const BadInput& bad) {
    return {.verdict = Verdict::bad_input, .diagnostics = bad.diagnostics};
  } catch (const OutOfTime&) {
    result.verdict = Verdict::unknown;
    result.diagnostics.push_back(out_of_time("the check", result.entry));
  }
  return result;
}

} // namespace partypes
