#pragma once

#include "program/summariser/abridger.h"

#include <deque>

namespace partypes::summariser {

/// The content of one object at one time. Immutable, and evaluated only where it is read.
class Layer {
public:
  using Reader = std::function<Term(Term offset, ir::Scalar type)>;
  using Identifier = std::function<Term()>;

  Layer(Abridger& abridger, Reader reader, Identifier identifier)
      : abridger_(abridger), reader_(std::move(reader)), identifier_(std::move(identifier)) {}

  Term read(Term offset, ir::Scalar type) const;
  /// Stands for the whole content: it mentions all that the content depends on, and equal terms mean equal contents.
  Term identity() const;

private:
  friend class Memory;

  Abridger& abridger_;
  Reader reader_;
  Identifier identifier_;
  std::size_t depth_ = 0;
  const Layer* below_ = nullptr; ///< If set, this layer differs from it only within `changed_`.
  Range changed_;
  mutable Term identity_;
  mutable llvm::SmallDenseMap<std::uint64_t, Term, 2> reads_;
};

struct Object {
  std::string name;
  Term base;
  Term bytes; ///< Null if unknown.
  ir::LayoutPtr layout;
  const Layer* initial = nullptr;
  std::optional<ir::FunctionId> function; ///< The function that it is,
  std::optional<ir::FunctionId> local_of; ///< or whose frame it lies in.
  bool is_heap = false;                   ///< Then `layout` is that of each element.
  /// Allocated in a loop. Only the allocation that `base` names is tracked; the content of the others is unknown.
  bool is_family = false;
  bool is_constant = false;
  std::optional<Slot> is_freed;    ///< Of heap memory that some statement frees: a ghost, which is 1 once it has.
  std::size_t named_at = SIZE_MAX; ///< Of heap memory: the depth of the call whose variable it is named after.
  bool is_volatile = false;        ///< May change at any time, like a window.
  bool is_lost = false;            ///< A wild pointer may point to it.
  bool is_tracker = false;         ///< A ghost: for each place that can hold a request, the one in flight there, or 0.
  std::set<Integer> slots;         ///< Of a tracker: the fixed places that have been used,
  bool has_moving_slots = false;   ///< and whether any others have.
  std::shared_ptr<Pointees> holds = std::make_shared<Pointees>(); ///< Where pointers ever stored in it point.
};

/// One of the places to which a pointer may point.
struct Target {
  enum class Kind : std::uint8_t {
    exact,
    some_instance, ///< Of a family.
    constant,      ///< Null or one of MPI's special pointers; `offset` is its value.
    wild,
  };
  Kind kind = Kind::exact;
  Term guard;
  ObjectId object = 0;
  Term offset;
  Term base; ///< Null unless the pointer is known to come from this one.

  [[nodiscard]] bool has_object() const { return kind == Kind::exact || kind == Kind::some_instance; }
};

/// Whether a store of one type can change what a load of the other gives, under C's aliasing rules.
bool may_alias(const Object& object, std::optional<ir::Scalar> stored, ir::Scalar loaded);
/// Whether `a_bytes` from `a` and `b_bytes` from `b` have a byte in common. Neither is empty.
Term overlaps(Term a, Term a_bytes, Term b, Term b_bytes);

/// The objects, the layers of their contents, and what pointers mean.
class Memory {
public:
  Memory(Symbols& symbols, Ranges& ranges, Abridger& abridger);

  /// `counters` are those of the loops in which it is allocated.
  ObjectId add(Object object, std::span<const Term> counters = {});
  /// Names the current instance of a family.
  void rebase(ObjectId id, std::vector<Term> counters);
  Object& operator[](ObjectId id) { return objects_[id]; }
  [[nodiscard]] ObjectId count() const { return static_cast<ObjectId>(objects_.size()); }
  const Layer* content(const State& state, ObjectId id);

  std::vector<Target> targets(Term pointer);
  Term offset_of(Term pointer);
  Term equal(Term a, Term b);
  /// Resolves the questions that `targets` asked of a pointer which has since got a closed form.
  Term resolve(Term term);

  void include(Pointees& pointees, const Pointees& more);
  /// `id` now holds pointers to these.
  void hold(ObjectId id, const Pointees& pointees);
  void lose(const Pointees& pointees);
  /// The objects in `pointees` and all that they lead to.
  std::set<ObjectId> reachable(const Pointees& pointees);
  /// Counts what has been learnt for all times at once. A loop's analysis is repeated until it stays the same.
  [[nodiscard]] std::size_t version() const { return version_; }
  void note_growth() { ++version_; }

  const Layer* make(Layer::Reader reader, Layer::Identifier identifier);
  const Layer* filled(Term byte);
  const Layer* text(std::string bytes);
  /// An unknown function of `identity`.
  const Layer* opaque(ObjectId id, Term identity);
  Term opaque_read(ObjectId id, Term identity, Term offset, ir::Scalar type);
  const Layer* shifted(const Layer* layer, Term by);
  const Layer* mapped(const Layer* layer, std::function<Term(Term)> change);
  const Layer* choice(Term condition, const Layer* then, const Layer* otherwise);
  const Layer* with_scalar(ObjectId id, const Layer* below, Term offset, ir::Scalar type, Term value);
  /// `source` is read from its start. With a `type`, loads that cannot alias it are unchanged.
  const Layer* with_range(ObjectId id, const Layer* below, Term offset, Term bytes, const Layer* source,
                          std::optional<ir::Scalar> type);

private:
  Layer* over(ObjectId id, const Layer* below, Term offset, Term bytes);
  Term reinterpret(ObjectId id, Term value, ir::Scalar from, ir::Scalar to, Term offset);

  void add_targets(Term pointer, Term guard, Term offset, std::vector<Target>& targets);
  void add_candidates(Term pointer, Term guard, Term offset, std::vector<Target>& targets);

  Symbols& symbols_;
  Ranges& ranges_;
  Abridger& abridger_;
  Symbol object_of_, offset_in_;
  std::deque<Object> objects_;
  std::deque<Layer> layers_;

  std::size_t version_ = 0;
};

} // namespace partypes::summariser
