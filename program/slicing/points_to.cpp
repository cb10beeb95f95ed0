#include "program/slicing/points_to.h"

#include "program/ir_walk.h"
#include "program/scalars.h"
#include "support/overloaded.h"

#include <algorithm>

namespace partypes::slicing {

bool may_hold_pointer(ir::Scalar type) {
  return type.kind != ir::Scalar::Kind::floating && (type.bytes >= 8 || type.bytes == 1);
}

PointsTo::Target PointsTo::new_object(const ir::Layout* layout) {
  const Shape& shape = shapes_.try_emplace(layout, layout).first->second;
  const Object object{.shape = &shape, .first = graph_.add_nodes(shape.cell_count() + 1)};
  for (Target target = object.first; target <= object.anywhere(); ++target)
    objects_.emplace(target, object);
  return object.first;
}

/// One cell that stands for any structure, so its pointers lead back to it.
PointsTo::Target PointsTo::new_library_memory() {
  const Target memory = new_object(nullptr);
  graph_.insert(memory, memory);
  return memory;
}

PointsTo::Target PointsTo::object_of_variable(ir::VariableId variable) {
  const auto [found, is_new] = variable_objects_.try_emplace(variable);
  if (is_new) {
    const ir::Variable& declared = program_.variables[variable];
    const bool is_foreign = declared.storage == ir::Variable::Storage::foreign;
    found->second = new_object(is_foreign ? nullptr : declared.layout.get());
    // `optarg` points into `argv`, which is the entry's library memory.
    // Where the entry is a library's routine, its caller may have put anything in the globals.
    const bool is_preset = declared.storage == ir::Variable::Storage::global && !declared.is_constant &&
                           program_.functions[program_.entry].name != "main";
    if (const Target object = found->second; is_foreign || is_preset)
      store(pointer_to(object), {}, memory_of_library(program_.entry));
  }
  return found->second;
}

PointsTo::Target PointsTo::object_of_function(ir::FunctionId function) {
  const auto [found, is_new] = function_objects_.try_emplace(function);
  if (is_new) {
    found->second = new_object(nullptr);
    objects_.at(found->second).function = function;
  }
  return found->second;
}

Shape::Run PointsTo::run_at(Target target, Reach reach) const {
  const Object object = object_at(target);
  if (object.is_vague(target)) return object.shape->all();
  const Shape::Index cell = target - object.first;
  if (reach.bytes) return object.shape->covered(cell, *reach.bytes);
  if (reach.element_bytes != 0 && object.shape->stays(cell, reach.element_bytes))
    return object.shape->covered(cell, reach.element_bytes);
  return object.shape->all();
}

void PointsTo::append_cells(Cells& cells, Target target, Reach reach) const {
  const Object object = object_at(target);
  if (target == constant_ || object.function) return;
  const Shape::Run run = run_at(target, reach);
  for (Shape::Index index = run.first; index < run.end; ++index)
    cells.push_back(object.first + index);
}

void PointsTo::append_copied(std::vector<std::pair<Cell, Cell>>& pairs, Target to, Target from, Reach reach) const {
  Cells written, read;
  append_cells(written, to, reach);
  append_cells(read, from, reach);
  const Object destination = object_at(to), source = object_at(from);
  const Shape::Run to_run = run_at(to, reach), from_run = run_at(from, reach);
  const bool start_alike = destination.first + to_run.first == to && source.first + from_run.first == from;
  if (start_alike && written.size() == read.size() && destination.shape->aligns(to_run, *source.shape, from_run)) {
    for (std::size_t i = 0; i < written.size(); ++i)
      pairs.emplace_back(written[i], read[i]);
    return;
  }
  for (const Cell one : written)
    for (const Cell other : read)
      pairs.emplace_back(one, other);
}

PointsTo::Node PointsTo::pointer_to(Target target) {
  const Node node = graph_.add_nodes();
  graph_.insert(node, target);
  return node;
}

PointsTo::Node PointsTo::node_of(const ir::Expr& expression) {
  if (!may_hold_pointer(expression->type)) return nothing_;
  if (const auto* read = ir::as<ir::Read>(expression)) return variables_ + read->variable;
  if (const auto found = expression_nodes_.find(expression.get()); found != expression_nodes_.end())
    return found->second;
  const Node node = build_node(*expression);
  expression_nodes_.emplace(expression.get(), node);
  return node;
}

PointsTo::Node PointsTo::build_node(const ir::Expression& expression) {
  const bool is_wide = expression.type.bytes >= 8;
  return std::visit(
      Overloaded{
          [&](const ir::IntegerConstant& constant) {
            return is_pointer(expression.type) && constant.value != 0 ? pointer_to(constant_) : nothing_;
          },
          [&](const ir::FloatConstant&) { return nothing_; },
          [&](const ir::Read& read) { return variables_ + read.variable; },
          [&](const ir::AddressOf& address) { return pointer_to(object_of_variable(address.variable)); },
          [&](const ir::FunctionAddress& address) { return pointer_to(object_of_function(address.function)); },
          [&](const ir::Load& load) { return loaded(node_of(load.address), {expression.type.bytes}); },
          [&](const ir::Unary& unary) {
            if (unary.operand->type.bytes != expression.type.bytes) return nothing_;
            return unary.op == ir::UnaryOp::convert ? node_of(unary.operand) : blurred(node_of(unary.operand));
          },
          [&](const ir::Binary& binary) {
            if (binary.op == ir::BinaryOp::offset) return moved(node_of(binary.left), multiple_of(binary.right));
            if (binary.op == ir::BinaryOp::distance || !is_wide) return nothing_;
            return blurred(joined(node_of(binary.left), node_of(binary.right)));
          },
          [&](const ir::Select& select) { return joined(node_of(select.then), node_of(select.otherwise)); },
          [&](const ir::Unknown&) { return is_pointer(expression.type) ? pointer_to(wild_) : nothing_; },
      },
      expression.node);
}

PointsTo::Node PointsTo::moved(Node address, Multiple bytes) {
  if (address == nothing_ || bytes.of == 0) return address;
  const Node result = graph_.add_nodes();
  graph_.listen(address, [this, result, bytes](Target target) {
    const Object object = object_at(target);
    std::optional<Shape::Index> cell;
    if (!object.is_vague(target)) {
      const Shape::Index start = target - object.first;
      if (bytes.is_exact)
        cell = object.shape->moved(start, bytes.of);
      else if (object.shape->stays(start, std::abs(bytes.of)))
        cell = start;
    }
    graph_.insert(result, cell ? object.first + *cell : object.anywhere());
  });
  return result;
}

PointsTo::Node PointsTo::blurred(Node address) {
  if (address == nothing_) return nothing_;
  const Node result = graph_.add_nodes();
  graph_.listen(address, [this, result](Target target) { graph_.insert(result, object_at(target).anywhere()); });
  return result;
}

PointsTo::Node PointsTo::joined(Node left, Node right) {
  if (left == nothing_ || right == nothing_) return left == nothing_ ? right : left;
  const Node result = graph_.add_nodes();
  graph_.flow(left, result);
  graph_.flow(right, result);
  return result;
}

PointsTo::Node PointsTo::loaded(Node address, Reach reach) {
  const Node result = graph_.add_nodes();
  graph_.listen(address, [this, result, reach](Target target) {
    Cells cells;
    append_cells(cells, target, reach);
    for (const Cell cell : cells)
      graph_.flow(cell, result);
  });
  return result;
}

void PointsTo::store(Node address, Reach reach, Node value) {
  if (value == nothing_) return;
  graph_.listen(address, [this, value, reach](Target target) {
    Cells cells;
    append_cells(cells, target, reach);
    for (const Cell cell : cells)
      graph_.flow(value, cell);
  });
}

void PointsTo::copy(Node to, Node from, Reach reach) {
  graph_.listen(to, [this, from, reach](Target destination) {
    graph_.listen(from, [this, destination, reach](Target source) {
      std::vector<std::pair<Cell, Cell>> pairs;
      append_copied(pairs, destination, source, reach);
      for (const auto& [written, read] : pairs)
        graph_.flow(read, written);
    });
  });
}

Cells PointsTo::cells_at(Node address, Reach reach) {
  Cells cells;
  for (const Target target : graph_.members(address))
    append_cells(cells, target, reach);
  return cells;
}

Cells PointsTo::cells(const ir::Expr& address, Reach reach) { return cells_at(node_of(address), reach); }

Cells PointsTo::cells(const ir::Call& call, const MemoryUse& use) {
  const ir::Expr& address = call.arguments[use.argument].value;
  Cells result = cells(address, use.reach);
  if (!use.has_derived_type) return result;
  const std::vector<Target>& addressed = graph_.members(addressed_);
  const auto is_addressed = [&](Cell cell) {
    return std::ranges::binary_search(addressed, object_at(cell).anywhere());
  };
  if (may_be_constant(address) || result.empty() || std::ranges::any_of(result, is_addressed))
    for (const Target target : addressed)
      append_cells(result, target, {});
  return result;
}

Cells PointsTo::writable_by(const ir::Call& call) { return cells_at(escapes_.at(&call).writable, {}); }

Cells PointsTo::allocated_by(const ir::Call& call) {
  const auto found = allocations_.find(&call);
  return found == allocations_.end() ? Cells{} : cells_at(found->second, {});
}

std::vector<std::pair<Cell, Cell>> PointsTo::copied(const ir::Expr& to, const ir::Expr& from, Reach reach) {
  const Node destinations = node_of(to), sources = node_of(from);
  std::vector<std::pair<Cell, Cell>> pairs;
  for (const Target destination : graph_.members(destinations))
    for (const Target source : graph_.members(sources))
      append_copied(pairs, destination, source, reach);
  return pairs;
}

bool PointsTo::is_wild(const ir::Expr& address) {
  return std::ranges::binary_search(graph_.members(node_of(address)), wild_);
}

bool PointsTo::may_be_constant(const ir::Expr& address) {
  return std::ranges::binary_search(graph_.members(node_of(address)), constant_);
}

std::vector<ir::FunctionId> PointsTo::functions_at(Node address) {
  std::vector<ir::FunctionId> functions;
  for (const Target target : graph_.members(address))
    if (const std::optional<ir::FunctionId> function = object_at(target).function) functions.push_back(*function);
  return functions;
}

std::vector<ir::FunctionId> PointsTo::callees(const ir::Call& call) {
  if (const auto* direct = ir::as<ir::FunctionAddress>(call.callee)) return {direct->function};
  return functions_at(node_of(call.callee));
}

std::vector<ir::FunctionId> PointsTo::callbacks(const ir::Call& call) {
  const auto found = callbacks_.find(&call);
  return found == callbacks_.end() ? std::vector<ir::FunctionId>{} : functions_at(found->second);
}

} // namespace partypes::slicing
