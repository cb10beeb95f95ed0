#include "typechecker/protocol/monitor/cursor.h"

#include "support/overloaded.h"
#include "typechecker/protocol/reach.h"

namespace partypes::protocol {
namespace {

using Kind = Index::Kind;
using logic::Integer;

constexpr int most_silent_steps = 20'000'000;
constexpr std::size_t most_strands = 1 << 16;

template <class Node> const Node* owner_as(const Step* owner) {
  return owner == nullptr ? nullptr : std::get_if<Node>(&owner->node);
}

} // namespace

std::optional<bool> Viewpoint::holds(const Value& condition) const {
  if (condition.constant()) return condition.is_true();
  if (!condition.is_known() || !decide) return std::nullopt;
  return decide(condition.condition());
}

std::string Viewpoint::shown(const Value& value) const {
  return to_string(value.is_known() && evaluate ? Value(evaluate(value.term())) : value);
}

Cursor::Cursor(const Protocol& protocol, int size) : environment(protocol, Value(size)), frames_{{&protocol.body}} {}

Cursor::Stop Cursor::advance(const Viewpoint& view) {
  for (int work = 0; work < most_silent_steps; ++work) {
    if (frames_.empty()) return Stop::end;
    Frame& top = frames_.back();
    const std::optional<Stop> stop =
        top.next < top.block->steps.size() ? visit(top.block->steps[top.next++], view) : end_block(view);
    if (!stop) continue;
    if (stop == Stop::event || stop == Stop::interleave)
      for (Frame& frame : frames_)
        frame.is_idle = false;
    return *stop;
  }
  return Stop::lost;
}

std::optional<Cursor::Stop> Cursor::visit(const Step& step, const Viewpoint& view) {
  using Result = std::optional<Stop>;
  step_ = &step;
  const auto concerns = [&](const Block& block) { return !view.rank || may_involve(block, environment, *view.rank); };
  const auto go_into = [&](const Block& block) -> Result {
    frames_.push_back({&block});
    return {};
  };
  return std::visit<Result>(Overloaded{
                                [](const Skip&) { return Result{}; },
                                [](const Define&) { return Result{}; },
                                [](const Collective&) { return Stop::event; },
                                [](const Val&) { return Stop::val; },
                                [&](const Block& block) { return go_into(block); },
                                [&](const Message& message) { return visit(message, view); },
                                [&](const If& branch) { return visit(branch, view); },
                                [&](const Split& split) { return visit(split, view); },
                                [&](const Choice& choice) {
                                  return concerns(choice.first) || concerns(choice.second) ? Stop::fork : Result{};
                                },
                                [&](const Let& let) {
                                  environment.bind(let.name.slot, environment.evaluate(let.value));
                                  return Result{};
                                },
                                [&](const Foreach& foreach) -> Result {
                                  if (foreach.is_interleaved()) return Stop::interleave;
                                  begin_rounds(foreach);
                                  return {};
                                },
                                [&](const Loop& loop) {
                                  if (concerns(loop.body))
                                    frames_.push_back({&loop.body, loop.body.steps.size(), &step});
                                  return Result{};
                                },
                                [&](const Use& use) {
                                  for (std::size_t i = 0; i < use.arguments.size(); ++i)
                                    environment.bind(use.definition->parameters[i].slot,
                                                     environment.evaluate(use.arguments[i]));
                                  return go_into(use.definition->body);
                                },
                            },
                            step.node);
}

std::optional<Cursor::Stop> Cursor::visit(const Message& message, const Viewpoint& view) {
  if (!view.rank) return Stop::event;
  const auto is_me = [&](const Index& end) {
    return combine(Kind::equal, environment.evaluate(end), Value(*view.rank));
  };
  const std::optional<bool> mine = view.holds(combine(Kind::logical_or, is_me(message.from), is_me(message.to)));
  if (!mine) return Stop::lost;
  return *mine ? std::optional(Stop::event) : std::nullopt;
}

std::optional<Cursor::Stop> Cursor::visit(const If& branch, const Viewpoint& view) {
  const std::optional<bool> taken = view.holds(environment.evaluate(branch.condition));
  if (!taken) return Stop::fork;
  take(*taken);
  return {};
}

std::optional<Cursor::Stop> Cursor::visit(const Split& split, const Viewpoint& view) {
  if (!view.rank) return Stop::lost;
  environment.bind(split.rank, Value(*view.rank));
  const Value colour = environment.evaluate(split.colour);
  const std::optional<bool> is_member = view.holds(combine(Kind::greater_equal, colour, Value(0)));
  if (!is_member) return Stop::lost;
  environment.bind(split.name.slot, colour);
  if (*is_member) frames_.push_back({&split.body, 0, step_});
  return {};
}

/// Starts at the end of a round before the first, so that one piece of code decides on every round.
void Cursor::begin_rounds(const Foreach& foreach) {
  const auto [first, last] = environment.rounds(foreach);
  environment.bind(foreach.variable.slot, counter_at(foreach, combine(Kind::subtract, first, Value(1))));
  frames_.push_back({&foreach.body, foreach.body.steps.size(), step_, last});
}

std::optional<Cursor::Stop> Cursor::end_block(const Viewpoint& view) {
  const Frame& top = frames_.back();
  if (const auto* foreach = owner_as<Foreach>(top.owner)) return end_round(*foreach, view);
  // Repeating a round in which nothing happened leads nowhere new.
  if (owner_as<Loop>(top.owner) != nullptr && !top.is_idle) {
    step_ = top.owner;
    return Stop::fork;
  }
  frames_.pop_back();
  return {};
}

std::optional<Cursor::Stop> Cursor::end_round(const Foreach& foreach, const Viewpoint& view) {
  const Frame& top = frames_.back();
  const Slot slot = foreach.variable.slot;
  Value round = combine(Kind::add, counter_at(foreach, environment[slot]), Value(1));
  const bool is_like_the_last = !top.is_idle && view.protocol.declarations[slot].uses.empty();
  if (view.rank && !is_like_the_last && round.constant() && top.high.constant())
    round = Value(next_round(foreach, environment, *view.rank, *round.constant(), *top.high.constant()));
  std::optional<bool> goes_on = view.holds(combine(Kind::less_equal, round, top.high));

  // Where the rounds are alike, forgetting their number lets the cursors that differ only in it merge.
  const bool is_alike = !goes_on && view.protocol.declarations[slot].uses.empty();
  if (is_alike && top.is_idle) goes_on = false;
  environment.bind(slot, is_alike || goes_on == false ? Value() : counter_at(foreach, round));
  step_ = top.owner;
  if (!goes_on) return Stop::fork;
  take(*goes_on);
  return {};
}

void Cursor::take(bool first) {
  if (const auto* choice = std::get_if<Choice>(&step_->node)) {
    frames_.push_back({first ? &choice->first : &choice->second});
  } else if (const auto* branch = std::get_if<If>(&step_->node)) {
    if (first || branch->otherwise) frames_.push_back({first ? &branch->then : &*branch->otherwise});
  } else if (first) {
    frames_.back().next = 0;
    frames_.back().is_idle = true;
  } else {
    frames_.pop_back();
  }
}

void Cursor::enter() { begin_rounds(std::get<Foreach>(step_->node)); }

std::optional<std::vector<Cursor>> Cursor::strands(const Viewpoint& view) {
  const auto& foreach = std::get<Foreach>(step_->node);
  const auto [first, last] = environment.rounds(foreach);
  const std::optional<Integer> low = first.constant(), high = last.constant();
  if (!low || !high) return std::nullopt;
  std::vector<Cursor> all;
  for (Integer round = *low; (round = next_round(foreach, environment, *view.rank, round, *high)) <= *high; ++round) {
    if (all.size() == most_strands) return std::nullopt;
    Cursor& strand = all.emplace_back(*this);
    strand.environment.bind(foreach.variable.slot, Value(round));
    strand.frames_ = {{&foreach.body, foreach.body.steps.size(), step_, Value(round)}, {&foreach.body}};
  }
  return all;
}

const Split* Cursor::split() const {
  for (const Frame& frame : frames_)
    if (const auto* split = owner_as<Split>(frame.owner)) return split;
  return nullptr;
}

std::string Cursor::counters() const {
  std::string text;
  for (const Frame& frame : frames_) {
    const auto* foreach = owner_as<Foreach>(frame.owner);
    if (foreach != nullptr && environment[foreach->variable.slot].constant())
      text +=
          (text.empty() ? "" : ", ") + foreach->variable.text + " = " + to_string(environment[foreach->variable.slot]);
  }
  return text;
}

} // namespace partypes::protocol
