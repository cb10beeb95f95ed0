// Windows and one-sided transfers.

#include "program/summariser/layouts.h"
#include "program/summariser/mpi/session.h"

namespace partypes::summariser {
namespace {

using Window = Team::Window;

constexpr Integer max_epoch_group = 8;

/// Values of `Window::locked`; otherwise it is one more than the locked rank.
constexpr Integer unlocked = 0, all_locked = -1;
/// Values of `Window::is_fenced`, besides 0: after a fence, and after a fence and then a lock.
constexpr Integer fence_open = 1, fence_interrupted = 2;
constexpr const char* memory_claim = "the life of the window's memory has not ended";

void check_epoch(Session& s, Term holds, const std::string& claim) { s.m.check(holds, Code::window_misuse, claim); }
Term is_clear(Session& s, Slot slot) { return eq(s.m.get(slot), number(0)); }

Term has_no_group_epoch(Session& s, const Window& window) {
  return is_clear(s, window.accessed) && is_clear(s, window.exposed);
}

Term is_idle(Session& s, const Window& window) {
  return is_clear(s, window.locked) && is_clear(s, window.has_unfenced_transfer) && has_no_group_epoch(s, window);
}

Term has_memory(Session& s, const Window& window) {
  Term has_ended = truth(false);
  for (const Target& target : s.m.targets(window.memory))
    has_ended = has_ended || s.m.has_ended(target);
  return has_ended.is_false() ? truth(true) : s.m.tidy(!has_ended || le(window.bytes, number(0)));
}

/// Under a lock, others may reach a window's memory for as long as the window exists.
void check_exposed(Session& s, const Window& window, Term exists) {
  const skeleton::Check check{has_memory(s, window), Code::window_misuse, memory_claim};
  if (check.holds.is_true()) return;
  if (const auto step = s.m.emit(check, exists)) s.exposure_checks.push_back(*step);
}

void check_assertion(Session& s, const Call& call) {
  const Variant variant = call.row->variant;
  const std::int64_t allowed = variant == Variant::fence
                                   ? mpi::mode_no_store | mpi::mode_no_put | mpi::mode_no_precede | mpi::mode_no_succeed
                               : variant == Variant::post ? mpi::mode_no_check | mpi::mode_no_store | mpi::mode_no_put
                                                          : mpi::mode_no_check;
  s.m.check(map_arms(call[Role::mode], [&](Term mode) { return !has_flag(mode, ~allowed); }), Code::invalid_argument,
            "the assertion applies to " + call.name());
}

/// From now on, other ranks may change this memory at any time.
void expose(Session& s, const Call& call, Term memory, Term bytes) {
  Machine& m = s.m;
  check_count(s, bytes, "the window's size");
  use(s, {memory, bytes, datatype_of(s, number(mpi::type_byte))}, Access::read);
  for (const Target& target : m.targets(memory)) {
    if (target.kind == Target::Kind::wild)
      m.when(target.guard, [&] { unsupported(s, call, " on memory of unknown origin"); });
    if (target.has_object() && !std::exchange(m.memory[target.object].is_volatile, true)) m.memory.note_growth();
  }
}

/// Those to `target`, or all if that is null.
void complete_transfers(Session& s, const Window& window, Term target = {}) {
  for (const Integer slot : s.m.memory[window.tracker].slots) {
    const Term held = s.m.memory.content(s.m.state, window.tracker)->read(number(slot), tracker_type(s.m.program));
    const auto what_is_left = [&](Term transfer) {
      const Site* site = site_of(s, transfer);
      return site == nullptr ? transfer : select(eq(status_of(*site, transfer).source, target), number(0), transfer);
    };
    set_slot(s, window.tracker, number(slot), truth(true), target.is_null() ? number(0) : map_arms(held, what_is_left));
  }
}

void create_window(Session& s, const Call& call) {
  Machine& m = s.m;
  const Team parent = team_of(s, call);
  m.assume("accesses to a window's memory do not conflict within an epoch: the proof does not cover that");
  const Term bytes = call.value_or(Role::bytes, {});
  const Term unit = call.value_or(Role::displacement_unit, number(1));
  m.check(gt(unit, number(0)), Code::invalid_argument, "the displacement unit is positive");
  Term memory = call.value_or(Role::memory, number(0));
  if (call.has(Role::new_memory)) {
    memory = m.memory[m.allocate("window", bytes)].base;
    put(s, call[Role::new_memory], pointer_type, memory);
  }
  if (bytes.is_null())
    m.assume("transfers to a dynamic window lie within the memory that its target has attached");
  else
    expose(s, call, memory, bytes);
  Team made = derive(s, call, parent);
  const auto [kept, is_new] = s.windows.try_emplace(made.communicator.id);
  Window& window = kept->second;
  if (is_new)
    window = {{},
              {},
              {},
              m.add_ghost("fenced"),
              m.add_ghost("unfenced"),
              m.add_ghost("locked"),
              m.add_ghost("accessed"),
              m.add_ghost("exposed"),
              add_tracker(s, made.communicator.name)};
  check_epoch(s, is_idle(s, window), "no epoch is open on the window that this statement made before");
  window.memory = memory;
  window.bytes = bytes;
  window.unit = unit;
  for (const Slot slot :
       {window.is_fenced, window.has_unfenced_transfer, window.locked, window.accessed, window.exposed})
    m.set(slot, number(0));
  made.window = window;
  publish_team(s, call, parent, made);
}

void fence(Session& s, const Call& call, const Team& team) {
  Machine& m = s.m;
  const Window& window = *team.window;
  const Term mode = call[Role::mode];
  check_epoch(s, is_clear(s, window.locked) && ne(m.get(window.is_fenced), number(fence_interrupted)),
              "the window has not been locked since the last fence");
  check_epoch(s, is_clear(s, window.is_fenced) || has_memory(s, window), memory_claim);
  check_epoch(s, has_no_group_epoch(s, window), "no other epoch is open on the window");
  check_epoch(s, !has_flag(mode, mpi::mode_no_precede) || is_clear(s, window.has_unfenced_transfer),
              "no transfer precedes this fence");
  synchronise(s, team, {bit_and(mode, number(mpi::mode_no_precede | mpi::mode_no_succeed))});
  m.set(window.is_fenced, as_integer(!has_flag(mode, mpi::mode_no_succeed)));
  m.set(window.has_unfenced_transfer, number(0));
  complete_transfers(s, window);
}

void passive_epoch(Session& s, const Call& call, const Team& team) {
  Machine& m = s.m;
  const Window& window = *team.window;
  const Term named = call.value_or(Role::target, number(all_locked - 1)) + 1;
  const Term held = m.get(window.locked);
  if (call.has(Role::target)) check_rank(s, call[Role::target], team.communicator.size, "the target");
  if (call.row->variant == Variant::lock) {
    const Term type = call.value_or(Role::lock_type, number(mpi::lock_shared));
    m.check(eq(type, number(mpi::lock_shared)) || eq(type, number(mpi::lock_exclusive)), Code::invalid_argument,
            "the lock's type is valid");
    check_epoch(
        s, eq(held, number(unlocked)) && is_clear(s, window.has_unfenced_transfer) && has_no_group_epoch(s, window),
        "no other epoch is open on the window");
    s.has_lock = true;
    s.has_exclusive_lock = s.has_exclusive_lock || type != number(mpi::lock_shared);
    check_unlocked(s, truth(true));
    m.set(window.is_fenced, select(is_clear(s, window.is_fenced), number(0), number(fence_interrupted)));
    m.set(window.locked, named);
    return m.set(s.locks, m.get(s.locks) + 1);
  }
  const bool unlocks = call.row->variant == Variant::unlock;
  const Term covers_more = unlocks                  ? truth(false)
                           : call.has(Role::target) ? eq(held, number(all_locked))
                                                    : ne(held, number(unlocked));
  check_epoch(s, eq(held, named) || covers_more, "the window is locked here");
  complete_transfers(s, window, !call.has(Role::target) || unlocks || held == named ? Term() : call[Role::target]);
  if (!unlocks) return;
  m.set(window.locked, number(unlocked));
  m.set(s.locks, m.get(s.locks) - 1);
}

/// Of a group that a window's epoch was opened with; it may have been freed since.
const Group* epoch_group(Session& s, Term value) {
  const Handle* handle = created_handle(s, value);
  return handle != nullptr ? std::get_if<Group>(&handle->meaning) : nullptr;
}

Term is_accessed(Session& s, const Team& team, Term target) {
  return map_arms(s.m.get(team.window->accessed), [&](Term value) {
    const Group* group = epoch_group(s, value);
    if (group == nullptr) return truth(false);
    return ge(at_peer(s, group->rank_of, at_peer(s, team.communicator.world_rank, target)), number(0));
  });
}

/// An empty message to or from each member, on the window's own communicator.
void signal(Session& s, const Team& team, const Group& group, skeleton::Post::Side side, Integer tag) {
  Machine& m = s.m;
  const bool sends = side == skeleton::Post::Side::send;
  for (Integer i = 0; i < m.ranges.under(group.size, m.context()).high; ++i) {
    const Term is_member = m.tidy(lt(number(i), group.size));
    const Term peer = m.tidy(at_peer(s, group_of(s, team).rank_of, at_peer(s, group.world_rank, number(i))));
    m.when(is_member, [&] { check_rank(s, peer, team.communicator.size, "each member of the group"); });
    const skeleton::Post post{side,
                              sends ? mpi::SendMode::buffered : mpi::SendMode::standard,
                              team.communicator,
                              peer,
                              number(tag),
                              {number(mpi::type_byte), number(0), number(1)}};
    const auto step = m.emit(post, is_member);
    if (!sends) wait_for(s, step, is_member);
  }
}

/// `MPI_Win_start` may wait for each target's `MPI_Win_post`, and `MPI_Win_wait` waits for each `MPI_Win_complete`.
void group_epoch(Session& s, const Call& call, const Team& team) {
  Machine& m = s.m;
  const Window& window = *team.window;
  const Variant variant = call.row->variant;
  const bool opens = call.has(Role::group);
  const bool exposes = variant == Variant::post || variant == Variant::wait_exposure;
  const Slot slot = exposes ? window.exposed : window.accessed;
  const Term value = opens ? valid_handle(s, call[Role::group], HandleKind::group) : m.tidy(m.get(slot));
  check_epoch(s,
              opens ? is_clear(s, slot) && is_clear(s, window.locked) && is_clear(s, window.has_unfenced_transfer)
                    : !is_clear(s, slot),
              opens ? "no other epoch is open on the window" : "this epoch has been opened");
  if (opens) check_epoch(s, !has_flag(call[Role::mode], mpi::mode_no_check), "the promise of MPI_MODE_NOCHECK is kept");
  const Group* group = value.is_null() || (opens && value != call[Role::group]) ? nullptr : epoch_group(s, value);
  if (group == nullptr || m.ranges.under(group->size, m.context()).high > max_epoch_group)
    return unsupported(s, call, " with a large or varying group");

  if (exposes) check_epoch(s, has_memory(s, window), memory_claim);
  s.has_started_access = s.has_started_access || !exposes;
  refuse_order_from_epochs(s);
  using Side = skeleton::Post::Side;
  signal(s, team, *group, opens == exposes ? Side::send : Side::receive, opens ? 0 : 1);
  m.set(slot, opens ? value : number(0));
  m.set(window.is_fenced, number(0));
  if (variant == Variant::complete_access) complete_transfers(s, window);
}

/// Notes memory as in use until the epoch ends. Each statement has one slot, for its transfers of all iterations.
void lend(Session& s, const Window& window, Term target, std::vector<Loan> loans) {
  Machine& m = s.m;
  const Term slot = number(Integer{m.place.context} * m.program.mpi.request_bytes);
  const Term earlier = m.memory.content(m.state, window.tracker)->read(slot, tracker_type(m.program));
  for (Loan& loan : loans) {
    if (m.place.counters.empty() || earlier == number(0)) continue;
    const Pointees pointees = m.symbols.pointees_of(loan.pointer);
    if (pointees.objects.size() != 1) m.gap("cannot tell which memory these transfers use", "use one array for them");
    loan = {pointees.objects.empty() ? loan.pointer : m.memory[*pointees.objects.begin()].base, {}, loan.access};
  }
  Status status = empty_status();
  status.source = select(eq(earlier, number(0)), target, status.source);
  set_slot(s, window.tracker, slot, truth(true), transfer(s, window.tracker, std::nullopt, status, loans));
}

bool is_raw_storage(const Object& object) {
  return std::ranges::all_of(number_types(object.layout), [](ir::Scalar type) { return type.bytes == 1; });
}

void check_target(Session& s, const Call& call, const Team& team, Term target, const Buffer& remote) {
  const Window& window = *team.window;
  const auto there = [&](Term term) {
    return substitute(term, {{s.m.symbols.rank, at_peer(s, team.communicator.world_rank, target)}});
  };
  check_rank(s, target, team.communicator.size, "the target");
  const Term held = s.m.get(window.locked);
  check_epoch(s,
              eq(s.m.get(window.is_fenced), number(fence_open)) || eq(held, number(all_locked)) ||
                  eq(held, target + 1) || is_accessed(s, team, target),
              "an access epoch is open for the target");
  if (window.bytes.is_null()) return;
  const Term displacement = call[Role::target_displacement] * there(window.unit);
  for (const Target& place : s.m.memory.targets(there(window.memory) + displacement))
    if (place.has_object() && !is_raw_storage(s.m.memory[place.object])) check_type(s, remote, place);
  for (const Footprint& covered : reach_of(s, remote)) {
    if (covered.bytes.is_null()) return assume_buffers_fit(s);
    const Term start = displacement + covered.offset;
    check_if_decided(
        s, le(covered.bytes, number(0)) || (ge(start, number(0)) && le(start + covered.bytes, there(window.bytes))),
        Code::window_misuse, "the transfer lies within the target's window");
  }
}

} // namespace

void check_windows_idle(Session& s) {
  for (const Handle& handle : s.handles) {
    const auto found = s.windows.find(handle.number);
    if (found == s.windows.end()) continue;
    check_epoch(s, is_idle(s, found->second), "no epoch is left open on `" + handle.name + '`');
    check_exposed(s, found->second, !is_clear(s, handle.life));
  }
}

void refuse_order_from_epochs(Session& s) {
  if (s.has_started_access && s.relies_on_order)
    s.m.gap("no proof covers MPI_Win_start together with MPI_ANY_SOURCE or a ready send",
            "name each source, or use MPI_Win_fence");
}

void window_call(Session& s, const Call& call) {
  const Variant variant = call.row->variant;
  if (variant == Variant::create || variant == Variant::allocate) return create_window(s, call);
  if (variant == Variant::free)
    return free_handle(s, call, [&](Handle& handle) {
      const Team& team = std::get<Team>(handle.meaning);
      check_epoch(s, is_idle(s, *team.window), "no epoch is open when the window is freed");
      check_exposed(s, *team.window, truth(true));
      synchronise(s, team);
    });
  const Team team = team_of(s, call);
  if (!team.window) return;
  if (variant == Variant::attach || variant == Variant::detach) {
    check_epoch(s, truth(team.window->bytes.is_null()), "the window is a dynamic one");
    if (variant == Variant::attach) expose(s, call, call[Role::memory], call[Role::bytes]);
    return;
  }
  if (call.has(Role::mode)) check_assertion(s, call);
  if (variant == Variant::fence) return fence(s, call, team);
  if (variant == Variant::lock || variant == Variant::unlock || variant == Variant::flush)
    return passive_epoch(s, call, team);
  if (variant != Variant::control) return group_epoch(s, call, team);
  if (call.row->is_collective) synchronise(s, team);
}

void one_sided_call(Session& s, const Call& call) {
  Machine& m = s.m;
  const Team team = team_of(s, call);
  if (!team.window) return;
  const auto [is_null, target] = split_off(s, call[Role::target], mpi::proc_null);
  const Term remote_type = call.has(Role::target_type) ? call[Role::target_type] : call[Role::datatype];
  const Buffer remote{{}, call.value_or(Role::target_count, number(1)), datatype_of(s, remote_type)};
  check_count(s, remote.count, "the target's count");
  if (call.has(Role::op)) operator_of(s, call[Role::op], remote_type, remote.type, true);
  if (call.has(Role::op) && !call.has(Role::receive_buffer))
    m.check(ne(call[Role::op], number(mpi::op_no_op)), Code::invalid_argument, "MPI_NO_OP is used only to fetch");
  std::vector<Loan> loans;
  const auto take = [&](Role pointer, Role count, Role type, Access access) {
    const Buffer buffer = buffer_of(s, call, pointer, count, type);
    const skeleton::Payload own = buffer.payload();
    use(s, buffer, access);
    m.check(eq(own.count, remote.payload().count) &&
                (eq(own.element, remote.payload().element) || le(own.count, number(0))),
            Code::type_mismatch, "origin and target have the same type signature");
    if (access == Access::write)
      scramble(s, buffer, buffer.footprint(),
               m.varying("fetched", token_type, {}, "what is fetched may differ between ranks"));
    loans.push_back({buffer.pointer, buffer.footprint(), access});
  };
  const Variant variant = call.row->variant;
  if (variant != Variant::get && call.value_or(Role::op, number(0)) != number(mpi::op_no_op))
    take(Role::send_buffer, Role::send_count, Role::send_type, Access::read);
  if (call.has(Role::compare_buffer)) take(Role::compare_buffer, Role::count, Role::datatype, Access::read);
  if (variant == Variant::get || (variant == Variant::accumulate && call.has(Role::receive_buffer)))
    take(Role::receive_buffer, Role::receive_count, Role::receive_type, Access::write);
  m.when(!is_null, [&] { check_target(s, call, team, target, remote); });
  m.set(team.window->has_unfenced_transfer, as_integer(eq(m.get(team.window->is_fenced), number(fence_open))));
  if (!call.has(Role::new_request)) return lend(s, *team.window, target, loans);
  check_epoch(s, !is_clear(s, team.window->locked), "the window is locked for this transfer");
  start_request(s, call, std::nullopt, empty_status(), loans);
}

} // namespace partypes::summariser
