#include "program/summariser/abridger.h"

#include <algorithm>

namespace partypes::summariser {
namespace {

constexpr std::uint32_t huge = 1 << 20;
/// Of floating-point data and of whole contents, little more than what they depend on matters.
constexpr std::size_t data_limit = 24, late_floating_limit = 2;
constexpr std::size_t first_limit = 300, last_limit = 45;
constexpr std::size_t max_kept_arms = 6;
constexpr std::size_t max_kept_choices = 40;
constexpr std::size_t outline_limit = 200;

} // namespace

std::size_t Abridger::limit() const { return effort_ < 150'000 ? first_limit : effort_ < 1'500'000 ? 90 : last_limit; }

std::size_t Abridger::tree_size(Term term) {
  if (term.operands().empty()) return 1;
  if (term.id() >= tree_sizes_.size()) tree_sizes_.resize(std::size_t{2} * term.id() + 1);
  if (tree_sizes_[term.id()] > 0) return tree_sizes_[term.id()];
  std::size_t size = 1;
  for (const Term operand : term.operands())
    size += tree_size(operand);
  return tree_sizes_[term.id()] = static_cast<std::uint32_t>(std::min<std::size_t>(size, huge));
}

bool Abridger::is_large(Term term, std::size_t limit) {
  const std::size_t size = tree_size(term);
  effort_ += std::min(size, limit);
  if (size <= limit) return false;
  if (names_.contains(term)) return true;
  logic::TermSet seen{term};
  for (std::vector<Term> pending{term}; !pending.empty() && seen.size() <= limit;) {
    const Term next = pending.back();
    pending.pop_back();
    for (const Term operand : next.operands())
      if (seen.insert(operand).second) pending.push_back(operand);
  }
  return seen.size() > limit;
}

Term Abridger::name(Term term, Traits traits) {
  if (const auto found = names_.find(term); found != names_.end()) return found->second;
  Dependence dependence(symbols_);
  dependence.add(term);

  const std::vector<Term> arguments = dependence.arguments(dependence.variables);
  const Symbol symbol = symbols_.make_bounded("computed", arguments.size(), dependence.traits(std::move(traits)));
  return names_[term] = symbol(arguments);
}

/// Keeps the simple tests at the top, such as which element of an array is meant, and names what is below them.
Term Abridger::outline(Term term, ir::Scalar type, std::unordered_map<Term, Term>& done) {
  if (tree_size(term) <= data_limit) return term;
  if (const auto found = done.find(term); found != done.end()) return found->second;
  if (term.kind() != Kind::select || done.size() > max_kept_choices) return done[term] = name_scalar(term, type);
  const Term test = term.operands()[0];
  const bool is_either = test.kind() == Kind::disjunction;
  std::vector<Term> parts = conjuncts(is_either ? !test : test);
  const auto large = std::ranges::stable_partition(parts, [this](Term part) { return tree_size(part) <= data_limit; });
  if (large.size() == parts.size()) return done[term] = name_scalar(term, type);
  Term kept = all_of(std::span(parts.begin(), large.begin()));
  if (!large.empty()) kept = kept && as_condition(name(all_of(std::span(large)), {}));
  done[term] = term;
  const Term chosen = term.operands()[1];
  const bool is_element =
      test.kind() == Kind::is_zero && !mentions(test, symbols_.rank) && tree_size(chosen) > data_limit;
  const Term then = is_element ? name_scalar(chosen, type) : outline(chosen, type, done);
  const Term otherwise = outline(term.operands()[2], type, done);
  return done[term] = select(is_either ? !kept : kept, then, otherwise);
}

Term Abridger::condition(Term term) {
  if (!is_large(term, limit())) return term;
  // A condition and its negation get one name.
  const Term opposite = !term;
  return term.id() < opposite.id() ? as_condition(name(term, {})) : !as_condition(name(opposite, {}));
}

Term Abridger::value(Term term, ir::Scalar type) {
  const bool is_data = is_floating(type) || type == token_type;
  // In a large program, facts about floating-point values would draw all their operands into each query.
  const std::size_t most = !is_data                                     ? limit()
                           : is_floating(type) && limit() < first_limit ? late_floating_limit
                                                                        : data_limit;
  if (!is_large(term, most)) return term;
  if (is_data) return name(term, {});
  const Term named = name_scalar(term, type);
  if (!is_integer(type) || named.kind() == Kind::select || limit() == last_limit) return named;
  std::unordered_map<Term, Term> done;
  const Term kept = outline(term, type, done);
  return is_large(kept, outline_limit) ? named : kept;
}

/// Handles, flags and pointers keep their few alternatives.
Term Abridger::name_scalar(Term term, ir::Scalar type) {
  std::vector<Term> arms;
  const Term which = map_arms(term, [&](Term arm) {
    arms.push_back(arm);
    return number(static_cast<Integer>(arms.size()) - 1);
  });
  std::size_t size = 0;
  for (const Term arm : arms)
    size += tree_size(arm);
  if (arms.size() > 1 && arms.size() <= max_kept_arms && size <= limit() / 2) {
    const Term chosen = name(which, {.range = {0, static_cast<Integer>(arms.size()) - 1}});
    Term value = arms[0];
    for (std::size_t i = 1; i < arms.size(); ++i)
      value = select(eq(chosen, number(static_cast<Integer>(i))), arms[i], value);
    return value;
  }
  if (is_pointer(type)) return name(term, {.pointees = std::make_shared<Pointees>(symbols_.pointees_of(term))});
  return is_integer(type) ? name(term, {.range = ranges_.of(term).meet(range_of(type))}) : term;
}

} // namespace partypes::summariser
