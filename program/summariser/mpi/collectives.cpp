// The collectives that move data.

#include "mpi-models/sides.h"
#include "program/summariser/layouts.h"
#include "program/summariser/mpi/session.h"
#include "program/summariser/sums.h"

namespace partypes::summariser {
namespace {

struct Side {
  Buffer part;     ///< What goes to or comes from `Symbols::peer`,
  Term start;      ///< this many bytes into the buffer.
  Footprint whole; ///< Of all parts.
  Term matters;    ///< Where the arguments are significant.
  bool has_parts = false;
  Footprint any_part; ///< Over a free variable, where arrays place the parts.

  [[nodiscard]] Loan loan(Access access) const { return loan_of(whole, access); }
  /// Stands for each of the parts.
  [[nodiscard]] Loan sample() const { return loan_of(any_part.bytes.is_null() ? whole : any_part, Access::read); }

  [[nodiscard]] Loan loan_of(Footprint footprint, Access access) const {
    if (!footprint.bytes.is_null()) footprint.bytes = select(matters, footprint.bytes, number(0));
    return {select(matters, part.pointer, number(0)), footprint, access};
  }
};

skeleton::Payload choose(Term condition, const skeleton::Payload& a, const skeleton::Payload& b) {
  return {select(condition, a.element, b.element), select(condition, a.count, b.count),
          select(condition, a.element_bytes, b.element_bytes)};
}

class Collective {
public:
  Collective(Session& s, const Call& call)
      : s_(s), m_(s.m), call_(call), variant_(call.row->variant), team_(team_of(s, call)),
        communicator_(team_.communicator), step_{.communicator = communicator_} {}

  void run() {
    if (call_.has(Role::root)) {
      step_.root = call_[Role::root];
      check_rank(s_, step_.root, communicator_.size, "the root");
      is_root_ = m_.tidy(eq(communicator_.local_rank, step_.root));
    }
    for (std::size_t i = 0; i < call_.arguments.size(); ++i)
      if (call_.row->parameters[i].must_agree && call_.row->parameters[i].access == mpi::Access::none)
        step_.agree.push_back(call_.arguments[i]);
    if (variant_ == Variant::broadcast)
      broadcast();
    else if (variant_ != Variant::barrier)
      exchange();
    const auto step = m_.emit(step_);
    if (call_.has(Role::new_request)) return start_request(s_, call_, step, empty_status(), loans_);
    wait_for(s_, step);
    m_.fact(learnt_);
  }

private:
  [[nodiscard]] Term peer() const { return m_.symbols.peer; }
  [[nodiscard]] bool reduces() const { return call_.row->reduces(); }

  Side side(const mpi::SideRoles& roles, Access access, Term matters, bool has_parts, Term pointer) {
    Side side{{number(0), number(0), datatype_of(s_, number(mpi::type_byte))},
              number(0),
              {number(0), number(0)},
              matters,
              has_parts};
    m_.when(matters, [&] {
      const Role counts = variant_ == Variant::reduce_scatter ? Role::receive_counts : roles.counts;
      if (call_.has(counts)) return uneven(side, roles, access, counts, pointer);
      side.part = buffer_of(s_, call_, roles.buffer, roles.count, roles.type);
      side.part.pointer = pointer;
      Buffer all = side.part;
      if (has_parts) {
        all.count = all.count * communicator_.size;
        side.start = peer() * side.part.count * all.type.extent;
      }
      side.whole = all.footprint();
      use(s_, all, access);
    });
    return side;
  }

  /// Counts and displacements that come from arrays.
  void uneven(Side& side, const mpi::SideRoles& roles, Access access, Role counts, Term pointer) {
    const Term is_member = within(peer(), number(0), communicator_.size);
    const Datatype ints = datatype_of(s_, number(mpi::type_int));
    use(s_, {call_[counts], communicator_.size, ints}, Access::read);
    const auto entry = [&](Role array, Term index) {
      return m_.ranges.tidy(int_at(s_, call_[array], index), m_.state.guard && is_member);
    };
    side.part = {pointer, entry(counts, side.has_parts ? peer() : communicator_.local_rank),
                 datatype_of(s_, call_[roles.type]), call_.pointee(roles.buffer)};
    check_count(s_, side.part.count, "each count", is_member);
    side.whole = side.has_parts ? Footprint{} : side.part.footprint();
    Buffer placed = side.part;
    if (call_.has(roles.displacements)) {
      use(s_, {call_[roles.displacements], communicator_.size, ints}, Access::read);
      const Parts parts{communicator_.size, peer(), side.part.count, entry(roles.displacements, peer())};
      side.start = parts.start * side.part.type.extent;
      placed.pointer = pointer + side.start;
      side.any_part = any_part_of(side);
      if (access == Access::write)
        check_if_decided(s_, parts_apart(s_, side.part.type, parts), Code::buffer_misuse,
                         "the parts for different ranks do not overlap");
    } else if (side.has_parts) {
      side.start = m_.symbols.apply("displacement", long_type, {m_.identity_at(call_[counts]), peer()});
      // Without a formula for the sum, there must be room for each part to be the longest.
      const Term total = sum_below(placed.count, peer());
      placed.count = total.is_null() ? placed.count * communicator_.size : at_peer(s_, total, communicator_.size);
    }
    // `peer` is free here, so the checks hold of every part.
    placed.count = select(is_member, placed.count, number(0));
    use(s_, placed, access);
  }

  Footprint any_part_of(const Side& side) {
    const Term member = m_.symbols.index("member");
    Buffer part = side.part;
    part.count = select(within(member, number(0), communicator_.size), at_peer(s_, part.count, member), number(0));
    Footprint footprint = part.footprint();
    if (!footprint.bytes.is_null()) footprint.offset = footprint.offset + at_peer(s_, side.start, member);
    return footprint;
  }

  /// Whether the iterations that reach this call are a formula of the rank, so that one counter may name two events.
  [[nodiscard]] bool has_staggered_iterations() const {
    return communicator_.leader.as_constant() && std::ranges::any_of(conjuncts(m_.state.guard), [&](Term part) {
             bool is_formula = true;
             for_each_subterm(part, [&](Term term) {
               is_formula = is_formula && (term.kind() != logic::Kind::apply || term.is_variable());
             });
             return is_formula && mentions(part, m_.symbols.rank) &&
                    std::ranges::any_of(m_.place.counters, [&](Term counter) { return mentions(part, counter); });
           });
  }

  Term who() {
    step_.is_shared =
        (variant_ == Variant::broadcast || variant_ == Variant::allreduce || variant_ == Variant::allgather) &&
        !has_staggered_iterations();
    if (!step_.is_shared) return m_.symbols.rank;
    if (!communicator_.leader.as_constant()) m_.symbols.add_leader(communicator_.leader);
    return communicator_.leader;
  }

  void broadcast() {
    const Buffer buffer = buffer_of(s_, call_, Role::buffer, Role::count, Role::datatype);
    step_.content = content_of(s_, buffer);
    const auto as_root = [&] {
      use_parts(s_, buffer, Access::read);
      step_.content = content_of(s_, buffer);
    };
    m_.branch(is_root_, as_root, [&] { use_parts(s_, buffer, Access::write); });
    step_.sent = step_.received = buffer.payload();
    const Incoming data = incoming(s_, buffer, who());
    step_.arrivals = data.arrivals;
    deliver(s_, buffer, data, buffer.count * buffer.type.bytes());
    loans_ = loans_for(s_, buffer, Access::read, truth(true));
    for (Loan loan : loans_for(s_, buffer, Access::write, truth(true))) {
      loan.pointer = select(is_root_, number(0), loan.pointer);
      loans_.push_back(loan);
    }
  }

  void exchange() {
    const mpi::Flow flow = call_.row->flow;
    if (call_.has(Role::send_types)) return unsupported(s_, call_);
    const bool scatters = variant_ == Variant::scatter;
    const auto [in_place, pointer] =
        split_off(s_, call_[scatters ? Role::receive_buffer : Role::send_buffer], mpi::in_place);
    if (call_.has(Role::root))
      m_.check(implies(in_place, is_root_), Code::invalid_argument, "only the root uses MPI_IN_PLACE");
    const Term sends = scatters ? is_root_ : !in_place;
    const Term receives = flow == mpi::Flow::all_to_root ? is_root_ : scatters ? !in_place : truth(true);
    const bool deals = scatters || variant_ == Variant::alltoall || variant_ == Variant::reduce_scatter;
    const bool gathers = !reduces() && !scatters;
    const Side sent = side(mpi::sending, Access::read, sends, deals, scatters ? call_[Role::send_buffer] : pointer);
    const Side received =
        side(mpi::receiving, Access::write, receives, gathers, scatters ? pointer : call_[Role::receive_buffer]);
    loans_ = {sent.loan(Access::read), received.loan(Access::write)};
    check_apart(s_, sent.sample(), received.sample());
    if (reduces())
      step_.op =
          operator_of(s_, call_[Role::op], call_[Role::datatype], (sends.is_false() ? received : sent).part.type);
    step_.sent = sent.part.payload();
    step_.received = received.part.payload();
    step_.content = content_of(s_, sent.part, sent.start);
    if (!in_place.is_false()) resolve_in_place(in_place, scatters ? sent : received);
    if (reduces() && flow == mpi::Flow::all_to_root) step_.received = step_.sent;
    receive(received);
  }

  /// The missing side is this rank's own part of the other.
  void resolve_in_place(Term in_place, Side other) {
    if (variant_ == Variant::reduce_scatter)
      other =
          side({Role::receive_buffer, Role::count, Role::receive_counts, Role::receive_displacements, Role::datatype},
               Access::read, in_place, true, other.part.pointer);
    if (variant_ != Variant::alltoall && variant_ != Variant::reduce_scatter) {
      other.part.count = at_peer(s_, other.part.count, communicator_.local_rank);
      other.start = at_peer(s_, other.start, communicator_.local_rank);
    }
    if (variant_ == Variant::scatter) {
      step_.received = choose(in_place, other.part.payload(), step_.received);
      return;
    }
    step_.sent = choose(in_place, other.part.payload(), step_.sent);
    step_.content = [in_place, own = content_of(s_, other.part, other.start), given = step_.content](Term offset,
                                                                                                     ir::Scalar type) {
      return select(in_place, own(offset, type), given(offset, type));
    };
  }

  void receive(const Side& side) {
    const Buffer& part = side.part;
    const auto type = part.type.basic != nullptr ? scalar_of(*part.type.basic) : std::nullopt;
    const Term own = reduces() && type && is_integer(*type) ? step_.content(number(0), *type) : number(0);
    const Incoming data = incoming(
        s_, part, who(), m_.symbols.uses(own, Traits::Source::input) ? Traits::Source::input : Traits::Source::arrival);
    step_.arrivals = data.arrivals;
    if (variant_ == Variant::allreduce && part.count == number(1))
      learnt_ = known_of_reduction(s_, step_, part.type, data);
    const Term bytes = part.count * part.type.bytes();
    m_.when(side.matters, [&] {
      if (!side.has_parts) return deliver(s_, part, data, bytes);
      if (side.whole.bytes.is_null() || !part.type.is_dense)
        return scramble(s_, part, side.whole,
                        call_.has(Role::receive_counts) ? placed_identity(data.identity) : data.identity);
      const auto read = [read = data.read, bytes](Term offset, ir::Scalar wanted) {
        const auto [from, into] =
            bytes.as_constant() > 0 ? divide(offset, bytes.value()) : Division{offset / bytes, offset % bytes};
        return read(from, into, wanted);
      };
      m_.write(part.pointer, side.whole.bytes, arriving(s_, part, data.identity, read));
    });
  }

  Term placed_identity(Term data) {
    return m_.symbols.apply(
        "placed", token_type,
        {data, m_.identity_at(call_[Role::receive_counts]), m_.identity_at(call_[Role::receive_displacements])});
  }

  Session& s_;
  Machine& m_;
  const Call& call_;
  Variant variant_;
  Team team_;
  const skeleton::Communicator& communicator_;
  skeleton::Collective step_;
  Term is_root_ = truth(false);
  Term learnt_ = truth(true);
  std::vector<Loan> loans_;
};

} // namespace

void collective_call(Session& s, const Call& call) { Collective(s, call).run(); }

std::optional<skeleton::StepId> post_collective(Session& s, const Team& team, std::vector<Term> agree) {
  return s.m.emit(skeleton::Collective{.communicator = team.communicator, .agree = std::move(agree)});
}

void synchronise(Session& s, const Team& team, std::vector<Term> agree) {
  wait_for(s, post_collective(s, team, std::move(agree)));
}

} // namespace partypes::summariser
