// Requests: starting them, persistent ones, and the memory that they borrow.

#include "program/summariser/mpi/session.h"

namespace partypes::summariser {
namespace {

/// The values of requests, apart from each other and from all other handles.
constexpr Range transient_values{Integer{1} << 40, (Integer{1} << 41) - 1};
constexpr Range persistent_values{Integer{1} << 41, Integer{1} << 42};
constexpr std::size_t status_arguments = 3, loan_arguments = 5;
constexpr Integer max_started = 64;
/// Stands in a term for a footprint's missing part.
constexpr Integer anywhere = Integer{1} << 62;

std::vector<Loan> loans_of(const Site& site, Term transfer) {
  std::vector<Loan> loans;
  auto rest = transfer.operands().subspan(1 + site.counters + status_arguments);
  for (const Access access : site.loans) {
    Footprint footprint{rest[1], rest[2]};
    if (rest[4] != number(0)) footprint = {rest[1], rest[2], rest[3], rest[4]};
    loans.push_back({rest[0], footprint, access});
    rest = rest.subspan(loan_arguments);
  }
  return loans;
}

/// Whether the receive that is being posted is this one over again, as in a benchmark that ignores its data.
bool is_repeated(Session& s, Term request) {
  const Site* site = s.posting ? site_of(s, request) : nullptr;
  return site != nullptr && site->statement == s.m.place.statement && site->loans.size() == 1 &&
         loans_of(*site, request)[0].pointer == s.posting->pointer &&
         status_of(*site, request).source == s.posting->source;
}

void note(Session& s, bool& flag) {
  if (!std::exchange(flag, true)) s.m.memory.note_growth();
}

Term slot_value(Session& s, ObjectId tracker, Term offset) {
  return s.m.peel(s.m.memory.content(s.m.state, tracker)->read(offset, tracker_type(s.m.program)));
}

void check_inactive(Session& s, const Target& place, const Session::Home& home, const std::string& claim) {
  s.m.check(implies(place.guard, eq(slot_value(s, home.tracker, place.offset), number(0))), Code::request_misuse,
            claim);
}

void start_one(Session& s, const Call& call, Term pointer, Integer position) {
  Machine& m = s.m;
  for (const auto& [condition, request] : arms_of(m.tidy(m.peek(pointer, handle_type(s, HandleKind::request))))) {
    m.when(condition, [&] {
      const auto found = request.kind() == Kind::apply ? s.persistent.find(request.symbol().id()) : s.persistent.end();
      if (found == s.persistent.end()) {
        m.tally.table_indices.push_back(pointer);
        if (request.as_constant()) return m.check(truth(false), Code::request_misuse, "this is a persistent request");
        return unsupported(s, call, " of a request that cannot be traced to its creation");
      }
      const Excursion excursion(m);
      m.enter(static_cast<std::int64_t>(position * (Integer{1} << 32) + request.symbol().id()));
      const logic::Substitution instance = pairs_of(found->second.counters, request.operands());
      Call saved = found->second.call;
      for (Term& argument : saved.arguments)
        argument = substitute(argument, instance);
      saved.arguments[*saved.row->find(Role::new_request)] = pointer;
      m.place.mpi = saved.row;
      message_call(s, saved);
    });
  }
}

void start(Session& s, const Call& call) {
  if (call.has(Role::request)) return start_one(s, call, call[Role::request], 0);
  const Term length = call[Role::length];
  check_count(s, length, "the number of requests");
  const Integer most = s.m.ranges.under(length, s.m.context()).high;
  if (most > max_started) return unsupported(s, call, " of a long or unbounded number of requests");
  for (Integer i = 0; i < most; ++i)
    s.m.when(s.m.tidy(lt(number(i), length)),
             [&] { start_one(s, call, call[Role::requests] + i * s.m.program.mpi.request_bytes, i); });
}

void free_request(Session& s, const Call& call) {
  const ir::Scalar type = handle_type(s, HandleKind::request);
  const Term pointer = call[Role::request];
  s.m.check(is_persistent(s, s.m.load(pointer, type)), Code::request_misuse,
            "the request that is freed is a persistent one");
  for (const auto& [place, home] : request_places(s, pointer))
    check_inactive(s, place, *home, "the request is complete when it is freed");
  s.m.store(pointer, type, number(mpi::request_null));
}

void get_count(Session& s, const Call& call) {
  Machine& m = s.m;
  const Term status = call[Role::given_status];
  check_not_null(s, status, "the status");
  const Term bytes = m.load(status + m.program.mpi.length_offset, int_type);
  const Term each = datatype_of(s, call[Role::datatype], Handle::live).bytes();
  const Term count = select(eq(bytes % each, number(0)), bytes / each, number(mpi::undefined));
  put(s, call[Role::result], int_type, select(eq(each, number(0)), number(0), count));
}

} // namespace

const Site* site_of(const Session& s, Term transfer) {
  const auto found = transfer.kind() == Kind::apply ? s.sites.find(transfer.symbol().id()) : s.sites.end();
  return found == s.sites.end() ? nullptr : &found->second;
}

Status status_of(const Site& site, Term transfer) {
  const auto parts = transfer.operands().subspan(1 + site.counters);
  return {parts[0], parts[1], parts[2]};
}

Status empty_status() { return {number(mpi::any_source), number(mpi::any_tag), number(0)}; }

Term is_persistent(Session& s, Term request) {
  return map_arms(request,
                  [&](Term arm) { return s.m.ranges.tidy(ge(arm, number(persistent_values.low)), truth(true)); });
}

void check_unlocked(Session& s, Term condition) {
  const Term is_unlocked = eq(s.m.get(s.locks), number(0));
  if (is_unlocked.is_true()) return;
  const skeleton::Check check{is_unlocked, Code::deadlock, "no window is locked while this rank waits"};
  if (const auto step = s.m.emit(check, condition)) s.lock_checks.push_back(*step);
}

void emit_wait(Session& s, skeleton::Wait wait, Term condition, std::optional<std::uint32_t> site) {
  const auto step = s.m.emit(std::move(wait), condition);
  if (step && site) s.awaited.push_back({*step, *site});
  check_unlocked(s, condition);
}

void wait_for(Session& s, std::optional<skeleton::StepId> step, Term condition) {
  if (!step) return;
  skeleton::Wait wait{.post = *step, .is_exact = true};
  for (const skeleton::Frame& frame : s.m.place.frames)
    wait.counters.push_back(frame.counter);
  emit_wait(s, std::move(wait), condition);
}

/// Until now, a wait has had one counter for each loop around its site that was not unrolled.
void link_waits(Session& s) {
  std::vector<skeleton::Step>& steps = s.m.skeleton.steps;
  for (const auto [id, symbol] : s.awaited) {
    const Site& site = s.sites.at(symbol);
    if (!site.step) {
      steps[id].action = skeleton::Check{truth(site.was_emitted), Code::request_misuse, "this request was started"};
      continue;
    }
    auto& wait = std::get<skeleton::Wait>(steps[id].action);
    const std::vector<Term> given = std::exchange(wait.counters, {});
    auto next = given.begin();
    wait.post = *site.step;
    for (const skeleton::Frame& frame : steps[wait.post].frames)
      wait.counters.push_back(frame.counter.as_constant() ? frame.counter : *next++);
  }
}

ObjectId add_tracker(Session& s, std::string name) {
  return s.m.memory.add({.name = std::move(name), .initial = s.m.memory.filled(number(0)), .is_tracker = true});
}

std::vector<std::pair<Target, Session::Home*>> request_places(Session& s, Term pointer, Term length) {
  Machine& m = s.m;
  std::vector<std::pair<Target, Session::Home*>> places;
  for (const Target& target : m.targets(pointer)) {
    if (target.kind == Target::Kind::exact) {
      const auto [home, is_new] = s.homes.try_emplace(target.object);
      if (is_new) home->second.tracker = add_tracker(s, m.memory[target.object].name);
      places.emplace_back(target, &home->second);
    } else if (target.kind == Target::Kind::constant) {
      m.check(!target.guard || le(length, number(0)), Code::invalid_argument, "the pointer to the request is not null");
    } else {
      m.when(target.guard,
             [&] { m.gap("cannot tell where this request is kept", "allocate its array outside any loop"); });
    }
  }
  return places;
}

void set_slot(Session& s, ObjectId tracker, Term offset, Term guard, Term value) {
  Machine& m = s.m;
  Object& object = m.memory[tracker];
  if (value != number(0) && !offset.as_constant()) note(s, object.has_moving_slots);
  if (value != number(0) && offset.as_constant() && object.slots.insert(offset.value()).second) m.memory.note_growth();
  const Write write{tracker, guard, offset, number(m.program.mpi.request_bytes), tracker_type(m.program)};
  m.update(write, m.memory.with_scalar(tracker, m.memory.content(m.state, tracker), offset, *write.type, value));
}

Term transfer(Session& s, ObjectId tracker, std::optional<skeleton::StepId> step, Status status,
              std::span<const Loan> loans) {
  Machine& m = s.m;
  std::vector<Term> arguments = prefixed(m.symbols.rank, m.place.counters);
  arguments.insert(arguments.end(), {status.source, status.tag, status.bytes});
  std::vector<Access> accesses;
  for (const auto& [pointer, covered, access] : loans) {
    const bool is_placed = !covered.bytes.is_null();
    const bool is_strided = !covered.stride.is_null();
    arguments.insert(arguments.end(),
                     {pointer, is_placed ? covered.offset : number(-anywhere),
                      is_placed ? covered.bytes : number(2 * anywhere), is_strided ? covered.block : number(0),
                      is_strided ? covered.stride : number(0)});
    accesses.push_back(access);
    for (const Target& target : m.targets(pointer)) {
      if (target.has_object() && s.borrowers[target.object].insert(tracker).second) m.memory.note_growth();
      if (target.kind == Target::Kind::wild)
        m.when(target.guard,
               [&] { m.gap("cannot tell which memory this transfer uses", "add the file that allocates it"); });
    }
  }
  const Symbol symbol = m.own_symbol("request", arguments.size(), {Traits::Source::exact, transient_values});
  Site& site = s.sites[symbol.id()];
  if (m.place.is_emitting) site.step = step;
  site.was_emitted = site.was_emitted || m.place.is_emitting;
  site.counters = m.place.counters.size();
  site.statement = m.place.statement;
  site.loans = std::move(accesses);
  site.trackers.insert(tracker);
  return symbol(arguments);
}

void start_request(Session& s, const Call& call, std::optional<skeleton::StepId> step, const Status& status,
                   std::span<const Loan> loans) {
  Machine& m = s.m;
  const bool is_transient = call.row->form != mpi::Form::persistent;
  Term request = number(mpi::request_null);
  for (const auto& [place, home] : request_places(s, call[Role::new_request])) {
    check_inactive(s, place, *home, "the request that was kept here before has been completed");
    request = transfer(s, home->tracker, step, status, loans);
    set_slot(s, home->tracker, place.offset, place.guard, request);
    m.tally.table_indices.push_back(place.offset);
    if (is_transient) note(s, home->has_transient);
    if (const Term room = m.memory[place.object].bytes; !room.is_null())
      check_if_decided(s, implies(place.guard, within(place.offset, number(0), room)), Code::buffer_misuse,
                       "the array of requests is large enough");
  }
  if (is_transient) m.store(call[Role::new_request], handle_type(s, HandleKind::request), request);
}

void make_persistent(Session& s, const Call& call) {
  Machine& m = s.m;
  const Team team = team_of(s, call);
  const Buffer buffer = buffer_of(s, call, Role::buffer, Role::count, Role::datatype);
  const Role peer = call.has(Role::destination) ? Role::destination : Role::source;
  check_envelope(s, call, team, peer);
  m.when(!split_off(s, call[peer], mpi::proc_null).first, [&] {
    for (const Buffer& part : parts_of(s, buffer))
      check_buffer(s, part, peer == Role::source ? Access::write : Access::read);
  });
  const Symbol symbol = m.own_symbol("persistent", m.place.counters.size(), {Traits::Source::exact, persistent_values});
  s.persistent[symbol.id()] = {call, m.place.counters};
  for (const auto& [place, home] : request_places(s, call[Role::new_request])) {
    check_inactive(s, place, *home, "the request that was kept here before has been completed");
    note(s, home->has_persistent);
    m.tally.table_indices.push_back(place.offset);
  }
  m.store(call[Role::new_request], handle_type(s, HandleKind::request), symbol(m.place.counters));
}

void request_call(Session& s, const Call& call) {
  if (call.row->variant == Variant::start) return start(s, call);
  call.row->variant == Variant::free ? free_request(s, call) : get_count(s, call);
}

void check_not_in_flight(Session& s, const Target& target, const Footprint& footprint, Access access) {
  const auto borrowers = s.borrowers.find(target.object);
  if (borrowers == s.borrowers.end()) return;
  Machine& m = s.m;
  const auto clashes_with = [&](Term request) {
    if (request == number(0)) return truth(false);
    const Site* site = site_of(s, request);
    if (site == nullptr) return ne(request, number(0));
    Term clash = truth(false);
    for (const Loan& loan : loans_of(*site, request))
      if (access == Access::write || loan.access == Access::write)
        clash = clash || conflict(s, target, footprint, loan);
    return clash;
  };
  const auto any_clash = [&](bool of_repeats) {
    std::vector<Term> clashes;
    for (const ObjectId tracker : borrowers->second)
      for (const Term slot : m.slots_of(tracker))
        clashes.push_back(map_arms(slot_value(s, tracker, slot), [&](Term request) {
          return is_repeated(s, request) == of_repeats ? clashes_with(request) : truth(false);
        }));
    m.spend(clashes.size());
    return any_of(clashes);
  };
  const std::string name = '`' + m.memory[target.object].name + '`';
  const std::string claim = "no transfer is still using this part of " + name;
  m.check(!any_clash(false), Code::buffer_misuse, claim);
  if (!s.posting) return;
  m.check(!any_clash(true), Code::buffer_misuse, claim,
          [world = m.world, arrivals = s.posting->arrivals, name]() -> std::optional<std::string> {
            if (std::ranges::any_of(
                    arrivals, [&](const auto& arrival) { return world->symbols.traits(arrival.symbol).was_read; }))
              return std::nullopt;
            return "the repeated receives into " + name + " may overlap: no MPI call depends on what they leave there";
          });
}

void check_all_complete(Session& s) {
  for (const auto& [object, home] : s.homes)
    for (const Term slot : s.m.slots_of(home.tracker))
      check_inactive(s, {.guard = truth(true), .offset = slot}, home,
                     "each request in `" + s.m.memory[object].name + "` has been completed");
}

} // namespace partypes::summariser
