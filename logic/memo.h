#pragma once

#include "logic/facts.h"

#include <map>

namespace partypes::logic {

/// Results of the costly operations on terms, which the summariser and the proof repeat on terms that share most parts.
struct Memo {
  std::map<std::vector<std::uint32_t>, Results> substitutions; ///< By the ids of what is replaced, and by what.
  std::map<std::uint32_t, Facts> contexts;                     ///< By the id of the condition that they assume.
  llvm::DenseMap<std::pair<Term, Term>, Term> conjunctions;
  std::size_t bytes = 0; ///< Roughly.
};

/// The current arena's.
Memo& memo();
/// The same, emptied if it has grown large. So no constructor of terms may call this.
Memo& trimmed_memo();

} // namespace partypes::logic
