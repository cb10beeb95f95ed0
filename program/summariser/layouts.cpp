#include "program/summariser/layouts.h"

#include "support/add_once.h"

namespace partypes::summariser {
namespace {

using TypeKind = mpi::BasicType::Kind;

bool describes(const mpi::BasicType& type, const ir::Layout& layout) {
  const ir::Scalar scalar = layout.scalar;
  if (scalar.bytes != type.bytes) return false;
  if (type.kind == TypeKind::complex) return scalar.kind == ir::Scalar::Kind::opaque;
  if (type.kind == TypeKind::floating) return is_floating(scalar);
  const bool has_either_sign =
      type.kind == TypeKind::character || scalar.bytes == 1 || layout.spelling.starts_with("enum");
  return is_integer(scalar) && (has_either_sign || scalar == scalar_of(type));
}

Integer matching_within(const ir::Layout& layout, Integer offset, const mpi::BasicType& type) {
  Integer bytes = 0;
  switch (layout.kind) {
  case ir::Layout::Kind::scalar: return offset == 0 && describes(type, layout) ? layout.bytes : 0;
  case ir::Layout::Kind::array:
    bytes = matching_bytes(*layout.element, offset, type);
    return layout.bytes > 0 ? std::min(bytes, layout.bytes - offset) : bytes;
  case ir::Layout::Kind::record:
    for (const ir::Layout::Field& field : layout.fields)
      if (const Integer into = offset + bytes - field.offset;
          into >= 0 && (into < field.layout->bytes || field.layout->bytes == 0))
        bytes += matching_within(*field.layout, into, type);
    return bytes;
  case ir::Layout::Kind::overlay:
    for (const ir::Layout::Field& field : layout.fields)
      if (offset < field.layout->bytes) bytes = std::max(bytes, matching_within(*field.layout, offset, type));
  }
  return bytes;
}

bool has_end(const ir::Layout& layout) { return layout.bytes > 0 && !is_open_ended(layout); }

Term starts_within(const ir::Layout& layout, Term offset, const mpi::BasicType& type) {
  if (layout.kind == ir::Layout::Kind::scalar) return describes(type, layout) ? eq(offset, number(0)) : truth(false);
  Term starts = layout.kind == ir::Layout::Kind::array ? starts_value(*layout.element, offset, type) : truth(false);
  for (const ir::Layout::Field& field : layout.fields)
    starts = starts || starts_within(*field.layout, offset - field.offset, type);
  return starts && ge(offset, number(0)) && (has_end(layout) ? lt(offset, number(layout.bytes)) : truth(true));
}

} // namespace

Term starts_value(const ir::Layout& layout, Term offset, const mpi::BasicType& type) {
  return starts_within(layout, has_end(layout) ? divide(offset, layout.bytes).remainder : offset, type);
}

bool is_open_ended(const ir::Layout& layout) {
  return layout.kind == ir::Layout::Kind::record && !layout.fields.empty() && layout.fields.back().layout->bytes == 0;
}

bool is_untyped(const mpi::BasicType& type) { return type.kind == TypeKind::byte || type.kind == TypeKind::packed; }

Integer matching_bytes(const ir::Layout& layout, Integer offset, const mpi::BasicType& type) {
  if (layout.bytes == 0) return matching_within(layout, offset, type);
  offset = (offset % layout.bytes + layout.bytes) % layout.bytes;
  const Integer bytes = matching_within(layout, offset, type);
  if (offset + bytes < layout.bytes) return bytes;
  const Integer next = matching_within(layout, 0, type);
  return next >= layout.bytes ? unbounded : bytes + next;
}

std::string name_at(const Object& object, Term offset) {
  std::string name = object.name;
  Integer at = offset.as_constant().value_or(-1);
  for (const ir::Layout* layout = object.layout.get(); layout != nullptr && layout->kind == ir::Layout::Kind::record;) {
    const auto field = std::ranges::find_if(layout->fields, [&](const ir::Layout::Field& each) {
      return each.offset <= at && at < each.offset + each.layout->bytes;
    });
    if (field == layout->fields.end()) break;
    name += (object.is_heap && layout == object.layout.get() ? "->" : ".") + field->name;
    at -= field->offset;
    layout = field->layout.get();
  }
  return name;
}

Term bytes_to_end_of_text(const Object& object, Term offset) {
  const ir::Layout* layout = object.layout.get();
  Term left = (object.bytes.is_null() ? number(INT64_MAX) : object.bytes) - offset;
  while (layout != nullptr && layout->kind != ir::Layout::Kind::scalar) {
    if (layout->bytes > 0 && layout != object.layout.get()) left = number(layout->bytes) - offset;
    if (layout->kind == ir::Layout::Kind::array) {
      layout = layout->element.get();
      if (layout->bytes > 0) offset = divide(offset, layout->bytes).remainder;
      continue;
    }
    if (object.is_heap && layout == object.layout.get() && layout->bytes > 0)
      offset = divide(offset, layout->bytes).remainder;
    const auto at = offset.as_constant();
    const auto field = std::ranges::find_if(layout->fields, [&](const ir::Layout::Field& each) {
      return at && each.offset <= *at && *at < each.offset + each.layout->bytes;
    });
    if (field == layout->fields.end() || field->layout->kind == ir::Layout::Kind::scalar ||
        layout->kind == ir::Layout::Kind::overlay)
      return {};
    offset = offset - field->offset;
    layout = field->layout.get();
  }
  return left;
}

bool may_hold_pointer(const ir::LayoutPtr& layout) {
  if (!layout) return true;
  if (layout->kind == ir::Layout::Kind::scalar)
    return !is_floating(layout->scalar) && layout->bytes != 2 && layout->bytes != 4;
  if (layout->kind == ir::Layout::Kind::array) return may_hold_pointer(layout->element);
  return std::ranges::any_of(layout->fields,
                             [](const ir::Layout::Field& field) { return may_hold_pointer(field.layout); });
}

std::vector<ir::Scalar> number_types(const ir::LayoutPtr& layout) {
  std::vector<ir::Scalar> types;
  for (std::vector<const ir::Layout*> pending{layout.get()}; !pending.empty();) {
    const ir::Layout* next = pending.back();
    pending.pop_back();
    if (next == nullptr) continue;
    if (next->kind == ir::Layout::Kind::array) pending.push_back(next->element.get());
    for (const ir::Layout::Field& field : next->fields)
      pending.push_back(field.layout.get());
    const bool is_number =
        next->kind == ir::Layout::Kind::scalar && (is_integer(next->scalar) || is_floating(next->scalar));
    if (is_number) add_once(types, next->scalar);
  }
  return types;
}

} // namespace partypes::summariser
