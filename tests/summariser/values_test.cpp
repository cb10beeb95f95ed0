// What the summariser knows of values. Most programs come with a twin that is wrong and must not be proved.

#include "frontend/frontend.h"
#include "program/summariser/summarise.h"
#include "tests/summariser/support.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

using namespace partypes;
using test::Program;

TEST_CASE("a counted loop has a closed form") {
  const std::string skeleton =
      skeleton_of(Program{"for (int i = 3; i < size; i += 2) MPI_Bcast(a, 1, MPI_INT, i, W);"});
  CHECK(skeleton.c_str() == doctest::Contains("root 2 * k0 + 3"));
}

TEST_CASE("unsigned arithmetic wraps") {
  const Program program{"unsigned char c = 255; c += 2; if (c != 1 && rank == 0) MPI_Barrier(W);"};
  CHECK_PROVED(program);
  CHECK_DOUBTS("MPI_Barrier", program.with("unsigned char", "int"));
}

TEST_CASE("a value is uniform only if the conditions of its writes are") {
  const Program program{
      "int k = 1; for (int i = 0; i < n; i++) if (i % 3) k = k * k % 7 + i; while (k-- > 0) MPI_Barrier(W);"};
  CHECK_PROVED(program);
  CHECK_DOUBTS("`k` is computed from this rank's data", program.with("i % 3", "i % 3 == rank"));
}

TEST_CASE("a value that differs is traced to where it began to") {
  const Program program{R"(
    struct { int rounds; } plan = {0};
    for (int i = 0; i < n; i++) plan.rounds = plan.rounds / 2 + rand() % 3;
    for (int i = 0; i < plan.rounds; i++) MPI_Barrier(W);)"};
  CHECK_DOUBTS("`plan.rounds` is computed from this rank's data", program);
  CHECK_DOUBTS("`rand` may differ between ranks", program);
}

TEST_CASE("a broadcast result is not said to be unset") {
  const Program program{R"(
    int go;
    if (rank == 0) go = rand();
    MPI_Bcast(&go, 1, MPI_INT, 0, W);
    if (go && rank == 1) MPI_Barrier(W);)"};
  CHECK_DOUBTS("MPI_Barrier", program);
  CHECK_FALSE(proof_of(program).c_str() == doctest::Contains("may not have been set"));
}

TEST_CASE("heap memory is named after the caller's variable") {
  CHECK_DOUBTS("`row` is large enough", {"int *row = get(4); MPI_Bcast(row, size, MPI_INT, 0, W);",
                                         "void *get(int k) { void *p = malloc(k * sizeof(int)); return p; }"});
}

TEST_CASE("counts that are only ever raised are not negative") {
  const Program program{R"(
    int *give = calloc(size, sizeof(int)), *get = calloc(size, sizeof(int)), *at = calloc(size, sizeof(int));
    for (unsigned i = 0, key = rank; i < 100; i++) give[(key = key * 5 + 1) % size] += 1;
    MPI_Alltoall(give, 1, MPI_INT, get, 1, MPI_INT, W);
    MPI_Alltoallv(malloc(400), give, at, MPI_INT, malloc(400), get, at, MPI_INT, W);)"};
  CHECK_PROVED(program);
  CHECK_DOUBTS("each count is not negative", program.with("+= 1", "-= 1"));
}

TEST_CASE("an array of running sums has a closed form") {
  const Program program{R"(
    int *to = malloc(size * sizeof(int));
    to[0] = 0;
    for (int i = 1; i < size; i++) to[i] = to[i - 1] + 1;
    MPI_Bcast(a, 1, MPI_INT, to[size - 1], W);)"};
  CHECK_PROVED(program);
  CHECK_DOUBTS("the root is a rank", program.with("] + 1", "] + 2"));
}

TEST_CASE("a list that a loop appends to holds what was appended") {
  const Program program{R"(
    int *roots = malloc(size * sizeof(int)), count = 0;
    for (int i = 0; i < size; i++) if (i * i % 7 == n) roots[count++] = i;
    for (int i = 0; i < count; i++) MPI_Bcast(a, 1, MPI_INT, roots[i], W);)"};
  CHECK_PROVED(program);
  CHECK_DOUBTS("the root is a rank", program.with("] = i;", "] = i + 1;"));
  CHECK_DOUBTS("root", program.with("roots[count++] = i;", "{ roots[count] = i; count += 2; }"));
}

TEST_CASE("a location reduction gives one of the ranks' indices") {
  const Program program{R"(
    struct { double value; int rank; } mine = {rand(), rank}, best;
    MPI_Allreduce(&mine, &best, 1, MPI_DOUBLE_INT, MPI_MAXLOC, W);
    MPI_Bcast(a, 1, MPI_INT, best.rank, W);)"};
  CHECK_PROVED(program);
  CHECK_DOUBTS("the root is a rank", program.with("rand(), rank}", "rand(), rank ? rank : size}"));
}

TEST_CASE("a sum of error flags is zero only if this rank's is") {
  const Program program{R"(
    int failed = rand() % 2 == 0, failures, *data = failed ? NULL : a;
    MPI_Allreduce(&failed, &failures, 1, MPI_INT, MPI_SUM, W);
    if (!failures) MPI_Bcast(data, 1, MPI_INT, 0, W);)"};
  CHECK_PROVED(program);
  CHECK_DOUBTS("the buffer is not null", program.with("rand() % 2 == 0", "rand() % 3 - 1"));
}

TEST_CASE("a recursion of constant depth keeps each call's variables") {
  const Program program{"cycle(3, rank);", R"(
    void cycle(int depth, int rank) {
      int root = depth % 2, kept[1] = {depth};
      if (depth > 0) cycle(depth - 1, rank);
      if (kept[0] != depth && rank == 0) MPI_Barrier(W);
      MPI_Bcast(kept, 1, MPI_INT, root, W);
    })"};
  CHECK_PROVED(program);
  CHECK_DOUBTS("the root is a rank", program.with("depth % 2", "depth"));
  CHECK_DOUBTS("calls itself", program.with("cycle(3", "cycle(n"));
}

TEST_CASE("an aligned pointer stays in its object") {
  const Program program{R"(
    char *raw = malloc(4096);
    int *data = (int *)(((unsigned long)raw + 63) / 64 * 64);
    MPI_Request request;
    MPI_Ibcast(data, 1, MPI_INT, 0, W, &request);
    b[0] = 1;
    MPI_Wait(&request, IGNORE);)"};
  CHECK_PROVED(program);
  CHECK_DOUBTS("no transfer is still using", program.with("b[0] = 1", "raw[64] = 1"));
}

TEST_CASE("a program without MPI ends normally") {
  const logic::Arena arena;
  logic::Solver solver;
  const ir::Program program = frontend::lower_text("int main(void) { return 0; }");
  const skeleton::Skeleton skeleton = summarise(program, solver, {});
  REQUIRE(skeleton.steps.size() == 1);
  CHECK(std::holds_alternative<skeleton::End>(skeleton.steps[0].action));
}

TEST_CASE("work that runs out inside a loop that a message ends leaves a gap") {
  // Small wrappers are always followed. Once `burn` has used up the allowance, `last` is followed only to emit the
  // loop.
  std::string calls = "void f0(void) { int me; MPI_Comm_rank(MPI_COMM_WORLD, &me); }", burns;
  for (int level = 1; level <= 12; ++level)
    calls += fmt::format("void f{0}(void) {{ f{1}(); f{1}(); f{1}(); }}", level, level - 1);
  calls +=
      "void burn(void) { for (int i = 0; i < 2; i++) f8(); } void last(void) { for (int i = 0; i < 2; i++) f12(); }";
  for (int i = 0; i < 100; ++i)
    burns += "burn();";
  CHECK_DOUBTS("too large to follow in one piece", {burns + R"(if (rank < 2) for (int go = 1; go;) {
      if (rank == 0) { go = rand(); MPI_Send(&go, 1, MPI_INT, 1, 0, MPI_COMM_WORLD); }
      else MPI_Recv(&go, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      last();
    })",
                                                    calls});
}
