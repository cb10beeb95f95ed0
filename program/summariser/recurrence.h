#pragma once

#include "program/skeleton.h"
#include "program/summariser/world.h"

namespace partypes::summariser {

/// What a loop is guessed to carry from one iteration to the next. It grows until a pass over the body confirms it.
struct Shape {
  struct Variable {
    std::string name;
    ir::Scalar type;
    Term unset; ///< Its value where the state has none.
    std::shared_ptr<Pointees> pointees;
  };
  struct Region {
    Range bytes;
    std::optional<ir::Scalar> type;
  };
  std::map<Slot, Variable> variables;
  std::map<ObjectId, std::vector<Region>> objects;
  std::map<std::pair<ObjectId, Integer>, std::shared_ptr<Pointees>> pointers; ///< Those at fixed places in memory.
};

/// The state at the head of a loop as a function of its counter.
///
/// The body is run once from `placeholders()`, and `finish` takes the state in which it comes round again. Each
/// placeholder then gets, when first needed, a closed form or else a symbol of just what it depends on.
class Recurrence {
public:
  /// `counters` ends with this loop's own.
  Recurrence(World& world, State entry, Shape& shape, std::vector<Term> counters, Location location);

  State placeholders();
  /// Lets each pointer in memory that the pass has read point to what it does in `end`.
  void widen_pointers(const State& end);
  /// `continues` is the path from the head to `end`. Of `writes`, the first `early` may precede an exit.
  void finish(State end, Term continues, std::vector<Write> writes, std::size_t early);

  /// `term` without this loop's placeholders.
  Term close(Term term);
  /// Closes a test of the loop, for which it may make guesses.
  Term close_test(Term test);
  /// `continues`, in closed form, holds of every iteration whose effects reach the head.
  void passes(Term continues) { passing_ = continues; }
  /// Each guessed value's name, and whether it is right again in `end`, which was reached from `head()`.
  std::vector<std::pair<std::string, Term>> guesses_hold(const State& end);
  State head();
  /// A state of the analysed pass, in iteration `counter`.
  State at(const State& state, Term counter);
  /// What iterations 0 to `last` may write, as an outer loop sees it.
  std::vector<Write> writes_until(Term last);
  /// A symbol for a value that `term`'s values in all iterations decide, and the arguments that it needs.
  std::pair<Symbol, std::vector<Term>> decided_by(Term term, std::string name, Range range);
  /// The program's variable that changes by a closed form and that `term` tests, with its value.
  std::pair<std::string, Term> induction_variable(Term term);
  std::vector<skeleton::Loop::Carried> carried_integers();
  /// The trackers whose `head()` is a guess, which the caller must check by induction.
  std::vector<ObjectId> guessed_trackers();

private:
  /// A scalar that the loop carries, or the identity of a whole object.
  struct Cell {
    std::string name;
    ir::Scalar type;
    Term placeholder, initial;
    std::function<Term(const State&)> read_in;
    std::shared_ptr<Pointees> pointees;
    bool is_tracker = false;
    std::optional<std::pair<ObjectId, Integer>> place; ///< Of a scalar in memory.
    Term update, closed;
    Term fallback, unknown; ///< Where it has no closed form: its value, and the symbol in that.
    bool is_solving = false;
    bool is_guess = false;
  };
  /// Writes that fill an array without gaps, each where a counter points that is then advanced.
  struct Appending {
    Cell* cursor = nullptr;
    Term start; ///< Of this iteration's part.
    ir::Scalar type;
  };
  struct Array {
    Cell* identity = nullptr;
    std::optional<std::optional<Appending>> appending;
    std::optional<bool> stays_natural;
    std::map<std::tuple<Integer, ir::Scalar::Kind, int>, Cell*> cells;
    std::map<std::pair<ir::Scalar::Kind, int>, Symbol> elements;
    std::optional<std::vector<Write>> writes; ///< In closed form.
    const Layer* head = nullptr;
    Term own_window; ///< While a fill's value is being found: where this iteration's part starts,
    Integer window_bytes = 0;
    bool is_reading = false;
  };
  /// An iteration that may have written a place, and what it left there.
  struct Visit {
    Term happened, iteration, value;
  };

  // recurrence.cpp
  Cell& add_cell(Cell cell);
  Term update_of(Cell& cell);
  Term close(Term term, const Cell* kept);
  Term solve(Cell& cell);
  Dependence dependence_of(Term term);
  /// A new value for each iteration, which depends only on what `term` does.
  Term varying_with(Term term, const std::string& name, Traits traits);
  Term unknown(Cell& cell, Range range);
  [[nodiscard]] bool is_invariant(Term term) const { return !mentions(term, counter_); }
  [[nodiscard]] Term in_iteration(Term term, Term counter) const { return substitute(term, {{counter_, counter}}); }

  // closed_forms.cpp
  Term closed_form(Cell& cell, Term update);
  Term settling(const Cell& cell, Term update);
  Term accumulating(const Cell& cell, Term update);
  Term scaling(const Cell& cell, Term update);
  Term rotating(Cell& cell);
  Term fallback(Cell& cell, Term update);
  Term echoed(Cell& cell, Term update);
  Term one_of_few(Cell& cell, Term update);
  Term bounded_unknown(Cell& cell, Term update);
  void add_divisibility(const Cell& cell, Term update);

  // carried_arrays.cpp
  const Layer* placeholder_layer(ObjectId id);
  const Layer* head_layer(ObjectId id);
  Cell& cell_at(ObjectId id, Integer offset, ir::Scalar type);
  Term element_at(ObjectId id, Term offset, ir::Scalar type);
  Write closed_write(const Write& write);
  const std::vector<Write>& writes_to(ObjectId id);
  Term read_head(ObjectId id, Term offset, ir::Scalar type);
  Term read_moving(ObjectId id, std::span<const Write> writes, Term offset, ir::Scalar type);
  Term read_unknown(ObjectId id, Term offset, ir::Scalar type);
  Term read_filled(ObjectId id, std::span<const Write> writes, Term offset, ir::Scalar type);
  Term read_cycled(ObjectId id, std::span<const Write> writes, Term offset, ir::Scalar type);
  Term read_drained(ObjectId id, const Write& write, Term offset, ir::Scalar type);
  Visit visit_of(ObjectId id, Term start, Integer stride, Term offset, ir::Scalar type, Term guard);
  bool is_drain(std::span<const Write> writes);
  bool is_exact(ObjectId id);

  // array_patterns.cpp
  std::optional<Appending> find_appending(ObjectId id);
  const std::optional<Appending>& appending(ObjectId id);
  Term read_appended(ObjectId id, Term offset, ir::Scalar type);
  Term running_sum(ObjectId id, ir::Scalar type);
  Term read_natural(ObjectId id, Term offset, ir::Scalar type);

  World& world_;
  State entry_, end_;
  Shape shape_;
  Shape* growing_; ///< The caller's, until `finish`.
  std::vector<Term> counters_;
  Term counter_, continues_;
  Term passing_ = truth(true);
  Term other_counter_, residue_; ///< Variables: another iteration, and a place within an iteration's part.
  Location location_;
  std::vector<Write> writes_;
  std::size_t early_writes_ = 0;
  std::deque<Cell> cells_;
  std::vector<Cell*> guessed_;
  std::unordered_map<Term, Term> choices_;             ///< For `one_of_few`, by how an iteration chooses.
  std::map<Cell*, std::pair<Term, Term>> appended_at_; ///< For each cursor: the iteration and place, over `residue_`.
  bool may_guess_ = false;
  std::map<Slot, Cell*> variables_;
  std::map<ObjectId, Array> arrays_;
  llvm::DenseMap<Term, Cell*> by_placeholder_;
  std::unordered_map<std::uint32_t, std::pair<ObjectId, ir::Scalar>> by_element_;
};

} // namespace partypes::summariser
