#pragma once

#include "program/ir_walk.h"
#include "program/scalars.h"

/// Makes IR expressions, folding what address arithmetic and conversions leave constant.
namespace partypes::frontend {

using ir::as;

inline constexpr ir::Scalar offset_type{ir::Scalar::Kind::signed_integer, 8};

constexpr bool is_opaque(ir::Scalar type) { return type.kind == ir::Scalar::Kind::opaque; }

bool is_constant(const ir::Expr& expr);
std::optional<std::int64_t> integer_value(const ir::Expr& expr);
/// The variable that an address lies in, where it is an offset from `AddressOf`.
std::optional<ir::VariableId> base_variable(const ir::Expr& address);

/// `value` in any scalar type, wrapped to its width.
ir::Expr number(ir::Scalar type, std::int64_t value);
ir::Expr real(ir::Scalar type, double value);
ir::Expr unknown(ir::Scalar type);
ir::Expr read(ir::Scalar type, ir::VariableId variable);
ir::Expr address_of(ir::VariableId variable);
ir::Expr function_address(ir::FunctionId function);
ir::Expr load(ir::Scalar type, ir::Expr address);
ir::Expr unary(ir::UnaryOp op, ir::Expr operand);
ir::Expr binary(ir::BinaryOp op, ir::Expr left, ir::Expr right);
ir::Expr select(ir::Expr condition, ir::Expr then, ir::Expr otherwise);
ir::Expr convert(ir::Scalar type, ir::Expr operand);
/// 1 if `operand` is not zero, else 0, as an `int`.
ir::Expr truth(ir::Expr operand);
ir::Expr multiply(ir::Expr left, ir::Expr right);
ir::Expr offset(ir::Expr address, ir::Expr bytes);
ir::Expr offset(ir::Expr address, std::int64_t bytes);

ir::LayoutPtr scalar_layout(ir::Scalar type, std::string spelling);

} // namespace partypes::frontend
