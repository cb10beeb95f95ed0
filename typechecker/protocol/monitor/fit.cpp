#include "typechecker/protocol/monitor/fit.h"

#include "protocol-lang/printer.h"
#include "protocol-lang/vocabulary.h"

#include <algorithm>
#include <fmt/core.h>

namespace partypes::protocol {
namespace {

using Kind = Index::Kind;
using Extent = CollectiveForm::Extent;
using Finding = std::optional<Diagnostic>;

/// A mixture's count is in units that only the program knows.
bool is_countable(const Transfer& transfer) {
  const mpi::BasicType* type = mpi::find_basic_type(transfer.element);
  return type != nullptr ? type->kind != mpi::BasicType::Kind::pair || is_mixed_pair(transfer.element)
                         : transfer.element == any_element;
}

Value plain_length(const Transfer& transfer) {
  return transfer.lengths.size() == 1 && is_countable(transfer) ? transfer.lengths.front() : Value();
}

int group_size(const Operation& operation, int size) {
  return operation.members.empty() ? size : static_cast<int>(operation.members.size());
}

std::string with_counters(std::string text, const Cursor& cursor) {
  const std::string counters = cursor.counters();
  return counters.empty() ? text : fmt::format("{} (at {})", text, counters);
}

class Fit {
public:
  Fit(const Operation& operation, Cursor& cursor, const Viewpoint& view)
      : operation_(operation), cursor_(cursor), names_(cursor.environment), view_(view), me_(*view.rank),
        size_(static_cast<int>(*names_[size_slot].constant())) {}

  Finding of(const Message& message) {
    if (message.tag) {
      const Value tag = names_.evaluate(*message.tag);
      if (operation_.tag && differ(*operation_.tag, tag))
        return mismatch("tag", view_.shown(*operation_.tag), view_.shown(tag), operation_.tag_location,
                        message.tag->location);
    }
    const bool sends = operation_.kind == Operation::Kind::send;
    const std::optional<Transfer>& transfer = sends ? operation_.sent : operation_.received;
    if (!transfer) return {};
    // An empty message fits a receive of any datatype.
    const std::optional<Value> length = names_.length(message.data);
    if (Finding found = length && length->is_false() ? Finding{} : of_element(*transfer, message.data)) return found;
    const Value count = plain_length(*transfer);
    if (!sends && message.room)
      return of_length(*transfer, count, names_.evaluate(*message.room), message.room->location);
    if (Finding found = of_length(*transfer, count, length, message.data.location)) return found;
    return sends ? of_values(*transfer, count, message.data) : Finding{};
  }

  Finding of(const Collective& collective) {
    const Location& here = cursor_.step().location;
    const CollectiveForm* form = form_of(*operation_.function);
    if (form != collective.form)
      return mismatch("collective", std::string(form->word), std::string(collective.form->word), {}, here);
    if (Finding found = of_group()) return found;
    if (collective.root && operation_.peer) {
      const Value root = names_.evaluate(*collective.root);
      if (differ(Value(*operation_.peer), root))
        return mismatch("root", std::to_string(*operation_.peer), view_.shown(root), operation_.peer_location,
                        collective.root->location);
    }
    const std::string op(word_for(operator_words(), std::min(operation_.op, custom_op)));
    if (collective.op && op != collective.op->text)
      return mismatch("operator", op, collective.op->text, operation_.op_location, collective.op->location);
    if (!collective.data) return {};
    if (operation_.sent && form->variant != mpi::Variant::reduce_scatter)
      if (Finding found = of_parts(*operation_.sent, collective, true)) return found;
    return operation_.received ? of_parts(*operation_.received, collective, false) : Finding{};
  }

  Finding of_values(const Transfer& transfer, const Value& length, const Data& data) {
    if (!is_refined(data)) return {};
    const Array array = array_of(transfer, length);
    if (view_.holds(names_.meets(data, array)) != false) return {};
    const Value first = array.element(Value(0));
    const std::string value = length == Value(1) && first.is_known() ? "the value " + view_.shown(first) : "the data";
    return finding(
        Code::refinement,
        fmt::format("on rank {}, {} in {} is not of type `{}`", me_, value, operation_.function->name, to_string(data)),
        {}, {"the protocol gives this type", data.location}, "check the value first, and abort if it is wrong");
  }

private:
  [[nodiscard]] bool differ(const Value& a, const Value& b) const {
    return view_.holds(combine(Kind::equal, a, b)) == false;
  }

  [[nodiscard]] Diagnostic finding(Code code, std::string message, const Location& argument, Note step,
                                   std::string help = {}) const {
    step.message = with_counters(std::move(step.message), cursor_);
    return {.code = code,
            .message = std::move(message),
            .location = argument.file.empty() ? operation_.location : argument,
            .notes = {std::move(step)},
            .help = std::move(help)};
  }

  [[nodiscard]] Diagnostic mismatch(const std::string& what, const std::string& actual, const std::string& expected,
                                    const Location& argument, const Location& part) const {
    return finding(Code::protocol_mismatch,
                   fmt::format("on rank {}, the {} of {} is {}, but the protocol says {}", me_, what,
                               operation_.function->name, actual, expected),
                   argument, {fmt::format("the protocol gives the {} here", what), part});
  }

  [[nodiscard]] Finding of_element(const Transfer& transfer, const Data& data) const {
    const bool is_empty = std::ranges::all_of(transfer.lengths, &Value::is_false);
    // Which types a derived datatype mixes is not recorded.
    const bool may_be_pair = (transfer.element == mixed_element && is_mixed_pair(data.element)) ||
                             (data.element == mixed_element && is_mixed_pair(transfer.element));
    if (is_empty || may_be_pair || transfer.element == any_element || transfer.element == data.datatype ||
        data.element == any_element || transfer.element == data.element)
      return {};
    return mismatch("datatype", std::string(word_for(datatype_words(), transfer.element)),
                    std::string(word_for(datatype_words(), data.element)), transfer.datatype_location, data.location);
  }

  [[nodiscard]] Finding of_length(const Transfer& transfer, const Value& count, const std::optional<Value>& length,
                                  const Location& part) const {
    if (!length || !differ(count, *length)) return {};
    Diagnostic found = mismatch("length", view_.shown(count), view_.shown(*length), transfer.count_location, part);
    if (operation_.kind == Operation::Kind::receive && combine(Kind::greater, count, *length).is_true())
      found.help =
          fmt::format("if the receive is meant to have room to spare, end the step with `room {}`", view_.shown(count));
    return found;
  }

  [[nodiscard]] int member(std::size_t local) const {
    return operation_.members.empty() ? static_cast<int>(local) : operation_.members[local];
  }

  Finding of_parts(const Transfer& transfer, const Collective& collective, bool is_sent) {
    const CollectiveForm& form = *collective.form;
    const Data& data = *collective.data;
    if (Finding found = of_element(transfer, data)) return found;
    if (!is_countable(transfer)) return {};
    for (std::size_t local = 0; local < transfer.lengths.size(); ++local) {
      const int other = transfer.lengths.size() == 1 ? me_ : member(local);
      const auto [source, destination] = is_sent ? std::pair(me_, other) : std::pair(other, me_);
      if (collective.rank != 0) names_.bind(collective.rank, Value(describes_receiver(form) ? destination : source));
      if (collective.peer != 0) names_.bind(collective.peer, Value(destination));
      const Value parts(form.extent == Extent::whole ? group_size(operation_, size_) : 1);
      const Value length = combine(Kind::multiply, transfer.lengths[local], parts);
      if (Finding found = of_length(transfer, length, names_.length(data), data.location)) return found;
      if (is_sent && !form.has_op && transfer.lengths.size() == 1) return of_values(transfer, length, data);
    }
    return {};
  }

  Finding of_group() {
    const Split* split = cursor_.split();
    const auto wrong_group = [&](const std::string& how, const Location& place) {
      return finding(Code::protocol_mismatch,
                     fmt::format("on rank {}, the communicator of {} {}", me_, operation_.function->name, how), {},
                     {"the protocol gives the group here", place});
    };
    if (split == nullptr) {
      if (group_size(operation_, size_) == size_) return {};
      return wrong_group("has only some of the ranks, but the step is in no `split`", cursor_.step().location);
    }
    std::vector<bool> is_member(size_, operation_.members.empty());
    for (const int rank : operation_.members)
      is_member[rank] = true;
    for (int rank = 0; rank < size_; ++rank) {
      names_.bind(split->rank, Value(rank));
      if (view_.holds(combine(Kind::equal, names_.evaluate(split->colour), names_[split->name.slot])) ==
          !is_member[rank])
        return wrong_group(fmt::format("{} rank {}, which has {} colour", is_member[rank] ? "includes" : "leaves out",
                                       rank, is_member[rank] ? "another" : "the same"),
                           split->colour.location);
    }
    return {};
  }

  const Operation& operation_;
  Cursor& cursor_;
  Environment& names_;
  const Viewpoint& view_;
  int me_, size_;
};

std::string describe_end(Operation::Kind kind, const std::string& peer) {
  return fmt::format(fmt::runtime(kind == Operation::Kind::send ? "a send to {}" : "a receive from {}"), peer);
}

std::string describe_step(const Expectation& expected, const Cursor& cursor, const Viewpoint& view) {
  return expected.kind == Operation::Kind::collective
             ? "`" + heading(cursor.step()) + "`"
             : describe_end(expected.kind, "rank " + view.shown(expected.peer));
}

} // namespace

Expectations expectations(Cursor& cursor, const Viewpoint& view) {
  const auto* message = std::get_if<Message>(&cursor.step().node);
  if (message == nullptr) return {};
  const Value from = cursor.environment.evaluate(message->from);
  const Value to = cursor.environment.evaluate(message->to);
  const auto is_me = [&](const Value& end) { return view.holds(combine(Kind::equal, end, Value(*view.rank))) == true; };
  const Expectation receive{Operation::Kind::receive, from};
  if (!is_me(from)) return {receive};
  return {{Operation::Kind::send, to}, is_me(to) ? std::optional(receive) : std::nullopt};
}

bool is_on_channel(const Operation& operation, const Expectation& expected, const Viewpoint& view) {
  if (operation.kind != expected.kind) return false;
  return operation.kind == Operation::Kind::collective || !operation.peer ||
         view.holds(combine(Kind::equal, Value(*operation.peer), expected.peer)) != false;
}

Finding misfit(const Operation& operation, Cursor& cursor, const Viewpoint& view) {
  Fit fit(operation, cursor, view);
  const auto* message = std::get_if<Message>(&cursor.step().node);
  return message != nullptr ? fit.of(*message) : fit.of(std::get<Collective>(cursor.step().node));
}

Finding misfit_of_result(const Operation& operation, Cursor& cursor, const Viewpoint& view) {
  const auto* collective = std::get_if<Collective>(&cursor.step().node);
  if (collective == nullptr || !collective->op || !operation.received) return {};
  const Transfer& result = *operation.received;
  return Fit(operation, cursor, view).of_values(result, plain_length(result), *collective->data);
}

Array array_of(const Transfer& transfer, const Value& length) {
  return {length, [values = transfer.values](const Value& position) {
            const std::optional<logic::Integer>& at = position.constant();
            return at && *at >= 0 && *at < std::ssize(values) ? values[static_cast<std::size_t>(*at)] : Value();
          }};
}

Array shared_value(const Operation& operation, int size) {
  const bool is_root = operation.function->variant == mpi::Variant::broadcast && operation.sent;
  const std::optional<Transfer>& transfer = is_root ? operation.sent : operation.received;
  if (!transfer) return array_of({}, {});
  const int parts = operation.function->variant == mpi::Variant::allgather ? group_size(operation, size) : 1;
  return array_of(*transfer, combine(Kind::multiply, plain_length(*transfer), Value(parts)));
}

std::string describe(const Operation& operation) {
  if (operation.kind == Operation::Kind::collective) return std::string(operation.function->name);
  return describe_end(operation.kind, operation.peer ? fmt::format("rank {}", *operation.peer) : "any rank");
}

Diagnostic out_of_turn(const std::string& call, const Location& location, Cursor* next, const Viewpoint& view) {
  const int rank = *view.rank;
  if (next == nullptr) {
    const Location& body = view.protocol.body.location;
    return {.code = Code::protocol_mismatch,
            .message = fmt::format("rank {} reaches {}, but its part of the protocol is over", rank, call),
            .location = location,
            .notes = {{"the protocol ends here",
                       {body.file, body.end_line, body.end_column - 1, body.end_line, body.end_column}}}};
  }
  const Expectations ends = expectations(*next, view);
  const std::string owed = ends.second ? "a message from the rank to itself, which needs both ends posted"
                                       : describe_step(ends.first, *next, view);
  return {.code = Code::protocol_mismatch,
          .message = fmt::format("rank {} reaches {}, but the protocol first has {}", rank, call, owed),
          .location = location,
          .notes = {
              {with_counters(fmt::format("rank {}'s next step in the protocol", rank), *next), next->step().location}}};
}

} // namespace partypes::protocol
