// Framing, positions, life cycle and cancellation, none of which needs a real check.

#include "tests/editor/session.h"

#include <sstream>

using namespace partypes;
using namespace partypes::lsp;

namespace {

std::vector<std::string> received_from(const std::string& bytes) {
  std::istringstream input(bytes);
  std::ostringstream output;
  StreamTransport transport(input, output);
  std::vector<std::string> messages;
  while (auto message = transport.receive())
    messages.push_back(*message);
  return messages;
}

/// Reports the text that it was given. On the text "slow" it first waits to be cancelled.
struct EchoChecker {
  Queue started;

  CheckResult operator()(const CheckRequest& request) {
    const std::string text = request.unsaved.at(request.files[0]);
    if (text == "throw") throw std::runtime_error("broken");
    if (text == "unproved" && !request.is_thorough) return {.diagnostics = {{.message = text}}};
    if (text == "slow" || text == "unproved") {
      started.put(text);
      while (!*request.budget.cancelled)
        std::this_thread::yield();
    }
    return {.verdict = Verdict::fault, .diagnostics = {{.message = text}}};
  }
};

struct EchoSession : EchoChecker, Session {
  explicit EchoSession(std::chrono::milliseconds patience = std::chrono::hours(1))
      : Session(std::ref(static_cast<EchoChecker&>(*this)), patience) {
    start();
  }
  std::string echoed() { return string_member(diagnostics("a.c").front(), "message"); }
};

} // namespace

TEST_CASE("framing survives other headers, noise and wrong lengths") {
  using Messages = std::vector<std::string>;
  CHECK(received_from("content-length: 2\r\nContent-Type: x\r\n\r\n{}Content-Length: 1\n\n1") == Messages{"{}", "1"});
  CHECK(received_from("noise\r\n\r\nContent-Length: -4\r\n\r\nContent-Length: 1\r\n\r\n1") == Messages{"1"});
  CHECK(received_from("Content-Length: 1\r\n\r\n[" + std::string(5000, '1') + "]Content-Length: 1\r\n\r\n2") ==
        Messages{"[", "2"});
  CHECK(received_from("Content-Length: 9\r\n\r\n{}").empty());
  CHECK(received_from("Content-Length: 4000000000\r\n\r\n{}") == Messages{""});
}

TEST_CASE("positions count UTF-16 units, on any kind of line") {
  const SourceText source("\xEF\xBB\xBFx\r\né😀 name\rlatin\xE9 z\n");
  const auto start_of = [&](int line, int column) {
    return *find_member(to_range(source, span_of(source, {"a.c", line, column})), "start");
  };
  CHECK(start_of(1, 1) == position(0, 1));
  CHECK(start_of(2, 8) == position(1, 4));
  CHECK(start_of(3, 8) == position(2, 7));
  CHECK(source.slice(span_of(source, {"a.c", 2, 8})) == "name");
  CHECK(offset_at(source, json::Object{{"p", position(1, 4)}}, "p") == source.offset_of(2, 8));
  CHECK(offset_at(source, json::Object{{"p", position(1, 99)}}, "p") == source.line(2).end);
  CHECK(offset_at(source, json::Object{{"p", position(2147483647, 0)}}, "p") == source.text().size());
}

TEST_CASE("paths round-trip through URIs") {
  CHECK(uri_of_path("/a b/é%#.c") == "file:///a%20b/%C3%A9%25%23.c");
  CHECK(path_of_uri("file:///a%20b/x/../%c3%A9%25%23.c") == "/a b/é%#.c");
  CHECK(path_of_uri("file:/a%") == "/a%");
  CHECK_THROWS_AS(path_of_uri("untitled:1"), RequestError);
}

TEST_CASE("the life cycle is as specified") {
  Session session;
  CHECK(session.error_for(session.ask("textDocument/hover")) == ErrorCode::server_not_initialized);
  session.start();
  CHECK(session.error_for(session.ask("initialize")) == ErrorCode::invalid_request);
  SUBCASE("exit without shutdown") { CHECK(session.exit_status() == 1); }
  SUBCASE("exit after shutdown") {
    CHECK(session.result_of("shutdown") == nullptr);
    CHECK(session.error_for(session.ask("textDocument/hover")) == ErrorCode::invalid_request);
    CHECK(session.exit_status() == 0);
  }
}

TEST_CASE_FIXTURE(EchoSession, "malformed messages get errors, and the server goes on") {
  for (const std::string& text : {std::string("{\"id\":"), std::string(100'000, '['), std::string("\"\xFF\"")}) {
    write(text);
    CHECK(error_for(nullptr) == ErrorCode::parse_error);
  }
  for (const char* text : {"[]", "7", R"({"method": 1})", R"({"id": {}, "method": "shutdown"})"}) {
    write(text);
    CHECK(error_for(nullptr) == ErrorCode::invalid_request);
  }
  CHECK(error_for(ask("no/such")) == ErrorCode::method_not_found);
  CHECK(error_for(ask("textDocument/hover", 3)) == ErrorCode::invalid_params);
  CHECK(error_for(ask("textDocument/hover", at("a.c", -1, 0))) == ErrorCode::invalid_params);
  notify("textDocument/didOpen");
  notify("$/cancelRequest", json::Object{{"id", nullptr}});
  replace("never-opened.c", 2, "x");
  open("a.c", "throw");
  CHECK(echoed() == "broken");
  replace("a.c", 2, "alive");
  CHECK(echoed() == "alive");
}

TEST_CASE_FIXTURE(EchoSession, "incremental edits are placed by UTF-16 units") {
  open("a.c", "😀é one\r\ntwo");
  echoed();
  change("a.c", 2,
         json::Object{{"range", json::Object{{"start", position(0, 4)}, {"end", position(1, 1)}}}, {"text", "T"}});
  CHECK(echoed() == "😀é Two");
}

TEST_CASE_FIXTURE(EchoSession, "an edit cancels the stale check, which publishes nothing") {
  open("a.c", "slow");
  REQUIRE(started.take());
  replace("a.c", 2, "fresh");
  const json::Value first = publication("a.c");
  CHECK(natural_member(first, "version") == 2);
  CHECK(string_member(array_member(first, "diagnostics").front(), "message") == "fresh");
}

TEST_CASE("an old fault is taken back while a slow check runs") {
  EchoSession session(std::chrono::milliseconds(1));
  session.open("a.c", "fault");
  CHECK(session.echoed() == "fault");
  session.replace("a.c", 2, "slow");
  CHECK(session.diagnostics("a.c").empty());
  session.replace("a.c", 3, "the end");
}

TEST_CASE("the first obstacle to a proof is shown while a slow, thorough check runs") {
  EchoSession session(std::chrono::milliseconds(1));
  session.open("a.c", "unproved");
  CHECK(session.echoed() == "unproved");
  session.replace("a.c", 2, "the end");
}

TEST_CASE_FIXTURE(EchoSession, "a request can be cancelled, and text requests do not wait for a check") {
  open("a.c", "slow");
  const int hover = ask("textDocument/hover", at("a.c", 0, 0));
  REQUIRE(started.take());
  CHECK(result_of("textDocument/completion", at("a.c", 0, 0)) == json::Array{});
  replace("a.c", 2, "fresh");
  notify("$/cancelRequest", json::Object{{"id", hover}});
  CHECK(error_for(hover) == ErrorCode::request_cancelled);
  CHECK(echoed() == "fresh");
}

TEST_CASE_FIXTURE(EchoSession, "closing a file clears its diagnostics") {
  open("a.c", "text");
  CHECK(echoed() == "text");
  notify("textDocument/didClose", document("a.c"));
  CHECK(diagnostics("a.c").empty());
}
