#include "driver/protocol_commands.h"

#include "protocol-lang/parser.h"
#include "protocol-lang/printer.h"
#include "support/reject.h"
#include "typechecker/proof/size_range.h"
#include "typechecker/protocol/equivalence/equivalence.h"
#include "typechecker/protocol/monitor/monitor.h"
#include "typechecker/protocol/projection.h"

#include <climits>
#include <fmt/core.h>

namespace partypes {
namespace {

using logic::number;
using logic::Term;
using protocol::Judgement;
using protocol::Outline;

/// What every judgement of protocols alone needs.
struct Session {
  explicit Session(const CheckRequest& request)
      : solver(request.budget),
        range(within(size, number(request.from_size_one ? 1 : 2), number(logic::Integer{INT_MAX} + 1))) {
    if (request.smt_folder) solver.dump_to(*request.smt_folder);
  }

  CheckResult result_of(const Judgement& judgement, const Outline& outline) {
    CheckResult result{.diagnostics = judgement.doubts, .entry = outline.protocol.name.location};
    if (judgement.fault) {
      result.verdict = Verdict::fault;
      result.diagnostics = {*judgement.fault};
    } else if (!solver.possible(range && outline.sizes)) {
      result.diagnostics = {{Severity::warning,
                             Code::unproved,
                             "no size is left to prove anything of",
                             outline.protocol.sizes->location,
                             {},
                             "check the header's condition and --size"}};
    } else if (judgement.holds()) {
      result.verdict = Verdict::proved;
      result.range = proof::describe_sizes(range && outline.sizes, size, solver);
    }
    return result;
  }

  logic::Arena arena;
  logic::Solver solver;
  Term size = logic::variable("size");
  Term range;
  protocol::Encoding encoding;
};

CheckResult guarded(const CheckRequest& request, CheckResult (*judge)(const CheckRequest&, Session&)) {
  try {
    Session session(request);
    return judge(request, session);
  } catch (const BadInput& bad) {
    return {.verdict = Verdict::bad_input, .diagnostics = bad.diagnostics};
  }
}

CheckResult judge_form(const CheckRequest& request, Session& session) {
  const protocol::Protocol protocol = load_protocol(request.files.front(), request);
  const Outline outline(protocol, session.size, session.encoding);
  CheckResult result = session.result_of(check_well_formed(outline, session.range, session.solver), outline);
  if (result.verdict == Verdict::fault) return result;
  for (Diagnostic& warning : find_oddities(outline, session.range, session.solver))
    result.diagnostics.push_back(std::move(warning));
  if (auto alone = check_well_formed(outline, eq(session.size, number(1)), session.solver).fault)
    result.diagnostics.push_back(outside_range(std::move(*alone)));
  return result;
}

CheckResult judge_equivalence(const CheckRequest& request, Session& session) {
  const protocol::Protocol first = load_protocol(request.files.at(0), request);
  const protocol::Protocol second = load_protocol(request.files.at(1), request);
  const Outline a(first, session.size, session.encoding);
  const Outline b(second, session.size, session.encoding);
  for (const Outline* outline : {&a, &b})
    if (const Judgement form = check_well_formed(*outline, session.range, session.solver); !form.holds())
      return session.result_of(form, *outline);
  return session.result_of(check_equivalent(a, b, session.range, session.solver), a);
}

/// Throws `BadInput` unless the protocol allows this size, and is well formed at it.
protocol::Protocol load_for_size(const std::string& path, int size, const UnsavedFiles& unsaved, Session& session) {
  if (size < 1) reject(fmt::format("there is no size {}", size));
  protocol::Protocol protocol = load_protocol(path, {.unsaved = unsaved});
  if (!allows_size(protocol, size))
    reject(fmt::format("the protocol does not allow size {}", size), protocol.sizes->location);
  const Outline outline(protocol, session.size, session.encoding);
  if (const auto fault = check_well_formed(outline, eq(session.size, number(size)), session.solver).fault)
    reject("the protocol is not well formed: " + fault->message, fault->location);
  return protocol;
}

} // namespace

protocol::Protocol load_protocol(const std::string& path, const CheckRequest& request, const Location& named_at) {
  return protocol::parse(read_text_file(path, request.unsaved, named_at), path, request.size_condition);
}

CheckResult check_protocol(const CheckRequest& request) { return guarded(request, judge_form); }

CheckResult check_equivalence(const CheckRequest& request) { return guarded(request, judge_equivalence); }

std::string project_protocol(const std::string& path, int size, int rank, const UnsavedFiles& unsaved) {
  if (size >= 1 && (rank < 0 || rank >= size))
    reject(fmt::format("there is no rank {} at size {}", rank, size), {}, "ranks count from 0");
  Session session({});
  return print(project(load_for_size(path, size, unsaved, session), size, rank));
}

std::vector<std::string> project_on_every_rank(const std::string& path, int size, const UnsavedFiles& unsaved) {
  Session session({});
  const protocol::Protocol protocol = load_for_size(path, size, unsaved, session);
  std::vector<std::string> texts;
  for (int rank = 0; rank < size; ++rank)
    texts.push_back(print(project(protocol, size, rank)));
  return texts;
}

Diagnostic outside_range(Diagnostic fault) {
  fault.severity = Severity::warning;
  fault.help = "one rank is outside the range that is checked; --from-size 1 makes this a fault";
  return fault;
}

} // namespace partypes
