#include "program/slicer.h"

#include "program/ir_walk.h"
#include "program/slicing/memory_use.h"
#include "program/slicing/needs.h"
#include "program/slicing/specialise.h"

#include <unordered_set>

namespace partypes {
namespace {

void forget(ir::Expr& expression) {
  if (expression && ir::as<ir::IntegerConstant>(expression) == nullptr)
    expression = ir::make(expression->type, ir::Unknown{});
}

/// Builds what is left of each body.
class Cutter {
public:
  Cutter(const ir::Program& program, const slicing::Needs& needs) : program_(program), needs_(needs) {}

  [[nodiscard]] ir::Body cut(const ir::Function& function) const {
    ir::Body body = cut(*function.body);
    const bool ends_in_return = !body.empty() && std::holds_alternative<ir::Return>(body.back().node);
    if (function.result && !body.empty() && !ends_in_return)
      body.push_back({function.location, ir::Return{ir::make(*function.result, ir::Unknown{})}});
    return body;
  }

private:
  [[nodiscard]] ir::Body cut(const ir::Body& body) const {
    ir::Body result;
    for (const ir::Statement& statement : body) {
      if (const ir::Body* touches = needs_.touches(statement); touches != nullptr && !keeps_loads(statement))
        result.insert(result.end(), touches->begin(), touches->end());
      if (needs_.runs(statement)) result.push_back(cut(statement));
    }
    return result;
  }

  [[nodiscard]] bool keeps_loads(const ir::Statement& statement) const {
    if (!needs_.runs(statement) || std::holds_alternative<ir::Call>(statement.node)) return false;
    const bool has_value =
        std::holds_alternative<ir::Store>(statement.node) || std::holds_alternative<ir::Return>(statement.node);
    return !has_value || needs_.needs_value(statement);
  }

  [[nodiscard]] ir::Statement cut(const ir::Statement& statement) const {
    const Location& location = statement.location;
    if (const auto* branch = std::get_if<ir::If>(&statement.node))
      return {location, ir::If{branch->condition, cut(branch->then), cut(branch->otherwise)}};
    if (const auto* block = std::get_if<ir::Block>(&statement.node))
      return {location, ir::Block{block->label, cut(block->body)}};
    if (const auto* loop = std::get_if<ir::Loop>(&statement.node))
      return {location, ir::Loop{loop->label, cut(loop->body)}};

    ir::Statement result = statement;
    if (auto* call = std::get_if<ir::Call>(&result.node))
      for (std::size_t i = 0; i < call->arguments.size(); ++i) {
        ir::Expr& argument = call->arguments[i].value;
        if (is_idle_line_number(statement, i)) argument = ir::make(argument->type, ir::IntegerConstant{});
        if (!needs_.needs_argument(statement, i)) forget(argument);
      }
    if (!needs_.needs_value(statement)) forget_value(result);
    return result;
  }

  /// Whether the argument is `__LINE__` and goes unread. Kept, it would make a new slice of each edit that moves lines.
  [[nodiscard]] bool is_idle_line_number(const ir::Statement& statement, std::size_t position) const {
    const auto& call = std::get<ir::Call>(statement.node);
    const auto* constant = ir::as<ir::IntegerConstant>(call.arguments[position].value);
    const ir::FunctionAddress* address = direct_callee(statement);
    if (constant == nullptr || address == nullptr || constant->value < statement.location.line ||
        constant->value > statement.location.end_line)
      return false;
    const ir::Function& callee = program_.functions[address->function];
    if (const libc::Function* row = slicing::library_row(callee)) return row->meaning == libc::Meaning::abort;
    return callee.body && !needs_.needs_argument(statement, position);
  }

  static void forget_value(ir::Statement& statement) {
    if (auto* store = std::get_if<ir::Store>(&statement.node)) forget(store->value);
    if (auto* result = std::get_if<ir::Return>(&statement.node)) forget(result->value);
    if (auto* call = std::get_if<ir::Call>(&statement.node)) call->result.reset();
  }

  const ir::Program& program_;
  const slicing::Needs& needs_;
};

void drop_unused_locals(ir::Function& function) {
  std::unordered_set<ir::VariableId> used;
  ir::for_each_statement(*function.body, [&](const ir::Statement& statement) {
    if (const ir::VariableId* variable = ir::defined_variable(statement)) used.insert(*variable);
    ir::for_each_expression(statement, [&](const ir::Expr& expression) {
      ir::for_each_part(expression, [&](const ir::Expr& part) {
        if (const auto* read = ir::as<ir::Read>(part)) used.insert(read->variable);
        if (const auto* address = ir::as<ir::AddressOf>(part)) used.insert(address->variable);
      });
    });
  });
  std::erase_if(function.locals, [&](ir::VariableId variable) { return !used.contains(variable); });
}

void cut_all(ir::Program& program, const slicing::Needs& needs) {
  for (ir::Function& function : program.functions) {
    if (!function.body) continue;
    function.body = Cutter(program, needs).cut(function);
    drop_unused_locals(function);
  }
}

} // namespace

ir::Program slice(ir::Program program, const SliceOptions& options) {
  slicing::specialise_small_functions(program);
  try {
    cut_all(program, slicing::Needs(program, options));
  } catch (const slicing::TooTangled&) {
    return program; // The whole is a slice too.
  }
  return program;
}

} // namespace partypes
