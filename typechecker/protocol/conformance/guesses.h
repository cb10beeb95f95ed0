#pragma once

#include "typechecker/protocol/conformance/alignment.h"

namespace partypes::protocol {

/// Guesses when a `loop` repeats or a `choice` takes its first arm, from the conditions of the sites that come next.
class Guesser {
public:
  Guesser(const Outline& outline, const Freedom& freedom, const Alignment& so_far);

  /// Takes the open sites in order. Returns whether it wants more.
  bool learn_from(const proof::Site& site);
  /// Over the freedom's parameters, the likeliest first.
  [[nodiscard]] std::vector<Term> guesses() const;

private:
  [[nodiscard]] std::vector<Term> shared_conditions(const proof::Site& site) const;

  const Alignment& so_far_;
  bool repeats_;
  Term witness_; ///< A rank whose calls show the answer; null where any does.
  Scope scope_;

  std::size_t seen_ = 0;
  std::vector<Term> wholes_, pieces_;       ///< The sites' conditions, and their parts.
  std::optional<std::uint32_t> loop_;       ///< The first site's.
  std::optional<std::vector<Term>> common_; ///< To all sites in that loop.
  Term on_any_rank_;                        ///< What the first of them asks of all ranks alike.
  Term iterations_;                         ///< Of that loop, if it was unrolled.
};

} // namespace partypes::protocol
