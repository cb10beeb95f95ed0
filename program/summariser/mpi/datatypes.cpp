// Derived datatypes: their signatures, and the memory that they cover.

#include "program/summariser/expressions.h"
#include "program/summariser/mpi/session.h"

namespace partypes::summariser {
namespace {

constexpr std::size_t max_pieces = 64, max_runs = 4096;

using Block = Datatype::Block;
using Run = Datatype::Run;
/// Basic types, each with the number of its values in a row.
using Sequence = std::vector<std::pair<std::int64_t, Integer>>;

Datatype basic_datatype(const mpi::BasicType& type) {
  const bool is_pair = type.kind == mpi::BasicType::Kind::pair;
  Datatype made{.signature = {number(type.handle), number(1), number(type.bytes)},
                .basic = &type,
                .pieces = {{&type, 0, 1}},
                .runs = {{&type, number(0), number(type.bytes)}},
                .lower = number(0),
                .extent = number(type.extent),
                .footprint = {number(0), number(type.bytes)},
                .is_dense = type.bytes == type.extent,
                .alignment = type.kind == mpi::BasicType::Kind::complex ? type.bytes / 2 : type.bytes};
  if (!is_pair) return made;
  const mpi::BasicType* first = mpi::find_basic_type(type.first);
  const mpi::BasicType* second = mpi::find_basic_type(type.second);
  made.pieces = {{first, 0, 1}, {second, type.second_offset, 1}};
  made.runs = {{first, number(0), number(first->bytes)}, {second, number(type.second_offset), number(second->bytes)}};
  made.footprint.bytes = number(type.second_offset + second->bytes);
  made.alignment = std::max(first->bytes, second->bytes);
  return made;
}

/// The blocks' pieces, or none if they are not few and constant.
std::vector<Datatype::Piece> pieces_of(std::span<const Block> blocks) {
  std::vector<Datatype::Piece> pieces;
  for (const auto& [type, length, displacement] : blocks) {
    if (type.pieces.empty() || !length.as_constant() || !displacement.as_constant() || !type.extent.as_constant())
      return {};
    const bool is_run = type.is_dense && type.pieces.size() == 1;
    for (Integer i = 0; i < (is_run ? std::min<Integer>(1, length.value()) : length.value()); ++i) {
      for (const auto [basic, offset, count] : type.pieces)
        pieces.push_back(
            {basic, displacement.value() + i * type.extent.value() + offset, is_run ? count * length.value() : count});
      if (pieces.size() > max_pieces) return {};
    }
  }
  return pieces;
}

std::vector<Run> shifted(std::vector<Run> runs, Term by) {
  for (Run& run : runs)
    run.offset = run.offset + by;
  return runs;
}

std::vector<Run> runs_of(Session& s, const Call& call, std::span<const Block> blocks) {
  std::vector<Run> runs;
  for (const auto& [type, length, displacement] : blocks)
    std::ranges::copy(shifted(repeated(s, type.runs, length, type.extent), displacement), back_inserter(runs));
  if (runs.size() <= max_runs) return runs;
  unsupported(s, call, " of more than " + std::to_string(max_runs) + " fields in all");
  return {};
}

/// The shortest sequence that `runs` repeats, and how often.
std::pair<Sequence, Integer> primitive(const Sequence& runs) {
  for (std::size_t period = 2; period < runs.size(); ++period)
    if (runs.size() % period == 0 &&
        std::equal(runs.begin() + static_cast<std::ptrdiff_t>(period), runs.end(), runs.begin()))
      return {Sequence(runs.begin(), runs.begin() + static_cast<std::ptrdiff_t>(period)), runs.size() / period};
  return {runs, 1};
}

/// Mixed types in varying numbers: one element, which is the same wherever the fields' signatures are.
skeleton::Payload sequence_of(Session& s, std::span<const Block> blocks) {
  Term element = number(0), bytes = number(0);
  Symbols& symbols = s.m.symbols;
  const Symbol followed = symbols.shared("sequence", [&] {
    return symbols.make_bounded("sequence", 3, {Traits::Source::exact, {Integer{1} << 50, Integer{1} << 60}});
  });
  for (const Block& block : blocks) {
    element = followed({element, block.type.signature.element, block.length * block.type.signature.count});
    bytes = bytes + block.length * block.type.bytes();
  }
  return {element, number(1), bytes};
}

skeleton::Payload signature_of(Session& s, std::span<const Block> blocks) {
  skeleton::Payload same{blocks[0].type.signature.element, number(0), blocks[0].type.signature.element_bytes};
  for (const Block& block : blocks)
    same.count = same.count + block.length * block.type.signature.count;
  if (std::ranges::all_of(blocks, [&](const Block& block) { return block.type.signature.element == same.element; }))
    return same;
  std::vector<Block> in_line(blocks.begin(), blocks.end());
  for (Block& block : in_line)
    block.displacement = number(0);
  const std::vector<Datatype::Piece> pieces = pieces_of(in_line);
  if (pieces.empty()) return sequence_of(s, blocks);
  Sequence runs;
  Integer bytes = 0;
  for (const Datatype::Piece& piece : pieces) {
    if (runs.empty() || runs.back().first != piece.type->handle) runs.emplace_back(piece.type->handle, 0);
    runs.back().second += piece.count;
    bytes += piece.count * piece.type->bytes;
  }
  if (runs.size() == 1) return {number(runs[0].first), number(runs[0].second), number(bytes / runs[0].second)};
  const auto [sequence, repeats] = primitive(runs);
  Integer next = mpi::handle_limit + static_cast<Integer>(s.mixed_signatures.size());
  for (const mpi::BasicType& pair : mpi::basic_types())
    if (sequence == Sequence{{pair.first, 1}, {pair.second, 1}}) next = pair.handle;
  return {number(s.mixed_signatures.try_emplace(sequence, next).first->second), number(repeats),
          number(bytes / repeats)};
}

Datatype of_blocks(Session& s, const Call& call, std::span<const Block> blocks) {
  Datatype made = blocks[0].type;
  made.pieces = pieces_of(blocks);
  made.runs = runs_of(s, call, blocks);
  made.is_disjoint = blocks_apart(s, blocks, made.pieces);
  made.is_dense = blocks.size() == 1 && made.is_dense && blocks[0].displacement == number(0);
  Term lower, upper, first, end;
  bool is_placed = true;
  for (const auto& [type, length, displacement] : blocks) {
    const auto widen = [](Term& low, Term& high, Term from, Term to) {
      low = low.is_null() ? from : minimum(low, from);
      high = high.is_null() ? to : maximum(high, to);
    };
    widen(lower, upper, displacement + type.lower, displacement + type.lower + length * type.extent);
    const Footprint covered = Buffer{{}, length, type}.footprint();
    is_placed = is_placed && !covered.bytes.is_null();
    if (is_placed) widen(first, end, displacement + covered.offset, displacement + covered.offset + covered.bytes);
    if (type.basic != made.basic) made.basic = nullptr;
    made.spans_objects = made.spans_objects || type.spans_objects || mentions_address(displacement);
    made.alignment = std::max(made.alignment, type.alignment);
    made.fits_extent = made.fits_extent && type.fits_extent;
  }
  made.lower = lower;
  made.extent = upper - lower;
  if (call.has(Role::datatypes)) made.extent = made.extent + modulo(-made.extent, made.alignment);
  made.footprint = is_placed ? Footprint{first, end - first} : Footprint{};
  if (const Datatype& only = blocks[0].type; blocks.size() == 1 && !only.footprint.stride.is_null() &&
                                             (blocks[0].length == number(1) || only.extent.as_constant() >= 0)) {
    made.footprint.block = only.footprint.block + (blocks[0].length - 1) * only.extent;
    made.footprint.stride = only.footprint.stride;
  }
  made.signature = signature_of(s, blocks);
  made.fields.clear();
  if (made.pieces.empty() && (made.spans_objects || made.basic == nullptr))
    made.fields.assign(blocks.begin(), blocks.end());
  return made;
}

/// `count` copies of `block`, `stride` bytes apart.
Datatype strided(Session& s, const Datatype& block, Term count, Term stride) {
  if (count == number(1)) return block;
  Datatype made = block;
  made.fields.clear();
  made.runs = repeated(s, block.runs, count, stride);
  made.is_disjoint = implies(gt(count, number(0)), block.is_disjoint) && copies_apart(s, block, count, stride);
  const Term reach = (count - 1) * stride;
  // A stride that comes from input is taken for a count, and so is not negative.
  const bool ascends = !stride.as_constant() || stride.value() >= 0;
  if (ascends) check_count(s, stride, "the stride");
  const Term back = ascends ? number(0) : reach;
  const Term spread = ascends ? reach : -reach;
  made.signature.count = block.signature.count * count;
  made.lower = block.lower + back;
  made.extent = block.extent + spread;
  made.is_dense = block.is_dense && stride == block.extent;
  if (const Footprint& inner = block.footprint; !inner.bytes.is_null()) {
    const bool keeps_inner = !inner.stride.is_null() && eq(stride % inner.stride, number(0)).is_true();
    made.footprint = {inner.offset + back, inner.bytes + spread};
    if (ascends && !made.is_dense) {
      made.footprint.block = keeps_inner ? inner.block : inner.bytes;
      made.footprint.stride = keeps_inner ? inner.stride : stride;
    }
  }
  std::vector<Block> copies;
  for (Integer i = 0; i < std::min<Integer>(count.as_constant().value_or(0), max_pieces + 1); ++i)
    copies.push_back({block, number(1), stride * i});
  made.pieces = pieces_of(copies);
  return made;
}

Datatype regular(Session& s, const Call& call) {
  const Datatype old = datatype_of(s, call[Role::datatype], Handle::live);
  const Term count = call.value_or(Role::length, number(1));
  check_count(s, count, "the number of blocks");
  check_count(s, call[Role::block_length], "the length");
  const Term stride =
      call.has(Role::stride) ? call[Role::stride] * old.extent : call.value_or(Role::byte_stride, number(0));
  return strided(s, of_blocks(s, call, {{{old, call[Role::block_length], number(0)}}}), count, stride);
}

Parts scattered_blocks(Session& s, const Call& call) {
  Machine& m = s.m;
  const Term count = call[Role::length], index = m.symbols.index("i");
  const auto entry = [&](Role array, ir::Scalar type) {
    return m.ranges.tidy(m.peek(call[array] + index * type.bytes, type),
                         m.state.guard && within(index, number(0), count));
  };
  const bool in_bytes = call.has(Role::byte_displacements);
  return {count, index, call.has(Role::block_lengths) ? entry(Role::block_lengths, int_type) : call[Role::block_length],
          in_bytes ? entry(Role::byte_displacements, long_type) : entry(Role::displacements, int_type), in_bytes};
}

/// Many blocks of one type: the total length is some function of the arrays.
Datatype scattered(Session& s, const Call& call) {
  Machine& m = s.m;
  const Datatype old = datatype_of(s, call[Role::datatype], Handle::live);
  const Term count = call[Role::length];
  Datatype made = vague(s, m.unknown(token_type));
  made.basic = old.basic;
  made.spans_objects =
      old.spans_objects ||
      (call.has(Role::byte_displacements) &&
       mentions_address(m.peek(call[Role::byte_displacements] + m.symbols.index("i") * long_type.bytes, long_type)));
  made.signature = old.signature;
  const Parts parts = scattered_blocks(s, call);
  const Term exists = within(parts.index, number(0), count);
  const Term length = select(exists, parts.length, number(0));
  made.fits_extent = old.fits_extent;
  made.is_disjoint = entries_apart(s, old, length) && parts_apart(s, old, parts);
  made.runs = shifted(repeated(s, old.runs, length, old.extent),
                      parts.starts_in_bytes ? parts.start : parts.start * old.extent);
  Term total = count * call.value_or(Role::block_length, number(0));
  if (call.has(Role::block_lengths)) {
    check_count(s, parts.length, "each length", exists);
    total = vague(s, m.symbols.apply("total", token_type, {count, m.identity_at(call[Role::block_lengths])}))
                .signature.count;
  } else {
    check_count(s, call[Role::block_length], "the length");
  }
  made.signature.count = total * old.signature.count;
  return made;
}

Datatype indexed(Session& s, const Call& call) {
  Machine& m = s.m;
  const Term count = call[Role::length];
  check_count(s, count, "the number of blocks");
  const Integer known = count.as_constant().value_or(0);
  if (known < 1 || known > static_cast<Integer>(max_pieces)) {
    if (!call.has(Role::datatypes)) return scattered(s, call);
    unsupported(s, call, " with a long or varying number of fields");
    return vague(s, m.unknown(token_type));
  }
  const ir::Scalar handle = handle_type(s, HandleKind::datatype);
  std::vector<Block> blocks;
  for (Integer i = 0; i < known; ++i) {
    const Term named = call.has(Role::datatypes) ? m.tidy(m.peek(call[Role::datatypes] + i * handle.bytes, handle))
                                                 : call[Role::datatype];
    if (arms_of(named).size() > 1 && call.has(Role::datatypes)) unsupported(s, call, " of fields whose types vary");
    Block& block = blocks.emplace_back(Block{datatype_of(s, named, Handle::live)});
    block.length = call.has(Role::block_lengths) ? m.tidy(int_at(s, call[Role::block_lengths], number(i)))
                                                 : call[Role::block_length];
    block.displacement = call.has(Role::displacements)
                             ? int_at(s, call[Role::displacements], number(i)) * block.type.extent
                             : m.peek(call[Role::byte_displacements] + i * long_type.bytes, long_type);
    check_count(s, block.length, "each length");
  }
  return of_blocks(s, call, blocks);
}

Datatype subarray(Session& s, const Call& call) {
  Machine& m = s.m;
  Datatype made = datatype_of(s, call[Role::datatype], Handle::live);
  auto sizes = short_array(s, call, call[Role::sizes], call[Role::length]);
  auto subsizes = short_array(s, call, call[Role::subsizes], call[Role::length]);
  auto starts = short_array(s, call, call[Role::starts], call[Role::length]);
  if (!sizes) return vague(s, m.unknown(token_type));
  const Term order = call[Role::order];
  m.check(truth(!sizes->empty() && (order == number(mpi::order_c) || order == number(mpi::order_fortran))),
          Code::invalid_argument, "the array has dimensions and a known order");
  const Datatype old = made;
  Term stride = made.extent;
  Term start = number(0);
  for (std::size_t i = 0; i < sizes->size(); ++i) {
    const std::size_t axis = order == number(mpi::order_c) ? sizes->size() - 1 - i : i;
    const Term length = (*subsizes)[axis];
    check_count(s, length, "each length of the subarray");
    check_if_decided(s, within((*starts)[axis], number(0), (*sizes)[axis] - length + 1), Code::invalid_argument,
                     "the subarray lies within the array");
    made = strided(s, made, length, stride);
    start = start + (*starts)[axis] * stride;
    stride = stride * (*sizes)[axis];
  }
  made.pieces = pieces_of({{{made, number(1), start}}});
  made.runs = shifted(made.runs, start);
  if (old.fits_extent) made.is_disjoint = old.is_disjoint;
  made.fields.clear();
  if (!made.footprint.bytes.is_null()) made.footprint.offset = made.footprint.offset + start;
  made.lower = number(0);
  made.extent = stride;
  made.is_dense = false;
  return made;
}

void create(Session& s, const Call& call, Datatype type, Handle::Life life = Handle::live) {
  Handle& handle = own_handle(s, call);
  handle.meaning = std::move(type);
  publish(s, call, handle, truth(true), life);
}

void commit(Session& s, const Call& call) {
  Machine& m = s.m;
  const Term value = m.tidy(m.load(call[Role::committed], handle_type(s, HandleKind::datatype)));
  valid_handle(s, value, HandleKind::datatype);
  for (const auto& [condition, arm] : arms_of(value))
    if (const Handle* handle = created_handle(s, arm))
      m.set(handle->life, select(condition, number(Handle::committed), m.get(handle->life)));
}

void describe(Session& s, const Call& call) {
  const Datatype type = datatype_of(s, call[Role::datatype], Handle::live);
  if (call.row->variant == Variant::size) return put(s, call[Role::result], int_type, type.bytes());
  const Term is_empty = s.m.tidy(le(type.signature.count, number(0)));
  const auto unless_empty = [&](Term value) {
    return is_empty.is_false() ? value : select(is_empty, s.m.unknown(long_type), value);
  };
  if (call.has(Role::new_lower_bound)) put(s, call[Role::new_lower_bound], long_type, unless_empty(type.lower));
  put(s, call[Role::wide_result], long_type, unless_empty(type.extent));
}

} // namespace

std::vector<Run> repeated(Session& s, std::vector<Run> runs, Term count, Term stride) {
  if (count == number(1)) return runs;
  if (runs.size() == 1 && runs[0].bytes == stride && runs[0].exists.is_true()) {
    runs[0].bytes = stride * count;
    return runs;
  }
  const Term copy = s.m.symbols.index("copy");
  for (Run& run : runs)
    run.exists = run.exists && within(copy, number(0), count);
  return shifted(std::move(runs), copy * stride);
}

Datatype vague(Session& s, Term decided_by) {
  const auto part = [&](const std::string& name) {
    return s.m.symbols.apply(name, {ir::Scalar::Kind::unsigned_integer, 3}, {decided_by});
  };
  return {.signature = {part("element"), part("elements"), number(1)},
          .lower = s.m.symbols.apply("lower_bound", long_type, {decided_by}),
          .extent = s.m.symbols.apply("extent", long_type, {decided_by})};
}

Datatype datatype_of(Session& s, Term value, Handle::Life needed) {
  const Term valid = valid_handle(s, value, HandleKind::datatype, needed);
  if (valid.is_null()) return vague(s, s.m.unknown(token_type));
  if (const Handle* handle = created_handle(s, valid)) return std::get<Datatype>(handle->meaning);
  return basic_datatype(*mpi::find_basic_type(static_cast<std::int64_t>(valid.value())));
}

void datatype_call(Session& s, const Call& call) {
  switch (call.row->variant) {
  case Variant::blocks:
    return create(s, call,
                  call.has(Role::displacements) || call.has(Role::byte_displacements) ? indexed(s, call)
                                                                                      : regular(s, call));
  case Variant::subarray: return create(s, call, subarray(s, call));
  case Variant::resized: {
    Datatype type = datatype_of(s, call[Role::datatype], Handle::live);
    type.is_dense = type.is_dense && type.extent == call[Role::bytes];
    type.lower = call[Role::lower_bound];
    type.extent = call[Role::bytes];
    const Footprint& covered = type.footprint;
    type.fits_extent =
        !covered.bytes.is_null() &&
        (le(type.lower, covered.offset) && le(covered.offset + covered.bytes, type.lower + type.extent)).is_true();
    return create(s, call, type);
  }
  case Variant::duplicate: {
    const Handle* old = created_handle(s, call[Role::datatype]);
    const bool is_committed = old == nullptr ? call[Role::datatype].as_constant().has_value()
                                             : s.m.get(old->life) == number(Handle::committed);
    return create(s, call, datatype_of(s, call[Role::datatype], Handle::live),
                  is_committed ? Handle::committed : Handle::live);
  }
  case Variant::commit: return commit(s, call);
  case Variant::free: return free_handle(s, call);
  case Variant::size:
  case Variant::extent: return describe(s, call);
  case Variant::address: return put(s, call[Role::wide_result], long_type, address_of(s.m, call[Role::memory]));
  default: return packing_call(s, call);
  }
}

} // namespace partypes::summariser
