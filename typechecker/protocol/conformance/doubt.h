#pragma once

#include "typechecker/proof/obligations.h"

namespace partypes::protocol {

/// A part of conformance that was not proved.
struct Doubt {
  logic::Term situation;
  proof::StepId step = 0;
  std::string claim; ///< Completes "cannot prove that ...".
  Location in_protocol;
};

} // namespace partypes::protocol
