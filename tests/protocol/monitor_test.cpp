#include "protocol-lang/parser.h"
#include "tests/protocol/summary.h"
#include "typechecker/protocol/monitor/monitor.h"
#include "typechecker/protocol/reach.h"

#include <doctest/doctest.h>
#include <random>
#include <sstream>

using namespace partypes;
using namespace partypes::protocol;

namespace {

/// Plays one rank's calls, written as words: `s2` and `r2` send to and receive from rank 2, `a2` is a wildcard receive
/// that hears from it, `b` is a barrier and `v5` broadcasts 5 from rank 0. A capital letter only posts, and `w0` waits
/// for the first call. `:7` gives a tag, and `x3` a count.
class Script {
public:
  Script(const std::string& steps, int size, int rank)
      : protocol_(parse(test::protocol_text(steps), "p.prot")), monitor_(protocol_, size, rank), rank_(rank) {}

  std::string play(const std::string& calls) {
    try {
      std::istringstream words(calls);
      for (std::string word; words >> word;)
        play_word(word);
      if (const auto undone = monitor_.finish({})) return undone->message;
    } catch (const Departure& departure) {
      return departure.diagnostic.message;
    }
    return monitor_.lost() ? "lost" : "ok";
  }

private:
  static int number_after(const std::string& word, char mark, int otherwise) {
    const std::size_t at = word.find(mark);
    return at == std::string::npos || at + 1 == word.size() ? otherwise : std::stoi(word.substr(at + 1));
  }

  void play_word(const std::string& word) {
    const int argument = number_after(word, word[0], 0);
    if (word[0] == 'w') return finish(calls_.at(argument));
    const char letter = static_cast<char>(std::tolower(word[0]));
    Operation call{.id = calls_.size(), .peer = argument, .tag = Value(number_after(word, ':', 0))};
    const Transfer data{mpi::type_int, {Value(number_after(word, 'x', 1))}, {Value(argument)}};
    const bool is_collective = letter == 'b' || letter == 'v';
    call.kind = is_collective ? Operation::Kind::collective
                              : (letter == 's' ? Operation::Kind::send : Operation::Kind::receive);
    call.function = mpi::find_function(is_collective ? (letter == 'b' ? "MPI_Barrier" : "MPI_Bcast")
                                                     : (letter == 's' ? "MPI_Send" : "MPI_Recv"));
    (letter == 's' || (letter == 'v' && rank_ == 0) ? call.sent : call.received) = data;
    if (is_collective) call.peer = 0;
    calls_.push_back(call);
    if (letter == 'a') call.peer.reset();
    if (call.received) call.received->values.clear();
    monitor_.post(call);
    if (letter == word[0]) finish(calls_.back());
  }

  void finish(const Operation& call) {
    monitor_.wait(call.id, {});
    monitor_.complete(call);
  }

  logic::Arena arena_;
  Protocol protocol_;
  Monitor monitor_;
  int rank_;
  std::vector<Operation> calls_;
};

std::string play(const std::string& steps, int rank, const std::string& calls) {
  return Script(steps, 4, rank).play(calls);
}

const std::string ring = "foreach i: 0 .. size-1 message i ((i+1) % size) integer";

} // namespace

TEST_CASE("blocking calls come in the protocol's order") {
  CHECK(play(ring, 1, "r0 s2") == "ok");
  CHECK(play(ring, 1, "s2 r0") == "rank 1 reaches a send to rank 2, but the protocol first has a receive from rank 0");
  CHECK(play(ring, 1, "r0") == "rank 1 reaches MPI_Finalize, but the protocol first has a send to rank 2");
  CHECK(play(ring, 1, "r0 s2 b") == "rank 1 reaches MPI_Barrier, but its part of the protocol is over");
  CHECK(play(ring, 1, "r0x2 s2") == "on rank 1, the length of MPI_Recv is 2, but the protocol says 1");
  CHECK(play("message 0 1 integer room 2", 1, "r0x2") == "ok");
}

TEST_CASE("posts may come in any order, as long as none is owed at a wait") {
  CHECK(play(ring, 1, "S2 R0 w0 w1") == "ok");
  CHECK(play(ring, 1, "S2 r0 w0") == "ok");
  CHECK(play(ring, 1, "S2 w0 r0") != "ok");
  CHECK(play("message 1 1 integer", 1, "S1 r1 w0") == "ok");
  CHECK(play("message 1 1 integer", 1, "s1 r1") != "ok");
}

TEST_CASE("only different tags let one post overtake another") {
  const std::string two = "message 0 1 integer[1] message 0 1 integer[2]";
  CHECK(play(two, 1, "R0x2:8 R0x1:7 w0 w1") == "ok");
  CHECK(play(two, 1, "R0x2:7 R0x1:7 w0 w1") == "on rank 1, the length of MPI_Recv is 2, but the protocol says 1");
}

TEST_CASE("named values steer what follows, and must be of their type") {
  const std::string rounds = "broadcast 0 n: positive foreach i: 1 .. n barrier";
  CHECK(play(rounds, 1, "v2 b b") == "ok");
  CHECK(play(rounds, 0, "v2 b") == "rank 0 reaches MPI_Finalize, but the protocol first has `barrier`");
  CHECK(play(rounds, 0, "v0") == "on rank 0, the value 0 in MPI_Bcast is not of type `positive`");
}

TEST_CASE("every way through a loop or choice is followed") {
  const std::string steps = "loop { barrier choice message 0 1 integer or skip } barrier message 1 0 integer";
  CHECK(play(steps, 1, "b s0") == "ok");
  CHECK(play(steps, 1, "b r0 b b s0") == "ok");
  CHECK(play(steps, 1, "b r0 s0").starts_with("rank 1 reaches a send to rank 0"));
  CHECK(play("loop loop choice skip or barrier", 1, "b b b") == "ok");
}

TEST_CASE("a val without a value fails nothing that depends on it") {
  CHECK(play("val n: natural foreach i: 1 .. n foreach j: 1 .. n broadcast 0 integer[n]", 1, "v1x3 v1x3") == "ok");
  CHECK(play("val n: natural foreach i: 1 .. n barrier", 1, "b s0").starts_with("rank 1 reaches a send"));
  CHECK(play("val n: natural message n 0 integer", 1, "b") == "lost");
}

TEST_CASE("the rounds of an interleave mix freely, but each keeps its own order") {
  const std::string farm = "interleave i: 1 .. size-1 { loop message i 0 integer message 0 i integer } barrier";
  CHECK(play(farm, 0, "a3 a1 s2 a3 s3 s1 b") == "ok");
  CHECK(play(farm, 2, "s0 s0 r0 b") == "ok");
  CHECK(play(farm, 0, "s3 a3 s1 s2 b").starts_with("rank 0 reaches a receive from rank 3"));
  CHECK(play(farm, 0, "s3 s1 b").starts_with("rank 0 reaches MPI_Barrier"));
  CHECK(play("foreach i: 1 .. size-1 message i 0 integer", 0, "a1 a3 a2")
            .starts_with("rank 0 reaches a receive from rank 3"));
}

TEST_CASE("skipping rounds by intervals never passes one that concerns the rank") {
  std::mt19937 random(1);
  const auto draw = [&](const auto& self, int depth) -> std::string {
    const std::vector<std::string> leaves{"i", "i", "size", "1", "3"};
    const std::vector<std::string> operators{"+", "-", "*", "/", "%", "^", "&", "|", ">>", "<", "=", "!=", "and", "or"};
    if (depth == 0) return leaves[random() % leaves.size()];
    const std::string left = self(self, depth - 1), right = self(self, static_cast<int>(random() % depth));
    if (random() % 8 == 0) return "(" + left + " ? " + right + " : i)";
    return "(" + left + " " + operators[random() % operators.size()] + " " + right + ")";
  };
  constexpr int size = 40, rank = 3;
  for (int trial = 0; trial < 1000; ++trial) {
    const std::string sender = draw(draw, 1 + trial % 3);
    const Protocol protocol = parse(test::protocol_text("foreach i: 0 .. 0 message " + sender + " 0 char"), "p");
    const auto& foreach = std::get<Foreach>(protocol.body.steps.front().node);
    Environment names(protocol, Value(size));
    for (int round = -5; round < size; ++round) {
      names.bind(foreach.variable.slot, Value(round));
      if (names.evaluate(std::get<Message>(foreach.body.steps.front().node).from) != Value(rank)) continue;
      CAPTURE(sender);
      REQUIRE(static_cast<int>(next_round(foreach, names, rank, -5, size)) <= round);
      REQUIRE(static_cast<int>(next_round(foreach, names, rank, round, size)) == round);
    }
  }
}
