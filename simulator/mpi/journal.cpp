#include "simulator/mpi/journal.h"

#include "simulator/mpi/deadlock.h"
#include "simulator/observer.h"

namespace partypes::simulator {
namespace {

bool is_observed(const Operation& operation) { return operation.id && operation.kind != Event::Kind::one_sided; }

/// Reads from the data if it has been sent, and otherwise from the rank's memory.
Number element_of(Process& process, const Side& side, std::int64_t index) {
  for (std::size_t part = 0; part < side.buffers.size() && index >= 0; ++part) {
    const Buffer& buffer = side.buffers[part];
    if (buffer.type->signature.size() != 1) break;
    const std::int64_t count = buffer.count.bits * buffer.shares * buffer.type->signature[0].count;
    if (index >= count) {
      index -= count;
      continue;
    }
    const std::optional<ir::Scalar> scalar = operand_type(*buffer.type->signature[0].basic);
    if (!scalar || !is_integer(*scalar)) break;
    const Data fresh = side.data.empty() ? read(process, buffer) : Data{};
    const Data& data = side.data.empty() ? fresh : side.data[part];
    if (data.unknown_length != plain) break;
    return number_of(process.path, data.bytes.load(process.path, index * scalar->bytes, *scalar));
  }
  return {0, logic::number(0), false};
}

std::optional<Payload> payload_of(Process& process, const Operation& operation, const Side& side) {
  if (side.buffers.empty()) return std::nullopt;
  const Buffer& buffer = side.shown_for(operation.member);
  const Datatype& type = *buffer.type;
  Payload payload{.count = number_of(process.path, buffer.count),
                  .datatype = type.handle,
                  .datatype_name = type.name(),
                  .element = [&process, &side](std::int64_t index) { return element_of(process, side, index); },
                  .count_location = operation.argument_location(buffer.count_at),
                  .datatype_location = operation.argument_location(buffer.type_at)};
  if (type.predefined != nullptr) {
    payload.basic_type = type.handle;
  } else if (type.signature.size() == 1) {
    payload.basic_type = type.signature[0].basic->handle;
    payload.basic_count = type.signature[0].count;
  }
  if (side.is_per_rank)
    for (const Buffer& part : side.buffers)
      payload.counts.push_back(number_of(process.path, part.count));
  return payload;
}

Posting posting_of(World& world, const Operation& operation) {
  Process& process = world.owner(operation).process;
  const auto location = [&](std::optional<std::size_t> position) {
    return position ? operation.argument_location(*position) : Location{};
  };
  const auto number = [&](std::optional<Value> value) {
    return value ? std::optional(number_of(world.path, *value)) : std::nullopt;
  };
  const Operation* send = operation.matched.get();
  return {.id = *operation.id,
          .kind = operation.kind,
          .rank = operation.site.rank,
          .function = operation.function,
          .location = operation.site.location(),
          .blocking = operation.blocking,
          .communicator = operation.communicator->id,
          .members = *operation.communicator->members,
          .peer = number(operation.peer || send == nullptr ? operation.peer : Value{send->member}),
          .tag = number(operation.tag || send == nullptr ? operation.tag : send->tag),
          .reduction = operation.reduction,
          .sent = payload_of(process, operation, operation.sent),
          .received = payload_of(process, operation, operation.received),
          .peer_location = location(operation.peer_position()),
          .tag_location = location(operation.tag_position()),
          .reduction_location = location(operation.function->find(mpi::Role::op))};
}

void describe_data(const Operation& operation, Event& event) {
  const Side& side = operation.sent.buffers.empty() ? operation.received : operation.sent;
  if (!side.buffers.empty()) {
    const Buffer& buffer = side.shown_for(operation.member);
    event.count = buffer.count.bits;
    event.bytes = buffer.bytes();
    event.datatype = buffer.type->name();
  }
  if (operation.reduction != 0)
    event.reduction =
        mpi::is_predefined_op(operation.reduction) ? mpi::constant_name(operation.reduction) : "user-defined";
}

void fill_in_sender(Event& event, const Operation& send) {
  event.partner = send.id;
  event.peer = send.site.rank;
  event.tag = static_cast<int>(send.tag->bits);
}

RankEnd::State state_of(const Endpoint& endpoint) {
  switch (endpoint.state) {
  case Endpoint::State::exited: return RankEnd::State::exited;
  case Endpoint::State::aborted: return RankEnd::State::aborted;
  case Endpoint::State::failed: return RankEnd::State::faulted;
  case Endpoint::State::ready:
  case Endpoint::State::waiting: break;
  }
  return RankEnd::State::stopped;
}

} // namespace

Number number_of(const Path& path, Value value) { return {value.bits, path.term(value), path.is_known(value)}; }

Event* Journal::event_of(const Operation& operation) {
  return operation.id && *operation.id < events_.size() ? &events_[*operation.id] : nullptr;
}

void Journal::posted(World& world, Operation& operation) {
  if (operation.communicator == &world.finalization) return;
  operation.id = posts_++;
  if (events_.size() < most_events_) {
    Event& event = events_.emplace_back(Event{.kind = operation.kind,
                                              .rank = operation.site.rank,
                                              .function = operation.name(),
                                              .location = operation.site.location(),
                                              .stack = executable_.frames(operation.site.stack),
                                              .values = world.owner(operation).process.locals(),
                                              .communicator = operation.communicator->id,
                                              .any_source = operation.is_incoming() && !operation.peer,
                                              .any_tag = operation.is_incoming() && !operation.tag,
                                              .blocking = operation.blocking,
                                              .sequence = operation.sequence,
                                              .posted = time_++});
    if (operation.peer) event.peer = operation.communicator->world_rank(operation.peer->bits);
    if (operation.tag) event.tag = static_cast<int>(operation.tag->bits);
    describe_data(operation, event);
  }
  if (observer_ != nullptr && is_observed(operation)) observer_->post(posting_of(world, operation));
}

void Journal::matched(const Operation& send, const Operation& receive) {
  if (Event* event = event_of(send)) event->partner = receive.id;
  if (Event* event = event_of(receive)) fill_in_sender(*event, send);
}

void Journal::released(const Operation& operation) {
  if (Event* event = event_of(operation)) event->buffered = true;
}

void Journal::waits(const Wait& wait) {
  if (observer_ == nullptr || wait.function->variant == mpi::Variant::finalize) return;
  std::vector<EventId> ids;
  for (const OperationPtr& operation : wait.operations)
    if (is_observed(*operation)) ids.push_back(*operation->id);
  if (!ids.empty()) observer_->wait(wait.site.rank, ids, !wait.for_any, wait.site.location());
}

void Journal::completed(World& world, const Operation& operation) {
  if (Event* event = event_of(operation); event != nullptr && !event->completed) {
    event->completed = time_++;
    event->completed_by = world.path.location();
    if (operation.matched) fill_in_sender(*event, *operation.matched);
  }
  if (observer_ != nullptr && is_observed(operation)) observer_->complete(posting_of(world, operation));
}

void Journal::finalizes(const Site& site) {
  if (observer_ != nullptr) observer_->finalize(site.rank, site.location());
}

void Journal::binds(Process& process, const ir::BindVal& binding, Value value) {
  if (observer_ == nullptr) return;
  Number number = number_of(process.path, value);
  number.is_known &= is_integer(binding.value->type);
  observer_->bind(process.rank, binding.name, number, binding.is_implicit, process.path.location());
}

void Journal::ends(World& world) {
  if (observer_ == nullptr) return;
  std::vector<Number> statuses;
  for (const Endpoint& endpoint : world.endpoints) {
    if (endpoint.phase != Endpoint::Phase::finalized) return;
    statuses.push_back(number_of(world.path, endpoint.exit_status));
  }
  observer_->end(statuses);
}

Run Journal::record(World& world) {
  Run run{.size = world.size(), .events = events_, .truncated = posts_ > events_.size()};
  for (const Communicator& communicator : world.communicators)
    run.communicators.push_back(*communicator.members);
  for (Endpoint& endpoint : world.endpoints) {
    RankEnd& end = run.ranks.emplace_back(RankEnd{.state = state_of(endpoint)});
    const Site site = endpoint.process.site();
    if (site.statement != nullptr) end.location = site.location();
    end.stack = executable_.frames(site.stack);
    end.values = endpoint.process.locals();
    if (endpoint.state != Endpoint::State::waiting) continue;
    end.function = endpoint.wait->function->name;
    end.waits_for = awaited_ranks(*endpoint.wait);
    for (const OperationPtr& operation : endpoint.wait->operations)
      if (!operation->is_over() && event_of(*operation) != nullptr) end.awaited.push_back(*operation->id);
  }
  for (Event& event : run.events)
    if (event.partner >= run.events.size()) event.partner.reset();
  return run;
}

void Journal::close() {
  observer_ = nullptr;
  most_events_ = 0;
  events_.clear();
}

} // namespace partypes::simulator
