#include "typechecker/protocol/monitor/observer.h"

#include "protocol-lang/vocabulary.h"

#include <algorithm>
#include <fmt/core.h>

namespace partypes::protocol {
namespace {

using simulator::Event;
using simulator::Number;
using simulator::Posting;

Value value_of(const Number& number) {
  if (!number.is_known) return {};
  return number.term.is_null() ? Value(number.value) : Value(number.term);
}

Transfer transfer_of(const simulator::Payload& payload, std::size_t most_values) {
  Transfer transfer{.element = payload.basic_type,
                    .count_location = payload.count_location,
                    .datatype_location = payload.datatype_location};
  for (const Number& count : payload.counts.empty() ? std::span(&payload.count, 1) : std::span(payload.counts))
    transfer.lengths.push_back(combine(Index::Kind::multiply, value_of(count), Value(payload.basic_count)));
  if (payload.counts.empty() && payload.element)
    for (std::int64_t i = 0; i < static_cast<std::int64_t>(most_values); ++i)
      transfer.values.push_back(value_of(payload.element(i)));
  return transfer;
}

bool is_mentioned(const Posting& posting) {
  return posting.kind == Event::Kind::send || posting.kind == Event::Kind::receive ||
         (posting.kind == Event::Kind::collective && form_of(*posting.function) != nullptr);
}

} // namespace

RunObserver::RunObserver(const Protocol& protocol, std::vector<std::string> annotated)
    : protocol_(protocol), annotated_(std::move(annotated)), values_needed_(values_needed(protocol)) {}

void RunObserver::begin(int size, simulator::RunControl& control) {
  control_ = &control;
  monitors_.clear();
  members_.clear();
  histories_.clear();
  undone_.reset();
  for (int rank = 0; rank < size; ++rank)
    monitors_.emplace_back(std::in_place, protocol_, size, rank,
                           Monitor::Inputs{std::bind_front(&simulator::RunControl::branch, &control),
                                           std::bind_front(&simulator::RunControl::evaluate, &control)});
}

Operation RunObserver::operation_of(const Posting& posting, bool is_complete) {
  Operation operation{.id = posting.id,
                      .kind = Operation::Kind::collective,
                      .function = posting.function,
                      .location = posting.location,
                      .communicator = posting.communicator,
                      .op = posting.reduction,
                      .peer_location = posting.peer_location,
                      .tag_location = posting.tag_location,
                      .op_location = posting.reduction_location};
  if (posting.kind != Event::Kind::collective)
    operation.kind = posting.kind == Event::Kind::send ? Operation::Kind::send : Operation::Kind::receive;
  if (posting.communicator != 0)
    operation.members =
        members_.try_emplace(posting.communicator, posting.members.begin(), posting.members.end()).first->second;
  if (posting.peer) {
    // The monitor takes a plain rank, so the run must be tied to this one.
    if (posting.peer->is_known)
      control_->branch(eq(value_of(*posting.peer).term(), logic::number(posting.peer->value)));
    else
      monitors_[posting.rank].reset();
    operation.peer = posting.members[static_cast<std::size_t>(posting.peer->value)];
  }
  if (posting.tag) operation.tag = value_of(*posting.tag);

  const auto readable = [&](const simulator::Payload& payload, bool is_received) -> std::size_t {
    const bool is_gathered = is_received && posting.function->variant == mpi::Variant::allgather;
    const std::int64_t count =
        payload.count.value * payload.basic_count * (is_gathered ? std::ssize(posting.members) : 1);
    return is_complete != is_received
               ? 0
               : std::min(values_needed_, static_cast<std::size_t>(std::max<std::int64_t>(count, 0)));
  };
  if (posting.sent) operation.sent = transfer_of(*posting.sent, readable(*posting.sent, false));
  if (posting.received)
    operation.received =
        transfer_of(*posting.received, posting.kind == Event::Kind::collective ? readable(*posting.received, true) : 0);
  return operation;
}

void RunObserver::tell(int rank, const std::function<void(Monitor&)>& action) {
  try {
    if (monitors_[rank]) action(*monitors_[rank]);
  } catch (const Departure& departure) {
    control_->fail(departure.diagnostic);
  }
}

void RunObserver::post(const Posting& posting) {
  if (!is_mentioned(posting)) return;
  Operation operation = operation_of(posting, false);
  tell(posting.rank, [&](Monitor& monitor) { monitor.post(std::move(operation)); });
}

void RunObserver::wait(int rank, std::span<const simulator::EventId> operations, bool /*for_all*/, Location location) {
  tell(rank, [&](Monitor& monitor) {
    for (const simulator::EventId id : operations)
      monitor.wait(id, location);
  });
}

void RunObserver::complete(const Posting& posting) {
  if (!is_mentioned(posting)) return;
  const Operation operation = operation_of(posting, true);
  tell(posting.rank, [&](Monitor& monitor) { monitor.complete(operation); });
}

void RunObserver::bind(int rank, const std::string& name, const Number& value, bool is_implicit, Location location) {
  if (is_implicit && std::ranges::count(annotated_, name) > 0) return;
  if (is_implicit)
    histories_[name].first_bound = histories_[name].first_bound.value_or(location);
  else
    check_uniform(rank, name, value_of(value), location);
  tell(rank, [&](Monitor& monitor) { monitor.bind(name, value_of(value), location, is_implicit); });
}

void RunObserver::check_uniform(int rank, const std::string& name, const Value& value, const Location& location) {
  const auto val = std::ranges::find_if(protocol_.declarations, [&](const Declaration& declaration) {
    return declaration.kind == Declaration::Kind::val && declaration.name.text == name;
  });
  if (val == protocol_.declarations.end()) return;
  History& history = histories_[name];
  const std::size_t turn = history.given[rank]++;
  if (turn == history.firsts.size()) history.firsts.emplace_back(rank, value);
  const auto& [other_rank, other] = history.firsts[turn];
  if (!value.is_known() || !other.is_known() || control_->branch(eq(value.term(), other.term()))) return;
  const auto shown = [&](const Value& one) { return logic::to_string(control_->evaluate(one.term())); };
  control_->fail({.code = Code::refinement,
                  .message = fmt::format("`{}` is {} on rank {}, but {} on rank {}", name, shown(value), rank,
                                         shown(other), other_rank),
                  .location = location,
                  .notes = {{"a `val` is the same on every rank", val->name.location}},
                  .help = "broadcast the value, and name it in the protocol's `broadcast` step"});
}

/// A variable is bound at every call, so only the value that the protocol took is compared.
void RunObserver::check_implicit_vals(int rank, const Monitor& monitor) {
  for (const Step& step : protocol_.body.steps) {
    const auto* val = std::get_if<Val>(&step.node);
    const auto history = val == nullptr ? histories_.end() : histories_.find(val->name.text);
    if (history != histories_.end() && history->second.first_bound)
      check_uniform(rank, val->name.text, monitor.value_of(val->name), *history->second.first_bound);
  }
}

void RunObserver::finalize(int rank, Location location) {
  tell(rank, [&](Monitor& monitor) {
    check_implicit_vals(rank, monitor);
    std::optional<Diagnostic> undone = monitor.finish(location);
    if (!undone_) undone_ = std::move(undone);
  });
}

void RunObserver::end(std::span<const Number> statuses) {
  const auto succeeds = [&](const Number& status) {
    return status.is_known && !control_->branch(value_of(status).condition());
  };
  if (undone_ && std::ranges::any_of(statuses, succeeds)) control_->fail(*undone_);
}

} // namespace partypes::protocol
