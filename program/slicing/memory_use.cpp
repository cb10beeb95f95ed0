#include "program/slicing/memory_use.h"

#include "program/ir_walk.h"
#include "program/scalars.h"

#include <numeric>

namespace partypes::slicing {
namespace {

using mpi::Role;

Multiple product(Multiple left, Multiple right) {
  Multiple result{.is_exact = left.is_exact && right.is_exact};
  return __builtin_mul_overflow(left.of, right.of, &result.of) || result.of == INT64_MIN ? Multiple{} : result;
}

Multiple sum(Multiple left, Multiple right) {
  Multiple result{.is_exact = true};
  if (left.is_exact && right.is_exact && !__builtin_add_overflow(left.of, right.of, &result.of) &&
      result.of != INT64_MIN)
    return result;
  return {std::gcd(left.of, right.of)};
}

Multiple negated(Multiple number) { return product(number, {-1, true}); }

Multiple converted(Multiple number, ir::Scalar from, ir::Scalar to) {
  if (from.kind == ir::Scalar::Kind::floating || to.kind == ir::Scalar::Kind::floating) return {};
  const bool fits_all_types = number.is_exact && number.of >= 0 && number.of <= INT8_MAX;
  const bool fits_int = number.is_exact && number.of >= 0 && number.of <= INT32_MAX;
  return to.bytes == 8 || fits_all_types || (fits_int && to.bytes == 4) ? number : Multiple{};
}

/// As far as an array of what the argument points to.
Reach as_array(const ir::Argument& argument) {
  const ir::Layout* element = argument.pointee.get();
  while (element != nullptr && element->kind == ir::Layout::Kind::array)
    element = element->element.get();
  return {.element_bytes = element != nullptr ? element->bytes : 0};
}

bool is_message(Role role) {
  return role == Role::buffer || role == Role::send_buffer || role == Role::receive_buffer ||
         role == Role::compare_buffer || role == Role::packed;
}

/// Whether one count gives the whole of each buffer, not one rank's part.
bool counts_whole_buffers(const mpi::Function& row) {
  using enum mpi::Variant;
  return row.variant != gather && row.variant != scatter && row.variant != allgather && row.variant != alltoall &&
         row.variant != reduce_scatter;
}

void describe_message(MemoryUse& use, const mpi::Function& row, const ir::Call& call) {
  const Role role = row.parameters[use.argument].role;
  use.is_message = true;
  if (role == Role::packed) return;
  const mpi::BasicType* type = basic_type_of(row, call, role);
  if (type == nullptr) {
    use.reach = {};
    use.has_derived_type = true;
    return;
  }
  const ir::Expr* count =
      argument_for(row, call, role == Role::receive_buffer ? Role::receive_count : Role::send_count);
  if (count == nullptr || !counts_whole_buffers(row)) return;
  const Multiple bytes = product(multiple_of(*count), {type->extent, true});
  if (bytes.is_exact && bytes.of >= 0) use.reach.bytes = bytes.of;
}

std::optional<std::int64_t> fixed_bytes(const mpi::Parameter& parameter, const ir::MpiLayout& layout) {
  if (parameter.bytes != 0) return parameter.bytes;
  switch (parameter.role) {
  case Role::new_handle:
  case Role::freed_handle:
  case Role::committed: return layout.handle_bytes;
  case Role::new_request:
  case Role::request: return layout.request_bytes;
  case Role::status:
  case Role::given_status: return layout.status_bytes;
  default: return std::nullopt;
  }
}

Reach library_reach(const libc::Function& row, const ir::Call& call, std::size_t position) {
  const ir::Argument& argument = call.arguments[position];
  Reach reach = as_array(argument);
  const libc::Use use = row.use(position);
  if (use == libc::Use::string || use == libc::Use::printed) return reach;
  if (use == libc::Use::end_pointer || use == libc::Use::new_memory) return {.bytes = 8};
  if (!row.find(libc::Use::size)) {
    if (use == libc::Use::written && reach.element_bytes > 1) reach.bytes = argument.pointee->bytes;
    return reach.bytes == 0 ? Reach{} : reach;
  }
  Multiple bytes{1, true};
  for (std::size_t i = 0; i < call.arguments.size(); ++i)
    if (row.use(i) == libc::Use::size) bytes = product(bytes, multiple_of(call.arguments[i].value));
  if (bytes.is_exact && bytes.of >= 0) reach.bytes = bytes.of;
  return reach;
}

} // namespace

Multiple multiple_of(const ir::Expr& expression) {
  if (const auto* constant = ir::as<ir::IntegerConstant>(expression))
    return product({constant->value, true}, {1, true});
  if (const auto* unary = ir::as<ir::Unary>(expression)) {
    if (unary->op == ir::UnaryOp::negate) return negated(multiple_of(unary->operand));
    if (unary->op == ir::UnaryOp::convert)
      return converted(multiple_of(unary->operand), unary->operand->type, expression->type);
  }
  const auto* binary = ir::as<ir::Binary>(expression);
  if (binary == nullptr) return {};
  switch (binary->op) {
  case ir::BinaryOp::multiply: return product(multiple_of(binary->left), multiple_of(binary->right));
  case ir::BinaryOp::add: return sum(multiple_of(binary->left), multiple_of(binary->right));
  case ir::BinaryOp::subtract: return sum(multiple_of(binary->left), negated(multiple_of(binary->right)));
  default: return {};
  }
}

std::optional<std::int64_t> constant_of(const ir::Expr& expression) {
  const Multiple number = multiple_of(expression);
  return number.is_exact ? std::optional(number.of) : std::nullopt;
}

const libc::Function* library_row(const ir::Function& function) {
  return function.body || function.mpi != nullptr ? nullptr : libc::find_function(function.name);
}

const ir::Expr* argument_for(const mpi::Function& row, const ir::Call& call, Role role) {
  const std::optional<std::size_t> position = row.find(role);
  return position && *position < call.arguments.size() ? &call.arguments[*position].value : nullptr;
}

const mpi::BasicType* basic_type_of(const mpi::Function& row, const ir::Call& call, Role buffer) {
  const ir::Expr* type = argument_for(row, call, buffer == Role::receive_buffer ? Role::receive_type : Role::send_type);
  return type != nullptr ? mpi::find_basic_type(constant_of(*type).value_or(0)) : nullptr;
}

std::vector<MemoryUse> memory_uses(const mpi::Function& row, const ir::Call& call, const ir::MpiLayout& layout) {
  std::vector<MemoryUse> uses;
  for (std::size_t i = 0; i < std::min(row.parameters.size(), call.arguments.size()); ++i) {
    const mpi::Parameter& parameter = row.parameters[i];
    if (parameter.access == mpi::Access::none) continue;
    MemoryUse use{.argument = i,
                  .reads = parameter.access != mpi::Access::writes,
                  .writes = parameter.access != mpi::Access::reads,
                  .reach = as_array(call.arguments[i])};
    use.reach.bytes = fixed_bytes(parameter, layout);
    if (is_message(parameter.role)) describe_message(use, row, call);
    uses.push_back(use);
  }
  return uses;
}

std::vector<MemoryUse> memory_uses(const libc::Function& row, const ir::Call& call) {
  using enum libc::Use;
  std::vector<MemoryUse> uses;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (!is_pointer(call.arguments[i].value->type)) continue;
    const libc::Use use = row.use(i);
    const bool reads = use == string || use == read || use == updated || use == printed;
    const bool writes = use == written || use == updated || use == end_pointer || use == new_memory;
    if (reads || writes) uses.push_back({i, reads, writes, library_reach(row, call, i)});
  }
  return uses;
}

std::optional<LibraryCopy> as_copy(const libc::Function& row, const ir::Call& call) {
  if (row.meaning != libc::Meaning::copy) return std::nullopt;
  const std::vector<MemoryUse> uses = memory_uses(row, call);
  if (uses.size() != 2) return std::nullopt;
  const MemoryUse& to = uses[0].writes ? uses[0] : uses[1];
  const MemoryUse& from = uses[0].writes ? uses[1] : uses[0];
  const Reach reach = to.reach.element_bytes == from.reach.element_bytes ? to.reach : Reach{to.reach.bytes};
  return LibraryCopy{call.arguments[to.argument].value, call.arguments[from.argument].value, reach};
}

} // namespace partypes::slicing
