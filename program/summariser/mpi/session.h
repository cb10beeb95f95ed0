#pragma once

#include "program/summariser/library.h"

/// What the parts of the MPI model share.
namespace partypes::summariser {

using mpi::HandleKind;
using mpi::Role;
using mpi::Variant;

/// An MPI call, with its arguments by role.
struct Call {
  const mpi::Function* row = nullptr;
  const ir::Call* syntax = nullptr;
  std::vector<Term> arguments;

  [[nodiscard]] bool has(Role role) const { return row->has(role); }
  Term operator[](Role role) const { return arguments[*row->find(role)]; }
  [[nodiscard]] Term value_or(Role role, Term otherwise) const { return has(role) ? (*this)[role] : otherwise; }
  [[nodiscard]] const mpi::Parameter& parameter(Role role) const { return row->parameters[*row->find(role)]; }
  [[nodiscard]] ir::LayoutPtr pointee(Role role) const { return syntax->arguments[*row->find(role)].pointee; }
  [[nodiscard]] std::string name() const { return std::string(row->name); }
};

struct Datatype {
  /// `count` values of a basic type that lie one after another.
  struct Piece {
    const mpi::BasicType* type = nullptr;
    Integer offset = 0, count = 0;
  };
  /// The same where they are many or vary: it stands for one run at each value of its free variables that `exists`
  /// allows.
  struct Run {
    const mpi::BasicType* type = nullptr;
    Term offset, bytes;
    Term exists = truth(true);
  };
  /// `length` items of `type` at a displacement in bytes.
  struct Block;
  skeleton::Payload signature;           ///< Of one item.
  const mpi::BasicType* basic = nullptr; ///< Of all its values, if they have one type.
  std::vector<Piece> pieces;             ///< In the signature's order; empty unless they are few and constant.
  std::vector<Run> runs;                 ///< All values of one item; empty if nothing is known of them.
  Term lower, extent;
  Footprint footprint;            ///< Of one item.
  bool is_dense = false;          ///< Items are their values in order, without gaps.
  bool fits_extent = true;        ///< An item's values lie between its bounds, so items do not interleave.
  Term is_disjoint = truth(true); ///< No two entries of one item overlap, whatever its free variables are.
  Integer alignment = 1;
  std::vector<Block> fields;  ///< Of a type that was made from a short list of them but has no `pieces`.
  bool spans_objects = false; ///< Its displacements lead from one variable to others.

  [[nodiscard]] Term bytes() const { return signature.count * signature.element_bytes; }
};

struct Datatype::Block {
  Datatype type;
  Term length, displacement;
};

struct Group {
  Term size;
  Term world_rank; ///< Of the member whose rank in the group is `Symbols::peer`.
  Term rank_of;    ///< Of the process whose world rank is `Symbols::peer`; negative for none.
};

/// A communicator, window or file.
struct Team {
  struct Grid {
    std::vector<Term> dimensions, is_periodic;
  };
  struct Window {
    Term memory, bytes, unit;
    Slot is_fenced = 0, has_unfenced_transfer = 0, locked = 0;
    Slot accessed = 0, exposed = 0; ///< The groups of `MPI_Win_start` and `MPI_Win_post`, or 0.
    ObjectId tracker = 0;
  };

  skeleton::Communicator communicator;
  std::optional<Grid> grid;
  std::optional<Window> window;
  Term file_mode;
};

/// What one statement creates.
struct Handle {
  enum Life : std::uint8_t { absent, live, committed };
  HandleKind kind = HandleKind::none;
  Term value; ///< In a loop, a symbol of the counters, so that one from another iteration is not taken for it.
  Slot life = 0;
  int number = 0;
  std::string name;
  Location location;
  std::variant<std::monostate, Team, Group, Datatype, Term> meaning; ///< An operator's is its function.
};

/// Some items in memory.
struct Buffer {
  Term pointer, count;
  Datatype type;
  ir::LayoutPtr pointee;

  [[nodiscard]] Footprint footprint() const;
  [[nodiscard]] skeleton::Payload payload() const;
};

/// The runs of items that arrays of lengths and displacements describe.
struct Parts {
  Term number, index;
  Term length, start;           ///< Over `index`.
  bool starts_in_bytes = false; ///< Rather than in items.
};

/// Memory that a transfer uses until it completes.
struct Loan {
  Term pointer;
  Footprint footprint;
  Access access = Access::read;
};

struct Status {
  Term source, tag, bytes;
};

/// A statement that starts transfers. Its symbol's arguments are the rank, the counters, the status and the loans.
struct Site {
  std::optional<skeleton::StepId> step;
  const ir::Statement* statement = nullptr;
  bool was_emitted = false;
  std::size_t counters = 0;
  std::vector<Access> loans;
  std::set<ObjectId> trackers;
};

struct Session {
  enum Phase : std::uint8_t { before_init, running, finalized };
  struct Home {
    ObjectId tracker = 0;
    bool has_persistent = false, has_transient = false;
  };
  /// A wait, whose post may come later in the list.
  struct Awaited {
    skeleton::StepId wait = 0;
    std::uint32_t site = 0;
  };
  struct Persistent {
    Call call;
    std::vector<Term> counters;
  };

  struct Receive {
    Term pointer, source;
    std::vector<skeleton::Arrival> arrivals;
  };

  explicit Session(Machine& machine);

  Machine& m;
  Slot phase, attached, attached_in, buffered, locks;
  std::deque<Handle> handles;
  std::unordered_map<std::uint32_t, Handle*> handles_by_symbol;
  std::map<std::vector<std::pair<std::int64_t, Integer>>, Integer> mixed_signatures;
  std::unordered_map<std::uint32_t, Site> sites;
  std::unordered_map<std::uint32_t, Persistent> persistent;
  std::map<ObjectId, Home> homes;                   ///< The objects that hold requests.
  std::map<ObjectId, std::set<ObjectId>> borrowers; ///< For each object, the trackers of transfers that have used it.
  std::map<int, Team::Window> windows;              ///< By their handles' numbers.
  std::vector<Awaited> awaited;
  std::vector<skeleton::StepId> buffered_sends, lock_checks;
  std::vector<skeleton::StepId> exposure_checks; ///< Needed only in a program that takes a lock.
  bool has_lock = false, has_exclusive_lock = false, has_given_communicator = false;
  bool has_started_access = false, relies_on_order = false;
  std::optional<Receive> posting; ///< While its buffer is being checked.
};

// arguments.cpp
/// Whether the argument is this constant as written, and not merely equal to it; and its value where it is not.
std::pair<Term, Term> split_off(Session& s, Term argument, std::int64_t constant);
void check_count(Session& s, Term count, const std::string& what, Term where = truth(true));
void check_rank(Session& s, Term rank, Term size, const std::string& what);
/// A check that the verdict covers only where size and constants alone decide it.
void check_if_decided(Session& s, Term holds, Code code, std::string claim);
/// Lists, in place of a check, that buffers are large enough and do not overlap.
void assume_buffers_fit(Session& s);
/// That a file's offset is not negative, where size and constants alone decide it.
void check_offset(Session& s, Term offset);
/// Checks that each argument that points to a result, a handle or an array of known length has room for it.
void check_pointers(Session& s, const Call& call);
void check_not_null(Session& s, Term pointer, const std::string& what);
/// Stores a result, through a pointer that must not be null.
void put(Session& s, Term pointer, ir::Scalar type, Term value);
Term has_flag(Term mode, std::int64_t flag);
Term int_at(Session& s, Term array, Term index);
/// The `length` integers of an array, or nothing after a gap.
std::optional<std::vector<Term>> short_array(Session& s, const Call& call, Term array, Term length);
void put_status(Session& s, Term pointer, const Status& status);
void fill_outputs(Session& s, const Call& call);

// handles.cpp
ir::Scalar handle_type(const Session& s, HandleKind kind);
bool is_valid_handle(Session& s, Term value, HandleKind kind);
/// The one valid value among those that `value` selects, after checking that it is not another; null if there is none.
Term valid_handle(Session& s, Term value, HandleKind kind, Handle::Life needed = Handle::live);
Handle* created_handle(Session& s, Term value);
Handle& own_handle(Session& s, const Call& call);
/// A valid handle of which nothing is known, except that a communicator has all the ranks.
Term handle_from_caller(Session& s, const std::string& name, HandleKind kind);
/// Gives the program its `own_handle` where `exists`, and otherwise the null handle.
void publish(Session& s, const Call& call, Handle& handle, Term exists = truth(true), Handle::Life life = Handle::live);
/// Runs `before` for the handle that the call frees, then frees it.
void free_handle(Session& s, const Call& call, const std::function<void(Handle&)>& before = {});
Team team_of(Session& s, Term value, HandleKind kind = HandleKind::communicator);
/// Of whichever communicator, window or file the call has.
Team team_of(Session& s, const Call& call);
void compare_handles(Session& s, const Call& call);
void warn_of_leaks(Session& s);

// datatypes.cpp
Datatype datatype_of(Session& s, Term value, Handle::Life needed = Handle::committed);
/// Stands in for a datatype that is not known, or of which only `decided_by` is.
Datatype vague(Session& s, Term decided_by);
/// `count` copies of the runs, `stride` bytes from one to the next.
std::vector<Datatype::Run> repeated(Session& s, std::vector<Datatype::Run> runs, Term count, Term stride);
void datatype_call(Session& s, const Call& call);

// buffer_checks.cpp
/// The buffer's footprint or, if it has none, some that stand for all its runs.
std::vector<Footprint> reach_of(Session& s, const Buffer& buffer);
void check_type(Session& s, const Buffer& buffer, const Target& target);
/// Checks that, unless `is_empty`, the pointer leads to live memory that holds the footprint and allows the access.
void check_room(Session& s, Term pointer, const Footprint& footprint, Term is_empty, Access access);
/// Checks that the memory is there and is of the right type, and that a write would not reach any of it twice.
void check_buffer(Session& s, const Buffer& buffer, Access access);
/// Like `check_buffer`, and checks that the memory is not in flight.
void use(Session& s, const Buffer& buffer, Access access);
void use_parts(Session& s, const Buffer& buffer, Access access);
Term conflict(Session& s, const Target& target, const Footprint& footprint, const Loan& loan);
void check_apart(Session& s, const Loan& first, const Loan& second,
                 const std::string& claim = "the send and receive buffers do not overlap");

// buffers.cpp
/// After checking its count and datatype.
Buffer buffer_of(Session& s, const Call& call, Role pointer, Role count, Role type);
/// The buffer itself, or one for each field if it is a single item of a type that has `fields`.
std::vector<Buffer> parts_of(Session& s, const Buffer& buffer);
/// What a transfer of the buffer borrows where `exists`.
std::vector<Loan> loans_for(Session& s, const Buffer& buffer, Access access, Term exists);
/// Reads the message that the buffer makes, from `start` bytes on.
Layer::Reader outgoing(Session& s, const Buffer& buffer, Term start);
skeleton::Content content_of(Session& s, const Buffer& buffer, Term start = number(0));
/// What a step takes in.
struct Incoming {
  std::vector<skeleton::Arrival> arrivals;
  std::function<Term(Term from, Term offset, ir::Scalar type)> read;
  Term identity;
};
Incoming incoming(Session& s, const Buffer& buffer, Term who, Traits::Source source = Traits::Source::arrival);
/// What `read` gives, as the new content of the buffer.
const Layer* arriving(Session& s, const Buffer& buffer, Term identity, Layer::Reader read);
/// Writes the first `bytes` of the part from local rank 0.
void deliver(Session& s, const Buffer& buffer, const Incoming& data, Term bytes);
/// Makes what `footprint` spans an unknown function of `identity` and of what was there.
void scramble(Session& s, const Buffer& buffer, const Footprint& footprint, Term identity);

// packing.cpp
/// Reading this type from packed memory gives the datatype that was packed there, and the place within its value.
inline constexpr ir::Scalar packed_mark{ir::Scalar::Kind::opaque, 1};
void packing_call(Session& s, const Call& call);

// overlaps.cpp: conditions that are to hold for all values of their free variables.
Term share_a_byte(Session& s, const Footprint& a, const Footprint& b);
/// That `count` items, `stride` bytes from one to the next, have no byte in common.
Term copies_apart(Session& s, const Datatype& type, Term count, Term stride);
/// That no two entries of `count` items overlap.
Term entries_apart(Session& s, const Datatype& type, Term count);
/// That no two of the blocks overlap. `pieces` are theirs, if they have any.
Term blocks_apart(Session& s, std::span<const Datatype::Block> blocks, std::span<const Datatype::Piece> pieces);
Term parts_apart(Session& s, const Datatype& type, const Parts& parts);

// requests.cpp
/// Waits at once for a step that was just emitted under `condition`, if it was.
void wait_for(Session& s, std::optional<skeleton::StepId> step, Term condition = truth(true));
/// A rank that holds a lock may keep others from it, so it must not wait for them.
void check_unlocked(Session& s, Term condition);
void emit_wait(Session& s, skeleton::Wait wait, Term condition, std::optional<std::uint32_t> site = {});
/// A term for a transfer that the current statement starts.
Term transfer(Session& s, ObjectId tracker, std::optional<skeleton::StepId> step, Status status,
              std::span<const Loan> loans);
/// Null unless the term is one that `transfer` gave.
const Site* site_of(const Session& s, Term transfer);
Status status_of(const Site& site, Term transfer);
Status empty_status();
ObjectId add_tracker(Session& s, std::string name);
void set_slot(Session& s, ObjectId tracker, Term offset, Term guard, Term value);
void start_request(Session& s, const Call& call, std::optional<skeleton::StepId> step, const Status& status,
                   std::span<const Loan> loans);
void request_call(Session& s, const Call& call);
void make_persistent(Session& s, const Call& call);
void check_not_in_flight(Session& s, const Target& target, const Footprint& footprint, Access access);
void check_all_complete(Session& s);
void link_waits(Session& s);
/// The exact places that a pointer to requests may name, with their homes.
std::vector<std::pair<Target, Session::Home*>> request_places(Session& s, Term pointer, Term length = number(1));
Term is_persistent(Session& s, Term request);

// completion.cpp
/// Whether a polling call finds what it looks for.
Term poll(Session& s, const Call& call);
void completion_call(Session& s, const Call& call);

// reductions.cpp
/// Checks an operator against a datatype, and gives the term that must agree.
Term operator_of(Session& s, Term op, Term datatype, const Datatype& type, bool is_one_sided = false);
void operator_call(Session& s, const Call& call);
/// What holds once an allreduce of one item has given `data`.
Term known_of_reduction(Session& s, const skeleton::Collective& call, const Datatype& type, const Incoming& data);

// messages.cpp, collectives.cpp and so on
void check_envelope(Session& s, const Call& call, const Team& team, Role peer);
void message_call(Session& s, Call call);
void wait_for_buffered_sends(Session& s, bool in_this_iteration);
void collective_call(Session& s, const Call& call);
/// A collective that moves none of the program's data.
std::optional<skeleton::StepId> post_collective(Session& s, const Team& team, std::vector<Term> agree = {});
void synchronise(Session& s, const Team& team, std::vector<Term> agree = {});
/// The collective that creates the call's `own_handle`, as a team like `parent`.
Team derive(Session& s, const Call& call, const Team& parent, std::vector<Term> agree = {});
void publish_team(Session& s, const Call& call, const Team& parent, const Team& made);
void communicator_call(Session& s, const Call& call);
/// `made` with the terms of the groups that equal colours give, ordered by key.
void split(Session& s, const skeleton::Communicator& parent, Term colour, Term key, skeleton::Communicator& made);
Group group_of(Session& s, Term value);
Group group_of(Session& s, const Team& team);
void publish_group(Session& s, const Call& call, const Group& group);
void group_call(Session& s, const Call& call);
void topology_call(Session& s, const Call& call);
void file_call(Session& s, const Call& call);
void check_windows_idle(Session& s);
/// `MPI_Win_start` need not wait as its model does, so no wildcard or ready send may rest on the order that it gives.
void refuse_order_from_epochs(Session& s);
void neighbourhood_call(Session& s, const Call& call);
/// The local rank that lies `distance` along an axis of the grid, or `MPI_PROC_NULL`.
Term neighbour(const Team& team, std::size_t axis, Term distance);
void window_call(Session& s, const Call& call);
void one_sided_call(Session& s, const Call& call);

/// `term`, which is over `Symbols::peer`, at `value`.
Term at_peer(const Session& s, Term term, Term value);
void unsupported(Session& s, const Call& call, const std::string& how = {});

} // namespace partypes::summariser
