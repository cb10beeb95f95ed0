// Constructors for "and" and "or". The rules are written for conjunctions; a disjunction is the negation of one.

#include "logic/effort.h"
#include "logic/memo.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace partypes::logic {
namespace {

using Terms = llvm::SmallVector<Term, 16>;

/// Pairs of disjunctions are compared only while there are few.
constexpr std::size_t max_paired_clauses = 16;

bool is_clause(Term term) { return term.kind() == Kind::disjunction; }

/// Like `conjuncts`, without a copy.
std::span<const Term> parts_of(const Term& term) {
  if (term.kind() == Kind::conjunction) return term.operands();
  return {&term, term.is_true() ? 0U : 1U};
}

Terms negations(std::span<const Term> terms) {
  Terms negated;
  negated.reserve(terms.size());
  for (const Term term : terms)
    negated.push_back(!term);
  return negated;
}

/// Joins operands that are already sorted and simplified against each other.
Term join(Kind kind, std::span<const Term> operands) {
  if (operands.empty()) return truth(kind == Kind::conjunction);
  return operands.size() == 1 ? operands[0] : intern({.kind = kind, .sort = Sort::boolean, .operands = operands});
}

Terms flattened(std::span<const Term> terms) {
  Terms flat;
  for (const Term term : terms) {
    const Term condition = as_condition(term);
    if (condition.kind() == Kind::conjunction)
      std::ranges::copy(condition.operands(), std::back_inserter(flat));
    else if (!condition.is_true())
      flat.push_back(condition);
  }
  std::ranges::sort(flat, ById{});
  flat.erase(std::unique(flat.begin(), flat.end()), flat.end());
  return flat;
}

Terms without(std::span<const Term> terms, std::span<const Term> removed) {
  Terms rest;
  std::ranges::set_difference(terms, removed, std::back_inserter(rest), ById{});
  return rest;
}

Terms shared(std::span<const Term> a, std::span<const Term> b) {
  Terms common;
  std::ranges::set_intersection(a, b, std::back_inserter(common), ById{});
  return common;
}

/// Drops what `literals` refute from a disjunction, and what they show from its alternatives.
Term reduce_clause(Term clause, const Facts& literals) {
  add_effort(clause.operands().size());
  Terms alternatives;
  for (const Term alternative : clause.operands()) {
    Terms open;
    const bool is_refuted = std::ranges::any_of(parts_of(alternative), [&](Term part) {
      const std::optional<bool> value = literals.decide(part);
      if (!value) open.push_back(part);
      return value == false;
    });
    if (!is_refuted)
      alternatives.push_back(open.size() == parts_of(alternative).size() ? alternative : join(Kind::conjunction, open));
  }
  return std::ranges::equal(alternatives, clause.operands()) ? clause : any_of(alternatives);
}

/// Simplifies the operands by those that are not disjunctions. Returns whether the result needs another pass.
bool reduce_by_literals(Terms& operands) {
  add_effort(operands.size());
  Facts literals;
  for (const Term operand : operands)
    if (!is_clause(operand)) literals.assume(operand);
  if (std::ranges::any_of(operands, [&](Term operand) { return literals.decide(operand) == false; })) {
    operands = {truth(false)};
    return false;
  }
  llvm::erase_if(operands, [&](Term operand) { return literals.is_superseded(operand); });
  bool changed = false;
  for (Term& operand : operands) {
    if (!is_clause(operand)) continue;
    const Term reduced = reduce_clause(operand, literals);
    changed = std::exchange(operand, reduced) != reduced || changed;
  }
  return changed;
}

/// `(a || b) && (a || !b)` and `a && (a || b)` are both `a`.
std::optional<Term> merged(Term first, Term second) {
  const Terms common = shared(first.operands(), second.operands());
  if (common.empty()) return std::nullopt;
  const Term a = join(Kind::disjunction, without(first.operands(), common));
  const Term b = join(Kind::disjunction, without(second.operands(), common));
  if (a.is_false() || b.is_false() || a == !b) return join(Kind::disjunction, common);
  return std::nullopt;
}

bool merge_two_clauses(Terms& operands) {
  if (static_cast<std::size_t>(std::ranges::count_if(operands, is_clause)) > max_paired_clauses) return false;
  for (auto first = operands.begin(); first != operands.end(); ++first) {
    if (!is_clause(*first)) continue;
    for (auto second = first + 1; second != operands.end(); ++second) {
      const auto both = is_clause(*second) ? merged(*first, *second) : std::nullopt;
      if (!both) continue;
      *first = *both;
      operands.erase(second);
      return true;
    }
  }
  return false;
}

/// `(a && b) || (a && c)` is `a && (b || c)`, which gives back a path's condition where its branches meet.
std::optional<Term> factored(std::span<const Term> alternatives) {
  Terms common(parts_of(alternatives[0]).begin(), parts_of(alternatives[0]).end());
  for (const Term alternative : alternatives.subspan(1)) {
    common = shared(common, parts_of(alternative));
    if (common.empty()) return std::nullopt;
  }
  Terms rests;
  for (const Term alternative : alternatives)
    rests.push_back(join(Kind::conjunction, without(parts_of(alternative), common)));
  common.push_back(any_of(rests));
  return all_of(common);
}

} // namespace

Term all_of(std::span<const Term> terms) {
  Terms operands = flattened(terms);
  while (operands.size() > 1 && (reduce_by_literals(operands) || merge_two_clauses(operands)))
    operands = flattened(operands);
  return join(Kind::conjunction, operands);
}

Term any_of(std::span<const Term> terms) {
  const Terms refuted = negations(terms);
  if (terms.size() > 1)
    if (const auto result = factored(negations(refuted))) return *result;
  return !all_of(refuted);
}

Term operator&&(Term a, Term b) {
  if (a.is_true() || b.is_false()) return as_condition(b);
  if (b.is_true() || a.is_false()) return as_condition(a);
  const std::pair<Term, Term> key = std::minmax(a, b, ById{});
  if (const Term known = memo().conjunctions.lookup(key); !known.is_null()) return known;
  const Term both = all_of({{a, b}});
  return memo().conjunctions[key] = both;
}

Term operator||(Term a, Term b) {
  if (a.is_false() || b.is_true()) return as_condition(b);
  if (b.is_false() || a.is_true()) return as_condition(a);
  return any_of({{a, b}});
}

Term implies(Term a, Term b) { return !a || b; }

std::vector<Term> conjuncts(Term term) { return {parts_of(term).begin(), parts_of(term).end()}; }

} // namespace partypes::logic
