#include "typechecker/protocol/monitor/monitor.h"

#include "protocol-lang/vocabulary.h"
#include "protocol-lang/walk.h"
#include "support/add_once.h"
#include "typechecker/protocol/monitor/fit.h"
#include "typechecker/protocol/monitor/vals.h"

#include <algorithm>
#include <deque>
#include <list>

namespace partypes::protocol {
namespace {

using Stop = Cursor::Stop;

constexpr std::size_t most_readings = 64;
constexpr int most_forks = 4096;

struct Posted {
  Operation operation;
  std::size_t number = 0; ///< How many were posted before it.
  bool is_complete = false;
};

/// A cursor at one of the rank's events, or at the end.
struct Head {
  Cursor cursor;
  bool is_at_end = false;
  bool operator==(const Head&) const = default;
};

/// The places that one round of an `interleave` may have reached.
using Strand = std::vector<Head>;

/// One way to read the rank's calls so far as a start of the protocol.
struct Reading {
  Cursor cursor; ///< At the last event that was read.
  std::vector<Strand> strands;
  std::vector<const Posted*> placed;                   ///< The posted operations that it has accounted for.
  std::vector<std::pair<std::uint64_t, Slot>> awaited; ///< Operations whose result will give a name its value.
  std::optional<std::uint64_t> last;                   ///< The operation at `cursor`.
  std::vector<const Val*> unbound;                     ///< Passed before the program gave them a value.

  [[nodiscard]] bool has_placed(const Posted* posted) const {
    return std::ranges::find(placed, posted) != placed.end();
  }
  bool operator==(const Reading&) const = default;
};

/// Thrown to stop following.
struct Lost {
  Note reason;
};

/// Whether MPI keeps two operations in the order of their posting.
bool keep_order(const Operation& a, const Operation& b) {
  if (a.kind != b.kind || a.communicator != b.communicator) return false;
  return a.kind == Operation::Kind::collective || (a.peer == b.peer && a.tag && a.tag == b.tag && a.tag->is_known());
}

} // namespace

/// Posts are only collected. A wait unfolds the protocol up to the awaited operation's event, and every end on the way
/// must be among the posts. Forks of the protocol and posts that fit alike give several readings; a fault needs all to
/// fail.
class Monitor::State {
public:
  State(const Protocol& protocol, int size, int rank, Inputs inputs)
      : view_{protocol, rank, std::move(inputs.decide), std::move(inputs.evaluate)}, size_(size),
        readings_{{Cursor(protocol, size)}} {}

  /// Runs `action` unless the monitor has stopped following.
  void follow(const auto& action) {
    if (lost) return;
    try {
      action();
    } catch (const Lost& stop) {
      lost = stop.reason;
    }
  }

  void bind(const std::string& name, const Value& value, const Location& location, bool is_implicit) {
    vals_.bind(name, {value, location, is_implicit ? posts_ : SIZE_MAX});
    sift([&](Reading& reading) {
      const auto val = std::ranges::find_if(reading.unbound, [&](const Val* one) { return one->name.text == name; });
      if (val == reading.unbound.end()) return true;
      const bool fits = passes(give_value(**val, reading.cursor, view_, scalar(value), location));
      reading.unbound.erase(val);
      return fits;
    });
  }

  void post(Operation operation) {
    if (operation.kind == Operation::Kind::collective && form_of(*operation.function) == nullptr) return;
    if (operation.kind == Operation::Kind::receive && !operation.peer) ++open_wildcards_;
    posted_.push_back({std::move(operation), posts_++});
  }

  void wait(std::uint64_t id, const Location& location) {
    const auto found = find_active(id);
    if (found == posted_.end()) return;
    const Operation& operation = found->operation;
    if (operation.kind == Operation::Kind::send && operation.function->mode == mpi::SendMode::buffered) return;
    waits_.emplace_back(&*found, location);
    catch_up();
  }

  void complete(const Operation& operation) {
    if (const auto found = find_active(operation.id); found != posted_.end()) {
      Operation& kept = found->operation;
      if (kept.kind == Operation::Kind::receive && !kept.peer) --open_wildcards_;
      kept.peer = operation.peer;
      kept.received = operation.received;
      found->is_complete = true;
    }
    if (operation.kind == Operation::Kind::collective)
      sift([&](Reading& reading) { return take_result(reading, operation); });
    catch_up();
  }

  std::optional<Diagnostic> finish(const Location& location) {
    open_wildcards_ = 0;
    for (const Posted& posted : posted_)
      waits_.emplace_back(&posted, location);
    catch_up();
    std::optional<Diagnostic> undone;
    for (Reading& reading : readings_) {
      for (auto& [next, stop] : next_stops(std::move(reading))) {
        Cursor* owed = stop == Stop::event ? &next.cursor : first_owed(next);
        if (owed == nullptr) return std::nullopt;
        if (!undone) undone = out_of_turn("MPI_Finalize", location, owed, view_);
      }
    }
    if (!undone || is_partial_) give_up();
    return undone;
  }

  [[nodiscard]] Value value_of(Slot slot) const {
    const bool is_certain =
        !lost && !is_partial_ && readings_.size() == 1 && !readings_.front().cursor.environment.is_array(slot);
    return is_certain ? readings_.front().cursor.environment[slot] : Value();
  }

  std::optional<Note> lost;

private:
  std::list<Posted>::iterator find_active(std::uint64_t id) {
    return std::ranges::find_if(posted_, [&](const Posted& one) { return one.operation.id == id && !one.is_complete; });
  }

  /// A wait is read only once it is known whom the wildcard receives have heard from.
  void catch_up() {
    while (open_wildcards_ == 0 && !waits_.empty()) {
      const auto [target, location] = waits_.front();
      waits_.pop_front();
      if (read_lone_message(*target)) continue;
      read_up_to(*target, location);
      forget_placed();
    }
  }

  /// A short cut for the usual case: the one reading's next event is the one posted message. Nothing is copied.
  bool read_lone_message(const Posted& target) {
    Reading& reading = readings_.front();
    if (readings_.size() > 1 || posted_.size() > 1 || !waits_.empty() || !reading.strands.empty() ||
        !reading.placed.empty() || target.operation.kind == Operation::Kind::collective)
      return false;
    reading.last.reset();
    unread_stop_ = reading.cursor.advance(view_);
    if (unread_stop_ != Stop::event) return false;
    const Expectations ends = expectations(reading.cursor, view_);
    if (ends.second || !fits(target, ends.first, reading, reading.cursor)) return false;
    unread_stop_.reset();
    posted_.clear();
    return true;
  }

  void forget_placed() {
    const std::vector<const Posted*> candidates = readings_.front().placed;
    for (const Posted* posted : candidates) {
      if (!std::ranges::all_of(readings_, [&](const Reading& reading) { return reading.has_placed(posted); })) continue;
      for (Reading& reading : readings_)
        std::erase(reading.placed, posted);
      std::erase_if(waits_, [&](const auto& wait) { return wait.first == posted; });
      vals_.pass(posted->number);
      posted_.erase(std::ranges::find_if(posted_, [&](const Posted& one) { return &one == posted; }));
    }
  }

  /// Keeps the readings that pass.
  void sift(const auto& keeps) {
    reason_.reset();
    std::size_t kept = 0;
    for (Reading& reading : readings_) {
      if (!keeps(reading)) continue;
      if (&reading != &readings_[kept]) readings_[kept] = std::move(reading);
      ++kept;
    }
    readings_.erase(readings_.begin() + static_cast<std::ptrdiff_t>(kept), readings_.end());
    if (readings_.empty()) give_up();
  }

  [[noreturn]] void give_up() {
    if (is_partial_ || !reason_)
      throw Lost{{"the calls fit this protocol in too many ways", view_.protocol.name.location}};
    throw Departure{*reason_};
  }

  /// Remembers why a reading failed. A detail that differs says more than a call that is out of turn.
  void blame(Diagnostic diagnostic, bool is_detail) {
    if (reason_ && (reason_is_detail_ || !is_detail)) return;
    reason_ = std::move(diagnostic);
    reason_is_detail_ = is_detail;
  }

  void blame_order(const Posted& target, const Location& wait, Cursor* next) {
    if (reason_) return;
    const Operation& operation = target.operation;
    const bool is_blocking = wait == operation.location;
    Diagnostic diagnostic = out_of_turn((is_blocking ? "" : "the wait for ") + describe(operation), wait, next, view_);
    if (!is_blocking) diagnostic.notes.push_back({"posted here", operation.location});
    blame(std::move(diagnostic), false);
  }

  /// Whether nothing is wrong.
  bool passes(const std::optional<Diagnostic>& wrong) {
    if (wrong) blame(*wrong, true);
    return !wrong;
  }

  bool pass_val(Reading& reading) {
    const Val& val = std::get<Val>(reading.cursor.step().node);
    if (vals_.is_awaited(val, reading.cursor)) add_once(reading.unbound, &val);
    return passes(vals_.give(val, reading.cursor, view_));
  }

  bool take_result(Reading& reading, const Operation& operation) {
    std::erase_if(reading.awaited, [&](const auto& entry) {
      if (entry.first == operation.id) reading.cursor.environment.bind(entry.second, shared_value(operation, size_));
      return entry.first == operation.id;
    });
    if (reading.last != operation.id) return true;
    reading.last.reset();
    return passes(misfit_of_result(operation, reading.cursor, view_));
  }

  [[noreturn]] static void lose_at(const Cursor& cursor) {
    throw Lost{{"what comes next depends on a value that is not known", cursor.step().location}};
  }

  /// Where the reading may stop next: at an event, at the end, or with the strands of an `interleave` under way.
  std::vector<std::pair<Reading, Stop>> next_stops(Reading start) {
    std::vector<std::pair<Reading, Stop>> stops;
    if (!start.strands.empty()) {
      stops.emplace_back(std::move(start), Stop::interleave);
      if (first_owed(stops.front().first) != nullptr) return stops;
      start = without_strands(stops.front().first);
    }
    start.last.reset();
    int forks = 0;
    explore(std::move(start), stops, forks);
    return stops;
  }

  static Reading without_strands(Reading& reading) {
    std::vector<Strand> strands = std::exchange(reading.strands, {});
    Reading after = reading;
    reading.strands = std::move(strands);
    return after;
  }

  void explore(Reading reading, std::vector<std::pair<Reading, Stop>>& stops, int& forks) {
    for (;;) {
      const Stop stop = unread_stop_ ? *std::exchange(unread_stop_, std::nullopt) : reading.cursor.advance(view_);
      if (stop == Stop::lost || (stop != Stop::event && ++forks > most_forks)) lose_at(reading.cursor);
      if (stop == Stop::val && !pass_val(reading)) return;
      if (stop == Stop::fork) {
        Reading other = reading;
        other.cursor.take(true);
        explore(std::move(other), stops, forks);
        reading.cursor.take(false);
      } else if (stop == Stop::interleave) {
        Reading inside = reading;
        open_strands(inside);
        const bool may_pass = first_owed(inside) == nullptr;
        if (!inside.strands.empty()) stops.emplace_back(std::move(inside), stop);
        if (!may_pass) return;
      } else if (stop != Stop::val) {
        stops.emplace_back(std::move(reading), stop);
        return;
      }
    }
  }

  void add_heads(Cursor cursor, Strand& strand) {
    for (auto& [next, stop] : next_stops({std::move(cursor)}))
      add_once(strand, {std::move(next.cursor), stop == Stop::end});
  }

  static bool is_over(const Strand& strand) { return std::ranges::all_of(strand, &Head::is_at_end); }

  void open_strands(Reading& reading) {
    std::optional<std::vector<Cursor>> rounds = reading.cursor.strands(view_);
    if (!rounds) lose_at(reading.cursor);
    for (Cursor& round : *rounds)
      add_heads(std::move(round), reading.strands.emplace_back());
    std::erase_if(reading.strands, is_over);
  }

  /// The next event of a strand that cannot end here.
  static Cursor* first_owed(Reading& reading) {
    for (Strand& strand : reading.strands)
      if (std::ranges::none_of(strand, &Head::is_at_end)) return &strand.front().cursor;
    return nullptr;
  }

  bool fits(const Posted& posted, const Expectation& expected, const Reading& reading, Cursor& cursor) {
    if (!is_on_channel(posted.operation, expected, view_) || reading.has_placed(&posted)) return false;
    for (auto earlier = posted_.begin(); &*earlier != &posted; ++earlier)
      if (keep_order(earlier->operation, posted.operation) && !reading.has_placed(&*earlier)) return false;
    return passes(misfit(posted.operation, cursor, view_));
  }

  /// Adds the readings in which a posted operation is this end of the event at the cursor. Uses `reading` up only if
  /// there is one.
  void place(Reading& reading, const Expectation& expected, std::vector<Reading>& out) {
    const Posted* previous = nullptr;
    for (const Posted& posted : posted_) {
      if (!fits(posted, expected, reading, reading.cursor)) continue;
      if (previous != nullptr) record(reading, *previous, out);
      previous = &posted;
    }
    if (previous != nullptr) record(std::move(reading), *previous, out);
  }

  void record(Reading reading, const Posted& posted, std::vector<Reading>& out) {
    reading.placed.insert(std::ranges::upper_bound(reading.placed, &posted), &posted);
    if (const auto* collective = std::get_if<Collective>(&reading.cursor.step().node)) {
      reading.last = posted.operation.id;
      if (collective->name) {
        const Slot slot = collective->name->slot;
        reading.cursor.environment.bind(slot, shared_value(posted.operation, size_));
        std::erase_if(reading.awaited, [&](const auto& entry) { return entry.second == slot; });
        reading.awaited.emplace_back(posted.operation.id, slot);
      }
      if (posted.is_complete && !take_result(reading, posted.operation)) return;
    }
    out.push_back(std::move(reading));
  }

  void read_event(Reading& reading, std::vector<Reading>& out) {
    const Expectations ends = expectations(reading.cursor, view_);
    if (!ends.second) return place(reading, ends.first, out);
    std::vector<Reading> sent;
    Reading copy = reading;
    place(copy, ends.first, sent);
    for (Reading& half : sent)
      place(half, *ends.second, out);
  }

  /// Gives the operation to the first strand that can take it.
  bool give_to_strand(Reading& reading, const Posted& posted) {
    bool is_given = false;
    for (Strand& strand : reading.strands) {
      Strand after;
      for (Head& head : strand) {
        if (head.is_at_end) continue;
        const Expectations ends = expectations(head.cursor, view_);
        if (ends.second) lose_at(head.cursor);
        if (fits(posted, ends.first, reading, head.cursor)) add_heads(head.cursor, after);
      }
      if (after.empty()) continue;
      if (std::exchange(is_given, true))
        is_partial_ = true;
      else
        strand = std::move(after);
    }
    if (is_given) reading.placed.insert(std::ranges::upper_bound(reading.placed, &posted), &posted);
    return is_given;
  }

  void read_strands(Reading& reading, const Posted& target, std::vector<Reading>& out) {
    // Trying the posts in one order only may miss a reading.
    if (posted_.size() > 1) is_partial_ = true;
    if (give_to_strand(reading, target) ||
        std::ranges::any_of(posted_, [&](const Posted& other) { return give_to_strand(reading, other); })) {
      std::erase_if(reading.strands, is_over);
      out.push_back(std::move(reading));
    }
  }

  /// Adds the readings that account for one more event.
  void read_next(Reading reading, const Posted& target, const Location& wait, std::vector<Reading>& out) {
    for (auto& [next, stop] : next_stops(std::move(reading))) {
      if (stop == Stop::event) read_event(next, out);
      if (stop == Stop::interleave) read_strands(next, target, out);
      if (out.empty()) blame_order(target, wait, stop == Stop::event ? &next.cursor : first_owed(next));
    }
  }

  void read_up_to(const Posted& target, const Location& wait) {
    std::vector<Reading> open = std::exchange(readings_, {});
    while (!open.empty()) {
      reason_.reset();
      std::vector<Reading> further;
      for (Reading& reading : open) {
        if (reading.has_placed(&target))
          add_once(readings_, std::move(reading));
        else
          read_next(std::move(reading), target, wait, further);
      }
      open.clear();
      for (Reading& reading : further) {
        if (open.size() + readings_.size() < most_readings)
          add_once(open, std::move(reading));
        else
          is_partial_ = true;
      }
    }
    if (readings_.empty()) give_up();
  }

  Viewpoint view_;
  int size_;
  std::vector<Reading> readings_;
  std::optional<Stop> unread_stop_; ///< Where the short cut left the one reading, for `explore` to go on from.
  bool is_partial_ = false;         ///< Some readings were left out, so the failure of the rest shows nothing.
  std::list<Posted> posted_;        ///< Those that some reading has not placed, in order.
  std::deque<std::pair<const Posted*, Location>> waits_;
  std::size_t posts_ = 0;
  int open_wildcards_ = 0;
  Vals vals_;
  std::optional<Diagnostic> reason_;
  bool reason_is_detail_ = false;
};

Monitor::Monitor(const Protocol& protocol, int size, int rank, Inputs inputs)
    : state_(std::make_unique<State>(protocol, size, rank, std::move(inputs))) {}
Monitor::Monitor(Monitor&& other) noexcept = default;
Monitor::~Monitor() = default;

void Monitor::bind(const std::string& name, const Value& value, const Location& location, bool is_implicit) {
  state_->follow([&] { state_->bind(name, value, location, is_implicit); });
}

void Monitor::post(Operation operation) {
  state_->follow([&] { state_->post(std::move(operation)); });
}

void Monitor::wait(std::uint64_t id, const Location& location) {
  state_->follow([&] { state_->wait(id, location); });
}

void Monitor::complete(const Operation& operation) {
  state_->follow([&] { state_->complete(operation); });
}

std::optional<Diagnostic> Monitor::finish(const Location& location) {
  std::optional<Diagnostic> undone;
  state_->follow([&] { undone = state_->finish(location); });
  return undone;
}

Value Monitor::value_of(const Name& name) const { return state_->value_of(name.slot); }

const std::optional<Note>& Monitor::lost() const { return state_->lost; }

std::size_t values_needed(const Protocol& protocol) {
  constexpr std::size_t most_values = 64;
  bool looks_inside = false;
  for_each_step(protocol.body, [&](const Step& step) {
    if (const auto* message = std::get_if<Message>(&step.node)) looks_inside |= is_refined(message->data);
    if (const auto* collective = std::get_if<Collective>(&step.node))
      looks_inside |= collective->name || (collective->data && is_refined(*collective->data));
  });
  return looks_inside ? most_values : 0;
}

bool allows_size(const Protocol& protocol, int size) {
  return !protocol.sizes || !Environment(protocol, Value(size)).evaluate(*protocol.sizes).is_false();
}

} // namespace partypes::protocol
