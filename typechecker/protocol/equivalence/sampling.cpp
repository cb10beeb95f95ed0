#include "typechecker/protocol/equivalence/sampling.h"

#include "protocol-lang/printer.h"
#include "protocol-lang/resolve.h"
#include "typechecker/protocol/equivalence/subtyping.h"
#include "typechecker/protocol/monitor/fit.h"
#include "typechecker/protocol/monitor/monitor.h"

#include <algorithm>
#include <fmt/core.h>
#include <random>

namespace partypes::protocol {
namespace {

using logic::Integer;
using Stop = Cursor::Stop;
using Extent = CollectiveForm::Extent;

constexpr unsigned runs = 24;
constexpr int most_events = 20'000, most_draws = 200;
constexpr Integer longest_data = 64;

/// Thrown where a run cannot be played further.
struct Stuck {};

const mpi::Function* function_for(const CollectiveForm* form) {
  return &*std::ranges::find_if(mpi::functions(), [&](const mpi::Function& one) { return form_of(one) == form; });
}

/// Stands in for a program that does just what a protocol says.
class Player {
public:
  Player(const Outline& played, const Outline& judge, int size, std::span<const Integer> hints, unsigned seed)
      : played_(played), judge_(judge), cursor_(played.protocol, size), hints_(hints), random_(seed), seed_(seed),
        witness_{size} {
    for (int rank = 0; rank < size; ++rank)
      monitors_.emplace_back(judge.protocol, size, rank);
  }

  std::optional<Diagnostic> play() {
    try {
      for (int events = 0; events < most_events; ++events)
        if (!play_step()) return finish();
    } catch (const Departure& departure) {
      return reworded(departure.diagnostic, cursor_.step().location, "has `" + heading(cursor_.step()) + "`");
    } catch (const Stuck&) {
      return std::nullopt;
    }
    return std::nullopt;
  }

  /// Whether another seed could give another run.
  bool has_drawn = false;

private:
  bool play_step() {
    switch (cursor_.advance({played_.protocol})) {
    case Stop::end: return false;
    case Stop::lost: throw Stuck{};
    case Stop::fork: cursor_.take(draw(3) != 0); break;
    case Stop::interleave: cursor_.enter(); break;
    case Stop::val: play(std::get<Val>(cursor_.step().node)); break;
    case Stop::event:
      if (const auto* message = std::get_if<Message>(&cursor_.step().node))
        play(*message);
      else
        play(std::get<Collective>(cursor_.step().node));
    }
    return true;
  }

  std::optional<Diagnostic> finish() {
    for (rank_ = 0; rank_ < witness_.size; ++rank_)
      if (const auto undone = monitors_[rank_].finish({}))
        return reworded(*undone, played_.protocol.name.location, "has nothing more");
    return std::nullopt;
  }

  [[nodiscard]] Diagnostic reworded(const Diagnostic& found, const Location& here, const std::string& has) const {
    Diagnostic result{
        .code = Code::not_equivalent, .location = here, .notes = {found.notes.front()}, .witness = witness_};
    const std::string counters = cursor_.counters();
    result.message = fmt::format("for rank {}, this protocol {}{}, which the other does not allow there", rank_, has,
                                 counters.empty() ? "" : " (at " + counters + ")");
    if (found.code == Code::refinement && !last_values_.empty())
      result.message += fmt::format(" with the value {}", to_string(last_values_.front()));
    return result;
  }

  std::size_t draw(std::size_t options) {
    has_drawn = true;
    return random_() % options;
  }

  /// Early seeds draw small numbers, so that a witness is easy to read.
  Integer draw_number() {
    if (seed_ >= runs / 3 && !hints_.empty() && draw(2) == 0) return hints_[draw(hints_.size())];
    const auto small = static_cast<Integer>(draw(3 + seed_ / 2)) - (seed_ >= runs / 3 ? 1 : 0);
    return draw(2) == 0 ? small : small * witness_.size;
  }

  Integer constant(const Value& value) {
    if (!value.constant()) throw Stuck{};
    return *value.constant();
  }

  int rank_at(const Index& index) { return static_cast<int>(constant(cursor_.environment.evaluate(index))); }

  Transfer draw_data(const Data& data) {
    Environment& names = cursor_.environment;
    for (int draws = 0; draws < most_draws; ++draws) {
      const std::optional<Value> given = names.length(data);
      const Value length = given ? *given : Value(static_cast<Integer>(draw(4 + seed_)));
      Transfer transfer{data.element, {length}};
      const Integer count = constant(length);
      if (count > longest_data && is_refined(data)) break;
      for (Integer i = 0; i < count && count <= longest_data; ++i)
        transfer.values.push_back(i > 0 && draws % 2 == 1 ? transfer.values.front() : Value(draw_number()));
      last_values_ = transfer.values;
      if (names.meets(data, array_of(transfer, length)).is_true()) return transfer;
    }
    throw Stuck{};
  }

  void name(const Name& name, const Transfer& transfer) {
    cursor_.environment.bind(name.slot, array_of(transfer, transfer.lengths.front()));
    if (transfer.values.size() != 1) return;
    std::erase_if(witness_.inputs, [&](const WitnessInput& input) { return input.location == name.location; });
    witness_.inputs.push_back(
        {WitnessInput::Source::protocol, name.text, to_string(transfer.values.front()), {}, name.location});
  }

  void play(const Val& val) {
    const Transfer transfer = draw_data(val.data);
    name(val.name, transfer);
    const Freedom& own = *std::ranges::find(played_.freedoms, &cursor_.step(), &Freedom::step);
    const Freedom* theirs = counterpart(judge_, played_, own);
    if (theirs == nullptr) return;
    const std::string& name = theirs->symbol.name();
    for (Monitor& monitor : monitors_)
      for (std::size_t i = 0; i < transfer.values.size(); ++i)
        monitor.bind(transfer.values.size() == 1 ? name : element_name(name, static_cast<std::int64_t>(i)),
                     transfer.values[i], {});
  }

  void perform(int rank, std::span<const Operation> operations) {
    Monitor& monitor = monitors_.at(rank_ = rank);
    for (const Operation& operation : operations)
      monitor.post(operation);
    for (const Operation& operation : operations) {
      monitor.wait(operation.id, {});
      monitor.complete(operation);
    }
  }

  void play(const Message& message) {
    Environment& names = cursor_.environment;
    const int from = rank_at(message.from), to = rank_at(message.to);
    const Value tag = message.tag ? names.evaluate(*message.tag) : Value(static_cast<Integer>(draw(2)));
    const Transfer sent = draw_data(message.data);
    Transfer received = sent;
    if (message.room) received.lengths = {names.evaluate(*message.room)};
    const std::array<Operation, 2> ends{{
        {.id = 0,
         .kind = Operation::Kind::send,
         .function = mpi::find_function("MPI_Send"),
         .peer = to,
         .tag = tag,
         .sent = sent},
        {.id = 1,
         .kind = Operation::Kind::receive,
         .function = mpi::find_function("MPI_Recv"),
         .peer = from,
         .tag = tag,
         .received = received},
    }};
    if (from == to) return perform(from, ends);
    perform(from, std::span(ends).first(1));
    perform(to, std::span(ends).last(1));
  }

  void play(const Collective& collective) {
    const CollectiveForm& form = *collective.form;
    Operation call{.kind = Operation::Kind::collective, .function = function_for(&form)};
    if (collective.root) call.peer = rank_at(*collective.root);
    if (collective.op) call.op = find_word(operator_words(), collective.op->text)->handle;
    const bool is_even = collective.data && collective.rank == 0;
    const Transfer shared = is_even ? draw_data(*collective.data) : Transfer{};
    Transfer result = shared;
    if (form.variant == mpi::Variant::allgather && is_even)
      for (int rank = 1; rank < witness_.size; ++rank)
        result.values.insert(result.values.end(), shared.values.begin(), shared.values.end());

    for (int rank = 0; rank < witness_.size; ++rank) {
      if (is_even) {
        call.sent = shared;
        call.received = result;
      }
      if (form.extent == Extent::whole)
        call.sent->lengths =
            call.received->lengths = {combine(Index::Kind::divide, shared.lengths.front(), Value(witness_.size))};
      if (form.extent == Extent::per_rank) {
        cursor_.environment.bind(collective.rank, Value(rank));
        (describes_receiver(form) ? call.received : call.sent) = draw_data(*collective.data);
      }
      perform(rank, {&call, 1});
    }
    if (!collective.name) return;
    if (form.variant == mpi::Variant::allgather)
      result.lengths = {combine(Index::Kind::multiply, result.lengths.front(), Value(witness_.size))};
    name(*collective.name, result);
  }

  const Outline& played_;
  const Outline& judge_;
  Cursor cursor_;
  std::vector<Monitor> monitors_;
  std::span<const Integer> hints_;
  std::mt19937 random_;
  unsigned seed_;
  Witness witness_;
  int rank_ = 0; ///< Whose monitor was called last.
  std::vector<Value> last_values_;
};

} // namespace

std::optional<Diagnostic> find_rejected_run(const Outline& played, const Outline& judge, int size,
                                            std::span<const Integer> hints) {
  for (unsigned seed = 0; seed < runs; ++seed) {
    Player player(played, judge, size, hints, seed);
    if (std::optional<Diagnostic> rejected = player.play()) return rejected;
    if (!player.has_drawn) break;
  }
  return std::nullopt;
}

} // namespace partypes::protocol
