#include "logic/effort.h"
#include "logic/lemmas.h"
#include "logic/sampler.h"
#include "logic/solver.h"
#include "tests/logic/exact.h"

using namespace partypes::logic;

namespace {

struct World {
  Arena arena;
  Solver solver;
  Term rank = variable("rank"), size = variable("size"), a = variable("a"), b = variable("b"), c = variable("c");
  Term zero = number(0), one = number(1), two = number(2);
  Solver::Assumption in_world{solver, within(rank, zero, size)};
};

void check_lemmas(Term term, exact::Values& values) {
  for (const Term lemma : Lemmas().about({&term, 1})) {
    const bool holds = exact::evaluate(lemma, values) == 1;
    if (!holds) FAIL(to_string(lemma));
  }
}

} // namespace

TEST_CASE("the lemmas of random terms are true") {
  exact::for_seeds(400, [](exact::Generator& random) {
    const Term first = random.integer(2).term;
    check_lemmas(first + random.integer(2).term, random.values);
  });
}

TEST_CASE_FIXTURE(World, "the lemmas of each idiom are true at small points") {
  const Term bit = power_of_two(b);
  const std::vector<Term> idioms{
      a % b + (a + c) / b + a * c / b,
      (a * (b + 1) + c) % (b + 1) + a / (b * c),
      a % (bit * 2) + a % power_of_two(c + 1) + a % number(4) + power_of_two(c) / bit,
      bit_xor(a, bit) + bit_or(a, bit - 1) + bit_and(c, -bit) + bit_and(c, -bit - 1),
      bit_and(b, b - 1) + bit_and(c, c - 1) + bit_and(a, b / two) + bit_and(a, b * c) + a % b + c % b,
      bit_and(a, -a) + bit_and(c, bit_and(a, -a)) + bit_and(bit, bit - 1) + bit_and(a, modulo(bit, 8)),
  };
  for (const Term idiom : idioms) {
    const std::vector<Term> lemmas = Lemmas().about({&idiom, 1});
    // The stride shares no factor with the grid, so it meets every value of each variable.
    for (int point = 0; point < 12 * 7 * 7; point += 5) {
      exact::Values values{{a, point / 49 - 3}, {b, point / 7 % 7 - 2}, {c, point % 7 - 2}};
      for (const Term lemma : lemmas)
        if (exact::evaluate(lemma, values) != 1) FAIL(to_string(lemma), " at ", point);
    }
    CHECK_FALSE(lemmas.empty());
  }
}

TEST_CASE_FIXTURE(World, "the lemmas that wrong values of products call for are true") {
  const Term products = a * size + b * size + c * size + a * b;
  Lemmas lemmas;
  lemmas.about({&products, 1});
  exact::for_seeds(30, [&](exact::Generator& random) {
    std::unordered_map<Term, Integer> model;
    const auto wrong = [&](Term term) {
      return model.try_emplace(term, term.as_constant().value_or(random.integer(1).value % 5)).first->second;
    };
    for (const Term lemma : lemmas.broken_by(wrong)) {
      for (int point = 0; point < 7 * 7 * 7 * 7; point += 11) {
        exact::Values values{
            {a, point / 343 - 3}, {b, point / 49 % 7 - 3}, {c, point / 7 % 7 - 3}, {size, point % 7 - 2}};
        REQUIRE(exact::evaluate(lemma, values) == 1);
      }
    }
  });
}

TEST_CASE_FIXTURE(World, "divisions take a number's digits apart only where these are in range") {
  const Term number_of_digits = a + size * b;
  CHECK(solver.proves(
      implies(within(a, zero, size) && ge(b, zero), eq(number_of_digits / size, b) && eq(number_of_digits % size, a))));
  CHECK_FALSE(solver.proves(implies(within(a, zero, size + 1) && ge(b, zero), eq(number_of_digits / size, b))));
  CHECK_FALSE(solver.proves(implies(within(a, zero, size), eq(number_of_digits % size, a))));
}

TEST_CASE("what holds at some point is possible") {
  exact::for_seeds(40, [](exact::Generator& random) {
    Solver solver;
    for (int i = 0; i < 3; ++i) {
      const auto [fact, fact_holds] = random.condition(1);
      const Solver::Assumption assumed(solver, fact_holds != 0 ? fact : !fact);
      const auto [condition, holds] = random.condition(2);
      REQUIRE_FALSE(solver.proves(holds != 0 ? !condition : condition));
    }
  });
}

TEST_CASE("Z3 and its lemmas agree with exact arithmetic at a point that the sampler does not reach") {
  exact::for_seeds(60, [](exact::Generator& random) {
    Term point = truth(true);
    for (const auto& [name, value] : exact::Values(random.values))
      point = point && eq(name, number(value));
    const Term far = variable("far");
    const auto [condition, holds] = random.condition(2);
    REQUIRE(Solver().possible(point && eq(far * far, number(1'000'000)) && (holds != 0 ? condition : !condition)));
  });
}

TEST_CASE_FIXTURE(World, "a sampled point meets the conditions, the axioms and congruence") {
  const Symbol f = Symbol::fresh("f");
  f.add_axiom({a}, gt(f({a}), a));
  const auto values =
      Sampler().find({{within(rank, one, size), eq((rank + 1) % size, zero)}}, {{rank, size, f({rank})}});
  REQUIRE(values);
  CHECK((values->at(0) >= 1 && values->at(1) == values->at(0) + 1 && values->at(2) > values->at(0)));
  CHECK_FALSE(Sampler().find({{eq(a, b), ne(f({a}), f({b}))}}, {}));
  CHECK_FALSE(Sampler().find({{eq(f({b}), b)}}, {}));
}

TEST_CASE_FIXTURE(World, "rings") {
  CHECK(solver.proves(eq(((rank + 1) % size + size - 1) % size, rank)));
  CHECK_FALSE(solver.proves(ge((rank - 1) % size, zero)));
  const Solver::Assumption shift(solver, within(a, zero, size));
  CHECK(solver.proves(eq(((rank + a) % size - a + size) % size, rank)));
  const Solver::Assumption any_shift(solver, ge(b, zero));
  CHECK(solver.proves(eq(((rank + b) % size - b % size + size) % size, rank)));
}

TEST_CASE_FIXTURE(World, "a grid of two dimensions") {
  const Solver::Assumption grid(solver, gt(a, zero) && gt(b, zero) && eq(a * b, size));
  const auto east = [&](Term of, Term step) { return of / b * b + (of % b + step) % b; };
  const auto south = [&](Term of, Term step) { return (of / b + step) % a * b + of % b; };
  CHECK(solver.proves(within(east(rank, one), zero, size) && within(south(rank, one), zero, size)));
  CHECK(solver.proves(eq(east(east(rank, one), b - 1), rank)));
  CHECK(solver.proves(eq(south(south(rank, one), a - 1), rank)));
  CHECK(solver.proves(implies(lt(rank / b, a - 1), lt(rank + b, size) && eq((rank + b) % b, rank % b))));
  CHECK_FALSE(solver.proves(ne(east(rank, one), rank)));
}

TEST_CASE_FIXTURE(World, "a grid of three dimensions") {
  const Solver::Assumption grid(solver, gt(a, zero) && gt(b, zero) && gt(c, zero) && eq(a * b * c, size));
  const auto y = [&](Term of) { return of / a % b; };
  CHECK(solver.proves(implies(lt(y(rank), b - 1), lt(rank + a, size) && eq(y(rank + a), y(rank) + 1))));
  CHECK(solver.proves(implies(lt(rank / (a * b), c - 1), lt(rank + a * b, size))));
  CHECK(solver.proves(eq((rank + a * b) / (a * b), rank / (a * b) + 1)));
  CHECK(solver.proves(eq(rank / (a * b), rank / a / b)));
}

TEST_CASE_FIXTURE(World, "binomial trees") {
  const Solver::Assumption level(solver, ge(a, zero));
  const Term mask = power_of_two(a);
  const Term is_parent = eq(rank % (mask * 2), zero);
  CHECK(solver.proves(implies(is_parent, eq((rank + mask) % (mask * 2), mask) && eq((rank + mask) % mask, zero))));
  CHECK(solver.proves(
      implies(eq(rank % mask, zero) && eq(bit_and(rank, mask), zero), eq(rank % power_of_two(a + 1), zero))));
  CHECK(solver.proves(implies(is_parent && within(b, zero, a), eq(rank % (power_of_two(b) * 2), zero))));
  CHECK(solver.proves(implies(is_parent, eq(bit_and(bit_or(rank, mask), -mask - 1), rank))));
  CHECK_FALSE(solver.proves(implies(is_parent, lt(rank + mask, size))));
}

TEST_CASE_FIXTURE(World, "butterflies") {
  const Term mask = power_of_two(a);
  const Solver::Assumption level(solver, ge(a, zero) && lt(mask, size));
  const Term partner = bit_xor(rank, mask);
  CHECK(solver.proves(ne(partner, rank) && ne(bit_and(partner, mask), bit_and(rank, mask))));
  CHECK_FALSE(solver.proves(lt(partner, size)));
  const Solver::Assumption cube(solver, eq(bit_and(size, size - 1), zero));
  CHECK(solver.proves(within(partner, zero, size)));
  CHECK(solver.proves(implies(gt(size, one), lt(bit_xor(rank, one), size))));
  CHECK(solver.proves(implies(gt(size, two), lt(bit_xor(rank, two), size))));
  const Term half = size / two / mask;
  CHECK(solver.proves(implies(gt(half, zero), within(bit_xor(rank, half), zero, size))));
}

TEST_CASE_FIXTURE(World, "blocks of an array") {
  const Solver::Assumption length(solver, ge(a, zero));
  CHECK(solver.proves(le((rank + 1) * (a / size), a)));
  CHECK(solver.proves(le(rank * a / size, (rank + 1) * a / size)));
  CHECK(solver.proves(implies(eq(a % size, zero), eq(a / size * a * size, a * a))));
  CHECK_FALSE(solver.proves(eq(a / size * size, a)));
}

TEST_CASE_FIXTURE(World, "bounds that the simplifier takes for granted reach Z3") {
  CHECK(solver.proves(eq((rank + 2) % two, rank % two)));
  CHECK(solver.proves(implies(eq(a, bit_and(b, number(0x5555))), ge(a, zero))));
}

TEST_CASE_FIXTURE(World, "a possible division by zero removes no size") {
  CHECK(solver.possible(eq(size, one) && gt(a % (size - 1), number(5))));
}

TEST_CASE_FIXTURE(World, "assumptions and their lemmas end with their scope") {
  const Term goal = lt(a % size, size) && gt(b, zero);
  for (int round = 0; round < 2; ++round) {
    CHECK_FALSE(solver.proves(goal));
    const Solver::Assumption positive(solver, gt(b, a % size) && ge(a, number(round)));
    CHECK(solver.proves(goal));
  }
}

TEST_CASE_FIXTURE(World, "axioms are instantiated through other axioms, even if added late") {
  const Symbol f = Symbol::fresh("f");
  const Symbol g = Symbol::fresh("f");
  f.add_axiom({a}, gt(f({a}), g({a + 1})));
  const Solver::Assumption known(solver, eq(b, f({rank})));
  CHECK_FALSE(solver.proves(gt(b, one)));
  g.add_axiom({a}, ge(g({a}), a));
  CHECK(solver.proves(gt(b, one)));
}

TEST_CASE_FIXTURE(World, "minimise finds the least size, with values") {
  const Answer answer = solver.minimise(gt(rank, number(1000)) && eq(size % number(7), two), size, {{size / two}});
  REQUIRE(answer.result == Satisfiability::satisfiable);
  CHECK(answer.values == std::vector<Integer>{1003, 501});
}

TEST_CASE_FIXTURE(World, "a cancelled query throws") {
  const std::atomic<bool> cancelled = true;
  Solver stopped({.cancelled = &cancelled});
  CHECK_THROWS_AS(stopped.possible(gt(a, b)), partypes::OutOfTime);
}

TEST_CASE("a query is not charged for the work of earlier checks") {
  const auto effort_of_query = [] {
    World w;
    CHECK(w.solver.proves(lt((w.rank + 1) % w.size, w.size)));
    return static_cast<double>(effort());
  };
  const double first = effort_of_query();
  for (int check = 0; check < 10; ++check)
    CHECK(effort_of_query() == doctest::Approx(first).epsilon(0.2));
}
