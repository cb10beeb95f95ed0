#include "driver/inference.h"

#include "driver/source_request.h"
#include "program/ir_walk.h"
#include "program/scalars.h"
#include "program/slicer.h"
#include "program/summariser/summarise.h"
#include "typechecker/protocol/inference/infer.h"

#include <algorithm>
#include <climits>
#include <filesystem>

namespace partypes {
namespace {

/// The integer variables, arrays and fields that communication depends on.
std::vector<std::string> steering_names(const ir::Program& sliced) {
  constexpr std::size_t most_names = 100;
  std::set<std::string> names;
  const auto add = [&](ir::VariableId id) {
    const ir::Variable& variable = sliced.variables[id];
    const auto add_if_integer = [&](const ir::Layout& layout, const std::string& name) {
      if (layout.kind == ir::Layout::Kind::scalar && is_integer(layout.scalar) && names.size() < most_names)
        names.insert(name);
    };
    if (variable.name.empty() || variable.name == "argc") return;
    add_if_integer(variable.layout->kind == ir::Layout::Kind::array ? *variable.layout->element : *variable.layout,
                   variable.name);
    for (const ir::Layout::Field& field : variable.layout->fields)
      if (!field.name.empty() && !variable.layout->spelling.starts_with("MPI_"))
        add_if_integer(*field.layout, variable.name + "." + field.name);
  };
  const auto add_used = [&](const ir::Expr& part) {
    if (const auto* read = ir::as<ir::Read>(part)) add(read->variable);
    if (const auto* address = ir::as<ir::AddressOf>(part)) add(address->variable);
  };
  for (const ir::Function& function : sliced.functions) {
    if (!function.body) continue;
    ir::for_each_statement(*function.body, [&](const ir::Statement& statement) {
      ir::for_each_expression(statement, [&](const ir::Expr& expression) { ir::for_each_part(expression, add_used); });
    });
  }
  return {names.begin(), names.end()};
}

/// After the file that holds `main`, or after its folder if the file's name says nothing.
std::string protocol_name(const Location& entry) {
  const std::filesystem::path path = std::filesystem::absolute(entry.file).lexically_normal();
  std::string name = (path.stem() == "main" ? path.parent_path().filename() : path.stem()).string();
  std::ranges::replace_if(name, [](unsigned char c) { return c >= 128 || std::isalnum(c) == 0; }, '_');
  return name;
}

/// Reads the program again as if each of its steering variables were a `val`, which shows what they hold.
std::optional<Note> propose(const CheckRequest& request, const ir::Program& sliced, const Location& entry,
                            const std::function<bool(const std::string&)>& accept) {
  frontend::Request source = source_request(request);
  source.val_names = [&](const std::optional<Note>&) { return steering_names(sliced); };
  const ir::Program program = slice(frontend::load_program(source));
  logic::Solver solver(request.budget);
  skeleton::Skeleton skeleton = summarise(program, solver, request.budget, request.from_size_one ? 1 : 2);
  const logic::Solver::Assumption in_range(solver, within(skeleton.size, logic::number(request.from_size_one ? 1 : 2),
                                                          logic::number(logic::Integer{INT_MAX} + 1)) &&
                                                       skeleton.sizes);
  proof::Proof proof(skeleton, solver);
  return protocol::propose_protocols(proof, protocol_name(entry), accept);
}

} // namespace

void infer_protocol(const CheckRequest& request, const ir::Program& sliced, CheckResult& result) {
  CheckRequest recheck = request;
  recheck.protocol = "<inferred>";
  recheck.infer_protocol = recheck.is_thorough = false;
  recheck.recorded_events = 0;
  recheck.smt_folder.reset();
  const std::optional<Note> obstacle = propose(request, sliced, result.entry, [&](const std::string& text) {
    recheck.unsaved[*recheck.protocol] = text;
    const CheckResult checked = check(recheck);

    if (checked.verdict == Verdict::proved) result.inferred_protocol = text;
    return result.inferred_protocol.has_value();
  });
  if (!obstacle) return;
  result.diagnostics.push_back(
      {.severity = Severity::warning,
       .code = Code::unproved,
       .message = "cannot write a protocol for this program: " + obstacle->message,
       .location = obstacle->location.file.empty() ? result.entry : obstacle->location,
       .help = "the proof needs none; a hand-written one can name any value with `// partypes: val`"});
}

} // namespace partypes
