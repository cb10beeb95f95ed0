// The creation, validity and freeing of handles.

#include "program/summariser/layouts.h"
#include "program/summariser/mpi/session.h"

namespace partypes::summariser {
namespace {

constexpr int world_id = 0, self_id = 1, unknown_id = 2, first_created_id = 3;

bool is_predefined(Integer value, HandleKind kind) {
  const auto handle = static_cast<std::int64_t>(value);
  if (value != handle || mpi::kind_of_handle(handle) != kind) return false;
  if (kind == HandleKind::datatype) return mpi::find_basic_type(handle) != nullptr;
  return handle == mpi::comm_world || handle == mpi::comm_self || handle == mpi::group_empty ||
         mpi::is_predefined_op(handle);
}

std::string noun(HandleKind kind) { return std::string(mpi::to_string(kind)); }

} // namespace

ir::Scalar handle_type(const Session& s, HandleKind kind) {
  const ir::MpiLayout& layout = s.m.program.mpi;
  const std::uint8_t bytes = kind == HandleKind::request ? layout.request_bytes
                             : kind == HandleKind::file  ? pointer_type.bytes
                                                         : layout.handle_bytes;
  return {ir::Scalar::Kind::signed_integer, bytes};
}

Handle* created_handle(Session& s, Term value) {
  Handle* handle = nullptr;
  if (value.kind() == Kind::apply) {
    const auto found = s.handles_by_symbol.find(value.symbol().id());
    if (found != s.handles_by_symbol.end()) handle = found->second;
  } else if (const auto constant = value.as_constant(); constant && *constant > 0) {
    const Integer index = *constant % mpi::handles_per_kind - mpi::first_created_handle(HandleKind::none);
    if (index >= 0 && index < static_cast<Integer>(s.handles.size()))
      handle = &s.handles[static_cast<std::size_t>(index)];
  }
  return handle != nullptr && handle->value == value ? handle : nullptr;
}

bool is_valid_handle(Session& s, Term value, HandleKind kind) {
  const Handle* handle = created_handle(s, value);
  return handle != nullptr ? handle->kind == kind : value.as_constant() && is_predefined(value.value(), kind);
}

Term valid_handle(Session& s, Term value, HandleKind kind, Handle::Life needed) {
  Machine& m = s.m;
  Term valid;
  for (const auto& [condition, arm] : arms_of(m.peel(value))) {
    if (is_valid_handle(s, arm, kind)) {
      valid = arm;
      if (const Handle* handle = created_handle(s, arm))
        m.check(implies(condition, ge(m.get(handle->life), number(needed))), Code::invalid_argument,
                '`' + handle->name +
                    (needed == Handle::committed ? "` is committed and not freed" : "` has not been freed"));
    } else if (arm.as_constant() || m.symbols.uses(arm, Traits::Source::unset)) {
      m.check(!condition, Code::invalid_argument, "this is a valid " + noun(kind));
    } else {
      m.tally.table_indices.push_back(arm);
      m.when(condition, [&] {
        m.gap("cannot tell which " + noun(kind) + " this is",
              "create it outside any loop, and keep it in a variable or field");
      });
    }
  }
  return valid;
}

Handle& own_handle(Session& s, const Call& call) {
  Machine& m = s.m;
  const HandleKind kind = call.parameter(Role::new_handle).handle;
  const Integer value = mpi::first_created_handle(kind) + static_cast<Integer>(s.handles.size());
  const Symbol symbol = m.own_symbol("handle", m.place.counters.size(), {Traits::Source::exact, {value, value}});
  Handle*& handle = s.handles_by_symbol[symbol.id()];
  if (handle == nullptr) {
    const std::vector<Target> places = m.targets(call[Role::new_handle]);
    const std::string name =
        !places.empty() && places[0].has_object() ? name_at(m.memory[places[0].object], places[0].offset) : noun(kind);
    handle = &s.handles.emplace_back(Handle{kind, number(value), m.add_ghost(name),
                                            first_created_id + static_cast<int>(s.handles.size()), name, m.location()});
  }
  if (!m.place.counters.empty()) handle->value = symbol(m.place.counters);
  return *handle;
}

Term handle_from_caller(Session& s, const std::string& name, HandleKind kind) {
  Machine& m = s.m;
  // A protocol speaks of the first communicator.
  if (kind == HandleKind::communicator && !std::exchange(s.has_given_communicator, true))
    return number(mpi::comm_world);
  const Symbol symbol = m.symbols.make_bounded(name, 0, {Traits::Source::input, {1, mpi::handle_limit}});
  Handle& handle = s.handles.emplace_back(Handle{
      kind, symbol({}), m.add_ghost(name), first_created_id + static_cast<int>(s.handles.size()), name, m.location()});
  s.handles_by_symbol[symbol.id()] = &handle;
  m.set(handle.life, number(Handle::committed));
  if (kind == HandleKind::datatype) handle.meaning = vague(s, handle.value);
  if (kind == HandleKind::communicator) {
    Team team = team_of(s, number(mpi::comm_world));
    team.communicator.id = handle.number;
    team.communicator.name = name;
    handle.meaning = team;
  }
  return handle.value;
}

void publish(Session& s, const Call& call, Handle& handle, Term exists, Handle::Life life) {
  Machine& m = s.m;
  m.tally.table_indices.push_back(m.memory.offset_of(call[Role::new_handle]));
  m.set(handle.life, select(exists, number(life), number(Handle::absent)));
  put(s, call[Role::new_handle], handle_type(s, handle.kind),
      select(exists, handle.value, number(null_handle(handle.kind))));
}

void free_handle(Session& s, const Call& call, const std::function<void(Handle&)>& before) {
  Machine& m = s.m;
  const HandleKind kind = call.parameter(Role::freed_handle).handle;
  const Term value = m.tidy(m.load(call[Role::freed_handle], handle_type(s, kind)));
  valid_handle(s, value, kind);
  std::vector<Arm> arms = arms_of(value);
  std::erase_if(arms, [&](const Arm& arm) { return !is_valid_handle(s, arm.value, kind); });
  for (const auto& [condition, arm] : arms) {
    m.when(arms.size() == 1 ? truth(true) : condition, [&] {
      Handle* handle = created_handle(s, arm);
      if (handle == nullptr)
        return m.check(truth(arm == number(mpi::group_empty)), Code::invalid_argument,
                       "this is not a predefined " + noun(kind));
      if (before) before(*handle);
      m.set(handle->life, number(Handle::absent));
    });
  }
  put(s, call[Role::freed_handle], handle_type(s, kind), number(null_handle(kind)));
}

Team team_of(Session& s, Term value, HandleKind kind) {
  Machine& m = s.m;
  const Symbols& symbols = m.symbols;
  const Term valid = valid_handle(s, value, kind);
  if (valid == number(mpi::comm_world))
    return {{world_id, "MPI_COMM_WORLD", truth(true), number(0), symbols.rank, symbols.size, symbols.peer}};
  if (valid == number(mpi::comm_self))
    return {{self_id, "MPI_COMM_SELF", truth(true), symbols.rank, number(0), number(1), symbols.rank}};
  if (!valid.is_null()) return std::get<Team>(created_handle(s, valid)->meaning);
  // A gap or a failed check has been recorded; nothing can be paired on this.
  const auto unknown = [&](const std::string& name, std::vector<Term> more = {}) {
    return m.symbols.apply(name, int_type, prefixed(symbols.rank, more));
  };
  return {{unknown_id, "unknown", truth(true), unknown("leader"), unknown("local_rank"), unknown("group_size"),
           unknown("world_rank", {symbols.peer})}};
}

Team team_of(Session& s, const Call& call) {
  if (call.has(Role::communicator)) return team_of(s, call[Role::communicator]);
  return call.has(Role::window) ? team_of(s, call[Role::window], HandleKind::window)
                                : team_of(s, call[Role::file], HandleKind::file);
}

void compare_handles(Session& s, const Call& call) {
  const HandleKind kind = call.parameter(Role::other_handle).handle;
  valid_handle(s, call.arguments[0], kind);
  valid_handle(s, call[Role::other_handle], kind);
  const Term unknown = s.m.varying("comparison", int_type, {.range = {mpi::identical, mpi::unequal}},
                                   "the result of this comparison is not tracked");
  put(s, call[Role::result], int_type,
      call.arguments[0] == call[Role::other_handle] ? number(mpi::identical) : unknown);
}

void warn_of_leaks(Session& s) {
  Machine& m = s.m;
  if (!m.place.is_emitting) return;
  for (const Handle& handle : s.handles) {
    const Term life = m.tidy(m.get(handle.life));
    const auto is_same = [&](const Diagnostic& warning) { return warning.location == handle.location; };
    if (std::ranges::any_of(m.skeleton.warnings, is_same) || m.symbols.uses(life, Traits::Source::opaque) ||
        (life.as_constant() ? life.value() == Handle::absent : m.proves(eq(life, number(Handle::absent)))))
      continue;
    m.skeleton.warnings.push_back({.severity = Severity::warning,
                                   .code = Code::resource_leak,
                                   .message = "the " + noun(handle.kind) + " `" + handle.name + "` is never freed",
                                   .location = handle.location,
                                   .notes = {{"it still exists here", m.location()}}});
  }
}

} // namespace partypes::summariser
