#pragma once

#include "logic/term_map.h"
#include "program/summariser/state.h"

#include <deque>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace partypes::summariser {

inline constexpr Integer unbounded = Integer{1} << 100;

/// Inclusive.
struct Range {
  Integer low = -unbounded;
  Integer high = unbounded;

  [[nodiscard]] bool contains(const Range& other) const { return low <= other.low && other.high <= high; }
  [[nodiscard]] Range meet(const Range& other) const { return {std::max(low, other.low), std::min(high, other.high)}; }
  [[nodiscard]] Range join(const Range& other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
};

/// Unbounded unless the type is an integer.
Range range_of(ir::Scalar type);

/// Where a pointer with no closed form may point. Only grows.
struct Pointees {
  std::set<ObjectId> objects;
  bool is_wild = false; ///< Also into any object that was lost track of.

  void add(const Pointees& more) {
    objects.insert(more.objects.begin(), more.objects.end());
    is_wild = is_wild || more.is_wild;
  }
};

struct Traits {
  enum class Source : std::uint8_t {
    exact,       ///< Decided by its arguments, like the rank or a loop counter.
    opaque,      ///< Has no closed form.
    unset,       ///< Was never given a value.
    input,       ///< Made from input.
    arrival,     ///< The proof defines it.
    placeholder, ///< Stands for state at the head of a loop that is being analysed.
  };
  Source source = Source::opaque;
  Range range;                        ///< Of its values in real runs.
  std::optional<ObjectId> base_of;    ///< It is the address of this object.
  std::shared_ptr<Pointees> pointees; ///< It is any other pointer.
  bool is_index = false;              ///< A variable for which something may be substituted.
  bool is_from_input = false;         ///< Of an arrival that the proof may leave undefined.
  bool was_read = false;              ///< Of an arrival: something has looked at the data.
  std::vector<Term> causes; ///< Of a value with no closed form: a few of the unknown values that it is made from.
};

/// Makes symbols, and remembers what each stands for.
class Symbols {
public:
  Symbols();

  Term rank, size, peer;

  /// Tells the solver nothing of it.
  Symbol make(std::string name, Traits traits);
  /// Also states its range as an axiom.
  Symbol make_bounded(std::string name, std::size_t arity, Traits traits);
  /// An application of the one function of this name, type and arity.
  Term apply(const std::string& name, ir::Scalar type, std::vector<Term> arguments);
  /// The one symbol of this name, which `create` makes at first use.
  Symbol shared(const std::string& name, const std::function<Symbol()>& create);
  /// A variable for "every value in this range", which the user of it must guard.
  Term index(std::string name, Range range = {});
  /// Variables for the parameters of an axiom.
  std::vector<Term> parameters(std::size_t arity);

  [[nodiscard]] const Traits& traits(Symbol symbol) const;
  Traits& traits(Symbol symbol);
  /// Whether `term` applies a symbol from this source.
  [[nodiscard]] bool uses(Term term, Traits::Source source) const;

  [[nodiscard]] bool is_unset(Term term) const {
    return term.kind() == Kind::apply && traits(term.symbol()).source == Traits::Source::unset;
  }

  bool holds_pointer(Term term);
  Pointees pointees_of(Term pointer);

  /// Values that depend on the rank only through `leader` are uniform within a communicator.
  void add_leader(Term leader) { leaders_.insert(leader); }
  [[nodiscard]] bool is_leader(Term term) const { return leaders_.contains(term); }

private:
  std::deque<Traits> traits_; ///< By the symbols' ids.
  std::unordered_map<std::string, Symbol> shared_;
  std::vector<Term> parameters_;
  logic::TermSet leaders_;
  logic::TermMap<bool> pointers_;
};

/// What some terms depend on, for a symbol that is to stand for them.
class Dependence {
public:
  explicit Dependence(const Symbols& symbols) : symbols_(symbols) {}

  /// If set, is asked of each subterm, and may add the terms that decide it in its place.
  std::function<bool(Term, std::vector<Term>&)> expand;
  /// If set, says which leaders may be arguments.
  std::function<bool(Term)> is_fixed;
  std::vector<Term> variables; ///< Other than the rank.
  bool takes_rank = false;

  void add(Term term);
  /// `given`, for a symbol that stands for the terms.
  [[nodiscard]] Traits traits(Traits given) const;
  /// The rank if it is needed, or else the leaders and placeholders; then `rest`.
  [[nodiscard]] std::vector<Term> arguments(std::span<const Term> rest) const;

private:
  void add_cause(Term term, const Traits& traits);

  const Symbols& symbols_;
  logic::TermSet seen_;
  bool has_input_ = false;
  std::vector<Term> atoms_, causes_;
};

/// `first`, then `rest`.
std::vector<Term> prefixed(Term first, std::span<const Term> rest);

/// One of the values among which a term selects.
struct Arm {
  Term condition, value;
};
/// Whether more than `limit` selects are nested at the top of `term`.
bool has_many_choices(Term term, std::size_t limit);
/// The distinct leaves of nested selects, with disjoint conditions.
std::vector<Arm> arms_of(Term term);
/// `term` with `change` applied to each of those leaves.
Term map_arms(Term term, const std::function<Term(Term)>& change);

/// `term` without the choices that the choices around them decide.
Term pruned(Term term);
/// `term` where none of the leaves that `drops` picks is selected; `term` itself if that leaves none.
Term without_arms(Term term, const std::function<bool(Term)>& drops);

} // namespace partypes::summariser
