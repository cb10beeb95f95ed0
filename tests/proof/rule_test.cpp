#include "twins.h"

#include <doctest/doctest.h>

TEST_CASE("fit: the two ends agree on count, and all ranks on the root") {
  check_twins("if (rank == 0) MPI_Send(a, $, MPI_INT, 1, 0, WORLD); if (rank == 1) RECEIVE(x, 0, 0);", "1", "2");
  check_twins("MPI_Bcast(&x, 1, MPI_INT, $, WORLD);", "size - 1", "rank / 3");
}

TEST_CASE("fit: a collective blocks on all ranks or on none") {
  check_twins("if (rank == 0) { $ } else { MPI_Ibarrier(WORLD, request); MPI_Wait(request, &status); }",
              "MPI_Ibarrier(WORLD, request); MPI_Wait(request, &status);", "MPI_Barrier(WORLD);");
}

TEST_CASE("once: two sends cannot share a receive") {
  check_twins("if (rank == 0) for (int i = 0; i < $; i++) SEND(x, 1, 0); if (rank == 1) RECEIVE(x, 0, 0);", "1", "2");
}

TEST_CASE("nothing owed: a wait counts against every later post, not only the next") {
  check_twins(R"(
    if (rank == 0) { RECEIVE(x, 1, 0); if (size > 9) SEND(x, 9, 0); SEND(x, 1, 1); }
    if (rank == 1) { $ }
    if (rank == 9) RECEIVE(x, 0, 0);)",
              "SEND(x, 0, 0); RECEIVE(x, 0, 1);", "RECEIVE(x, 0, 1); SEND(x, 0, 0);");
}

TEST_CASE("no overtaking: sends on one channel keep their order") {
  check_twins(R"(
    if (rank == 0) {
      MPI_Isend(a, 2, MPI_INT, 1, 0, WORLD, request);
      MPI_Isend(&x, 1, MPI_INT, 1, 1, WORLD, request + 1);
      MPI_Waitall(2, request, MPI_STATUSES_IGNORE);
    }
    if (rank == 1) { RECEIVE(x, 0, $); MPI_Recv(a, 2, MPI_INT, 0, 0, WORLD, &status); })",
              "1", "ANY_TAG");
}

TEST_CASE("an abort removes a size only if its rank gets there") {
  check_twins("if (rank == 0) { $ if (size < 3) MPI_Abort(WORLD, 1); } if (rank == 1) RECEIVE(x, size > 2 ? 2 : 0, 0);"
              "if (rank == 2) SEND(x, 1, 0);",
              "", "if (size < 3) RECEIVE(x, 1, 0);");
}

TEST_CASE("a buffered send does not wait, but detaching its buffer does") {
  check_twins(R"(
    char room[200]; void *old;
    MPI_Buffer_attach(room, 200);
    MPI_Bsend(&x, 1, MPI_INT, (rank + 1) % size, 0, WORLD);
    $)",
              "RECEIVE(x, (rank + size - 1) % size, 0); MPI_Buffer_detach(&old, &y);",
              "MPI_Buffer_detach(&old, &y); RECEIVE(x, (rank + size - 1) % size, 0);");
}

TEST_CASE("a probe posts no receive") {
  check_twins(
      "if (rank == 0) { SEND(x, 1, 0); RECEIVE(x, 1, 0); } if (rank == 1) { MPI_Probe(0, 0, WORLD, &status); $ }",
      "RECEIVE(x, 0, 0); SEND(x, 0, 0);", "SEND(x, 0, 0); RECEIVE(x, 0, 0);");
}

TEST_CASE("what a test reports may differ between ranks") {
  check_twins("MPI_Ibarrier(WORLD, request); MPI_Test(request, &x, &status); MPI_Wait(request, &status);"
              "if ($) MPI_Barrier(WORLD);",
              "n", "x");
}

TEST_CASE("MPI_Waitany completes only one request") {
  check_twins(R"(
    if (rank == 0) { SEND(x, 1, 0); SEND(x, 1, 1); }
    if (rank == 1) {
      for (int i = 0; i < 2; i++) MPI_Irecv(a + i, 1, MPI_INT, 0, i, WORLD, request + i);
      for (int i = 0; i < $; i++) MPI_Waitany(2, request, &x, &status);
    })",
              "2", "1");
}

TEST_CASE("all ranks must agree each time on whether a loop goes on") {
  check_twins("do { y = rand() % 2; MPI_Allreduce(&y, &x, 1, MPI_INT, MPI_MIN, WORLD); } while ($);", "x", "y");
}

TEST_CASE("a division by zero does not remove a size") {
  check_twins(R"(
    if (rank == 0 && size == 2) { $ }
    if (rank == 0) MPI_Send(&x, n % (size - 2) == 0, MPI_INT, 1, 0, WORLD);
    if (rank == 1) RECEIVE(x, 0, 0);)",
              "", "RECEIVE(x, 1, 0);");
}

TEST_CASE("a ready send needs its receive posted, which a message or a barrier can show") {
  check_twins(R"(
    if (rank == 1) MPI_Irecv(&x, 1, MPI_INT, 0, 0, WORLD, request);
    $;
    if (rank == 0) MPI_Rsend(&x, 1, MPI_INT, 1, 0, WORLD);
    if (rank == 1) MPI_Wait(request, &status);)",
              "MPI_Barrier(WORLD)", "");
  check_twins(R"(
    if (rank == 0) { RECEIVE(y, 1, 1); MPI_Rsend(&x, 1, MPI_INT, 1, 0, WORLD); }
    if (rank == 1) { $ MPI_Wait(request, &status); })",
              "MPI_Irecv(&x, 1, MPI_INT, 0, 0, WORLD, request); SEND(y, 0, 1);",
              "SEND(y, 0, 1); MPI_Irecv(&x, 1, MPI_INT, 0, 0, WORLD, request);");
}

TEST_CASE("a value that a chain passes on unchanged is the same everywhere") {
  check_twins(R"(
    if (rank == 0) x = n; else RECEIVE(x, rank - 1, 0);
    y = $;
    if (rank < size - 1) SEND(y, rank + 1, 0);
    for (int i = 0; i < x; i++) MPI_Barrier(WORLD);)",
              "x", "x + (rank == 3)");
}

TEST_CASE("a loop may end on a flag that one rank sends to the others") {
  check_twins(R"(
    do {
      if (rank == 0) { x = rand() % 2; for (int p = 1; p < size; p++) { y = $; SEND(y, p, 0); } }
      else RECEIVE(x, 0, 0);
    } while (x);)",
              "x", "x && p != 2");
  check_twins(R"(
    x = 1;
    if (rank == 0) do { x = rand() % 3; for (int p = 1; p < size; p++) SEND(x, p, 0); } while (x);
    else while ($) RECEIVE(x, 0, 0);)",
              "x", "x == 1");
}

TEST_CASE("a loop may deal its iterations out in turn or in blocks") {
  check_twins(R"(
    if (rank == 0) { for (int i = 0; i < n; i++) if (i % size) SEND(x, i % size, 0); }
    else for (int i = rank; i $ n; i += size) RECEIVE(x, 0, 0);)",
              "<", "<=");
  check_twins(R"(
    if (n < 1) MPI_Abort(WORLD, 1);
    if (rank == 0) for (int i = n; i < n * size; i++) SEND(x, i / n, 0);
    else for (int i = $; i < n; i++) RECEIVE(x, 0, 0);)",
              "0", "1");
}

TEST_CASE("a receive may lag its send by an iteration") {
  check_twins(R"(
    for (int k = 0; k < 50; k++) {
      if (rank == 1 && k > 0) RECEIVE(x, 0, 0);
      if (rank == 0) SEND(x, 1, 0);
    }
    $)",
              "if (rank == 1) RECEIVE(x, 0, 0);", "");
}

TEST_CASE("all ranks may share a loop that tests a sent flag at its head") {
  check_twins(R"(
    for (int go = 1; go;) {
      if (rank == 0) { go = ++y < rand() % 4; for (int p = 1; p < size; p++) { x = $; SEND(x, p, 0); } }
      else RECEIVE(go, 0, 0);
    })",
              "go", "go || p == 2");
}

TEST_CASE("a condition on the input that both ends share is set aside, and one that differs is not") {
  check_twins("if (n > 3 && rank == 0) SEND(x, 1, 0); if (n > $ && rank == 1) RECEIVE(x, 0, 0);", "3", "4");
  check_twins(R"(if (n == 7 && size % 2) MPI_Abort(WORLD, 1);
    if (n == $) { if (rank % 2) RECEIVE(x, rank - 1, 0); else SEND(x, rank + 1, 0); })",
              "7", "8");
}
