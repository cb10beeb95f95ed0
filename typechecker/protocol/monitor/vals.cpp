#include "typechecker/protocol/monitor/vals.h"

#include "protocol-lang/printer.h"
#include "protocol-lang/resolve.h"
#include "typechecker/protocol/monitor/fit.h"

#include <fmt/core.h>

namespace partypes::protocol {

std::optional<Diagnostic> give_value(const Val& val, Cursor& cursor, const Viewpoint& view, const Array& array,
                                     const Location& bound_at) {
  Environment& names = cursor.environment;
  const Slot slot = val.name.slot;
  names.bind(slot, array);
  if (view.holds(names.meets(val.data, array)) != false) return std::nullopt;
  const std::string value = !names.is_array(slot) && names[slot].is_known() ? " = " + view.shown(names[slot]) : "";
  return Diagnostic{.code = Code::refinement,
                    .message = fmt::format("on rank {}, `{}`{} is not of type `{}`", *view.rank, val.name.text, value,
                                           to_string(val.data)),
                    .location = bound_at,
                    .notes = {{"the protocol gives this type", val.data.location}}};
}

/// The variable may have changed since, out of sight.
Value Vals::current(const Bound& bound) const { return bound.last_post >= passed_posts_ ? bound.value : Value(); }

bool Vals::is_awaited(const Val& val, Cursor& cursor) const {
  return cursor.environment.length(val.data) == Value(1) && !bound_.contains(val.name.text);
}

std::optional<Diagnostic> Vals::give(const Val& val, Cursor& cursor, const Viewpoint& view) const {
  const Value length = cursor.environment.length(val.data).value_or(Value());
  if (const auto whole = bound_.find(val.name.text); length == Value(1) && whole != bound_.end())
    return give_value(val, cursor, view, scalar(current(whole->second)), whole->second.location);
  Transfer elements;
  Location bound_at;
  for (auto next = bound_.end();
       (next = bound_.find(element_name(val.name.text, std::ssize(elements.values)))) != bound_.end();) {
    elements.values.push_back(current(next->second));
    bound_at = next->second.location;
  }
  if (!elements.values.empty()) return give_value(val, cursor, view, array_of(elements, length), bound_at);
  // With no element bound, only the length could be wrong, and that is the protocol's own.
  cursor.environment.bind(val.name.slot, array_of(elements, length));
  return std::nullopt;
}

} // namespace partypes::protocol
