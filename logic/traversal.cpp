#include "logic/traversal.h"

#include "logic/linear.h"
#include "logic/memo.h"

#include <algorithm>

namespace partypes::logic {
namespace {

bool may_mention(Term term, Term subterm) {
  return term.id() >= subterm.id() && (subterm.node().symbols & ~term.node().symbols) == 0;
}

Term rebuild_sum(Term sum, std::span<const Term> operands) {
  llvm::SmallVector<Linear::Part, 8> multiples;
  for (std::size_t i = 0; i < operands.size(); ++i)
    multiples.push_back({operands[i], sum.coefficients()[i]});
  return sum_of(sum.value(), multiples);
}

} // namespace

Term rebuild(Term term, std::span<const Term> operands) {
  if (std::ranges::equal(operands, term.operands())) return term;
  switch (term.kind()) {
  case Kind::constant: break;
  case Kind::apply: return term.symbol()({operands.begin(), operands.end()});
  case Kind::sum: return rebuild_sum(term, operands);
  case Kind::product: return operands[0] * operands[1];
  case Kind::quotient: return operands[0] / operands[1];
  case Kind::remainder: return operands[0] % operands[1];
  case Kind::modulo: return modulo(operands[0], term.operands()[1].value());
  case Kind::power_of_two: return power_of_two(operands[0]);
  case Kind::bit_and: return bit_and(operands[0], operands[1]);
  case Kind::bit_or: return bit_or(operands[0], operands[1]);
  case Kind::bit_xor: return bit_xor(operands[0], operands[1]);
  case Kind::select: return select(operands[0], operands[1], operands[2]);
  case Kind::is_zero: return eq(operands[0], number(0));
  case Kind::at_most_zero: return le(operands[0], number(0));
  case Kind::conjunction: return all_of(operands);
  case Kind::disjunction: return any_of(operands);
  case Kind::negation: return !operands[0];
  }
  return term;
}

Substitution pairs_of(std::span<const Term> subterms, std::span<const Term> replacements) {
  Substitution pairs;
  for (const Term subterm : subterms)
    pairs.emplace_back(subterm, replacements[pairs.size()]);
  return pairs;
}

Term substitute(Term term, const Substitution& substitution) {
  const auto replace = [&](Term subterm) {
    bool is_affected = false;
    for (const auto& [from, to] : substitution) {
      if (from == subterm) return to;
      is_affected = is_affected || (from != to && may_mention(subterm, from));
    }
    return is_affected ? Term() : subterm;
  };
  if (const Term whole = replace(term); !whole.is_null()) return whole;
  std::vector<std::uint32_t> key;
  for (const auto& [from, to] : substitution)
    key.insert(key.end(), {from.id(), to.is_null() ? 0 : to.id()});
  Memo& kept = trimmed_memo();
  Results& results = kept.substitutions[key];
  const std::size_t before = results.getMemorySize();
  const Term result = transform(term, results, replace, std::identity{});
  kept.bytes += results.getMemorySize() - before;
  return result;
}

Term rewrite(Term term, const std::function<Term(Term)>& change) {
  TermMap<Term> results;
  return transform(term, results, [](Term) { return Term(); }, std::cref(change));
}

void for_each_subterm(Term term, const std::function<void(Term)>& visit) {
  TermSet seen;
  walk(term, [&](Term subterm) { return seen.insert(subterm).second; }, std::cref(visit));
}

bool mentions(Term term, Term subterm) {
  TermSet seen;
  bool found = false;
  const auto enter = [&](Term candidate) {
    found = found || candidate == subterm;
    return !found && may_mention(candidate, subterm) && seen.insert(candidate).second;
  };
  walk(term, enter, [](Term) {});
  return found;
}

} // namespace partypes::logic
