#include "program/summariser/symbols.h"

#include "logic/facts.h"

#include <climits>

namespace partypes::summariser {

Range range_of(ir::Scalar type) {
  if (!is_integer(type) || type.bytes > 8) return {};
  const Integer values = Integer{1} << (8 * type.bytes);
  return is_signed(type) ? Range{-values / 2, values / 2 - 1} : Range{0, values - 1};
}

Symbols::Symbols() {
  rank = index("rank", {0, INT_MAX - 1});
  size = index("size", {1, INT_MAX});
  traits(size.symbol()).is_index = false;
  peer = index("peer");
}

Symbol Symbols::make(std::string name, Traits traits) {
  const Symbol symbol = Symbol::fresh(std::move(name));
  this->traits(symbol) = std::move(traits);
  return symbol;
}

Symbol Symbols::make_bounded(std::string name, std::size_t arity, Traits traits) {
  const Range range = traits.range;
  const Symbol symbol = make(std::move(name), std::move(traits));
  if (range.low > LONG_MIN) {
    const std::vector<Term> arguments = parameters(arity);
    symbol.add_axiom(arguments, within(symbol(arguments), number(range.low), number(range.high + 1)));
  }
  return symbol;
}

Symbol Symbols::shared(const std::string& name, const std::function<Symbol()>& create) {
  const auto found = shared_.find(name);
  return found != shared_.end() ? found->second : shared_.emplace(name, create()).first->second;
}

Term Symbols::apply(const std::string& name, ir::Scalar type, std::vector<Term> arguments) {
  const std::string key =
      name + '/' + static_cast<char>(type.kind) + static_cast<char>(type.bytes) + std::to_string(arguments.size());
  return shared(key, [&] { return make_bounded(name, arguments.size(), {.range = range_of(type)}); })(arguments);
}

Term Symbols::index(std::string name, Range range) {
  return make(std::move(name), {.source = Traits::Source::exact, .range = range, .is_index = true})({});
}

std::vector<Term> Symbols::parameters(std::size_t arity) {
  while (parameters_.size() < arity)
    parameters_.push_back(index("p" + std::to_string(parameters_.size())));
  return {parameters_.begin(), parameters_.begin() + static_cast<std::ptrdiff_t>(arity)};
}

const Traits& Symbols::traits(Symbol symbol) const {
  static const Traits unknown{Traits::Source::exact};
  return symbol.id() < traits_.size() ? traits_[symbol.id()] : unknown;
}

Traits& Symbols::traits(Symbol symbol) {
  if (symbol.id() >= traits_.size()) traits_.resize(symbol.id() + std::size_t{1}, {Traits::Source::exact});
  return traits_[symbol.id()];
}

bool Symbols::uses(Term term, Traits::Source source) const {
  bool found = false;
  for_each_subterm(term, [&](Term subterm) {
    found = found || (subterm.kind() == Kind::apply && traits(subterm.symbol()).source == source);
  });
  return found;
}

bool Symbols::holds_pointer(Term term) {
  if (term.kind() == Kind::apply) {
    const Traits& traits = std::as_const(*this).traits(term.symbol());
    return traits.base_of || traits.pointees;
  }
  if (term.kind() != Kind::select && term.kind() != Kind::sum) return false;
  if (const auto found = pointers_.find(term); found != pointers_.end()) return found->second;
  const bool holds = std::ranges::any_of(term.operands(), [this](Term operand) { return holds_pointer(operand); });
  return pointers_[term] = holds;
}

Pointees Symbols::pointees_of(Term pointer) {
  Pointees pointees;
  logic::TermSet seen;
  for (std::vector<Term> pending{pointer}; !pending.empty();) {
    const Term next = pending.back();
    pending.pop_back();
    if (!holds_pointer(next) || !seen.insert(next).second) continue;
    if (next.kind() != Kind::apply)
      pending.insert(pending.end(), next.operands().begin(), next.operands().end());
    else if (const Traits& traits = this->traits(next.symbol()); traits.base_of)
      pointees.objects.insert(*traits.base_of);
    else
      pointees.add(*traits.pointees);
  }
  return pointees;
}

void Dependence::add_cause(Term term, const Traits& traits) {
  constexpr std::size_t max_causes = 6;
  const auto add_once = [this](Term cause) {
    if (causes_.size() < max_causes && std::ranges::count(causes_, cause.symbol(), &Term::symbol) == 0)
      causes_.push_back(cause);
  };
  has_input_ = has_input_ || traits.source == Traits::Source::input;
  if (traits.source == Traits::Source::input || traits.source == Traits::Source::arrival) add_once(term);
  std::ranges::for_each(traits.causes, add_once);
}

Traits Dependence::traits(Traits given) const {
  if (has_input_) given.source = Traits::Source::input;
  given.causes = causes_;
  return given;
}

void Dependence::add(Term term) {
  for (std::vector<Term> pending{term}; !pending.empty();) {
    const Term next = pending.back();
    pending.pop_back();
    if (!seen_.insert(next).second) continue;
    const Traits* traits = next.kind() == Kind::apply ? &symbols_.traits(next.symbol()) : nullptr;
    if (traits != nullptr) add_cause(next, *traits);
    if (expand && expand(next, pending)) continue;
    if (next == symbols_.rank) {
      takes_rank = true;
    } else if (traits != nullptr && traits->is_index) {
      variables.push_back(next);
    } else if (symbols_.is_leader(next) && (!is_fixed || is_fixed(next))) {
      atoms_.push_back(next);
      for_each_subterm(next, [&](Term part) {
        if (part != symbols_.rank && part.is_variable()) pending.push_back(part);
      });
    } else {
      if (traits != nullptr && traits->source == Traits::Source::placeholder) atoms_.push_back(next);
      pending.insert(pending.end(), next.operands().begin(), next.operands().end());
    }
  }
}

std::vector<Term> Dependence::arguments(std::span<const Term> rest) const {
  std::vector<Term> all = takes_rank ? std::vector{symbols_.rank} : atoms_;
  all.insert(all.end(), rest.begin(), rest.end());
  return all;
}

std::vector<Term> prefixed(Term first, std::span<const Term> rest) {
  std::vector<Term> all{first};
  all.insert(all.end(), rest.begin(), rest.end());
  return all;
}

Term map_arms(Term term, const std::function<Term(Term)>& change) {
  if (term.kind() != Kind::select) return change(term);
  logic::TermMap<Term> results;
  const std::function<Term(Term)> visit = [&](Term node) {
    if (const auto found = results.find(node); found != results.end()) return found->second;
    if (node.kind() != Kind::select) return results[node] = change(node);
    const Term then = visit(node.operands()[1]);
    const Term otherwise = visit(node.operands()[2]);
    return results[node] = select(node.operands()[0], then, otherwise);
  };
  return visit(term);
}

bool has_many_choices(Term term, std::size_t limit) {
  logic::TermSet seen;
  for (std::vector<Term> pending{term}; !pending.empty() && seen.size() <= limit;) {
    const Term next = pending.back();
    pending.pop_back();
    if (next.kind() == Kind::select && seen.insert(next).second)
      pending.insert(pending.end(), next.operands().begin() + 1, next.operands().end());
  }
  return seen.size() > limit;
}
Term without_arms(Term term, const std::function<bool(Term)>& drops) {
  std::unordered_map<Term, Term> rests;
  const std::function<Term(Term)> rest = [&](Term node) {
    if (node.kind() != Kind::select) return drops(node) ? Term() : node;
    if (const auto found = rests.find(node); found != rests.end()) return found->second;
    const Term then = rest(node.operands()[1]);
    const Term otherwise = rest(node.operands()[2]);
    return rests[node] = then.is_null()        ? otherwise
                         : otherwise.is_null() ? then
                                               : select(node.operands()[0], then, otherwise);
  };
  const Term left = rest(term);
  return left.is_null() ? term : left;
}

Term pruned(Term term) {
  constexpr std::size_t max_choices = 12;
  if (term.kind() != Kind::select || has_many_choices(term, max_choices)) return term;
  logic::Facts facts;
  const std::function<Term(Term)> prune = [&](Term node) {
    if (node.kind() != Kind::select) return node;
    const Term condition = facts.simplify(node.operands()[0]);
    if (condition.as_constant()) return prune(node.operands()[condition.is_true() ? 1 : 2]);
    const auto where = [&](Term holds, Term arm) {
      const std::size_t mark = facts.mark();
      facts.assume(holds);
      arm = prune(arm);
      facts.forget_since(mark);
      return arm;
    };
    const Term then = where(node.operands()[0] && condition, node.operands()[1]);
    return select(condition, then, where(!node.operands()[0] && !condition, node.operands()[2]));
  };
  return prune(term);
}

std::vector<Arm> arms_of(Term term) {
  std::vector<Term> leaves;
  map_arms(term, [&](Term leaf) { return leaves.emplace_back(leaf); });
  std::vector<Arm> arms;
  for (const Term leaf : leaves) {
    const Term condition = map_arms(term, [&](Term other) { return truth(other == leaf); });
    if (!condition.is_false()) arms.push_back({condition, leaf});
  }
  return arms;
}

} // namespace partypes::summariser
