#pragma once

#include "program/ir.h"

#include <type_traits>

/// Traversals of the IR. Each takes its subject as const or not, and passes that on.
namespace partypes::ir {

template <class Node> Expr make(Scalar type, Node node) {
  return std::make_shared<const Expression>(Expression{type, std::move(node)});
}

/// Null unless the expression is of this kind.
template <class Node> const Node* as(const Expr& expression) { return std::get_if<Node>(&expression->node); }

/// Null unless the statement calls a function by its name.
inline const FunctionAddress* direct_callee(const Statement& statement) {
  const auto* call = std::get_if<Call>(&statement.node);
  return call != nullptr ? as<FunctionAddress>(call->callee) : nullptr;
}

/// Null unless the statement calls an MPI function by its name.
inline const mpi::Function* mpi_function_of(const Program& program, const Statement& statement) {
  const FunctionAddress* callee = direct_callee(statement);
  return callee != nullptr ? program.functions[callee->function].mpi : nullptr;
}

template <class AnyExpression, class Visit> void for_each_operand(AnyExpression& expression, Visit&& visit) {
  if (auto* load = std::get_if<Load>(&expression.node)) {
    visit(load->address);
  } else if (auto* unary = std::get_if<Unary>(&expression.node)) {
    visit(unary->operand);
  } else if (auto* binary = std::get_if<Binary>(&expression.node)) {
    visit(binary->left);
    visit(binary->right);
  } else if (auto* select = std::get_if<Select>(&expression.node)) {
    visit(select->condition);
    visit(select->then);
    visit(select->otherwise);
  }
}

/// The expression and all inside it, outermost first.
template <class Visit> void for_each_part(const Expr& expression, Visit&& visit) {
  visit(expression);
  for_each_operand(*expression, [&](const Expr& operand) { for_each_part(operand, visit); });
}

/// The statement's own expressions, without null ones and without those of the statements inside it.
template <class AnyStatement, class Visit> void for_each_expression(AnyStatement& statement, Visit&& visit) {
  const auto visit_present = [&](auto& expression) {
    if (expression) visit(expression);
  };
  std::visit(
      [&](auto& node) {
        using Node = std::remove_cvref_t<decltype(node)>;
        if constexpr (std::is_same_v<Node, Declare>) visit_present(node.bytes);
        if constexpr (requires { node.address; }) visit(node.address);
        if constexpr (requires { node.value; }) visit_present(node.value);
        if constexpr (requires { node.condition; }) visit(node.condition);
        if constexpr (std::is_same_v<Node, Copy>) {
          visit(node.to);
          visit(node.from);
        }
        if constexpr (std::is_same_v<Node, Call>) {
          visit(node.callee);
          for (auto& argument : node.arguments)
            visit(argument.value);
        }
      },
      statement.node);
}

/// The bodies directly inside the statement.
template <class AnyStatement, class Visit> void for_each_body(AnyStatement& statement, Visit&& visit) {
  if (auto* branch = std::get_if<If>(&statement.node)) {
    visit(branch->then);
    visit(branch->otherwise);
  } else if (auto* block = std::get_if<Block>(&statement.node)) {
    visit(block->body);
  } else if (auto* loop = std::get_if<Loop>(&statement.node)) {
    visit(loop->body);
  }
}

/// Every statement at any depth, in the order of the text.
template <class AnyBody, class Visit> void for_each_statement(AnyBody& body, Visit&& visit) {
  for (auto& statement : body) {
    visit(statement);
    for_each_body(statement, [&](auto& inner) { for_each_statement(inner, visit); });
  }
}

/// Points to the variable that the statement declares or assigns; null if there is none.
template <class AnyStatement> auto* defined_variable(AnyStatement& statement) {
  using Pointer = std::conditional_t<std::is_const_v<AnyStatement>, const VariableId*, VariableId*>;
  if (auto* declare = std::get_if<Declare>(&statement.node)) return Pointer{&declare->variable};
  if (auto* assign = std::get_if<Assign>(&statement.node)) return Pointer{&assign->variable};
  auto* call = std::get_if<Call>(&statement.node);
  return call != nullptr && call->result ? Pointer{&*call->result} : Pointer{};
}

} // namespace partypes::ir
