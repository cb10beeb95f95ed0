// The machine's reads and writes of memory.

#include "program/summariser/layouts.h"
#include "program/summariser/machine.h"

namespace partypes::summariser {

const Layer* Machine::indeterminate(ObjectId id) {
  const Symbol garbage = symbols.make(memory[id].name, {Traits::Source::unset});
  world->origins.push_back({garbage, {'`' + memory[id].name + "` may not have been set", location()}});
  const auto read = [garbage, arguments = prefixed(symbols.rank, place.counters)](Term offset, ir::Scalar) {
    return garbage(prefixed(offset, arguments));
  };
  // What was never set decides nothing in a program without undefined behaviour.
  return memory.make(read, [] { return number(0); });
}

Machine::VariableKey Machine::key_of(ir::VariableId variable) const {
  const bool is_local = program.variables[variable].storage == ir::Variable::Storage::stack;
  return {variable, is_local ? activations[id_of(*place.function)] : 0};
}

void Machine::discard(ir::VariableId variable) {
  state.variables.set(variable, {});
  const auto found = variables_.find(key_of(variable));
  if (found == variables_.end() || state.memory.get(found->second) == nullptr) return;
  on_access({Target::Kind::exact, truth(true), found->second}, {}, Access::write);
  state.memory.set(found->second, nullptr);
}

ObjectId Machine::object_of(ir::VariableId id) {
  using Storage = ir::Variable::Storage;
  const ir::Variable& variable = program.variables[id];
  const VariableKey key = key_of(id);
  if (const auto found = variables_.find(key); found != variables_.end()) return found->second;
  const ObjectId made = memory.add({.name = variable.name.empty() ? "temporary" : variable.name,
                                    .bytes = variable.layout->bytes > 0 ? number(variable.layout->bytes) : Term(),
                                    .layout = variable.layout,
                                    .is_constant = variable.is_constant});
  Object& object = memory[made];
  if (variable.text) {
    object.initial = memory.text(*variable.text);
  } else if (variable.storage == Storage::global) {
    object.initial = memory.filled(number(0));
  } else if (variable.storage == Storage::foreign) {
    const Symbol content = symbols.make(variable.name, {});
    world->origins.push_back({content, {'`' + variable.name + "` is defined in no file", variable.location}});
    object.holds->is_wild = true;
    object.initial = memory.opaque(made, content({symbols.rank}));
  } else {
    object.local_of = id_of(*place.function);
    object.initial = indeterminate(made);
  }
  return variables_[key] = made;
}

ObjectId Machine::object_of_function(ir::FunctionId id) {
  const auto [found, is_new] = functions_.try_emplace(id);
  if (is_new)
    found->second = memory.add(
        {.name = program.functions[id].name, .initial = memory.filled(number(0)), .function = id, .is_constant = true});
  return found->second;
}

ObjectId Machine::allocate(const std::string& name, Term bytes) {
  const auto [found, is_new] = allocations_.try_emplace({place.context, place.statement, name});
  if (is_new) found->second = memory.add({.name = name, .is_heap = true}, place.counters);
  const ObjectId id = found->second;
  memory.rebase(id, place.counters);
  memory[id].bytes = bytes.is_null() ? bytes : unwrapped(bytes, 64);
  memory[id].initial = indeterminate(id);
  state.memory.set(id, memory[id].initial);
  if (const auto is_freed = memory[id].is_freed) set(*is_freed, number(0));
  return id;
}

void Machine::release(Term pointer) {
  touch(pointer, {}, Access::write);
  for (const Target& target : targets(pointer)) {
    if (target.kind != Target::Kind::exact || target.base.is_null() || !memory[target.object].is_heap) continue;
    std::optional<Slot>& is_freed = memory[target.object].is_freed;
    if (!is_freed) {
      is_freed = add_ghost("freed");
      memory.note_growth();
    }
    set(*is_freed, select(target.guard, number(1), get(*is_freed)));
  }
}

Term Machine::has_ended(const Target& target) {
  if (target.kind != Target::Kind::exact || target.base.is_null()) return truth(false);
  const Object& object = memory[target.object];
  if (object.is_freed) return target.guard && as_condition(get(*object.is_freed));
  return target.guard && truth(object.local_of && activations[*object.local_of] == 0);
}

void Machine::name_after(Term pointer, const std::function<std::string()>& name) {
  const auto id =
      pointer.kind() == Kind::apply ? std::as_const(symbols).traits(pointer.symbol()).base_of : std::nullopt;
  if (!id || !memory[*id].is_heap || memory[*id].named_at <= place.depth) return;
  memory[*id].name = name();
  memory[*id].named_at = place.depth;
}

std::vector<Target> Machine::targets(Term pointer) {
  std::vector<Target> found = memory.targets(pointer);
  for (Target& target : found) {
    target.guard = simplify_under(target.guard, state.guard);
    target.offset = peel(target.offset);
  }
  std::erase_if(found, [](const Target& target) { return target.guard.is_false(); });
  if (found.size() == 1) found[0].guard = truth(true);
  spend(found.size());
  return found;
}

std::vector<ObjectId> Machine::lost_objects() {
  std::vector<ObjectId> lost;
  for (ObjectId id = 0; id < memory.count(); ++id)
    if (memory[id].is_lost && !memory[id].is_constant) lost.push_back(id);
  spend(lost.size());
  return lost;
}

void Machine::touch(Term pointer, Footprint footprint, Access access) {
  for (const Target& target : targets(pointer)) {
    if (target.kind == Target::Kind::wild) {
      for (const ObjectId id : lost_objects())
        on_access({Target::Kind::some_instance, target.guard, id}, {}, access);
    } else if (target.has_object()) {
      Footprint placed = footprint;
      if (!placed.bytes.is_null()) placed.offset = placed.offset + target.offset;
      on_access(target, placed, access);
    }
  }
}

const Layer* Machine::view_of(const Target& target) {
  if (target.kind == Target::Kind::exact && !memory[target.object].is_volatile)
    return memory.shifted(memory.content(state, target.object), target.offset);
  const Term identity = unknown(token_type);
  if (target.has_object()) return memory.opaque(target.object, identity);
  const auto read = [identity, &symbols = symbols, anywhere = anywhere_](Term offset, ir::Scalar type) {
    if (!is_pointer(type)) return symbols.apply("element", type, {identity, offset});
    return symbols.shared("wild", [&] { return symbols.make("pointer", {.pointees = anywhere}); })({identity, offset});
  };
  return memory.make(read, [identity] { return identity; });
}

const Layer* Machine::view(Term pointer) {
  std::vector<Target> found = targets(pointer);
  // No run without undefined behaviour reads through a null pointer.
  std::erase_if(found, [](const Target& target) { return target.kind == Target::Kind::constant; });
  if (found.empty()) return view_of({Target::Kind::wild});
  const Layer* layer = view_of(found.back());
  for (const Target& target : std::span(found).first(found.size() - 1))
    layer = memory.choice(target.guard, view_of(target), layer);
  return layer;
}

Term Machine::peek(Term pointer, ir::Scalar type) { return peel(view(pointer)->read(number(0), type)); }

Term Machine::load(Term pointer, ir::Scalar type) {
  touch(pointer, {number(0), number(type.bytes)}, Access::read);
  const Term value = peek(pointer, type);
  if (value.kind() == Kind::select && value.operands()[0].kind() == Kind::is_zero && !place.is_emitting &&
      !is_floating(type))
    tally.table_indices.push_back(memory.offset_of(pointer));
  return value;
}

std::vector<Term> Machine::slots_of(ObjectId tracker) {
  if (memory[tracker].has_moving_slots) return {any_slot_ * program.mpi.request_bytes};
  std::vector<Term> slots;
  std::ranges::transform(memory[tracker].slots, back_inserter(slots), number);
  return slots;
}

void Machine::update(Write write, const Layer* content) {
  state.memory.set(write.object, memory.choice(write.guard, content, memory.content(state, write.object)));
  if (place.is_emitting) return;
  // Where floating-point data go is not worth following.
  if (write.type && is_floating(*write.type) && !write.offset.is_null() && !write.offset.as_constant())
    write.offset = write.bytes = {};
  write.guard = write.offset.is_null() ? truth(true) : write.guard && state.guard;
  tally.writes.push_back(write);
}

void Machine::havoc_object(ObjectId id, Term guard, Term identity, std::optional<ir::Scalar> type) {
  if (memory[id].is_constant) return;
  const Layer* before = memory.content(state, id);
  const auto changed = [&symbols = symbols, before, identity] {
    return symbols.apply("changed", token_type, {before->identity(), identity});
  };
  const auto read = [&memory = memory, id, before, changed, type](Term offset, ir::Scalar wanted) {
    return may_alias(memory[id], type, wanted) ? memory.opaque_read(id, changed(), offset, wanted)
                                               : before->read(offset, wanted);
  };
  update({.object = id, .guard = guard, .type = type}, memory.make(read, changed));
}

void Machine::write_unplaced(const Target& target, std::optional<ir::Scalar> type) {
  if (target.kind == Target::Kind::constant) return;
  for (const ObjectId id : target.has_object() ? std::vector{target.object} : lost_objects())
    havoc_object(id, target.guard, unknown(token_type), type);
}

void Machine::store(Term pointer, ir::Scalar type, Term value) {
  const Term bytes = number(type.bytes);
  touch(pointer, {number(0), bytes}, Access::write);
  std::vector<Target> found = targets(pointer);
  std::erase_if(found, [](const Target& target) { return target.kind == Target::Kind::constant; });
  for (const Target& target : found) {
    if (is_pointer(type) && target.has_object()) memory.hold(target.object, symbols.pointees_of(value));
    if (is_pointer(type) && !target.has_object()) memory.lose(symbols.pointees_of(value));
    if (target.kind != Target::Kind::exact) {
      write_unplaced(target, type);
      continue;
    }
    name_after(value, [&] { return name_at(memory[target.object], target.offset); });
    const Layer* before = memory.content(state, target.object);
    update({target.object, target.guard, target.offset, bytes, type},
           memory.with_scalar(target.object, before, target.offset, type, value));
  }
}

void Machine::write(Term pointer, Term bytes, const Layer* source, std::optional<ir::Scalar> type) {
  for (const Target& target : targets(pointer)) {
    if (target.kind != Target::Kind::exact) {
      write_unplaced(target, type);
      continue;
    }
    const Layer* before = memory.content(state, target.object);
    update({target.object, target.guard, target.offset, bytes, type},
           memory.with_range(target.object, before, target.offset, bytes, source, type));
  }
}

void Machine::copy(Term to, Term from, Term bytes) {
  touch(from, {number(0), bytes}, Access::read);
  touch(to, {number(0), bytes}, Access::write);
  Pointees copied;
  for (const Target& source : targets(from)) {
    if (source.has_object()) copied.add(*memory[source.object].holds);
    copied.is_wild = copied.is_wild || source.kind == Target::Kind::wild;
  }
  for (const Target& target : targets(to)) {
    if (target.has_object()) memory.hold(target.object, copied);
    if (target.kind == Target::Kind::wild) memory.lose(copied);
  }
  write(to, bytes, view(from));
}

void Machine::havoc(Term pointer, Term bytes, Term identity, std::optional<ir::Scalar> type) {
  for (const Target& target : targets(pointer)) {
    if (target.kind != Target::Kind::exact) {
      write_unplaced(target, type);
      continue;
    }
    const Object& object = memory[target.object];
    if (object.is_constant) continue;
    const Term length =
        !bytes.is_null() ? bytes : (object.bytes.is_null() ? number(INT64_MAX) : object.bytes) - target.offset;
    update({target.object, target.guard, target.offset, length, type},
           memory.with_range(target.object, memory.content(state, target.object), target.offset, length,
                             memory.opaque(target.object, identity), type));
  }
}

void Machine::havoc_around(Term pointer, Term identity, std::optional<ir::Scalar> type) {
  for (const Target& target : targets(pointer)) {
    if (target.kind == Target::Kind::exact)
      havoc_object(target.object, target.guard, symbols.apply("with", token_type, {identity, target.offset}), type);
    else
      write_unplaced(target, type);
  }
}

void Machine::havoc_text(Term pointer, Term identity) {
  const std::vector<Target> found = targets(pointer);
  const bool is_placed = found.size() == 1 && found[0].has_object();
  const Term bytes = is_placed ? bytes_to_end_of_text(memory[found[0].object], found[0].offset) : Term();
  havoc(pointer, bytes,
        bytes.is_null() ? symbols.apply("changed", token_type, {identity_at(pointer), identity}) : identity);
}

} // namespace partypes::summariser
