#include "logic/solver.h"

#include "logic/digits.h"
#include "logic/effort.h"
#include "logic/facts.h"
#include "logic/lemmas.h"
#include "logic/model.h"
#include "logic/sampler.h"
#include "logic/z3_session.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

namespace partypes::logic {

struct Solver::State {
  /// Names a sequence of assumptions; 0 is the empty one.
  using Context = std::uint32_t;
  struct Assumed {
    Term fact;
    Context context = 0;
    std::size_t facts_before = 0;
  };
  /// A scope in Z3. Scopes follow the assumptions only when a query needs them to.
  struct Scope {
    Context context = 0;
    std::size_t lemmas_before = 0;
  };
  /// Past this, a program is far from a proof, and only what needs no search is still settled.
  static constexpr std::size_t most_unrewarded = 30'000'000;
  static constexpr std::size_t effort_per_z3_unit = 4, most_terms_in_z3 = 20'000;
  static constexpr Context query_context = ~Context{0};
  static constexpr int most_rounds = 60;
  /// Z3 gets lost among many lemmas, and the simplest come first.
  static constexpr std::size_t most_lemmas_a_round = 32, most_combinations_a_round = 8;
  /// What one query may spend on refinement, in Z3's units. It shrinks with all that was spent in vain, so that a
  /// program that cannot be proved soon stops costing much.
  static constexpr std::int64_t most_refinement = 1'000'000, patience = 4;

  Budget budget;
  std::vector<Assumed> assumed;
  Facts facts;
  std::map<std::pair<Context, std::uint32_t>, Context> contexts;
  /// By the context with the condition as its last assumption.
  std::unordered_map<Context, Satisfiability> linear_answers, exact_answers;
  std::size_t known_axioms = 0;

  std::optional<Z3Session> z3;
  std::vector<Scope> scopes;
  Lemmas lemmas{Lemmas::Extent::basic};
  std::vector<Term> abstracted; ///< The operations of the last query that reached Z3.
  Sampler sampler;
  std::int64_t futile_work = 0;
  std::size_t unrewarded_effort = 0; ///< Of all queries that proved nothing.
  std::string dump_folder;
  int dumped = 0;

  Context context_with(Term fact) {
    const Context outer = assumed.empty() ? 0 : assumed.back().context;
    return contexts.try_emplace({outer, fact.id()}, static_cast<Context>(contexts.size() + 1)).first->second;
  }

  void add_lemmas(std::span<const Term> terms) {
    for (const Term lemma : lemmas.about(terms))
      z3->add(lemma);
  }

  void open_scope(Term fact, Context context) {
    z3->push();
    scopes.push_back({context, lemmas.mark()});
    z3->add(fact);
    add_lemmas({&fact, 1});
  }

  void keep_scopes(std::size_t count) {
    for (; scopes.size() > count; scopes.pop_back()) {
      z3->pop();
      lemmas.forget_since(scopes.back().lemmas_before);
    }
  }

  /// A new axiom may settle what was open, and is missing from the open scopes.
  void notice_new_axioms() {
    if (std::exchange(known_axioms, axiom_count()) == axiom_count()) return;
    keep_scopes(0);
    sampler.forget_axioms();
    for (auto* answers : {&linear_answers, &exact_answers})
      std::erase_if(*answers, [](const auto& entry) { return entry.second != Satisfiability::unsatisfiable; });
  }

  /// Leaves Z3 holding the assumptions, `condition`, and the lemmas of those and of `wanted`.
  void pose(Term condition, std::span<const Term> wanted) {
    if (!z3 || z3->terms() > most_terms_in_z3) {
      keep_scopes(0);
      z3.emplace();
    }
    const auto shared = std::ranges::mismatch(scopes, assumed, {}, &Scope::context, &Assumed::context);
    keep_scopes(static_cast<std::size_t>(shared.in1 - scopes.begin()));
    while (scopes.size() < assumed.size())
      open_scope(assumed[scopes.size()].fact, assumed[scopes.size()].context);
    open_scope(condition, query_context);
    add_lemmas(wanted);
  }

  Satisfiability recorded(Satisfiability result) {
    if (result == Satisfiability::unsatisfiable && !dump_folder.empty())
      std::ofstream(dump_folder + "/query-" + std::to_string(++dumped) + ".smt2") << z3->last_query();
    return result;
  }

  [[nodiscard]] std::vector<Term> facts_with(Term condition) const {
    std::vector<Term> all{condition};
    for (const Assumed& assumption : assumed)
      all.push_back(assumption.fact);
    return all;
  }

  /// Whether Z3's model gives each of these operations its true value, so that no lemma can refute it.
  bool model_is_exact(std::span<const Term> operations) {
    Model model(*z3);
    return std::ranges::all_of(operations, [&](Term operation) { return model.is_exact(operation); });
  }

  /// Goes on from a model of the basic lemmas. Few of the others matter, so only those that a model breaks are added.
  Satisfiability refine(Term condition, std::span<const Term> wanted) {
    const std::int64_t start = z3->work(), allowance = most_refinement - futile_work / patience;
    std::vector<Term> terms = facts_with(condition);
    terms.insert(terms.end(), wanted.begin(), wanted.end());
    Lemmas all;
    std::vector<Term> unstated = all.about(terms);
    abstracted.assign(all.abstracted().begin(), all.abstracted().end());

    Satisfiability result = Satisfiability::satisfiable;
    for (int round = 0; result == Satisfiability::satisfiable && round < most_rounds; ++round) {
      budget.check();
      if (round > 0 && z3->work() - start > allowance) break;
      Model model(*z3);
      std::vector<Term> broken = all.broken_by([&](Term term) { return model.value_of(term); });
      broken.resize(std::min(broken.size(), most_combinations_a_round));
      for (auto next = unstated.begin(); broken.size() < most_lemmas_a_round && next != unstated.end(); ++next)
        if (!model.holds(*next)) broken.push_back(std::exchange(*next, truth(true)));
      if (broken.empty()) break;
      for (const Term lemma : broken)
        z3->add(lemma);
      result = z3->check();
    }
    if (result != Satisfiability::unsatisfiable) futile_work += z3->work() - start;
    return result;
  }

  Satisfiability ask_z3(Term condition, std::span<const Term> wanted) {
    if (unrewarded_effort > most_unrewarded) return Satisfiability::unknown;
    condition = without_digit_divisions(
        condition, [&](Term side) { return find(side, {}).result == Satisfiability::unsatisfiable; });
    const std::size_t start = effort();
    pose(condition, wanted);
    abstracted.assign(lemmas.abstracted().begin(), lemmas.abstracted().end());
    const std::int64_t work_before = z3->work();
    Satisfiability result = z3->check();
    if (result == Satisfiability::satisfiable && !model_is_exact(abstracted)) result = refine(condition, wanted);
    add_effort(static_cast<std::size_t>(z3->work() - work_before) * effort_per_z3_unit);
    if (result != Satisfiability::unsatisfiable) unrewarded_effort += effort() - start;
    return recorded(result);
  }

  Answer ask(Term condition, std::span<const Term> wanted) {
    budget.check();
    if (auto values = sampler.find(facts_with(condition), wanted)) return {Satisfiability::satisfiable, *values};
    Answer answer{.result = ask_z3(condition, wanted)};
    if (answer.result != Satisfiability::satisfiable) return answer;
    for (const Term term : wanted) {
      const auto value = z3->value_of(term);
      if (!value) return {};
      answer.values.push_back(*value);
    }
    return answer;
  }

  Answer find(Term condition, std::span<const Term> wanted) {
    condition = prepared(condition);
    if (condition.is_false()) return {.result = Satisfiability::unsatisfiable};
    if (condition.is_true() && wanted.empty() && assumed.empty()) return {.result = Satisfiability::satisfiable};
    const Context query = context_with(condition);
    const auto known = linear_answers.find(query);
    if (known != linear_answers.end() && (wanted.empty() || known->second == Satisfiability::unsatisfiable))
      return {.result = known->second};
    Answer answer = ask(condition, wanted);
    linear_answers[query] = answer.result;
    return answer;
  }

  Satisfiability ask_exactly(Term condition) {
    budget.check();
    if (sampler.find(facts_with(condition), {})) return Satisfiability::satisfiable;
    const Satisfiability linear = ask_z3(condition, {});
    std::erase_if(abstracted, [](Term operation) { return operation.kind() != Kind::product; });
    if (linear != Satisfiability::satisfiable || model_is_exact(abstracted) || futile_work > most_refinement * patience)
      return linear;
    const Satisfiability native = z3->check_natively(abstracted);
    if (native != Satisfiability::unsatisfiable) futile_work += most_refinement / 2;
    return recorded(native);
  }

  /// `condition` under the assumptions, after catching up with the axioms.
  Term prepared(Term condition) {
    notice_new_axioms();
    // What is written out is to be checked by another solver, so none of it may be settled beforehand.
    return dump_folder.empty() ? facts.simplify(as_condition(condition)) : as_condition(condition);
  }
};

Solver::Solver(Budget budget) : state_(std::make_unique<State>()) { state_->budget = budget; }
Solver::~Solver() = default;

Solver::Assumption::Assumption(Solver& solver, Term fact) : solver_(solver) {
  State& state = *solver.state_;
  fact = as_condition(fact);
  state.assumed.push_back({fact, state.context_with(fact), state.facts.mark()});
  state.facts.assume(fact);
}

Solver::Assumption::~Assumption() {
  State& state = *solver_.state_;
  state.facts.forget_since(state.assumed.back().facts_before);
  state.assumed.pop_back();
}

Answer Solver::find(Term condition, std::span<const Term> wanted) { return state_->find(condition, wanted); }

Answer Solver::minimise(Term condition, Term objective, std::span<const Term> wanted) {
  std::vector<Term> terms{objective};
  terms.insert(terms.end(), wanted.begin(), wanted.end());
  Answer best = find(condition, terms);
  // The least value is usually small, so the bound grows from below before the gap is halved.
  for (Integer low = 0; best.result == Satisfiability::satisfiable && low < best.values[0];) {
    const Integer bound = std::min(2 * low + 3, low + (best.values[0] - 1 - low) / 2);
    Answer better = find(condition && le(objective, number(bound)), terms);
    if (better.result == Satisfiability::satisfiable)
      best = std::move(better);
    else
      low = bound + 1;
  }
  return best;
}

bool Solver::possible(Term condition) { return find(condition).result != Satisfiability::unsatisfiable; }

bool Solver::proves(Term goal) {
  const Term failure = state_->prepared(!goal);
  if (failure.is_false()) return true;
  const State::Context query = state_->context_with(failure);
  auto known = state_->exact_answers.find(query);
  if (known == state_->exact_answers.end())
    known = state_->exact_answers.emplace(query, state_->ask_exactly(failure)).first;
  return known->second == Satisfiability::unsatisfiable;
}

void Solver::dump_to(std::string folder) {
  std::filesystem::create_directories(folder);
  state_->dump_folder = std::move(folder);
}

} // namespace partypes::logic
