// That a buffer is there, is large enough, has the type that its datatype says, and overlaps no other.

#include "program/summariser/layouts.h"
#include "program/summariser/mpi/session.h"

namespace partypes::summariser {
namespace {

using Source = Traits::Source;

constexpr const char* overlap_claim = "the entries of the datatype that is received into do not overlap";

const ir::Layout* element_of(const ir::Layout* layout) {
  while (layout != nullptr && layout->kind == ir::Layout::Kind::array)
    layout = layout->element.get();
  return layout;
}

/// The runs of all items. Those of the first come on their own too, since they do not depend on the count or extent.
std::vector<Datatype::Run> runs_of(Session& s, const Buffer& buffer) {
  std::vector<Datatype::Run> runs = buffer.type.runs;
  if (buffer.count == number(1)) return runs;
  for (Datatype::Run& run : runs)
    run.exists = run.exists && gt(buffer.count, number(0));
  std::ranges::copy(repeated(s, buffer.type.runs, buffer.count, buffer.type.extent), back_inserter(runs));
  return runs;
}

/// Whether the run, at `start` in an array of `layout`, holds only values of its type.
Term matches(Session& s, const ir::Layout& layout, Term start, const Datatype::Run& run) {
  const mpi::BasicType& type = *run.type;
  if (const auto place = divide(start, layout.bytes).remainder.as_constant(); place && !is_open_ended(layout)) {
    const Integer matching = matching_bytes(layout, *place, type);
    if (matching >= unbounded) return truth(true);
    return matching == 0 ? truth(false) : le(run.bytes, number(matching));
  }
  if (starts_value(layout, start, type).is_false()) return truth(false);
  const Term into = s.m.symbols.index("value") * type.bytes;
  return implies(within(into, number(0), run.bytes), starts_value(layout, start + into, type));
}

void check_runs(Session& s, const Buffer& buffer, Term guard, const ir::Layout* layout, Term start) {
  if (layout == nullptr || layout->bytes == 0) return;
  const std::string claim = "the datatype describes the buffer, which holds `" + layout->spelling + '`';
  for (const Datatype::Run& run : runs_of(s, buffer)) {
    const Term fits = is_untyped(*run.type) ? truth(true) : matches(s, *layout, start + run.offset, run);
    const Term holds = implies(guard && run.exists && gt(run.bytes, number(0)), fits);
    // A wrong type is no matter of length, which input would excuse.
    if (fits.is_false())
      s.m.check(holds, Code::type_mismatch, claim);
    else
      check_if_decided(s, holds, Code::type_mismatch, claim);
  }
}

/// The size of an object, or null. One that went through an `int` is taken not to have overflowed.
Term room_in(Session& s, ObjectId id) {
  const Term bytes = s.m.memory[id].bytes;
  if (bytes.is_null()) return bytes;
  const Term plain = rewrite(bytes, [](Term term) {
    return term.kind() == Kind::modulo && term.operands()[1] == number(Integer{1} << 32) ? term.operands()[0] : term;
  });
  if (plain != bytes) s.m.assume("the sizes of allocations fit the integers that they are computed in");
  return plain;
}

} // namespace

std::vector<Footprint> reach_of(Session& s, const Buffer& buffer) {
  if (!buffer.type.footprint.bytes.is_null() || buffer.type.runs.empty()) return {buffer.footprint()};
  std::vector<Footprint> parts;
  for (const Datatype::Run& run : runs_of(s, buffer))
    parts.push_back({run.offset, select(run.exists, run.bytes, number(0))});
  return parts;
}

void check_type(Session& s, const Buffer& buffer, const Target& target) {
  const ir::Layout* layout = target.has_object() ? element_of(s.m.memory[target.object].layout.get()) : nullptr;
  const ir::Layout* pointee = element_of(buffer.pointee.get());
  const bool is_pointee_wide = pointee != nullptr && pointee->bytes > 1;
  // Characters may be storage for anything, and then the pointer's type says what.
  const bool is_storage = layout == nullptr || layout->bytes == 0 || (layout->bytes == 1 && is_pointee_wide);
  if (is_storage) return check_runs(s, buffer, target.guard, pointee, number(0));
  const Term start = layout->kind == ir::Layout::Kind::scalar ? number(0) : target.offset;
  check_runs(s, buffer, target.guard, layout, start);
  // Where input chooses the place in a struct, only the pointer's type can show a mismatch.
  if (!divide(start, layout->bytes).remainder.as_constant() && is_pointee_wide && buffer.type.basic != nullptr)
    check_runs(s, buffer, target.guard, pointee, number(0));
}

void check_room(Session& s, Term pointer, const Footprint& footprint, Term is_empty, Access access) {
  Machine& m = s.m;
  if (is_empty.is_true()) return;
  for (const Target& target : m.targets(pointer)) {
    const Term is_unused = !target.guard || is_empty;
    if (target.kind == Target::Kind::constant) {
      if (target.offset == number(mpi::bottom))
        m.gap("MPI_BOTTOM is not modelled", "pass the address of the first field, with relative displacements");
      else if (m.symbols.is_unset(target.offset))
        check_if_decided(s, is_unused, Code::buffer_misuse, "the pointer to the buffer has been set");
      else if (!m.symbols.uses(target.offset, Source::placeholder))
        m.check(is_unused, Code::buffer_misuse, "the buffer is not null");
    }
    if (!target.has_object()) continue;
    const std::string name = '`' + m.memory[target.object].name + '`';
    if (access == Access::write && m.memory[target.object].is_constant)
      check_if_decided(s, is_unused, Code::buffer_misuse, "the buffer is not a constant or a string literal");
    check_if_decided(s, is_empty || !m.has_ended(target), Code::buffer_misuse,
                     "the life of " + name + " has not ended");
    if (target.kind != Target::Kind::exact || footprint.bytes.is_null()) {
      assume_buffers_fit(s);
      continue;
    }
    const Term room = room_in(s, target.object);
    if (room.is_null()) continue;
    for (const auto& [condition, bytes] : arms_of(footprint.bytes)) {
      const Term start = target.offset + footprint.offset;
      const Term fits = is_empty || (ge(start, number(0)) && le(start + bytes, room));
      if (!m.ranges.tidy(fits, m.context() && target.guard && condition).is_true())
        check_if_decided(s, implies(target.guard && condition, fits), Code::buffer_misuse, name + " is large enough");
    }
  }
}

void check_buffer(Session& s, const Buffer& buffer, Access access) {
  if (buffer.type.spans_objects)
    s.m.gap("cannot tell which variables this datatype covers",
            "keep its fields in one struct, and pass that struct's address");
  for (const Target& target : s.m.targets(buffer.pointer))
    if (target.kind != Target::Kind::constant) check_type(s, buffer, target);
  for (const Footprint& part : reach_of(s, buffer))
    check_room(s, buffer.pointer, part,
               le(buffer.type.footprint.bytes.is_null() && !part.bytes.is_null() ? part.bytes : buffer.payload().count,
                  number(0)),
               access);
  if (access == Access::write)
    for (const Term apart : conjuncts(entries_apart(s, buffer.type, buffer.count)))
      check_if_decided(s, apart, Code::buffer_misuse, overlap_claim);
}

void use(Session& s, const Buffer& buffer, Access access) {
  check_buffer(s, buffer, access);
  s.m.touch(buffer.pointer, buffer.footprint(), access);
}

void use_parts(Session& s, const Buffer& buffer, Access access) {
  const std::vector<Buffer> parts = parts_of(s, buffer);
  for (auto part = parts.begin(); part != parts.end(); ++part) {
    use(s, *part, access);
    for (auto earlier = parts.begin(); earlier != part && access == Access::write; ++earlier)
      check_apart(s, {earlier->pointer, earlier->footprint()}, {part->pointer, part->footprint()}, overlap_claim);
  }
}

Term conflict(Session& s, const Target& target, const Footprint& footprint, const Loan& loan) {
  std::vector<Term> ways;
  for (const Target& other : s.m.memory.targets(loan.pointer)) {
    if (!other.has_object() || other.object != target.object) continue;
    Term same = target.guard && other.guard;
    if (!target.base.is_null() && !other.base.is_null())
      for (std::size_t i = 0; i < target.base.operands().size(); ++i)
        same = same && eq(target.base.operands()[i], other.base.operands()[i]);
    Footprint lent = loan.footprint;
    if (!lent.bytes.is_null()) lent.offset = lent.offset + other.offset;
    ways.push_back(same && share_a_byte(s, footprint, lent));
  }
  return any_of(ways);
}

void check_apart(Session& s, const Loan& first, const Loan& second, const std::string& claim) {
  const Term are_same = s.m.memory.equal(first.pointer, second.pointer);
  for (const Target& target : s.m.targets(first.pointer)) {
    if (!target.has_object()) continue;
    Footprint footprint = first.footprint;
    if (!footprint.bytes.is_null()) footprint.offset = footprint.offset + target.offset;
    const Term apart = !conflict(s, target, footprint, second);
    if (footprint.bytes.is_null() || second.footprint.bytes.is_null()) {
      check_if_decided(s, !are_same, Code::buffer_misuse, claim);
      if (!apart.is_true()) assume_buffers_fit(s);
    } else if (are_same.is_true()) {
      s.m.check(apart, Code::buffer_misuse, claim);
    } else {
      check_if_decided(s, apart, Code::buffer_misuse, claim);
    }
  }
}

} // namespace partypes::summariser
