#include "logic/z3_session.h"

#include "logic/linear.h"
#include "logic/traversal.h"

#include <z3.h>

#include <algorithm>
#include <array>
#include <climits>
#include <future>
#include <stdexcept>
#include <string_view>
#include <unordered_map>

namespace partypes::logic {
namespace {

/// Work limits come first, so that load changes no answer. The clock is for nonlinear arithmetic, some of whose work Z3
/// does not count; it costs each query a hand-over between threads.
struct Limits {
  unsigned work;
  unsigned milliseconds;
};
constexpr Limits linear_limits{.work = 600'000, .milliseconds = UINT_MAX};
constexpr Limits native_limits{.work = 100'000, .milliseconds = 2'000};

/// Terms as Z3's expressions, which live as long as the translator.
class Translator {
public:
  explicit Translator(Z3_context context) : z3_(context), kept_(Z3_mk_ast_vector(context)) {
    Z3_ast_vector_inc_ref(z3_, kept_);
    keep(Z3_sort_to_ast(z3_, integer_ = Z3_mk_int_sort(z3_)));
    keep(Z3_sort_to_ast(z3_, boolean_ = Z3_mk_bool_sort(z3_)));
  }
  ~Translator() { Z3_ast_vector_dec_ref(z3_, kept_); }
  Translator(const Translator&) = delete;
  Translator& operator=(const Translator&) = delete;

  /// Z3 may free an expression at the next call unless something refers to it.
  Z3_ast keep(Z3_ast expression) {
    Z3_ast_vector_push(z3_, kept_, expression);
    return expression;
  }

  Z3_ast operator()(Term term) {
    walk(
        term, [&](Term subterm) { return !done_.contains(subterm); },
        [&](Term subterm) { done_.emplace(subterm, keep(translate(subterm))); });
    return done_.at(term);
  }

  [[nodiscard]] std::size_t size() const { return done_.size(); }

private:
  Z3_ast numeral(Integer value) {
    const auto small = static_cast<std::int64_t>(value);
    return keep(small == value ? Z3_mk_int64(z3_, small, integer_)
                               : Z3_mk_numeral(z3_, to_string(value).c_str(), integer_));
  }

  Z3_sort sort_of(Term term) const { return term.sort() == Sort::integer ? integer_ : boolean_; }

  /// Z3 identifies a function by its name and signature.
  Z3_ast call(const std::string& name, Term term, const std::vector<Z3_ast>& arguments) {
    std::vector<Z3_sort> domain;
    for (const Term operand : term.operands())
      domain.push_back(sort_of(operand));
    const auto arity = static_cast<unsigned>(domain.size());
    Z3_func_decl function =
        Z3_mk_func_decl(z3_, Z3_mk_string_symbol(z3_, name.c_str()), arity, domain.data(), sort_of(term));
    keep(Z3_func_decl_to_ast(z3_, function));
    return Z3_mk_app(z3_, function, arity, arguments.data());
  }

  static std::string name_of(Symbol symbol) {
    std::string name = symbol.name();
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    return name + "!" + std::to_string(symbol.id());
  }

  /// Without the constant.
  Z3_ast multiples(Term term) {
    if (term.kind() != Kind::sum) return done_.at(term);
    std::vector<Z3_ast> parts;
    for (std::size_t i = 0; i < term.operands().size(); ++i) {
      const Integer coefficient = term.coefficients()[i];
      const std::array pair{numeral(coefficient), done_.at(term.operands()[i])};
      parts.push_back(coefficient == 1 ? pair[1] : keep(Z3_mk_mul(z3_, 2, pair.data())));
    }
    return parts.size() == 1 ? parts[0] : keep(Z3_mk_add(z3_, static_cast<unsigned>(parts.size()), parts.data()));
  }

  Z3_ast translate(Term term) {
    std::vector<Z3_ast> operands;
    for (const Term operand : term.operands())
      operands.push_back(done_.at(operand));
    const auto count = static_cast<unsigned>(operands.size());
    switch (term.kind()) {
    case Kind::constant:
      if (term.sort() == Sort::integer) return numeral(term.value());
      return term.is_true() ? Z3_mk_true(z3_) : Z3_mk_false(z3_);
    case Kind::apply: return call(name_of(term.symbol()), term, operands);
    case Kind::sum:
      if (term.value() == 0) return multiples(term);
      return Z3_mk_add(z3_, 2, std::array{multiples(term), numeral(term.value())}.data());
    case Kind::product: return call("product", term, operands);
    case Kind::quotient: return call("quotient", term, operands);
    case Kind::remainder: return call("remainder", term, operands);
    case Kind::modulo: return Z3_mk_mod(z3_, operands[0], operands[1]);
    case Kind::power_of_two: return call("power_of_two", term, operands);
    case Kind::bit_and: return call("bit_and", term, operands);
    case Kind::bit_or: return call("bit_or", term, operands);
    case Kind::bit_xor: return call("bit_xor", term, operands);
    case Kind::select: return Z3_mk_ite(z3_, operands[0], operands[1], operands[2]);
    case Kind::is_zero: return Z3_mk_eq(z3_, multiples(term.operands()[0]), numeral(-term.operands()[0].value()));
    case Kind::at_most_zero: return Z3_mk_le(z3_, multiples(term.operands()[0]), numeral(-term.operands()[0].value()));
    case Kind::conjunction: return Z3_mk_and(z3_, count, operands.data());
    case Kind::disjunction: return Z3_mk_or(z3_, count, operands.data());
    case Kind::negation: return Z3_mk_not(z3_, operands[0]);
    }
    return nullptr;
  }

  Z3_context z3_;
  Z3_ast_vector kept_;
  Z3_sort integer_ = nullptr;
  Z3_sort boolean_ = nullptr;
  std::unordered_map<Term, Z3_ast> done_;
};

std::optional<Integer> parse_integer(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  std::optional<Integer> value = 0;
  for (const char digit : text.substr(is_negative ? 1 : 0))
    if (value) value = multiply_add(is_negative ? '0' - digit : digit - '0', *value, 10);
  return value;
}

using Context = std::shared_ptr<std::remove_pointer_t<Z3_context>>;

Context new_context() {
  Z3_config config = Z3_mk_config();
  Context context(Z3_mk_context_rc(config), Z3_del_context);
  Z3_del_config(config);
  Z3_set_error_handler(context.get(), nullptr);
  return context;
}

/// A context takes 10 ms to make and a solver 1 ms, so a thread's solvers share one, which then passes to the next.
class ContextPool {
public:
  static ContextPool& instance() {
    static ContextPool pool;
    return pool;
  }

  void warm_up() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) idle_.push_back(std::async(std::launch::async, new_context));
  }

  Context lease() {
    thread_local Context::weak_type leased;
    if (Context shared = leased.lock()) return shared;
    const std::shared_future<Context> owner = take();
    Context context(owner.get().get(), [this, owner](Z3_context) {
      const std::scoped_lock lock(mutex_);
      idle_.push_back(owner);
    });
    leased = context;
    return context;
  }

private:
  std::shared_future<Context> take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return std::async(std::launch::deferred, new_context);
    std::shared_future<Context> last = std::move(idle_.back());
    idle_.pop_back();
    return last;
  }

  std::mutex mutex_;
  std::vector<std::shared_future<Context>> idle_;
};

} // namespace

void warm_up_solver() { ContextPool::instance().warm_up(); }

struct Z3Session::State {
  Context context = ContextPool::instance().lease();
  Z3_context z3 = context.get();
  Translator translate{z3};
  Z3_solver linear = new_solver(linear_limits);
  Z3_solver native = nullptr; ///< Only if it answered the last query.
  Z3_model model = nullptr;

  [[nodiscard]] Z3_solver new_solver(Limits limits) const {
    Z3_solver solver = Z3_mk_simple_solver(z3);
    Z3_solver_inc_ref(z3, solver);
    Z3_params params = Z3_mk_params(z3);
    Z3_params_inc_ref(z3, params);
    Z3_params_set_uint(z3, params, Z3_mk_string_symbol(z3, "rlimit"), limits.work);
    Z3_params_set_uint(z3, params, Z3_mk_string_symbol(z3, "timeout"), limits.milliseconds);
    Z3_params_set_bool(z3, params, Z3_mk_string_symbol(z3, "ctrl_c"), false);
    Z3_solver_set_params(z3, solver, params);
    Z3_params_dec_ref(z3, params);
    return solver;
  }

  void drop_last_answer() {
    if (model != nullptr) Z3_model_dec_ref(z3, std::exchange(model, nullptr));
    if (native != nullptr) Z3_solver_dec_ref(z3, std::exchange(native, nullptr));
  }

  [[nodiscard]] Satisfiability check(Z3_solver solver) const {
    const Z3_lbool result = Z3_solver_check(z3, solver);
    if (result == Z3_L_UNDEF || Z3_get_error_code(z3) != Z3_OK) return Satisfiability::unknown;
    return result == Z3_L_TRUE ? Satisfiability::satisfiable : Satisfiability::unsatisfiable;
  }

  /// After a failed push or pop, Z3 would hold facts that are no longer assumed.
  void require_success() const {
    if (const Z3_error_code code = Z3_get_error_code(z3); code != Z3_OK)
      throw std::runtime_error(std::string("Z3 failed: ") + Z3_get_error_msg(z3, code));
  }
};

Z3Session::Z3Session() : state_(std::make_unique<State>()) {}

Z3Session::~Z3Session() {
  state_->drop_last_answer();
  Z3_solver_dec_ref(state_->z3, state_->linear);
}

void Z3Session::push() {
  Z3_solver_push(state_->z3, state_->linear);
  state_->require_success();
}

void Z3Session::pop() {
  Z3_solver_pop(state_->z3, state_->linear, 1);
  state_->require_success();
}

void Z3Session::add(Term fact) {
  Z3_solver_assert(state_->z3, state_->linear, state_->translate(fact));
  state_->require_success();
}

Satisfiability Z3Session::check() {
  state_->drop_last_answer();
  return state_->check(state_->linear);
}

Satisfiability Z3Session::check_natively(std::span<const Term> products) {
  State& state = *state_;
  state.drop_last_answer();
  state.native = state.new_solver(native_limits);
  Z3_ast_vector facts = Z3_solver_get_assertions(state.z3, state.linear);
  Z3_ast_vector_inc_ref(state.z3, facts);
  for (unsigned i = 0; i < Z3_ast_vector_size(state.z3, facts); ++i)
    Z3_solver_assert(state.z3, state.native, Z3_ast_vector_get(state.z3, facts, i));
  Z3_ast_vector_dec_ref(state.z3, facts);
  for (const Term product : products) {
    const std::array factors{state.translate(product.operands()[0]), state.translate(product.operands()[1])};
    Z3_ast exact = state.translate.keep(Z3_mk_mul(state.z3, 2, factors.data()));
    Z3_solver_assert(state.z3, state.native, state.translate.keep(Z3_mk_eq(state.z3, state.translate(product), exact)));
  }
  return state.check(state.native);
}

std::optional<Integer> Z3Session::value_of(Term term) {
  State& state = *state_;
  if (state.model == nullptr) {
    state.model = Z3_solver_get_model(state.z3, state.linear);
    if (state.model == nullptr) return std::nullopt;
    Z3_model_inc_ref(state.z3, state.model);
  }
  Z3_ast value = nullptr;
  if (!Z3_model_eval(state.z3, state.model, state.translate(term), true, &value)) return std::nullopt;
  state.translate.keep(value);
  if (term.sort() == Sort::boolean) return Z3_get_bool_value(state.z3, value) == Z3_L_TRUE ? 1 : 0;
  if (!Z3_is_numeral_ast(state.z3, value)) return std::nullopt;
  return parse_integer(Z3_get_numeral_string(state.z3, value));
}

std::size_t Z3Session::terms() const { return state_->translate.size(); }

std::int64_t Z3Session::work() {
  Z3_context z3 = state_->z3;
  Z3_stats statistics = Z3_solver_get_statistics(z3, state_->linear);
  Z3_stats_inc_ref(z3, statistics);
  std::int64_t count = 0;
  for (unsigned i = 0; i < Z3_stats_size(z3, statistics); ++i)
    if (Z3_stats_get_key(z3, statistics, i) == std::string_view("rlimit count"))
      count = Z3_stats_is_uint(z3, statistics, i)
                  ? Z3_stats_get_uint_value(z3, statistics, i)
                  : static_cast<std::int64_t>(Z3_stats_get_double_value(z3, statistics, i));
  Z3_stats_dec_ref(z3, statistics);
  return count;
}

std::string Z3Session::last_query() {
  Z3_solver solver = state_->native != nullptr ? state_->native : state_->linear;
  return std::string(Z3_solver_to_string(state_->z3, solver)) + "(check-sat)\n";
}

} // namespace partypes::logic
