// The data that a call takes from memory, or puts there.

#include "program/summariser/expressions.h"
#include "program/summariser/layouts.h"
#include "program/summariser/mpi/session.h"
#include "support/add_once.h"

namespace partypes::summariser {
namespace {

using Source = Traits::Source;

constexpr std::size_t max_delivered_pieces = 32;

/// Where each piece lies in the message.
std::vector<Integer> packed_offsets(const Datatype& type) {
  std::vector<Integer> offsets{0};
  for (const Datatype::Piece& piece : type.pieces)
    offsets.push_back(offsets.back() + piece.count * piece.type->bytes);
  return offsets;
}

std::optional<ir::Scalar> stored_type(const Datatype& type) {
  return type.basic != nullptr ? scalar_of(*type.basic) : std::nullopt;
}

/// The types as which the program may read what arrives.
std::vector<ir::Scalar> readable_types(Session& s, const Buffer& buffer) {
  if (const auto only = stored_type(buffer.type)) return {*only};
  std::vector<ir::Scalar> types;
  const auto add = [&](std::optional<ir::Scalar> type) {
    if (type) add_once(types, *type);
  };
  for (const Datatype::Piece& piece : buffer.type.pieces)
    add(scalar_of(*piece.type));
  for (const Datatype::Block& field : buffer.type.fields)
    add(stored_type(field.type));
  if (buffer.type.basic == nullptr || !is_untyped(*buffer.type.basic)) return types;
  if (buffer.type.basic->kind == mpi::BasicType::Kind::packed) return {packed_mark, int_type, long_type, double_type};
  std::ranges::for_each(number_types(buffer.pointee), add);
  for (const ObjectId id : s.m.symbols.pointees_of(buffer.pointer).objects)
    std::ranges::for_each(number_types(s.m.memory[id].layout), add);
  return types;
}

Layer::Reader outgoing_parts(Session& s, std::span<const Buffer> parts) {
  std::vector<std::pair<Term, Layer::Reader>> readers;
  for (const Buffer& part : parts)
    readers.emplace_back(part.count * part.type.bytes(), outgoing(s, part, number(0)));
  return [&symbols = s.m.symbols, readers, unknown = s.m.unknown(token_type)](Term offset, ir::Scalar wanted) {
    Term value = symbols.apply("element", wanted, {unknown, offset});
    for (const auto& [bytes, read] : readers) {
      const Term is_inside = within(offset, number(0), bytes - wanted.bytes + 1);
      if (!is_inside.is_false()) value = select(is_inside, read(offset, wanted), value);
      offset = offset - bytes;
    }
    return value;
  };
}

/// A part that a short message does not fill keeps some of its old content.
void deliver_parts(Session& s, std::span<const Buffer> parts, const Incoming& data, Term is_whole) {
  Term start = number(0);
  for (const Buffer& part : parts) {
    const Term bytes = part.count * part.type.bytes();
    const Incoming rest{.read = [read = data.read, start](Term from, Term offset,
                                                          ir::Scalar type) { return read(from, start + offset, type); },
                        .identity = s.m.symbols.apply("shifted", token_type, {data.identity, start})};
    s.m.branch(
        is_whole, [&] { deliver(s, part, rest, bytes); }, [&] { scramble(s, part, part.footprint(), rest.identity); });
    start = start + bytes;
  }
}

} // namespace

Footprint Buffer::footprint() const {
  if (type.is_dense) return {number(0), count * type.extent};
  if (count == number(1) || type.footprint.bytes.is_null()) return type.footprint;
  const Term reach = (count - 1) * type.extent;
  if (type.extent.as_constant() && type.extent.value() < 0)
    return {type.footprint.offset + reach, type.footprint.bytes - reach};
  return {type.footprint.offset, select(gt(count, number(0)), type.footprint.bytes + reach, number(0))};
}

skeleton::Payload Buffer::payload() const {
  return {type.signature.element, count * type.signature.count, type.signature.element_bytes};
}

Buffer buffer_of(Session& s, const Call& call, Role pointer, Role count, Role type) {
  const Term items = call.value_or(count, number(1));
  check_count(s, items, "the count");
  return {s.m.peel(call[pointer]), s.m.peel(items), datatype_of(s, call[type]), call.pointee(pointer)};
}

std::vector<Buffer> parts_of(Session& s, const Buffer& buffer) {
  if (buffer.type.fields.empty() || buffer.count != number(1)) return {buffer};
  const Term origin = buffer.pointer == number(mpi::bottom) ? number(0) : address_of(s.m, buffer.pointer);
  std::vector<Buffer> parts;
  for (const auto& [type, length, displacement] : buffer.type.fields) {
    const Term address = origin + displacement;
    const Term pointer = !mentions_address(displacement) ? buffer.pointer + displacement : pointer_at(s.m, address);
    if (pointer.is_null()) return {buffer};
    std::ranges::copy(parts_of(s, {pointer, length, type}), back_inserter(parts));
  }
  return parts;
}

std::vector<Loan> loans_for(Session& s, const Buffer& buffer, Access access, Term exists) {
  std::vector<Loan> loans;
  for (const Buffer& part : parts_of(s, buffer)) {
    Footprint footprint = part.footprint();
    if (!footprint.bytes.is_null()) footprint.bytes = select(exists, footprint.bytes, number(0));
    loans.push_back({part.pointer, footprint, access});
  }
  return loans;
}

Layer::Reader outgoing(Session& s, const Buffer& buffer, Term start) {
  if (const std::vector<Buffer> parts = parts_of(s, buffer);
      !parts[0].type.spans_objects && (parts.size() > 1 || buffer.type.spans_objects) && start == number(0))
    return outgoing_parts(s, parts);
  const Layer* memory = s.m.view(buffer.pointer);
  return [&symbols = s.m.symbols, memory, start, type = buffer.type, guard = s.m.state.guard,
          unknown = buffer.type.is_dense ? Term() : s.m.unknown(token_type)](Term offset, ir::Scalar wanted) {
    if (type.is_dense) return simplify_under(memory->read(start + offset, wanted), guard);
    const std::vector<Integer> packed = packed_offsets(type);
    const Integer at = offset.as_constant().value_or(-1);
    for (std::size_t i = 0; i < type.pieces.size(); ++i)
      if (packed[i] <= at && at + wanted.bytes <= packed[i + 1])
        return simplify_under(memory->read(start + (type.pieces[i].offset + at - packed[i]), wanted), guard);
    return symbols.apply("element", wanted, {unknown, start, offset});
  };
}

skeleton::Content content_of(Session& s, const Buffer& buffer, Term start) {
  return [world = s.m.world, read = outgoing(s, buffer, start),
          bytes = buffer.count * buffer.type.bytes()](Term offset, ir::Scalar type) {
    // Only what lies within the message is asked for.
    return read(bytes == number(type.bytes) ? number(0) : offset, type);
  };
}

Incoming incoming(Session& s, const Buffer& buffer, Term who, Source source) {
  Machine& m = s.m;
  const std::vector<Term> instance = prefixed(who, m.place.counters);
  const std::vector<Target> targets = m.targets(buffer.pointer);
  const std::string name =
      !targets.empty() && targets[0].has_object() ? name_at(m.memory[targets[0].object], targets[0].offset) : "data";
  Incoming data{.identity = m.own_symbol("received#all", instance.size(), {})(instance)};
  for (const ir::Scalar type : readable_types(s, buffer)) {
    const std::string key = "#data" + std::to_string(static_cast<int>(type.kind)) + '.' + std::to_string(type.bytes);
    const Symbol symbol = m.own_symbol(name + key, instance.size() + 2, {Source::arrival, range_of(type)});
    m.symbols.traits(symbol).is_from_input = source == Source::input;
    if (who == m.symbols.rank && m.place.is_emitting)
      m.world->origins.push_back(
          {symbol, {'`' + name + "` is received here, and may differ between ranks", m.location()}});
    data.arrivals.push_back({skeleton::Arrival::Part::data, symbol, type});
  }
  data.read = [&symbols = m.symbols, arrivals = data.arrivals, instance,
               identity = data.identity](Term from, Term offset, ir::Scalar type) {
    std::vector<Term> arguments = instance;
    arguments.insert(arguments.end(), {from, offset});
    for (const skeleton::Arrival& arrival : arrivals)
      if (arrival.type == type) {
        symbols.traits(arrival.symbol).was_read = true;
        return arrival.symbol(arguments);
      }
    return symbols.apply("element", type, {identity, from, offset});
  };
  return data;
}

void scramble(Session& s, const Buffer& buffer, const Footprint& footprint, Term identity) {
  Machine& m = s.m;
  const std::optional<ir::Scalar> type = stored_type(buffer.type);
  if (footprint.bytes.is_null()) return m.havoc_around(buffer.pointer, identity, type);
  const Term changed = m.symbols.apply("changed", token_type, {m.identity_at(buffer.pointer), identity});
  m.havoc(buffer.pointer + footprint.offset, footprint.bytes, changed, type);
}

const Layer* arriving(Session& s, const Buffer& buffer, Term identity, Layer::Reader read) {
  Machine& m = s.m;
  // A pointer means nothing on another rank, but the root of a broadcast keeps its own.
  const Layer* before = m.view(buffer.pointer);
  return m.memory.make(
      [before, read = std::move(read)](Term offset, ir::Scalar type) {
        return is_pointer(type) ? before->read(offset, type) : read(offset, type);
      },
      [identity] { return identity; });
}

void deliver(Session& s, const Buffer& buffer, const Incoming& data, Term bytes) {
  Machine& m = s.m;
  const Datatype& type = buffer.type;
  if (const std::vector<Buffer> parts = parts_of(s, buffer);
      !parts[0].type.spans_objects && (parts.size() > 1 || type.spans_objects))
    return deliver_parts(s, parts, data, ge(bytes, type.bytes()));
  const Layer* message = arriving(s, buffer, data.identity, [read = data.read](Term offset, ir::Scalar wanted) {
    return read(number(0), offset, wanted);
  });
  if (type.is_dense) return m.write(buffer.pointer, bytes, message);
  const auto by_pieces = [&] {
    const std::vector<Integer> packed = packed_offsets(type);
    for (std::size_t i = 0; i < type.pieces.size(); ++i)
      m.write(buffer.pointer + type.pieces[i].offset, number(packed[i + 1] - packed[i]),
              m.memory.shifted(message, number(packed[i])), scalar_of(*type.pieces[i].type));
  };
  const bool is_one_item =
      buffer.count == number(1) && !type.pieces.empty() && type.pieces.size() <= max_delivered_pieces;
  m.branch(is_one_item ? ge(bytes, type.bytes()) : truth(false), by_pieces,
           [&] { scramble(s, buffer, buffer.footprint(), data.identity); });
}

} // namespace partypes::summariser
