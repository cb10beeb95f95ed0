// Asks the proof rule and the simulator about one program separately, so that neither can cover for the other.
// Usage: campaign-probe [--skip OBLIGATION] FILE SIZE...
// Prints "holds", "holds-if-buffers-fit" or "fails", then for each size its outcome with and without slicing.

#include "frontend/frontend.h"
#include "program/slicer.h"
#include "program/summariser/summarise.h"
#include "simulator/simulate.h"
#include "typechecker/proof/prove.h"

#include <algorithm>
#include <climits>
#include <fmt/core.h>

using namespace partypes;

namespace {

proof::Obligation obligation_named(const std::string& name) {
  using enum proof::Obligation;
  const std::map<std::string, proof::Obligation> obligations{
      {"fit", fit}, {"once", once}, {"nothing-owed", nothing_owed}, {"no-overtaking", no_overtaking}};
  return obligations.at(name);
}

std::string_view rule_answer(const ir::Program& program, std::optional<proof::Obligation> waived) {
  using logic::number;
  const Budget budget{.deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20)};
  logic::Solver solver(budget);
  try {
    skeleton::Skeleton skeleton = summarise(program, solver, budget);
    const logic::Solver::Assumption in_range(
        solver, within(skeleton.size, number(2), number(logic::Integer{INT_MAX} + 1)) && skeleton.sizes);
    if (!proof::Proof(skeleton, solver, {waived}).holds() || !skeleton.gaps.empty()) return "fails";
    const auto is_of_buffers = [](const std::string& assumption) { return assumption.starts_with("buffers "); };
    return std::ranges::any_of(skeleton.assumptions, is_of_buffers) ? "holds-if-buffers-fit" : "holds";
  } catch (const OutOfTime&) {
    return "fails";
  }
}

std::string_view outcome(const ir::Program& program, int size) {
  constexpr simulator::Limits limits{.steps = 100'000, .runs = 12, .queries = 0};
  const simulator::Outcome found = simulator::simulate(program, size, {.limits = limits});
  if (found.kind == simulator::Outcome::Kind::fault)
    return found.diagnostic.value().code == Code::buffer_misuse ? "buffer-fault" : "fault";
  if (found.kind != simulator::Outcome::Kind::clean) return "neither";
  return found.exhaustive ? "always-clean" : "clean";
}

} // namespace

int main(int argc, char** argv) {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  std::optional<proof::Obligation> waived;
  if (arguments.at(0) == "--skip") {
    waived = obligation_named(arguments.at(1));
    arguments.erase(arguments.begin(), arguments.begin() + 2);
  }
  const logic::Arena arena;
  const ir::Program whole = frontend::load_program({.files = {arguments.at(0)}});
  const ir::Program sliced = slice(whole);
  fmt::print("{}\n", rule_answer(sliced, waived));
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const int size = std::stoi(arguments[i]);
    fmt::print("{} {} {}\n", size, outcome(sliced, size), outcome(whole, size));
  }
}
