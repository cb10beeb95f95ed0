#pragma once

#include "logic/solver.h"
#include "program/skeleton.h"
#include "program/summariser/arithmetic.h"
#include "program/summariser/recurrence.h"

namespace partypes::summariser {

/// The bytes `offset + i` for `0 <= i < bytes`; with a `stride`, only those where `i % stride < block`.
struct Footprint {
  Term offset, bytes; ///< Both null for anywhere.
  Term block, stride;
};

enum class Access : std::uint8_t { read, write };

/// One symbolic rank: its state, the paths that have left it, and the skeleton that it has written so far.
class Machine {
public:
  using Action = decltype(skeleton::Step::action);
  using ContextId = std::uint32_t;

  /// Where a path has jumped to.
  struct Destination {
    enum class Kind : std::uint8_t { label, function, process };
    Kind kind = Kind::label;
    ir::Label label = 0;

    bool operator==(const Destination&) const = default;
  };
  struct Exit {
    Destination destination;
    State state;
    Term value;
    std::size_t steps_before = 0, writes_before = 0;
  };
  /// The start of a construct, to whose guard the paths inside it come back.
  struct Mark {
    std::size_t depth = 0, exits = 0;
    Term guard, known;
  };
  /// What was run, whether or not it was emitted. Loops read it to decide how to treat their bodies.
  struct Tally {
    std::size_t steps = 0;         ///< Other than facts.
    std::size_t communication = 0; ///< Posts, collectives and waits that are not polls.
    std::size_t polls = 0;
    std::vector<Term> table_indices; ///< Terms that would do much better as constants.
    std::vector<Write> writes;
  };
  /// What a polling call is taken to find.
  enum class Polls : std::uint8_t { anything, nothing, success };
  /// Where execution is. Copied and restored around calls and loops.
  struct Place {
    const ir::Statement* statement = nullptr;
    const ir::Function* function = nullptr;
    const mpi::Function* mpi = nullptr;
    std::size_t depth = 0; ///< Of calls.
    std::vector<skeleton::Frame> frames;
    std::vector<Term> counters; ///< Of the frames that were not unrolled.
    ContextId context = 0;
    bool is_emitting = true; ///< False while a loop is analysed.
    bool may_spin = false;   ///< In a loop that a poll's result may keep running.
    Polls polls = Polls::anything;
  };

  Machine(const ir::Program& program, logic::Solver& solver, const Budget& budget);

  const ir::Program& program;
  logic::Solver& solver;
  const std::shared_ptr<World> world;
  Symbols& symbols;
  Ranges& ranges;
  Memory& memory;
  skeleton::Skeleton skeleton;
  State state;
  Place place;
  Tally tally;
  std::vector<Exit> exits;
  std::vector<std::size_t> activations; ///< For each function, how many calls of it are under way.
  std::size_t work = 0;
  /// Told of each access to an object, to check it against the transfers in flight.
  std::function<void(const Target&, const Footprint&, Access)> on_access;

  // Control: machine.cpp.
  void spend(std::size_t amount);
  /// Notes that the current statement calls a function with a body.
  void descend();
  /// Makes the context that of a call, iteration or case within the current statement.
  void enter(std::int64_t which);
  [[nodiscard]] Mark mark() const;
  void branch(Term condition, const std::function<void()>& then, const std::function<void()>& otherwise);
  void when(Term condition, const std::function<void()>& then);
  void leave(Destination destination, Term value = {});
  /// Merges the paths that left for `destination` since `start` into the state, and returns their value.
  Term join(const Mark& start, std::optional<Destination> destination);
  /// Ends the job here.
  void abort();

  // Terms.
  [[nodiscard]] Term context() const { return state.guard && state.known; }
  Term tidy(Term term) { return ranges.tidy(term, state.guard); }
  /// Drops the outer selects that the guard decides.
  [[nodiscard]] Term peel(Term term) const;
  Arithmetic arithmetic() { return {symbols, ranges, context()}; }
  bool proves(Term goal);
  /// The symbol of this name for the current statement: the same one in each pass over a loop. In "a#b", `a` is
  /// the name shown and `b` the one that counts.
  Symbol own_symbol(const std::string& name, std::size_t arity, Traits traits);
  /// The statement's own value of this name, which may differ between ranks and iterations.
  Term varying(const std::string& name, ir::Scalar type, Traits traits, const std::string& why);
  /// Like `varying`, but new at each call.
  Term unknown(ir::Scalar type);

  // Variables.
  Slot add_ghost(std::string name, ir::Scalar type = long_type);
  [[nodiscard]] ir::Scalar type_of(Slot slot) const;
  [[nodiscard]] Shape::Variable describe(Slot slot);
  Term get(Slot slot);
  void set(Slot slot, Term value) { state.variables.set(slot, world->abridger.value(value, type_of(slot))); }

  // The skeleton.
  /// Null unless the step was added.
  std::optional<skeleton::StepId> emit(Action action, Term condition = truth(true));
  void check(Term holds, Code code, std::string claim, std::function<std::optional<std::string>()> excuse = {});
  void fact(Term holds, skeleton::Fact::Reason reason = skeleton::Fact::Reason::derived);
  /// Keeps the bounds in a condition that holds from here on.
  void learn(Term holds);
  void gap(const std::string& message, std::string help);
  void assume(const std::string& assumption);
  [[nodiscard]] Location location() const;
  [[nodiscard]] ir::FunctionId id_of(const ir::Function& function) const {
    return static_cast<ir::FunctionId>(&function - program.functions.data());
  }

  // Memory: accesses.cpp.
  ObjectId object_of(ir::VariableId variable);
  /// Ends the life of a local, whose function returns.
  void discard(ir::VariableId variable);
  ObjectId object_of_function(ir::FunctionId function);
  /// The current statement's own heap object, with indeterminate content.
  ObjectId allocate(const std::string& name, Term bytes);
  /// Frees heap memory.
  void release(Term pointer);
  /// Whether the target is known to be memory that has been freed, or a local of a function that has returned.
  Term has_ended(const Target& target);
  /// Calls heap memory after the outermost variable that is seen to point to its start.
  void name_after(Term pointer, const std::function<std::string()>& name);
  const Layer* indeterminate(ObjectId id);
  /// The targets that the guard does not rule out.
  std::vector<Target> targets(Term pointer);
  Term load(Term pointer, ir::Scalar type);
  /// Like `load`, for a model's own reads, of which `on_access` is not told.
  Term peek(Term pointer, ir::Scalar type);
  void store(Term pointer, ir::Scalar type, Term value);
  void touch(Term pointer, Footprint footprint, Access access);
  /// The memory from `pointer` on, as it is now.
  const Layer* view(Term pointer);
  /// The identity of that memory.
  Term identity_at(Term pointer) { return view(pointer)->identity(); }
  void write(Term pointer, Term bytes, const Layer* source, std::optional<ir::Scalar> type = {});
  void copy(Term to, Term from, Term bytes);
  /// Fills `bytes`, or if that is null the rest of the object, with an unknown function of `identity`.
  void havoc(Term pointer, Term bytes, Term identity, std::optional<ir::Scalar> type = {});
  /// Like `havoc`, to the end of the array of characters that `pointer` points into.
  void havoc_text(Term pointer, Term identity);
  /// Changes any part of the objects that `pointer` points into.
  void havoc_around(Term pointer, Term identity, std::optional<ir::Scalar> type);
  void havoc_object(ObjectId id, Term guard, Term identity, std::optional<ir::Scalar> type);
  /// Offsets that cover a tracker's slots: constants, or one over a free variable.
  std::vector<Term> slots_of(ObjectId tracker);
  /// Replaces an object's content where `write.guard` holds.
  void update(Write write, const Layer* content);

private:
  using OwnKey = std::tuple<ContextId, const ir::Statement*, std::string>;
  using VariableKey = std::pair<ir::VariableId, std::size_t>; ///< With the depth of its function's recursion.

  void merge(State& into, Term condition, const State& other);
  void restore(const Mark& start, bool keeps_bounds);
  [[nodiscard]] std::vector<Note> call_stack() const;
  [[nodiscard]] VariableKey key_of(ir::VariableId variable) const;
  std::vector<ObjectId> lost_objects();
  const Layer* view_of(const Target& target);
  void write_unplaced(const Target& target, std::optional<ir::Scalar> type);

  std::map<std::tuple<ContextId, const ir::Statement*, std::int64_t>, ContextId> contexts_;
  std::map<OwnKey, Symbol> own_symbols_;
  std::map<OwnKey, ObjectId> allocations_;
  std::map<VariableKey, ObjectId> variables_;
  std::unordered_map<ir::FunctionId, ObjectId> functions_;
  std::unordered_map<Slot, Term> unset_;
  std::vector<Shape::Variable> ghosts_;
  std::size_t examined_gaps_ = 0;
  std::vector<Note> callers_; ///< Outermost first; those past `Place::depth` are stale.
  Term any_slot_ = symbols.index("slot");
  std::shared_ptr<Pointees> anywhere_ = std::make_shared<Pointees>(Pointees{.is_wild = true});
};

/// Restores the machine's place when it goes out of scope.
class Excursion {
public:
  explicit Excursion(Machine& machine) : machine_(machine), saved_(machine.place) {}
  ~Excursion() { machine_.place = std::move(saved_); }
  Excursion(const Excursion&) = delete;
  Excursion& operator=(const Excursion&) = delete;

private:
  Machine& machine_;
  Machine::Place saved_;
};

} // namespace partypes::summariser
