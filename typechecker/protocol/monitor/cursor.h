#pragma once

#include "typechecker/protocol/environment.h"

namespace partypes::protocol {

/// Whose way through a protocol a cursor takes.
struct Viewpoint {
  const Protocol& protocol;
  std::optional<int> rank; ///< Empty for all ranks' steps.
  std::function<bool(logic::Term)> decide;
  std::function<logic::Integer(logic::Term)> evaluate;

  /// Empty where the condition is not known.
  [[nodiscard]] std::optional<bool> holds(const Value& condition) const;
  /// For a message: the value in this run.
  [[nodiscard]] std::string shown(const Value& value) const;
};

/// A place in a protocol at one size, which is unfolded only as far as it is asked for. Cheap to copy at a fork.
class Cursor {
public:
  enum class Stop : std::uint8_t {
    event,      ///< At a message or collective of the viewpoint's.
    val,        ///< Bind its name before going on.
    interleave, ///< Passed over, unless it is `enter`ed; `strands` gives its rounds.
    fork,       ///< `take` one way before going on.
    end,
    lost, ///< What comes next depends on a value that is not known.
  };

  Cursor(const Protocol& protocol, int size);

  Stop advance(const Viewpoint& view);
  /// At a fork: the first arm or another round, or else the second arm or no more.
  void take(bool first);
  /// At an `interleave`: does its rounds in turn.
  void enter();
  /// At an `interleave`: a cursor over each round that may concern the viewpoint; empty if they are not known.
  std::optional<std::vector<Cursor>> strands(const Viewpoint& view);

  /// Where it last stopped.
  [[nodiscard]] const Step& step() const { return *step_; }
  /// The `split` around that step, if any.
  [[nodiscard]] const Split* split() const;
  /// The counters around that step, as in "i = 2, k = 0".
  [[nodiscard]] std::string counters() const;

  Environment environment;

  bool operator==(const Cursor&) const = default;

private:
  struct Frame {
    const Block* block = nullptr;
    std::size_t next = 0;
    const Step* owner = nullptr; ///< A `foreach`, `loop` or `split`.
    Value high;                  ///< The last round of a `foreach`.
    bool is_idle = false;        ///< This round has had no event yet.
    bool operator==(const Frame&) const = default;
  };

  std::optional<Stop> visit(const Step& step, const Viewpoint& view);
  std::optional<Stop> visit(const Message& message, const Viewpoint& view);
  std::optional<Stop> visit(const If& branch, const Viewpoint& view);
  std::optional<Stop> visit(const Split& split, const Viewpoint& view);
  void begin_rounds(const Foreach& foreach);
  std::optional<Stop> end_block(const Viewpoint& view);
  std::optional<Stop> end_round(const Foreach& foreach, const Viewpoint& view);

  std::vector<Frame> frames_;
  const Step* step_ = nullptr;
};

} // namespace partypes::protocol
