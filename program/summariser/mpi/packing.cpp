// `MPI_Pack` and `MPI_Unpack`.

#include "program/summariser/mpi/session.h"

namespace partypes::summariser {
namespace {

constexpr Integer marks_per_type = 1 << 20;

Term mark_at(const Datatype& type, Term offset) {
  const auto bytes = type.signature.element_bytes.as_constant();
  return type.signature.element * marks_per_type + modulo(offset, std::max<Integer>(bytes.value_or(1), 1));
}

} // namespace

void packing_call(Session& s, const Call& call) {
  Machine& m = s.m;
  team_of(s, call);
  if (call.row->variant == Variant::pack_size) {
    check_count(s, call[Role::count], "the count");
    return put(s, call[Role::result], int_type,
               call[Role::count] * datatype_of(s, call[Role::datatype], Handle::live).bytes());
  }
  const bool packs = call.row->variant == Variant::pack;
  const Buffer items = buffer_of(s, call, Role::buffer, Role::count, Role::datatype);
  const Term position = m.load(call[Role::position], int_type);
  const Term bytes = items.count * items.type.bytes();
  const Buffer packed{call[Role::packed] + position, bytes, datatype_of(s, number(mpi::type_packed))};
  check_if_decided(s, ge(position, number(0)) && le(position + bytes, call[Role::bytes]), Code::buffer_misuse,
                   "the packed buffer is large enough");
  use(s, items, packs ? Access::read : Access::write);
  use(s, packed, packs ? Access::write : Access::read);
  if (packs) {
    const auto read = [content = outgoing(s, items, number(0)), type = items.type](Term offset, ir::Scalar wanted) {
      return wanted == packed_mark ? mark_at(type, offset) : content(offset, wanted);
    };
    const Term identity =
        m.symbols.apply("packed", token_type, {m.identity_at(items.pointer), items.type.signature.element});
    m.write(packed.pointer, bytes, m.memory.make(read, [identity] { return identity; }));
  } else {
    const Layer* source = m.view(packed.pointer);
    const Term byte = m.symbols.index("byte");
    m.check(implies(within(byte, number(0), bytes), eq(source->read(byte, packed_mark), mark_at(items.type, byte))),
            Code::type_mismatch, "what is unpacked was packed with the same types");
    deliver(s, items,
            {.read = [source](Term, Term offset, ir::Scalar type) { return source->read(offset, type); },
             .identity = source->identity()},
            bytes);
  }
  put(s, call[Role::position], int_type, position + bytes);
}

} // namespace partypes::summariser
