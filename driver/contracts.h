#pragma once

#include "driver/pipeline.h"
#include "program/ir.h"
#include "protocol-lang/syntax.h"
#include "typechecker/proof/prove.h"

namespace partypes {

/// What the contracts of its functions add to the check of a program.
class Contracts {
public:
  explicit Contracts(const CheckRequest& request) : request_(request) {}

  /// Reads the contract that an annotation names, and returns its vals. Throws `BadInput`.
  std::vector<Note> add(const std::string& function, const Note& path);
  [[nodiscard]] bool empty() const { return contracts_.empty(); }
  /// Where a function's contract is named; null if it has none.
  [[nodiscard]] const Note* path_of(const std::string& function) const;

  /// Adds to the proof what each call of these functions must meet. In a whole program, also checks each function that
  /// has a body against its contract, and returns what stands against that.
  std::vector<Diagnostic> prove(const ir::Program& program, proof::Proof& proof) const;

private:
  struct Contract {
    Note path;
    protocol::Protocol protocol;
  };

  [[nodiscard]] std::vector<Diagnostic> check_body(const std::string& function, proof::Obligations& obligations) const;

  const CheckRequest& request_;
  std::map<std::string, Contract, std::less<>> contracts_;
};

} // namespace partypes
