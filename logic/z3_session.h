#pragma once

#include "logic/solver.h"

namespace partypes::logic {

/// One Z3 solver. Products, divisions, powers and bit operations reach it as uninterpreted functions.
class Z3Session {
public:
  Z3Session();
  ~Z3Session();
  Z3Session(const Z3Session&) = delete;
  Z3Session& operator=(const Z3Session&) = delete;

  void push();
  void pop();
  void add(Term fact);

  Satisfiability check();
  /// Like `check`, with true multiplication for `products`. Slow, and gives no model.
  Satisfiability check_natively(std::span<const Term> products);
  /// In the model of the last `check`, which was satisfiable; nothing if the value is too large.
  std::optional<Integer> value_of(Term term);
  /// The last query, as SMT-LIB.
  std::string last_query();
  /// Z3's count of its own work, which does not depend on load. Other sessions add to it, so only differences count.
  std::int64_t work();
  /// How many terms it has seen. It keeps them all, and each check costs more for that.
  [[nodiscard]] std::size_t terms() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace partypes::logic
