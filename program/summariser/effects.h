#pragma once

#include "program/ir.h"

#include <map>
#include <set>

namespace partypes::summariser {

/// What a function or a loop may do, with all that it calls.
struct Effects {
  bool needs_inlining = false; ///< It communicates, may end the process normally, or does what no summary covers.
  bool varies = false;         ///< It reads input or values that are not tracked.
  bool has_loop = false;
  /// Through pointers: as by `memcpy`; otherwise only `stored` types.
  bool writes_any_type = false;
  std::vector<ir::Scalar> stored;
  /// The variables from outside that it uses, that it changes by name, and that it takes a pointer to.
  std::set<ir::VariableId> used, written, pointed_to;
  std::size_t statements = 0; ///< Counting a function once for each of its callers.
};

class EffectTable {
public:
  explicit EffectTable(const ir::Program& program) : program_(program) {}

  const Effects& of(ir::FunctionId function);
  /// A loop that may jump past its own end `needs_inlining`.
  const Effects& of(const ir::Loop& loop);

private:
  struct Own {
    Effects effects;
    std::set<ir::FunctionId> callees;
  };
  class Collector;

  const Own& own(ir::FunctionId function);
  Effects with_callees(const Own& caller);

  const ir::Program& program_;
  std::map<ir::FunctionId, Own> own_;
  std::map<ir::FunctionId, std::optional<Effects>> functions_; ///< Empty while it is being found.
  std::map<const ir::Loop*, Effects> loops_;
};

} // namespace partypes::summariser
