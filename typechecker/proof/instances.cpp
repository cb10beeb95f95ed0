#include "typechecker/proof/instances.h"

namespace partypes::proof {

using namespace logic;

Instances::Instances(const skeleton::Skeleton& program) : program_(program), waits_(program.steps.size()) {
  for (StepId id = 0; id < program.steps.size(); ++id)
    if (const auto* wait = std::get_if<skeleton::Wait>(&step(id).action)) waits_[wait->post].push_back(id);
}

Instance Instances::own(StepId id) const {
  Instance instance{id, program_.rank, {}};
  for (const skeleton::Frame& frame : step(id).frames)
    instance.counters.push_back(frame.counter);
  return instance;
}

Instance Instances::other(StepId id, int copy) const {
  std::vector<Term> values = variables(id);
  for (Term& value : values)
    value = twin(value, static_cast<std::size_t>(copy));
  return with_values(id, values);
}

std::vector<Term> Instances::variables(StepId id) const {
  std::vector<Term> result{program_.rank};
  for (const skeleton::Frame& frame : step(id).frames)
    if (frame.counter.is_variable()) result.push_back(frame.counter);
  return result;
}

Instance Instances::with_values(StepId id, std::span<const Term> values) const {
  Instance instance = own(id);
  auto next = values.begin();
  instance.rank = *next++;
  for (Term& counter : instance.counters)
    if (counter.is_variable()) counter = *next++;
  return instance;
}

std::vector<LoopId> Instances::loops(StepId id) const {
  std::vector<LoopId> result;
  for (const skeleton::Frame& frame : step(id).frames)
    if (frame.counter.is_variable()) result.push_back(frame.loop);
  return result;
}

std::vector<Axis> Instances::axes(StepId id) const {
  std::vector<Axis> result;
  for (const auto [loop, counter] : step(id).frames)
    result.push_back({loop, counter, counter.is_variable() ? program_.loops[loop].trips - 1 : counter});
  return result;
}

Term Instances::counter(const Instance& instance, LoopId loop) const {
  const auto& frames = step(instance.step).frames;
  for (std::size_t i = 0; i < frames.size(); ++i)
    if (frames[i].loop == loop && frames[i].counter.is_variable()) return instance.counters[i];
  return {};
}

Substitution Instances::binding(const Instance& instance) const {
  Substitution result{{program_.rank, instance.rank}};
  const auto& frames = step(instance.step).frames;
  for (std::size_t i = 0; i < frames.size(); ++i)
    if (frames[i].counter.is_variable()) result.emplace_back(frames[i].counter, instance.counters[i]);
  return result;
}

Term Instances::at(Term term, const Instance& instance) const {
  return term.is_null() ? term : substitute(term, binding(instance));
}

Term Instances::is_rank(Term rank) const { return within(rank, number(0), program_.size); }

Term Instances::happens(const Instance& instance) const {
  return is_rank(instance.rank) && at(step(instance.step).guard, instance);
}

std::size_t Instances::common_loops(StepId a, StepId b) const {
  const auto &left = step(a).frames, &right = step(b).frames;
  std::size_t count = 0;
  for (std::size_t i = 0; i < left.size() && i < right.size(); ++i) {
    if (left[i].loop != right[i].loop || left[i].counter != right[i].counter) break;
    if (left[i].counter.is_variable()) ++count;
  }
  return count;
}

std::vector<Term> Instances::ways_to_precede(const Instance& a, const Instance& b) const {
  std::vector<LoopId> common = loops(a.step);
  common.resize(common_loops(a.step, b.step));
  std::vector<Term> ways;
  Term same = truth(true);
  for (const LoopId loop : common) {
    ways.push_back(same && lt(counter(a, loop), counter(b, loop)));
    same = same && eq(counter(a, loop), counter(b, loop));
  }
  if (a.step < b.step) ways.push_back(same);
  return ways;
}

Term Instances::precedes(const Instance& a, const Instance& b) const { return any_of(ways_to_precede(a, b)); }

bool Instances::blocks(StepId post) const {
  if (post + 1 >= program_.steps.size()) return false;
  const skeleton::Step& next = step(post + 1);
  const auto* wait = std::get_if<skeleton::Wait>(&next.action);
  return wait != nullptr && wait->post == post && next.guard == step(post).guard &&
         wait->counters == own(post).counters && own(post + 1).counters == wait->counters;
}

Instance Instances::awaited(const Instance& wait, int copy) const {
  const auto& action = std::get<skeleton::Wait>(step(wait.step).action);
  Instance post = other(action.post, copy);
  post.rank = wait.rank;
  for (std::size_t i = 0; i < post.counters.size(); ++i)
    if (post.counters[i].is_variable() && !action.counters[i].is_null())
      post.counters[i] = at(action.counters[i], wait);
  return post;
}

const skeleton::Communicator& communicator_of(const skeleton::Step& step) {
  if (const auto* post = std::get_if<skeleton::Post>(&step.action)) return post->communicator;
  return std::get<skeleton::Collective>(step.action).communicator;
}

} // namespace partypes::proof
