#pragma once

#include "support/diagnostic.h"
#include "typechecker/protocol/monitor/cursor.h"

#include <map>

namespace partypes::protocol {

/// The values that one rank has given to the names of `val`s.
class Vals {
public:
  struct Bound {
    Value value;
    Location location;
    std::size_t last_post = SIZE_MAX; ///< It does not hold for a `val` after this post's step.
  };

  void bind(const std::string& name, const Bound& bound) { bound_.insert_or_assign(name, bound); }
  /// The step of the post with this number has been read.
  void pass(std::size_t post) { passed_posts_ = std::max(passed_posts_, post + 1); }

  /// Whether it is a scalar that has no value yet.
  [[nodiscard]] bool is_awaited(const Val& val, Cursor& cursor) const;
  /// Like `give_value`, with as much as the rank has bound.
  std::optional<Diagnostic> give(const Val& val, Cursor& cursor, const Viewpoint& view) const;

private:
  [[nodiscard]] Value current(const Bound& bound) const;

  std::map<std::string, Bound> bound_;
  std::size_t passed_posts_ = 0;
};

/// Binds the name at the cursor. Says how the value is not of its type, if it certainly is not.
std::optional<Diagnostic> give_value(const Val& val, Cursor& cursor, const Viewpoint& view, const Array& array,
                                     const Location& bound_at);

} // namespace partypes::protocol
