#include "program/summariser/expressions.h"

#include "logic/traversal.h"
#include "support/overloaded.h"

namespace partypes::summariser {
namespace {

using ir::BinaryOp;

constexpr const char* address_name = "address of";

/// The applications of `address_name` that `term` is computed from, other than through uninterpreted functions.
std::vector<Term> addresses_in(Term term) {
  std::vector<Term> addresses;
  logic::TermSet seen;
  const auto enter = [&](Term part) {
    if (!seen.insert(part).second) return false;
    if (part.kind() == Kind::apply && part.symbol().name() == address_name) addresses.push_back(part);
    return part.kind() != Kind::apply && part.sort() == logic::Sort::integer;
  };
  logic::walk(term, enter, [](Term) {});
  return addresses;
}

Term is_nonzero(Machine& machine, const ir::Expr& expression) {
  const Term value = evaluate(machine, expression);
  if (is_pointer(expression->type)) return !machine.memory.equal(value, number(0));
  return machine.arithmetic().is_nonzero(value, expression->type);
}

/// Evaluates what runs only where `condition` holds.
template <class Evaluate> Term guarded(Machine& machine, Term condition, Evaluate evaluate) {
  const Term outer = std::exchange(machine.state.guard, machine.state.guard && condition);
  const Term value = machine.state.guard.is_false() ? number(0) : evaluate();
  machine.state.guard = outer;
  return value;
}

Term convert(Machine& machine, Term value, ir::Scalar from, ir::Scalar to) {
  if (is_pointer(from) == is_pointer(to)) return is_pointer(to) ? value : machine.arithmetic().convert(value, from, to);
  if (is_pointer(to))
    return map_arms(unwrapped(value, 64), [&](Term arm) {
      const Term pointer = arm.as_constant() ? arm : pointer_at(machine, arm);
      return pointer.is_null() ? machine.unknown(to) : pointer;
    });
  machine.memory.lose(machine.symbols.pointees_of(value));
  return machine.arithmetic().convert(address_of(machine, value), long_type, to);
}

Term unary(Machine& machine, const ir::Unary& node, ir::Scalar type) {
  if (node.op == ir::UnaryOp::logical_not) return as_integer(!is_nonzero(machine, node.operand));
  const Term value = evaluate(machine, node.operand);
  if (node.op == ir::UnaryOp::convert) return convert(machine, value, node.operand->type, type);
  if (node.op == ir::UnaryOp::negate) return machine.arithmetic().negate(value, type);
  return number(is_signed(type) ? -1 : range_of(type).high) - value;
}

Term on_pointers(Machine& machine, BinaryOp op, Term left, Term right) {
  if (op == BinaryOp::offset) return left + unwrapped(right, 64);
  if (op == BinaryOp::equal) return machine.memory.equal(left, right);
  if (op == BinaryOp::not_equal) return !machine.memory.equal(left, right);
  const Term distance = machine.memory.offset_of(left) - machine.memory.offset_of(right);
  if (op == BinaryOp::distance) return distance;
  return op == BinaryOp::less ? lt(distance, number(0)) : le(distance, number(0));
}

Term binary(Machine& machine, const ir::Binary& node) {
  if (node.op == BinaryOp::logical_and || node.op == BinaryOp::logical_or) {
    const bool is_and = node.op == BinaryOp::logical_and;
    const Term first = is_nonzero(machine, node.left);
    const Term second = guarded(machine, is_and ? first : !first, [&] { return is_nonzero(machine, node.right); });
    return is_and ? first && second : first || second;
  }
  const Term left = evaluate(machine, node.left);
  const Term right = evaluate(machine, node.right);
  if (is_pointer(node.left->type)) return on_pointers(machine, node.op, left, right);
  return machine.arithmetic().binary(node.op, left, right, node.left->type);
}

Term choose(Machine& machine, const ir::Select& node) {
  const Term condition = evaluate_condition(machine, node.condition);
  if ((machine.state.guard && condition).is_false()) return evaluate(machine, node.otherwise);
  if ((machine.state.guard && !condition).is_false()) return evaluate(machine, node.then);
  const Term then = guarded(machine, condition, [&] { return evaluate(machine, node.then); });
  return select(condition, then, guarded(machine, !condition, [&] { return evaluate(machine, node.otherwise); }));
}

} // namespace

Term address_of(Machine& machine, Term pointer) {
  Term address = number(0);
  for (const Target& target : machine.targets(pointer)) {
    Term each = target.offset;
    if (target.kind != Target::Kind::constant) {
      const Term start = target.base.is_null() ? pointer : target.base;
      each =
          machine.symbols.apply(address_name, {ir::Scalar::Kind::unsigned_integer, 6}, {machine.symbols.rank, start}) +
          (target.base.is_null() ? number(0) : target.offset);
    }
    address = select(target.guard, each, address);
  }
  return address;
}

Term pointer_at(Machine& machine, Term address) {
  const std::vector<Term> addresses = addresses_in(address);
  if (addresses.size() != 1) return {};
  const Term start = addresses[0].operands()[1];
  const Term offset = address - addresses[0];
  // An address that was rounded, as for alignment, is still in its object.
  return start + (mentions_address(offset) ? machine.symbols.apply("padding", long_type, {address}) : offset);
}

bool mentions_address(Term term) { return !addresses_in(term).empty(); }

Term evaluate(Machine& machine, const ir::Expr& expression) {
  const ir::Scalar type = expression->type;
  const Overloaded arms{
      [&](const ir::IntegerConstant& node) {
        return is_integer(type) && type.bytes <= 8 ? wrap(number(node.value), 8 * type.bytes, is_signed(type))
                                                   : number(node.value);
      },
      [&](const ir::FloatConstant& node) { return float_constant(node.value, type); },
      [&](const ir::Read& node) { return machine.get(node.variable); },
      [&](const ir::AddressOf& node) { return machine.memory[machine.object_of(node.variable)].base; },
      [&](const ir::FunctionAddress& node) { return machine.memory[machine.object_of_function(node.function)].base; },
      [&](const ir::Load& node) { return machine.load(evaluate(machine, node.address), type); },
      [&](const ir::Unary& node) { return unary(machine, node, type); },
      [&](const ir::Binary& node) { return as_integer(binary(machine, node)); },
      [&](const ir::Select& node) { return choose(machine, node); },
      [&](const ir::Unknown&) { return machine.unknown(type); },
  };
  return std::visit(arms, expression->node);
}

Term evaluate_condition(Machine& machine, const ir::Expr& expression) {
  const Term condition = machine.tidy(is_nonzero(machine, expression));
  const Term decided = simplify_under(condition, machine.state.known);
  return decided.kind() == Kind::constant ? decided : condition;
}

} // namespace partypes::summariser
