#include "driver/runs/trace/conformance.h"

#include "protocol-lang/vocabulary.h"
#include "typechecker/protocol/monitor/monitor.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace partypes::runs {
namespace {

using protocol::Transfer;
using protocol::Value;
using Kind = protocol::Operation::Kind;

/// Gives one rank's calls to a monitor.
class Follower {
public:
  Follower(Trace& trace, int rank, const protocol::Protocol& protocol, Locator& locate)
      : reader(trace, rank), monitor(protocol, trace.size(), rank), locate_(locate),
        wants_values_(values_needed(protocol) > 0) {}

  void run() {
    for (RankReader::Step step{}; !monitor.lost() && (step = reader.next()) != RankReader::Step::end;) {
      if (step == RankReader::Step::post) post(reader.post);
      if (step == RankReader::Step::wait) wait(reader.wait);
    }
  }

  RankReader reader;
  protocol::Monitor monitor;
  std::optional<Diagnostic> undone;

private:
  [[nodiscard]] std::vector<Value> values_of(const std::vector<std::int64_t>& numbers) const {
    std::vector<Value> values;
    for (std::size_t index = 0; wants_values_ && index < numbers.size(); ++index)
      values.emplace_back(numbers[index]);
    return values;
  }

  static std::optional<Transfer> transfer_of(const Amount& amount) {
    if (amount.type == nullptr) return std::nullopt;
    Transfer transfer{.element = amount.type->element};
    for (const int count : amount.counts.empty() ? std::span(&amount.count, 1) : std::span(amount.counts))
      transfer.lengths.emplace_back(logic::Integer{count} * amount.type->elements);
    return transfer;
  }

  void post(const Post& post) {
    const bool is_collective = post.kind == trace::PostKind::collective;
    if (post.kind == trace::PostKind::probe || (is_collective && protocol::form_of(*post.site->function) == nullptr))
      return;
    const std::vector<int>& members = *reader.communicators[post.communicator].members;
    protocol::Operation operation{.id = post.number,
                                  .kind = is_collective                        ? Kind::collective
                                          : post.kind == trace::PostKind::send ? Kind::send
                                                                               : Kind::receive,
                                  .function = post.site->function,
                                  .location = locate_(*post.site),
                                  .communicator = static_cast<int>(post.communicator),
                                  .op = post.op == 0 || mpi::is_predefined_op(post.op) ? post.op : protocol::custom_op,
                                  .sent = transfer_of(post.sent),
                                  .received = transfer_of(post.received)};
    if (post.communicator != trace::world) operation.members = members;
    if (post.peer >= 0 && post.peer < std::ssize(members) &&
        (!is_collective || post.site->function->has(mpi::Role::root)))
      operation.peer = members[post.peer];
    if (!is_collective && post.tag != mpi::any_tag) operation.tag = Value(post.tag);
    if (operation.sent) operation.sent->values = values_of(post.values);
    // The sender of a wildcard is known from the start, so only a collective's result is news to the monitor.
    if (is_collective) collectives_.emplace(post.number, operation);
    monitor.post(std::move(operation));
  }

  void wait(const Wait& wait) {
    const Location& location = locate_(*wait.site);
    if (wait.is_in(mpi::Variant::finalize)) undone = monitor.finish(location);
    if (wait.manner == trace::Manner::all)
      for (const std::uint64_t post : wait.awaited)
        monitor.wait(post, location);
    for (const Completion& completion : wait.completions) {
      if (wait.manner != trace::Manner::all) monitor.wait(completion.post, location);
      auto entry = collectives_.extract(completion.post);
      if (entry.empty()) continue;
      protocol::Operation& collective = entry.mapped();
      if (collective.received) collective.received->values = values_of(completion.values);
      monitor.complete(collective);
    }
  }

  Locator& locate_;
  bool wants_values_;
  std::unordered_map<std::uint64_t, protocol::Operation> collectives_;
};

} // namespace

std::optional<Diagnostic> follow_protocol(Trace& trace, const protocol::Protocol& protocol, Locator& locate) {
  const logic::Arena arena;
  if (!allows_size(protocol, trace.size()))
    return Diagnostic{.code = Code::protocol_mismatch,
                      .message = fmt::format("the run had {} ranks, which the protocol does not allow", trace.size()),
                      .location = protocol.sizes->location};
  std::optional<Diagnostic> undone, doubt;
  bool some_rank_succeeded = false;
  for (int rank = 0; rank < trace.size(); ++rank) {
    Follower follower(trace, rank, protocol, locate);
    try {
      follower.run();
    } catch (const protocol::Departure& departure) {
      return departure.diagnostic;
    }
    if (!undone) undone = std::move(follower.undone);
    some_rank_succeeded |= follower.reader.exit_status == 0;
    if (const std::optional<Note>& lost = follower.monitor.lost(); lost && !doubt)
      doubt = {Severity::warning, Code::unproved,
               fmt::format("rank {} is not followed through the protocol from here: {}", rank, lost->message),
               lost->location};
  }
  return undone && some_rank_succeeded ? undone : doubt;
}

} // namespace partypes::runs
