#include "typechecker/protocol/equivalence/equivalence.h"

#include "typechecker/protocol/equivalence/sampling.h"
#include "typechecker/protocol/equivalence/subtyping.h"
#include "typechecker/protocol/example.h"

#include <fmt/core.h>
#include <set>

namespace partypes::protocol {
namespace {

using namespace logic;

constexpr int small_sizes = 9, largest_played = 5000;

Judgement compare_sizes(const Outline& a, const Outline& b, Term range, Solver& solver) {
  const Term differ = range && ne(a.sizes, b.sizes);
  if (solver.proves(!differ)) return {};
  const std::optional<Example> example = find_example(a, differ, solver);
  if (!example)
    return {
        {},
        {{Severity::warning, Code::unproved, "cannot prove that both allow the same sizes", a.protocol.name.location}}};
  const bool a_allows = substitute(a.sizes, example->values).is_true();
  return {Diagnostic{.code = Code::not_equivalent,
                     .message = fmt::format("this protocol allows size {}, and the other does not", example->size),
                     .location = (a_allows ? a : b).protocol.name.location,
                     .notes = {{"the other's sizes", (a_allows ? b : a).protocol.sizes->location}},
                     .help = "compare them at the sizes that both allow, with --size",
                     .witness = Witness{example->size}}};
}

/// Where the proof stopped is the best guess at a difference, but only a played run shows one.
Judgement find_difference(const Outline& a, const Outline& b, const Gap& gap, Term range, Solver& solver) {
  std::set<int> sizes;
  std::vector<Integer> hints;
  if (const std::optional<Example> example = find_example(a, range && gap.situation, solver)) {
    if (example->size <= largest_played) sizes.insert(example->size);
    for (const auto& [unknown, value] : example->values)
      hints.push_back(*value.as_constant());
  }
  for (int size = 1; size <= small_sizes; ++size)
    sizes.insert(size);
  for (const int size : sizes) {
    if (!substitute(range, {{a.size, number(size)}}).is_true()) continue;
    std::optional<Diagnostic> rejected = find_rejected_run(a, b, size, hints);
    if (!rejected) rejected = find_rejected_run(b, a, size, hints);
    if (!rejected) continue;
    rejected->message = describe(*rejected->witness) + ", " + rejected->message;
    return {std::move(rejected)};
  }
  return {{}, {{Severity::warning, Code::unproved, gap.note.message, gap.note.location}}};
}

} // namespace

Judgement check_equivalent(const Outline& a, const Outline& b, Term range, Solver& solver) {
  if (Judgement sizes = compare_sizes(a, b, range, solver); !sizes.holds()) return sizes;
  range = range && a.sizes;
  const Solver::Assumption in_range(solver, range);
  std::optional<Gap> gap = prove_subtype(a, b, solver);
  if (!gap) gap = prove_subtype(b, a, solver);
  return gap ? find_difference(a, b, *gap, range, solver) : Judgement{};
}

} // namespace partypes::protocol
