#pragma once

#include "logic/effort.h"
#include "logic/node.h"
#include "logic/term_map.h"

#include <llvm/ADT/SmallVector.h>

namespace partypes::logic {

/// Walks the subterms of `root` without recursion, since terms may be deep. A subterm for which `enter` holds has its
/// operands walked and is then passed to `leave`. It is up to `enter` to refuse what was already left.
template <class Enter, class Leave> void walk(Term root, Enter enter, Leave leave) {
  if (!enter(root)) return;
  llvm::SmallVector<std::pair<Term, std::size_t>, 32> path{{root, 0}};
  std::size_t visits = 0;
  while (!path.empty()) {
    auto& [term, next] = path.back();
    if (next == term.operands().size()) {
      ++visits;
      leave(term);
      path.pop_back();
    } else if (const Term operand = term.operands()[next++]; enter(operand)) {
      path.emplace_back(operand, 0);
    }
  }
  add_effort(visits);
}

/// Like `rewrite`, except that a subterm for which `replace` gives a non-null term becomes that, and is not entered.
/// `results` holds what the same transformation has made of other terms, and gains the new ones.
template <class Table, class Replace, class Change>
Term transform(Term term, Table& results, Replace replace, Change change) {
  llvm::SmallVector<Term, 64> done; // Of the operands of the terms on the path.
  const auto enter = [&](Term subterm) {
    Term result = results.lookup(subterm);
    if (result.is_null()) result = replace(subterm);
    if (!result.is_null()) done.push_back(result);
    return result.is_null();
  };
  walk(term, enter, [&](Term subterm) {
    const std::size_t count = subterm.operands().size();
    const Term result = change(rebuild(subterm, std::span(done).last(count)));
    done.pop_back_n(count);
    done.push_back(results[subterm] = result);
  });
  return done.back();
}

} // namespace partypes::logic
