#include "logic/sampler.h"

#include "logic/evaluate.h"
#include "logic/linear.h"
#include "logic/traversal.h"

#include <algorithm>
#include <random>

namespace partypes::logic {
namespace {

constexpr std::size_t most_subterms = 3000;
constexpr int moves_per_start = 40;
/// Z3 is slower on operations that need lemmas, so the search is worth more there.
constexpr int linear_starts = 2, nonlinear_starts = 14;
constexpr int small_values = 5;
/// Over all moves of a search, so that a large query gets fewer starts.
constexpr std::size_t most_evaluations = 120'000;

} // namespace

/// Each move takes a condition that fails and passes the wish that it hold down one path to an unknown.
class Sampler::Search {
public:
  explicit Search(Sampler& sampler) : sampler_(sampler) {}

  /// False if the query is too large.
  bool prepare(std::span<const Term> conditions, std::span<const Term> wanted) {
    pending_.assign(conditions.begin(), conditions.end());
    for (const Term term : wanted)
      add(term);
    while (!pending_.empty() && !is_full()) {
      const Term condition = pending_.back();
      pending_.pop_back();
      for (const Term conjunct : conjuncts(condition)) {
        add(conjunct);
        if (!is_full()) goals_.push_back(index_.at(conjunct));
      }
    }
    return !is_full();
  }

  bool run() {
    const bool is_linear = std::ranges::none_of(cells_, is_abstracted, &Cell::term);
    const int affordable = static_cast<int>(most_evaluations / moves_per_start / (cells_.size() + 1));
    for (int start = 0; start < std::min(affordable, is_linear ? linear_starts : nonlinear_starts); ++start) {
      for (Cell& cell : cells_) {
        if (cell.term.kind() != Kind::apply) continue;
        const auto last = sampler_.last_point_.find(cell.term);
        const bool keeps = last != sampler_.last_point_.end() && (start == 0 || (start % 2 == 0 && pick(4) != 0));
        cell.guess = keeps ? last->second : pick(cell.term.sort() == Sort::boolean ? 2 : 2 + start % small_values);
      }
      for (int move = 0; move < moves_per_start && evaluate(); ++move) {
        const auto failed = any_other_than(goals_, 1);
        if (!failed) {
          for (const Cell& cell : cells_)
            if (cell.term.kind() == Kind::apply) sampler_.last_point_[cell.term] = cell.value;
          return true;
        }
        for (std::optional<Wish> wish = Wish{*failed, 1}; wish && magnitude(wish->value) < largest_wish;)
          wish = pass_on(*wish);
      }
    }
    return false;
  }

  [[nodiscard]] Integer value_of(Term term) const { return cells_[index_.at(term)].value; }

private:
  using Index = std::uint32_t;
  struct Cell {
    Term term;
    llvm::SmallVector<Index, 4> operands;
    Integer value = 0;
    Integer guess = 0;
    std::optional<Index> previous_application; ///< Of the same symbol.
    Index source = 0; ///< The application whose guess this one takes: the first with equal arguments.
  };
  struct Wish {
    Index cell = 0;
    Integer value = 0;
  };
  /// Keeps the arithmetic on wishes far from overflow.
  static constexpr Integer largest_wish = Integer{1} << 40;

  [[nodiscard]] bool is_full() const { return index_.size() >= most_subterms; }
  int pick(std::size_t choices) { return static_cast<int>(random_() % choices); }

  void add(Term root) {
    const auto is_new = [&](Term term) { return !is_full() && index_.try_emplace(term).second; };
    walk(root, is_new, [&](Term term) {
      if (is_full()) return;
      const Index index = index_[term] = static_cast<Index>(cells_.size());
      Cell& cell = cells_.emplace_back(Cell{term});
      for (const Term operand : term.operands())
        cell.operands.push_back(index_.at(operand));
      if (term.kind() != Kind::apply) return;
      cell.previous_application = std::exchange(last_application_[term.symbol().id()], index);
      const auto [axioms, is_first_use] = sampler_.axioms_.try_emplace(term);
      if (is_first_use) axioms->second = term.symbol().axioms_at(term.operands());
      pending_.insert(pending_.end(), axioms->second.begin(), axioms->second.end());
    });
  }

  [[nodiscard]] Index source_of(Index index) const {
    const auto value = [&](Index operand) { return cells_[operand].value; };
    for (auto other = cells_[index].previous_application; other; other = cells_[*other].previous_application)
      if (std::ranges::equal(cells_[index].operands, cells_[*other].operands, {}, value, value))
        return cells_[*other].source;
    return index;
  }

  /// False on overflow. An operation that is not defined may have any value, and gets 0.
  bool evaluate() {
    add_effort(cells_.size() / 4);
    for (Index index = 0; index < cells_.size(); ++index) {
      Cell& cell = cells_[index];
      if (cell.term.node().kind == Kind::apply) {
        cell.source = source_of(index);
        cell.value = cells_[cell.source].guess;
        continue;
      }
      operands_.clear();
      for (const Index operand : cell.operands)
        operands_.push_back(cells_[operand].value);
      const auto value = compute(cell.term, operands_);
      if (!value && is_defined(cell.term, operands_)) return false;
      cell.value = value.value_or(0);
    }
    return true;
  }

  std::optional<Index> any_other_than(std::span<const Index> cells, Integer value) {
    std::optional<Index> chosen;
    std::size_t seen = 0;
    for (const Index index : cells)
      if (cells_[index].value != value && pick(++seen) == 0) chosen = index;
    return chosen;
  }

  /// What one operand should be for the cell to get its wish; nothing once the wish has come to an unknown.
  std::optional<Wish> pass_on(Wish wish) {
    const Cell& cell = cells_[wish.cell];
    const std::span<const Index> operands = cell.operands;
    const Kind kind = cell.term.kind();
    // Applications with equal arguments have one value, so sometimes it is an argument that has to change.
    if (kind == Kind::apply && (operands.empty() || pick(4) != 0))
      cells_[cell.source].guess = wish.value;
    else if (kind != Kind::constant)
      return wish_for_operand(cell, wish.value);
    return std::nullopt;
  }

  std::optional<Wish> wish_for_operand(const Cell& cell, Integer wanted) {
    const std::span<const Index> operands = cell.operands;
    const std::size_t any = pick(operands.size());
    const auto now = [&](std::size_t i) { return cells_[operands[i]].value; };
    const bool can_aim = any == 0 || cells_[operands[any]].term.kind() == Kind::constant;
    switch (cell.term.kind()) {
    case Kind::sum: {
      const Integer gap = wanted - cell.value;
      const Integer coefficient = cell.term.coefficients()[any];
      const Integer steps = (magnitude(gap) + magnitude(coefficient) - 1) / magnitude(coefficient);
      return Wish{operands[any], now(any) + ((gap < 0) == (coefficient < 0) ? steps : -steps)};
    }
    case Kind::is_zero: return Wish{operands[0], wanted != 0 ? 0 : 2 * pick(2) - 1};
    case Kind::at_most_zero: return Wish{operands[0], wanted != 0 ? -pick(2) : 1 + pick(2)};
    case Kind::negation: return Wish{operands[0], 1 - wanted};
    case Kind::conjunction:
    case Kind::disjunction: return Wish{any_other_than(operands, wanted).value_or(operands[any]), wanted};
    case Kind::select: return any == 0 ? Wish{operands[0], 1 - now(0)} : Wish{operands[now(0) != 0 ? 1 : 2], wanted};
    case Kind::remainder:
    case Kind::modulo:
      if (can_aim) return Wish{operands[0], now(0) + wanted - cell.value};
      break;
    case Kind::product:
      if (const Integer other = now(1 - any); other != 0 && wanted % other == 0)
        return Wish{operands[any], wanted / other};
      break;
    case Kind::quotient:
      if (can_aim) return Wish{operands[0], multiply_add(0, wanted, now(1)).value_or(0)};
      break;
    default: break;
    }
    return Wish{operands[any], pick(cells_[operands[any]].term.sort() == Sort::boolean ? 2 : small_values)};
  }

  Sampler& sampler_;
  std::minstd_rand random_; // NOLINT(cert-msc51-cpp): the same query must get the same answer.
  std::vector<Cell> cells_; ///< Operands first.
  TermMap<Index> index_;
  std::unordered_map<std::uint32_t, std::optional<Index>> last_application_;
  std::vector<Index> goals_;
  std::vector<Term> pending_;
  std::vector<Integer> operands_;
};

std::optional<std::vector<Integer>> Sampler::find(std::span<const Term> conditions, std::span<const Term> wanted) {
  Search search(*this);
  if (!search.prepare(conditions, wanted) || !search.run()) return std::nullopt;
  std::vector<Integer> values;
  values.reserve(wanted.size());
  for (const Term term : wanted)
    values.push_back(search.value_of(term));
  return values;
}

} // namespace partypes::logic
