// Faults of one rank's own calls, each of which appears only above a certain size.

#include "twins.h"

#include <doctest/doctest.h>

namespace {

std::string with_window(const std::string& body) {
  return "MPI_Win w; int *m = malloc(32); MPI_Win_create(m, 32, 4, MPI_INFO_NULL, WORLD, &w);" + body;
}

std::string fenced(const std::string& body) {
  return with_window("MPI_Win_fence(0, w); if (rank == 0) {" + body + "} MPI_Win_fence(0, w); MPI_Win_free(&w);");
}

/// Rank 0 receives `count` items of the type `t` that `making` makes, into an array of 400 ints.
std::string receiving(const std::string& making, const std::string& count = "1") {
  return "int b[400]; MPI_Datatype t, u;" + making + "MPI_Type_commit(&t); if (rank == 0) MPI_Recv(b, " + count +
         ", t, 1, 0, WORLD, &status); if (rank == 1) MPI_Send(a, 0, MPI_INT, 0, 0, WORLD);";
}

/// Rank 0 gathers into `all`, by the counts `c` and displacements `d` that `filling` gives each `p`.
std::string gathering(const std::string& filling, const std::string& call) {
  return "int *all = malloc(64 * size * sizeof(int)), *c = malloc(size * sizeof(int)), *d = malloc(size * sizeof(int));"
         "int own[64] = {0}; for (int p = 0; p < size; p++) {" +
         filling + "}" + call;
}

const std::string gather_ints = "MPI_Gatherv(own, c[rank], MPI_INT, all, c, d, MPI_INT, 0, WORLD);";
const std::string column = "MPI_Datatype u, t; MPI_Type_vector(4, 1, 2 * size, MPI_INT, &u);"
                           "MPI_Type_create_resized(u, 0, sizeof(int), &t); MPI_Type_commit(&t);";

/// Ends `main` early, so that functions can follow it.
std::string with_functions(const std::string& body, const std::string& functions) {
  return body + "MPI_Finalize(); }" + functions + "void unused(void) {";
}

} // namespace

TEST_CASE("a window's epochs are closed by MPI_Finalize") {
  check_twins(with_window("MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w); if ($) MPI_Win_unlock(0, w);"), "1", "size < 5");
  check_twins(
      with_window("MPI_Win_fence(0, w); MPI_Get(&x, 1, MPI_INT, 0, 0, 1, MPI_INT, w); if ($) MPI_Win_fence(0, w);"),
      "1", "size < 5");
  check_twins(R"(for (int i = 0; i < size; i++) {
      MPI_Win w; MPI_Win_create(a, 32, 4, MPI_INFO_NULL, WORLD, &w);
      MPI_Win_lock_all(0, w);
      if ($) { MPI_Win_unlock_all(w); MPI_Win_free(&w); }
    })",
              "1", "i != 4");
}

TEST_CASE("a window call gets only the assertions and operators that it takes") {
  check_twins(with_window("MPI_Win_fence(size > 4 ? $ : 0, w); MPI_Win_free(&w);"), "MPI_MODE_NOPUT",
              "MPI_MODE_NOCHECK");
  check_twins(with_window("MPI_Win_lock_all(size > 4 ? $ : 0, w); MPI_Win_unlock_all(w); MPI_Win_free(&w);"),
              "MPI_MODE_NOCHECK", "MPI_MODE_NOPUT");
  check_twins(fenced("MPI_Accumulate(&x, 1, MPI_INT, 1, 0, 1, MPI_INT, size > 4 ? $ : MPI_SUM, w);"), "MPI_REPLACE",
              "MPI_NO_OP");
}

TEST_CASE("a target's memory is alive and of the datatype") {
  check_twins(fenced("$ v = 0; MPI_Datatype t = sizeof v == 4 ? MPI_INT : MPI_DOUBLE; if (size > 4) MPI_Put(&v, 1, t, "
                     "1, 0, 1, t, w);"),
              "int", "double");
  check_twins(with_window(R"(if (size > 4) $; MPI_Win_fence(0, w);
    MPI_Get(&x, 1, MPI_INT, 0, 0, 1, MPI_INT, w); MPI_Win_fence(0, w); MPI_Win_free(&w);)"),
              "", "free(m)");
  check_twins(with_window(R"(if (size > 4) $; MPI_Barrier(WORLD); MPI_Win_lock_all(0, w);
    MPI_Get(&x, 1, MPI_INT, 0, 0, 1, MPI_INT, w); MPI_Win_unlock_all(w); MPI_Win_free(&w); if (size < 5) free(m);)"),
              "", "free(m)");
}

TEST_CASE("the entries of a datatype that is received into do not overlap") {
  check_twins(receiving("MPI_Type_vector(2, 3, size > 4 ? $ : 3, MPI_INT, &t);"), "4", "2");
  check_twins(receiving("int l[] = {2, 2}, d[] = {4, size > 4 ? $ : 0}; MPI_Type_indexed(2, l, d, MPI_INT, &t);"), "2",
              "3");
  check_twins(receiving("int l[] = {2, 2}, d[] = {4, $}; MPI_Type_indexed(2, l, d, MPI_INT, &t);", "size > 4"), "2",
              "3");
  check_twins(receiving("int d[100]; for (int i = 0; i < 100; i++) d[i] = size > 4 ? $ : 2 * i;"
                        "MPI_Type_create_indexed_block(100, 2, d, MPI_INT, &t);"),
              "300 - 3 * i", "i");
  check_twins(
      receiving("MPI_Type_vector(4, 1, 8, MPI_INT, &u); MPI_Type_create_resized(u, 0, 4, &t);", "size > 4 ? $ : 1"),
      "8", "9");
  check_twins(
      receiving("MPI_Type_contiguous(2, MPI_INT, &u); MPI_Type_create_resized(u, 0, size > 4 ? $ : 8, &t);", "2"), "12",
      "4");
}

TEST_CASE("the parts of different ranks do not overlap") {
  check_twins(gathering("c[p] = 2; d[p] = size > 4 ? $ : 2 * p;", gather_ints), "3 * p", "p");
  check_twins(gathering("c[p] = 2; d[p] = 2 * (size - 1 - p) + $;", gather_ints), "0", "(p == 4)");
  check_twins(gathering("d[p] = p * 60 / size; c[p] = (p + 1) * 60 / size - d[p] + $;", gather_ints), "0", "(p == 4)");
  check_twins(
      gathering("c[p] = 2; d[p] = 2 * p - $;", column + "MPI_Gatherv(own, 8, MPI_INT, all, c, d, t, 0, WORLD);"), "0",
      "(p == 4)");
  check_twins(gathering("", column + "x = size > 4 ? $ : 1; MPI_Gather(own, 4 * x, MPI_INT, all, x, t, 0, WORLD);"),
              "2", "3");
  check_twins(gathering("c[p] = 1; d[p] = p;",
                        "MPI_Gatherv(all + (size > 4 ? $ : size), 1, MPI_INT, all, c, d, MPI_INT, 0, WORLD);"),
              "size + 1", "1");
}

TEST_CASE("a buffer holds each block of a long or mixed datatype") {
  check_twins(receiving("int d[100]; for (int i = 0; i < 100; i++) d[i] = 4 * i + (size > 4 ? $ : 0);"
                        "MPI_Type_create_indexed_block(100, 1, d, MPI_INT, &t);"),
              "3", "4");
  check_twins(R"(struct { int i; $ f; } b[100]; int l[] = {1, 1}; MPI_Aint d[] = {0, 4};
    MPI_Datatype u, t, k[] = {MPI_INT, MPI_FLOAT};
    MPI_Type_create_struct(2, l, d, k, &u); MPI_Type_contiguous(100, u, &t); MPI_Type_commit(&t);
    if (size > 4) MPI_Bcast(b, 1, t, 0, WORLD);)",
              "float", "int");
}

TEST_CASE("a stride or displacement that varies leads to fields of the datatype") {
  const std::string records = "static struct { int i; float f; } b[100]; MPI_Datatype t;";
  check_twins(
      records +
          "MPI_Type_vector(4, 1, size > 4 ? $ : 2, MPI_INT, &t); MPI_Type_commit(&t); MPI_Bcast(b, 1, t, 0, WORLD);",
      "4", "3");
  check_twins(records + R"(MPI_Win w; MPI_Win_create(b, sizeof b, 4, MPI_INFO_NULL, WORLD, &w); MPI_Win_fence(0, w);
    MPI_Get(&x, 1, MPI_INT, 0, size > 4 ? $ : 0, 1, MPI_INT, w); MPI_Win_fence(0, w); MPI_Win_free(&w);)",
              "2", "1");
}

TEST_CASE("a buffer is writable and alive") {
  check_twins("char text[4] = {0}; MPI_Bcast(size > 4 && rank == $ ? \"abc\" : text, 4, MPI_CHAR, 0, WORLD);", "0",
              "1");
  check_twins(R"(for (int i = 0; i < size; i++) {
      int *m = calloc(1, 4);
      if ($) free(m);
      MPI_Ibcast(m, 1, MPI_INT, 0, WORLD, request); MPI_Wait(request, &status);
      free(m);
    })",
              "0", "i == 4");
  check_twins(
      "int *m; MPI_Alloc_mem(4, MPI_INFO_NULL, &m); if ($) MPI_Free_mem(m); MPI_Bcast(m, 1, MPI_INT, 0, WORLD);", "0",
      "size > 4");
  check_twins(with_functions("int *make(void); MPI_Bcast(size > 4 ? make() : a, 1, MPI_INT, 0, WORLD);",
                             "int *make(void) { $ int local[1] = {0}; int *p = local; return p; }"),
              "static", "");
  check_twins("MPI_Send_init(a, size > 4 ? $ : 1, MPI_INT, 0, 0, WORLD, request); MPI_Request_free(request);", "8",
              "9");
}

TEST_CASE("a pointer to results, handles or an array has room for them") {
  check_twins("MPI_Query_thread(size > 4 ? $ : &x);", "&y", "NULL");
  check_twins("MPI_Datatype t = MPI_INT; MPI_Type_commit(size > 4 ? $ : &t);", "&t", "NULL");
  check_twins("MPI_Comm_rank(WORLD, a + (size > 4 ? $ : 0));", "7", "8");
  check_twins(R"(MPI_Status two[2]; request[0] = request[1] = MPI_REQUEST_NULL;
    MPI_Waitall(2, request, size > 4 ? $ : two);)",
              "MPI_STATUSES_IGNORE", "&status");
  check_twins("MPI_Datatype t; MPI_Type_create_indexed_block(2, 1, a + (size > 4 ? $ : 0), MPI_INT, &t);", "6", "7");
  check_twins(R"(MPI_Comm grid; int dims[] = {size, 1}; MPI_Cart_create(WORLD, 2, dims, a, 0, &grid);
    MPI_Cart_coords(grid, rank, 2, size > 4 ? $ : a);)",
              "dims", "&x");
}

TEST_CASE("a file offset is not negative") {
  check_twins(R"(MPI_File f; MPI_File_open(WORLD, "f", MPI_MODE_RDWR, MPI_INFO_NULL, &f);
    MPI_File_write_at(f, ($ - rank) * sizeof(int), &x, 1, MPI_INT, &status); MPI_File_close(&f);)",
              "size", "3");
}

TEST_CASE("an operator has a function, which all ranks share") {
  const std::string functions = "void f(void *a, void *b, int *n, MPI_Datatype *t) {}"
                                "void g(void *a, void *b, int *n, MPI_Datatype *t) {}";
  const std::string body = R"(MPI_User_function f, g; MPI_Op op; MPI_Op_create($ : f, 1, &op);
    MPI_Allreduce(&x, &y, 1, MPI_INT, op, WORLD);)";
  check_twins(with_functions(body, functions), "size > 4 ? g", "size > 4 ? NULL");
  check_twins(with_functions(body, functions), "size == 4 ? g", "rank == 4 ? g");
}

TEST_CASE("requests, tags, groups and ready sends are checked at every size") {
  check_twins("MPI_Ibarrier(WORLD, request); if ($) MPI_Request_free(request); else MPI_Wait(request, &status);", "0",
              "size > 4");
  check_twins("MPI_Send(a, 1, MPI_INT, MPI_PROC_NULL, size > 4 ? $ : 0, WORLD);", "1", "MPI_TAG_UB");
  check_twins(R"(MPI_Group all, two; MPI_Comm_group(WORLD, &all);
    a[1] = size > 4 ? $ : 1; MPI_Group_incl(all, 2, a, &two);)",
              "2", "0");
  check_twins("if (rank == 0 && size > 4) $(&x, 1, MPI_INT, 1, 0, WORLD); if (rank == 1 && size > 4) RECEIVE(x, 0, 0);",
              "MPI_Send", "MPI_Rsend");
}

TEST_CASE("the send buffer of MPI_Reduce_scatter holds the sum of uneven counts") {
  const auto scattering = [](const std::string& count, const std::string& room) {
    return "int *c = malloc(size * sizeof(int)), own[64]; for (int p = 0; p < size; p++) c[p] = " + count +
           "; int *all = calloc(" + room + ", sizeof(int)); MPI_Reduce_scatter(all, own, c, MPI_INT, MPI_SUM, WORLD);";
  };
  check_twins(scattering("p < 5 ? 1 : 2", "$"), "size < 5 ? size : 2 * size - 5", "size");
  check_twins(scattering("(p + 1) * 40 / size - p * 40 / size", "$"), "40", "size < 6 ? 40 : 39");
  check_twins(scattering("1 + p / 5 % 2", "$"), "2 * size", "size");
}

TEST_CASE("every value of a datatype lies on a field of its type") {
  const std::string mixed = R"(struct { int n[4]; double v[4]; } r; int lengths[2] = {1, 1};
    MPI_Aint at[2] = {4 * (size > 5 ? $ : 0), 24}; MPI_Datatype t, types[2] = {MPI_INT, MPI_DOUBLE};
    MPI_Type_create_struct(2, lengths, at, types, &t); MPI_Type_commit(&t);)";
  check_twins(mixed + "MPI_Bcast(&r, 1, t, 0, WORLD);", "3", "4");
  check_twins(mixed + "void *all = malloc(48 * size); MPI_Allgather(&r, 1, t, all, 1, t, WORLD);", "3", "4");
  check_twins(
      "struct { int n[100]; double v[100]; } r; MPI_Bcast((char *)&r + 4 * (size > 5 ? $ : 0), 4, MPI_INT, 0, WORLD);",
      "96", "100");
  check_twins(R"(struct { double v; int n; } r[8]; MPI_Datatype t;
    MPI_Type_create_resized(MPI_DOUBLE, 0, $, &t); MPI_Type_commit(&t); MPI_Bcast(r, size > 5 ? 2 : 1, t, 0, WORLD);)",
              "16", "8");
  check_twins(R"(struct { float v[3]; int n; } r[8]; MPI_Datatype t; MPI_Type_contiguous(1, MPI_FLOAT, &t);
    MPI_Type_commit(&t); MPI_Bcast((char *)&r[1] + 4 * (rank % 2 + (size > 5 ? $ : 0)), 1, t, 0, WORLD);)",
              "1", "2");
}

TEST_CASE("a type that is built on a long indexed one fits its buffer") {
  check_twins(receiving(R"(int d[100]; for (int i = 0; i < 100; i++) d[i] = 4 * i + (size > 5 ? $ : 0);
    MPI_Type_create_indexed_block(100, 1, d, MPI_INT, &u); MPI_Type_contiguous(1, u, &t);)"),
              "3", "4");
}
