#pragma once

#include "program/summariser/ranges.h"

namespace partypes::summariser {

/// Keeps terms small, so that the cost stays linear in the code. A term that grows too large is replaced by a symbol of
/// just the variables that it depends on, so a uniform value stays uniform. The limit falls as the effort spent rises.
class Abridger {
public:
  Abridger(Symbols& symbols, Ranges& ranges) : symbols_(symbols), ranges_(ranges) {}

  Term value(Term term, ir::Scalar type);
  Term condition(Term term);

private:
  [[nodiscard]] std::size_t limit() const;
  std::size_t tree_size(Term term);
  bool is_large(Term term, std::size_t limit);
  Term name(Term term, Traits traits);
  Term name_scalar(Term term, ir::Scalar type);
  Term outline(Term term, ir::Scalar type, std::unordered_map<Term, Term>& done);

  Symbols& symbols_;
  Ranges& ranges_;
  std::vector<std::uint32_t> tree_sizes_; ///< By term; 0 until known.
  logic::Results names_;
  std::size_t effort_ = 0; ///< The total size of the terms seen so far.
};

} // namespace partypes::summariser
