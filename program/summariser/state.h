#pragma once

#include "logic/term.h"
#include "program/ir.h"
#include "program/scalars.h"
#include "program/summariser/shared_map.h"

namespace partypes::summariser {

using logic::Integer;
using logic::Kind;
using logic::number;
using logic::Symbol;
using logic::Term;
using logic::truth;

using ObjectId = std::uint32_t;
using Slot = std::uint32_t; ///< A variable of `value` storage, or after those a ghost that the models keep.

inline constexpr ir::Scalar token_type{ir::Scalar::Kind::opaque, 0}; ///< Of values that are only ever compared.

/// Of the slots of a tracker, which lie like the requests that it shadows.
inline ir::Scalar tracker_type(const ir::Program& program) {
  return {ir::Scalar::Kind::opaque, program.mpi.request_bytes};
}

class Layer;

/// Where one rank is, for all paths that lead here. Every scalar is one term: a pointer is an object's base plus an
/// offset, and a floating-point constant is the bits of a `double`.
struct State {
  bool is_live = true;
  std::vector<Term> path;   ///< The conditions under which this point is reached, outermost first.
  Term guard = truth(true); ///< Their conjunction.
  Term known = truth(true); ///< Bounds that hold here because other paths aborted.
  SharedMap<Term> variables;
  SharedMap<const Layer*> memory;

  void narrow(Term condition) {
    if (condition.is_true()) return;
    path.push_back(condition);
    guard = guard && condition;
  }
  [[nodiscard]] Term path_since(std::size_t depth) const { return logic::all_of(std::span(path).subspan(depth)); }
};

} // namespace partypes::summariser
