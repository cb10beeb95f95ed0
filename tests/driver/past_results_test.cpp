#include "driver/past_results.h"
#include "driver/report/json.h"

#include <doctest/doctest.h>

using namespace partypes;

namespace {

const std::string program = R"(#include <assert.h>
#include <mpi.h>
#include <stdlib.h>
double energy;
void compute(void) { energy = 1; }
int main(int argc, char **argv) {
  int rank, size, n = atoi(argv[1]), x = 0;
  MPI_Comm half;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  assert(size < 1000);
  // partypes: assume n > 0
  MPI_Comm_dup(MPI_COMM_WORLD, &half);
  compute();
  MPI_Bcast(&x, 1, MPI_INT, 0, half);
  MPI_Finalize();
}
)";

std::string with(std::string text, const std::string& before, const std::string& after) {
  REQUIRE(text.find(before) != std::string::npos);
  return text.replace(text.find(before), before.size(), after);
}

struct Editing {
  std::shared_ptr<PastResults> past = std::make_shared<PastResults>();
  std::optional<std::string> protocol;

  /// Whether the text had to be proved anew. Either way, its report must be that of a check with no past.
  bool needs_proof(const std::string& text) {
    CheckRequest request{.files = {"a.c"}, .unsaved = {{"a.c", text}}};
    if (protocol) request.unsaved[*(request.protocol = "a.prot")] = *protocol;
    const CheckResult fresh = check(request);
    bool was_proved = false;
    request.past_results = past;
    request.progress = [&](const std::string& stage) { was_proved = was_proved || stage == "proving"; };
    CHECK(pretty_json(to_json(check(request))) == pretty_json(to_json(fresh)));
    return was_proved;
  }
};

} // namespace

TEST_CASE_FIXTURE(Editing, "an edit that leaves the slice alone keeps the result, at its new places") {
  CHECK(needs_proof(program));
  CHECK_FALSE(needs_proof("// A comment.\n\n" + program));
  CHECK_FALSE(needs_proof(with(program, "  MPI_Bcast", "\n\tMPI_Bcast")));
  CHECK_FALSE(needs_proof(with(program, "energy = 1;", "for (int i = 0; i < 9; i++)\n energy += rand();")));
  CHECK_FALSE(needs_proof(with(program, "double energy;", "double energy, mass = 2;\nint unused(void) { return 1; }")));
}

TEST_CASE_FIXTURE(Editing, "a fault moves too, with the places that its message names") {
  const std::string faulty = with(program, "MPI_INT, 0, half", "MPI_INT, size == 5 ? 5 : 0, half");
  CHECK(needs_proof(faulty));
  CHECK_FALSE(needs_proof("\n\n\n" + faulty));
}

TEST_CASE_FIXTURE(Editing, "any edit that may change the result is proved anew") {
  CHECK(needs_proof(program));
  CHECK(needs_proof(with(program, "MPI_INT, 0", "MPI_INT, 1")));
  CHECK(needs_proof(with(program, "n > 0", "n > 1")));
  CHECK(needs_proof(with(program, "size < 1000", "size < 12")));
  CHECK(needs_proof(with(program, "energy = 1;", "MPI_Barrier(MPI_COMM_WORLD);")));
  CHECK(needs_proof(with(program, "double energy;", "// partypes: size size > 3\ndouble energy;")));
  CHECK(needs_proof(with(program, "  MPI_Comm_dup", "  // partypes: ignore resource-leak\n  MPI_Comm_dup")));
  CHECK(needs_proof(with(program, "  MPI_Bcast", "  // partypes: ignore resource-leak\n  MPI_Bcast")));
}

TEST_CASE_FIXTURE(Editing, "so is a program whose protocol has changed") {
  const std::string plain =
      with(with(program, "MPI_Comm_dup(MPI_COMM_WORLD, &half);", ";"), "half);", "MPI_COMM_WORLD);");
  protocol = "protocol P { broadcast 0 integer }";
  CHECK(needs_proof(plain));
  CHECK_FALSE(needs_proof("\n" + plain));
  protocol = "protocol P { broadcast 1 integer }";
  CHECK(needs_proof(plain));
}
