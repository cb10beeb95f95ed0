#pragma once

#include "logic/term.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

template <> struct llvm::DenseMapInfo<partypes::logic::Term> {
  using Term = partypes::logic::Term;
  using Pointers = DenseMapInfo<const partypes::logic::Shape*>;

  static Term getEmptyKey() { return Term(Pointers::getEmptyKey()); }
  static Term getTombstoneKey() { return Term(Pointers::getTombstoneKey()); }
  static unsigned getHashValue(Term term) { return Pointers::getHashValue(&term.shape()); }
  static bool isEqual(Term a, Term b) { return a == b; }
};

/// Flat tables for the inner loops. An insertion moves the entries, and their order differs from run to run.
namespace partypes::logic {

template <class Value> using TermMap = llvm::SmallDenseMap<Term, Value, 32>;
/// What some operation makes of each term.
using Results = llvm::DenseMap<Term, Term>;
using TermSet = llvm::SmallDenseSet<Term, 32>;

} // namespace partypes::logic
