#include "driver/call_reports.h"

#include "program/ir_walk.h"

#include <algorithm>
#include <utility>

namespace partypes {
namespace {

/// The first reason for doubt at each place.
std::map<Location, std::string> obstacles_in(const proof::Obligations& obligations) {
  std::map<Location, std::string> obstacles;
  for (const Diagnostic& gap : obligations.instances.program().gaps)
    obstacles.try_emplace(gap.location, gap.message);
  for (const proof::Failure& failure : obligations.failures)
    obstacles.try_emplace(failure.diagnostic.location, failure.diagnostic.message);
  for (const proof::StepId step : obligations.unproved)
    obstacles.try_emplace(obligations.instances.step(step).location, "it depends on another call that is not proved");
  return obstacles;
}

void doubt(CallReport& report, std::string obstacle) {
  if (std::exchange(report.proved, false)) report.obstacle = std::move(obstacle);
}

/// A gap may have hidden any call that is not among the steps.
void add_unreached(const ir::Program& program, const std::map<Location, std::string>& obstacles,
                   std::map<Location, CallReport>& reports) {
  for (const ir::Function& function : program.functions) {
    if (!function.body) continue;
    ir::for_each_statement(*function.body, [&](const ir::Statement& statement) {
      const mpi::Function* row = mpi_function_of(program, statement);
      const Location& place = statement.location;
      if (row == nullptr || reports.contains(place) ||
          !(row->is_collective || row->operation == mpi::Operation::message))
        return;
      CallReport& report = reports[place] = {place, function.name, std::string(row->name), true};
      doubt(report, obstacles.contains(place) ? obstacles.at(place) : "the proof did not reach it");
    });
  }
}

} // namespace

std::vector<CallReport> report_calls(const ir::Program& program, const proof::Proof& proof) {
  const proof::Instances& instances = proof.obligations.instances;
  const std::map<Location, std::string> obstacles = obstacles_in(proof.obligations);
  std::map<Location, CallReport> reports;
  std::vector<skeleton::Step> steps;
  for (const proof::Farm& farm : proof.farms)
    std::ranges::move(farm.calls(), std::back_inserter(steps));
  steps.insert(steps.end(), instances.program().steps.begin(), instances.program().steps.end());
  for (const skeleton::Step& step : steps) {
    if (step.mpi == nullptr || step.guard.is_false() ||
        !(std::holds_alternative<skeleton::Post>(step.action) ||
          std::holds_alternative<skeleton::Collective>(step.action)))
      continue;
    reports.try_emplace(step.location,
                        CallReport{step.location, std::string(step.function), std::string(step.mpi->name), true});
    if (obstacles.contains(step.location)) doubt(reports.at(step.location), obstacles.at(step.location));
  }
  for (const proof::Family& family : proof.events.families) {
    for (const proof::End& end : family.ends) {
      CallReport& report = reports.at(instances.step(end.step).location);
      for (const proof::End& other : family.ends) {
        const Location place = instances.step(other.step).location;
        if (&other == &end || std::ranges::count(report.partners, place, &Note::location) > 0) continue;
        report.partners.push_back({proof.obligations.name_of(other.step), place});
        if (obstacles.contains(place)) doubt(report, "its partner at " + file_and_line(place) + " is not proved");
      }
    }
  }
  if (!instances.program().gaps.empty()) add_unreached(program, obstacles, reports);
  std::vector<CallReport> result;
  for (auto& [location, report] : reports)
    result.push_back(std::move(report));
  return result;
}

} // namespace partypes
