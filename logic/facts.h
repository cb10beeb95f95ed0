#pragma once

#include "logic/node.h"
#include "logic/term_map.h"

#include <llvm/ADT/SmallVector.h>

namespace partypes::logic {

/// What a set of conditions shows at a glance: the conditions themselves, and constant bounds on linear terms.
class Facts {
public:
  void assume(Term condition);
  /// The condition's value wherever the facts hold, if that is evident.
  [[nodiscard]] std::optional<bool> decide(Term condition) const;
  /// Whether an assumed comparison follows from a strictly stronger one.
  [[nodiscard]] bool is_superseded(Term condition) const;
  [[nodiscard]] Term simplify(Term term);
  [[nodiscard]] std::size_t bytes() const { return sizeof(Facts) + simplified_.getMemorySize(); }

  /// `forget_since(mark())` undoes the assumptions made in between.
  [[nodiscard]] std::size_t mark() const { return trail_.size(); }
  void forget_since(std::size_t mark);

private:
  struct Bounds {
    Range range;
    bool has_equation = false;
  };
  struct Change {
    Term condition;
    Term base; ///< Null if no bounds changed.
    Bounds before;
  };

  void assume_conjunct(Term condition);
  [[nodiscard]] Bounds bounds_on(Term base) const;
  [[nodiscard]] std::optional<bool> decide_by_bounds(Term condition) const;

  TermSet conditions_;
  llvm::SmallDenseMap<Term, Bounds, 8> bounds_;
  llvm::SmallVector<Change, 8> trail_;
  Results simplified_; ///< Under the present facts.
};

} // namespace partypes::logic
