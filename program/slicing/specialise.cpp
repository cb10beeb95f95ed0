#include "program/slicing/specialise.h"

#include "program/ir_walk.h"
#include "program/scalars.h"
#include "program/slicing/memory_use.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace partypes::slicing {
namespace {

// In statements, counting the copies that a copy needs in its turn.
constexpr std::size_t largest_helper = 60, largest_allocator = 200;

using Renaming = std::unordered_map<ir::VariableId, ir::VariableId>;

void rename(ir::VariableId& variable, const Renaming& renaming) {
  if (const auto found = renaming.find(variable); found != renaming.end()) variable = found->second;
}

void rename(ir::Expr& expression, const Renaming& renaming) {
  if (ir::as<ir::IntegerConstant>(expression) != nullptr) return;
  ir::Expression copy = *expression;
  if (auto* read = std::get_if<ir::Read>(&copy.node)) rename(read->variable, renaming);
  if (auto* address = std::get_if<ir::AddressOf>(&copy.node)) rename(address->variable, renaming);
  ir::for_each_operand(copy, [&](ir::Expr& operand) { rename(operand, renaming); });
  expression = std::make_shared<const ir::Expression>(std::move(copy));
}

class Specialiser {
public:
  explicit Specialiser(ir::Program& program) : program_(program), facts_(program.functions.size()) {}

  void run() {
    for (ir::FunctionId function = 0; function < facts_.size(); ++function)
      measure(function);
    take(program_.initialise);
    take(program_.entry);
    while (!pending_.empty()) {
      const ir::FunctionId function = pending_.back();
      pending_.pop_back();
      redirect_calls(function);
    }
  }

private:
  struct Facts {
    bool is_seen = false, is_measured = false, is_recursive = false;
    bool allocates = false, is_copied = false, is_taken = false;
    std::size_t size = 0;
  };

  void measure(ir::FunctionId id) {
    Facts& facts = facts_[id];
    if (facts.is_seen) {
      facts.is_recursive = facts.is_recursive || !facts.is_measured;
      return;
    }
    facts.is_seen = true;
    const ir::Function& function = program_.functions[id];
    const libc::Function* row = library_row(function);
    facts.allocates = row != nullptr && (row->result == libc::Result::new_memory || row->find(libc::Use::new_memory));
    if (function.body) {
      ir::for_each_statement(*function.body, [&](const ir::Statement& statement) { count(statement, facts); });
      facts.is_copied = !facts.is_recursive && handles_pointers(function) &&
                        facts.size <= (facts.allocates ? largest_allocator : largest_helper);
    }
    facts.is_measured = true;
  }

  void count(const ir::Statement& statement, Facts& facts) {
    ++facts.size;
    const ir::FunctionAddress* callee = direct_callee(statement);
    if (callee == nullptr) return;
    measure(callee->function);
    const Facts& inner = facts_[callee->function];
    facts.allocates = facts.allocates || inner.allocates;
    if (inner.is_copied) facts.size += inner.size;
  }

  [[nodiscard]] bool handles_pointers(const ir::Function& function) const {
    return (function.result && is_pointer(*function.result)) ||
           std::ranges::any_of(function.parameters, [&](ir::VariableId parameter) {
             return is_pointer(program_.variables[parameter].layout->scalar);
           });
  }

  void take(ir::FunctionId function) {
    if (std::exchange(facts_[function].is_taken, true) || !program_.functions[function].body) return;
    pending_.push_back(function);
  }

  void redirect_calls(ir::FunctionId caller) {
    // Copying moves the functions, so the body is held apart meanwhile. No function being copied is its own caller.
    ir::Body body = std::move(*program_.functions[caller].body);
    ir::for_each_statement(body, [&](ir::Statement& statement) {
      if (const ir::FunctionAddress* callee = direct_callee(statement)) {
        const Facts& facts = facts_[callee->function];
        ir::Expr& address = std::get<ir::Call>(statement.node).callee;
        if (facts.is_copied && facts.is_taken)
          address = ir::make(address->type, ir::FunctionAddress{copy(callee->function)});
      }
      ir::for_each_expression(statement, [&](const ir::Expr& expression) {
        ir::for_each_part(expression, [&](const ir::Expr& part) {
          if (const auto* mentioned = ir::as<ir::FunctionAddress>(part)) take(mentioned->function);
        });
      });
    });
    program_.functions[caller].body = std::move(body);
  }

  ir::FunctionId copy(ir::FunctionId original) {
    ir::Function function = program_.functions[original];
    Renaming renaming;
    for (std::vector<ir::VariableId>* variables : {&function.parameters, &function.locals})
      for (ir::VariableId& variable : *variables) {
        program_.variables.push_back(ir::Variable(program_.variables[variable]));
        variable = renaming[variable] = static_cast<ir::VariableId>(program_.variables.size() - 1);
      }
    ir::for_each_statement(*function.body, [&](ir::Statement& statement) {
      if (ir::VariableId* variable = ir::defined_variable(statement)) rename(*variable, renaming);
      ir::for_each_expression(statement, [&](ir::Expr& expression) { rename(expression, renaming); });
    });
    program_.functions.push_back(std::move(function));
    facts_.push_back({.is_copied = true});
    return static_cast<ir::FunctionId>(program_.functions.size() - 1);
  }

  ir::Program& program_;
  std::vector<Facts> facts_;
  std::vector<ir::FunctionId> pending_;
};

} // namespace

void specialise_small_functions(ir::Program& program) { Specialiser(program).run(); }

} // namespace partypes::slicing
