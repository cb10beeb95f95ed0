#include "typechecker/proof/facts.h"

#include "logic/term_map.h"
#include "typechecker/proof/equations.h"

#include <algorithm>

namespace partypes::proof {

using namespace logic;

namespace {

/// Keeps a query's size independent of the program's. The latest facts are tried first.
constexpr std::size_t most_facts = 48;
constexpr std::size_t most_near_subterms = 40;

/// Writes "a or (b and c)" as two facts, so that a query can take one without the other.
Term in_clauses(Term statement) {
  if (statement.kind() != Kind::disjunction) return statement;
  std::vector<Term> others(statement.operands().begin(), statement.operands().end());
  const auto widest = std::ranges::max_element(others, {}, [](Term part) { return conjuncts(part).size(); });
  std::vector<Term> clauses = conjuncts(*widest);
  others.erase(widest);
  for (Term& clause : clauses)
    clause = clause || any_of(others);
  return all_of(clauses);
}

} // namespace

Term with_nearest(Term situation, Term facts) {
  const std::set<std::uint32_t> topics = symbols_of({&situation, 1});
  std::vector<Term> kept = conjuncts(facts);
  std::erase_if(kept, [&](Term fact) {
    return count_subterms(fact) > most_near_subterms || !std::ranges::includes(topics, symbols_of({&fact, 1}));
  });
  return situation && all_of(kept);
}

bool is_ruled_out(Term situation, Term facts, Solver& solver) {
  const Term near = with_nearest(situation, facts), all = situation && facts;
  return (near != all && !solver.possible(near)) || solver.proves(!all);
}

void Facts::advance(StepId step, bool all_paired) {
  const std::vector<LoopId> loops = instances_.loops(step);
  const std::size_t kept = step == 0 ? 0 : instances_.common_loops(step - 1, step);
  levels_.resize(kept + 1);
  if (all_paired) {
    Level& level = levels_.back();
    level.cut = step;
    for (const std::size_t entry : std::exchange(level.pending, {}))
      entries_[entry].settled_from = step;
  }
  for (std::size_t depth = kept; depth < loops.size(); ++depth)
    levels_.push_back({loops[depth], all_paired && levels_.back().entered_all_paired, step, {}});
  if (std::holds_alternative<skeleton::Fact>(instances_.step(step).action)) add(step);
}

void Facts::add(StepId step) {
  const skeleton::Step& fact = instances_.step(step);
  const Term holds = std::get<skeleton::Fact>(fact.action).holds, rank = instances_.program().rank;
  Entry entry{step, in_clauses(implies(instances_.is_rank(rank) && fact.guard, holds)),
              isolate(fact.guard && !holds, rank).value_or(number(0))};
  if (entry.statement.is_true()) return;
  entry.symbols = symbols_in(entry.statement);
  for (const std::uint32_t symbol : entry.symbols)
    by_symbol_[symbol].push_back(entries_.size());
  if (entry.symbols.empty()) plain_.push_back(entries_.size());

  if (std::get<skeleton::Fact>(fact.action).reason == skeleton::Fact::Reason::definition) {
    entry.settled_from = 0;
  } else if (Level& level = levels_.back(); level.entered_all_paired) {
    if (waits_since(level.cut, step))
      level.pending.push_back(entries_.size());
    else
      entry.settled_from = level.cut;
  }
  entries_.push_back(std::move(entry));
}

bool Facts::waits_since(StepId cut, StepId fact) {
  const Term reaches = instances_.happens(instances_.own(fact));
  for (StepId step = fact; step-- > cut;) {
    const auto* wait = std::get_if<skeleton::Wait>(&instances_.step(step).action);
    if (wait != nullptr && wait->post >= cut && solver_.possible(reaches && instances_.step(step).guard)) return true;
  }
  return false;
}

std::optional<LoopId> Facts::wrongly_trusted() const {
  const auto found = std::ranges::find_first_of(trusted_, out_of_step_);
  return found == trusted_.end() ? std::nullopt : std::optional(*found);
}

std::vector<std::uint32_t> Facts::symbols_in(Term term) const {
  const skeleton::Skeleton& program = instances_.program();
  std::set<std::uint32_t> symbols;
  TermSet seen;
  for (std::vector<Term> work{term}; !work.empty();) {
    const Term next = work.back();
    work.pop_back();
    if (!seen.insert(next).second) continue;
    work.insert(work.end(), next.operands().begin(), next.operands().end());
    if (next.kind() != Kind::apply || next == program.rank || next == program.size) continue;
    if (next.is_variable() && std::ranges::count(program.loops, next, &skeleton::Loop::counter) > 0) continue;
    if (!symbols.insert(next.symbol().id()).second) continue;
    for (const Term axiom : next.symbol().axioms_at(next.operands()))
      work.push_back(axiom);
  }
  return {symbols.begin(), symbols.end()};
}

Term Facts::gather(Term query, const Use& use) const {
  if (entries_.empty()) return truth(true);
  std::vector<Term> out;
  std::set<std::size_t> used;
  std::set<std::uint32_t> reached;
  std::vector<std::uint32_t> work = symbols_in(query);
  std::size_t taken = 0;
  const auto take = [&](const std::vector<std::size_t>& candidates) {
    for (auto index = candidates.rbegin(); index != candidates.rend() && taken < most_facts; ++index) {
      if (!used.insert(*index).second) continue;
      const std::size_t before = out.size();
      use(entries_[*index], out);
      if (out.size() == before) continue;
      ++taken;
      work.insert(work.end(), entries_[*index].symbols.begin(), entries_[*index].symbols.end());
    }
  };
  take(plain_);
  taken = 0;
  for (std::size_t next = 0; next < work.size(); ++next) {
    const auto found = by_symbol_.find(work[next]);
    if (found != by_symbol_.end() && reached.insert(work[next]).second) take(found->second);
  }
  return all_of(out);
}

Term Facts::instantiate(const Entry& entry, Term rank, const Instance& within) const {
  Substitution binding = instances_.binding(within);
  binding[0].second = rank;
  return substitute(entry.statement, binding);
}

void Facts::use_if_settled(const Entry& entry, const Instance& instance, std::span<const Term> ranks, std::size_t depth,
                           std::vector<Term>& out) {
  if (!entry.settled_from || *entry.settled_from > instance.step) return;
  const std::vector<LoopId> loops = instances_.loops(entry.step);
  if (loops.size() > std::min(depth, instances_.common_loops(entry.step, instance.step))) return;
  if (std::ranges::find_first_of(loops, out_of_step_) != loops.end()) return;
  trusted_.insert(loops.begin(), loops.end());
  out.push_back(instantiate(entry, instance.rank, instance));
  out.push_back(instantiate(entry, instances_.at(entry.likely_rank, instance), instance));
  for (const Term rank : ranks)
    out.push_back(instantiate(entry, rank, instance));
}

Term Facts::settled(Term query, const Instance& instance, std::span<const Term> other_ranks, std::size_t depth) {
  return gather(query, [&](const Entry& entry, std::vector<Term>& out) {
    use_if_settled(entry, instance, other_ranks, depth, out);
  });
}

Term Facts::known(Term query, std::span<const Instance> reached, std::size_t depth) {
  return gather(query, [&](const Entry& entry, std::vector<Term>& out) {
    if (instances_.loops(entry.step).size() > depth) return;
    for (const Instance& instance : reached) {
      use_if_settled(entry, instance, {}, SIZE_MAX, out);
      const bool same_iteration =
          instances_.common_loops(entry.step, instance.step) == instances_.loops(entry.step).size();
      if (entry.step < instance.step && same_iteration) out.push_back(instantiate(entry, instance.rank, instance));
    }
  });
}

} // namespace partypes::proof
