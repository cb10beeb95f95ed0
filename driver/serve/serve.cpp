#include "driver/serve/serve.h"

#include "driver/commands/supervise.h"
#include "driver/installation.h"
#include "driver/serve/answer.h"
#include "support/reject.h"

#include <fmt/core.h>
#include <llvm/Support/MemoryBuffer.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmath>

namespace partypes {
namespace {

/// As web/src/playground/session.ts names its editors.
constexpr const char* program_file = "program.c";
constexpr const char* protocol_file = "protocol.prot";

constexpr std::size_t recorded_events = 10'000;
/// For drawing up the answer, after which the process is ended.
constexpr unsigned spare_seconds = 5;

struct Question {
  std::string program;
  std::string protocol;
  int size = 0;
  bool infer = false;
};

bool fromJSON(const llvm::json::Value& value, Question& question, llvm::json::Path path) {
  llvm::json::ObjectMapper fields(value, path);
  return fields && fields.map("program", question.program) && fields.map("protocol", question.protocol) &&
         fields.map("size", question.size) && fields.map("infer", question.infer) && question.size >= 1 &&
         question.size <= largest_drawn_size;
}

Question read_question() {
  const auto input = llvm::MemoryBuffer::getSTDIN();
  if (!input) throw std::system_error(input.getError(), "cannot read the question");
  llvm::Expected<llvm::json::Value> value = parse_json((*input)->getBuffer());
  if (!value) reject("the question is not JSON: " + llvm::toString(value.takeError()));
  Question question;
  llvm::json::Path::Root root;
  if (!fromJSON(*value, question, root)) reject("the question needs a program, a protocol, a size and infer");
  return question;
}

bool is_blank(std::string_view text) { return text.find_first_not_of(" \t\r\n") == std::string_view::npos; }

CheckRequest request_for(const Question& question) {
  CheckRequest request{.files = {program_file},
                       .unsaved = {{program_file, question.program}, {protocol_file, question.protocol}},
                       .infer_protocol = question.infer,
                       .confine_includes = true};
  request.run_sizes = {question.size};
  request.recorded_events = recorded_events;
  if (question.infer || is_blank(question.protocol)) return request;
  if (is_blank(question.program))
    request.files = {protocol_file};
  else
    request.protocol = protocol_file;
  return request;
}

void set_limit(int resource, rlim_t most) {
  const rlimit limit{most, most};
  if (setrlimit(resource, &limit) != 0) throw std::system_error(errno, std::generic_category(), "cannot set a limit");
}

} // namespace

int run_serve(const ServeOptions& options) {
  const std::string page = installed_file("share/partypes/playground.html", "the playground's page", "Node.js and npm");
  const std::string server = installed_file("libexec/partypes/partypes-serve", "the web server", "cpp-httplib");
  execl(server.c_str(), server.c_str(), std::to_string(options.port).c_str(), page.c_str(), own_path().c_str(),
        "serve-check", "--time-limit", std::to_string(options.time_limit).c_str(), "--memory-limit",
        std::to_string(options.memory_limit).c_str(), nullptr);
  throw std::system_error(errno, std::generic_category(), "cannot start " + server);
}

int run_serve_check(const ServeOptions& options) {
#ifndef __SANITIZE_ADDRESS__ // Its shadow memory alone is past any limit.
  set_limit(RLIMIT_DATA, static_cast<rlim_t>(options.memory_limit) << 20U);
#endif
  set_limit(RLIMIT_CORE, 0);
  alarm(static_cast<unsigned>(std::ceil(options.time_limit)) + spare_seconds);
  const CheckRequest request = request_for(read_question());
  fmt::print("{}", compact_json(answer_json(request, check_within(request, options.time_limit))));
  return 0;
}

} // namespace partypes
