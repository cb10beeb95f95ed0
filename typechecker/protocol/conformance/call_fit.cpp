#include "typechecker/protocol/conformance/call_fit.h"

#include "protocol-lang/dialogue.h"
#include "typechecker/proof/envelopes.h"

#include <algorithm>
#include <fmt/core.h>

namespace partypes::protocol {
namespace {

using namespace logic;
using Extent = CollectiveForm::Extent;

Term has_element(const skeleton::Payload& payload, std::int64_t element) {
  if (element == any_element) return truth(true);
  Term fits =
      element == mixed_element ? ge(payload.element, number(mpi::handle_limit)) : eq(payload.element, number(element));
  for (const mpi::BasicType& type : mpi::basic_types())
    if (element == mixed_element && is_mixed_pair(type.handle)) fits = fits || eq(payload.element, number(type.handle));
  return le(payload.count, number(0)) || fits;
}

/// Whether a reduction of values of this type is again one.
bool is_closed_under(const Event& event) {
  const bool only_bounds_below = event.data->kind == Data::Kind::basic;
  const bool picks_one = event.op == mpi::op_min || event.op == mpi::op_max;
  return (picks_one && event.length == number(1)) ||
         (only_bounds_below && (event.op == mpi::op_sum || event.op == mpi::op_prod));
}

/// One call against one event.
class CallFit {
public:
  /// Takes a term of the event to one over the call's own variables.
  using Here = std::function<Term(Term)>;

  /// The call is the first of `reached`, and is an end of the event where `premise` holds.
  CallFit(const Fitting& fitting, const Event& event, std::vector<proof::Instance> reached, Term premise, Here to_call)
      : outline_(fitting.outline), event_(event), obligations_(fitting.obligations), instances_(obligations_.instances),
        program_(instances_.program()), id_(reached.front().step), step_(instances_.step(id_)),
        reached_(std::move(reached)), here_(std::move(to_call)), premise_(premise && here(event_.scope.known)) {}

  std::optional<Doubt> prove() {
    if (const auto* post = std::get_if<skeleton::Post>(&step_.action))
      fit(*post);
    else
      fit(std::get<skeleton::Collective>(step_.action));
    return doubt_;
  }

  void require(Term goal, const char* what, Term also = truth(true)) {
    const Term premise = premise_ && also;
    if (doubt_ || obligations_.holds(premise, goal, reached_)) return;
    const Term violation = premise && !goal;
    doubt_ = {violation && obligations_.facts.known(violation, reached_), id_,
              fmt::format("this {} has the {} that the protocol gives", obligations_.name_of(id_), what),
              event_.step->location};
  }

private:
  [[nodiscard]] Term here(Term term) const { return here_(term); }

  /// That a count is not negative is proved, or assumed, apart from any protocol.
  void require_length(Term count, Term length, Term also = truth(true)) {
    require(eq(count, length), "length", also && ge(count, number(0)));
  }

  void require_values(Term meets, Term length, const std::function<Term(Term position, ir::Scalar)>& element,
                      Term also) {
    const auto content = [&](Term position) {
      const std::optional<ir::Scalar> type = integer_type(event_.data->element);
      const Term value = type ? element(position, *type) : Term();
      return value.is_null() ? outline_.content({position}) : value;
    };
    require(outline_.with_content(meets, length, content), "kind of values", also);
  }

  static auto reader(const skeleton::Content& content) {
    return
        [&content](Term position, ir::Scalar type) { return content ? content(position * type.bytes, type) : Term(); };
  }

  void fit(const skeleton::Post& post) {
    const bool sends = post.side == skeleton::Post::Side::send;
    const Term count = !sends && !event_.room.is_null() ? event_.room : event_.length;
    if (!count.is_null()) require_length(post.payload.count, here(count));
    if (!sends) return;
    require(has_element(post.payload, event_.data->element), "datatype");
    require_values(here(event_.meets), post.payload.count, reader(post.content), truth(true));
  }

  void fit(const skeleton::Collective& call) {
    const Term other = outline_.owner;
    require(eq(is_fellow(program_, call.communicator, other), here(outline_.in_group(event_.scope, other))), "group",
            outline_.is_rank(other));
    if (!event_.root.is_null()) require(eq(world_rank(instances_, id_, call.root), here(event_.root)), "root");
    if (event_.op != 0)
      require(event_.op == custom_op ? ge(call.op, number(custom_op)) : eq(call.op, number(event_.op)), "operator");
    if (event_.data != nullptr) fit_data(call);
  }

  /// The side that all ranks have is enough, since the program's calls agree with each other.
  void fit_data(const skeleton::Collective& call) {
    const CollectiveForm& form = *event_.form;
    const skeleton::Payload& own = describes_receiver(form) ? call.received : call.sent;
    const Term peer = world_rank(instances_, id_, program_.peer);
    const Term is_peer = within(program_.peer, number(0), call.communicator.size);
    const auto of_part = [&](Term term, Term owner) {
      return substitute(here(term), {{outline_.owner, owner}, {outline_.peer, peer}});
    };
    const Term length = form.extent == Extent::whole ? own.count * call.communicator.size : own.count;
    require(has_element(own, event_.data->element), "datatype", is_peer);
    if (!event_.length.is_null()) require_length(length, of_part(event_.length, program_.rank), is_peer);
    if (event_.meets.is_true()) return;

    const bool is_from_root = step_.mpi->flow == mpi::Flow::root_to_all;
    const Term gives = is_peer && (is_from_root ? eq(call.communicator.local_rank, call.root) : truth(true));
    const Term meets = of_part(event_.meets, describes_receiver(form) ? peer : program_.rank);
    if (form.has_op && !is_closed_under(event_)) return require_values(meets, length, reader({}), truth(true));
    if (form.extent != Extent::whole) return require_values(meets, call.sent.count, reader(call.content), gives);
    const auto in_parts = [&](Term position, ir::Scalar type) {
      const Term value = reader(call.content)(position % own.count, type);
      return value.is_null() ? value : substitute(value, {{program_.peer, position / own.count}});
    };
    require_values(meets, length, in_parts, gives);
  }

  const Outline& outline_;
  const Event& event_;
  proof::Obligations& obligations_;
  const proof::Instances& instances_;
  const skeleton::Skeleton& program_;
  proof::StepId id_;
  const skeleton::Step& step_;
  std::vector<proof::Instance> reached_;
  Here here_;
  Term premise_;
  std::optional<Doubt> doubt_;
};

class FarmFit {
public:
  FarmFit(const Fitting& fitting, const proof::FarmShape& shape)
      : fitting_(fitting), shape_(shape), instances_(fitting.obligations.instances),
        farm_(fitting.outline.events[fitting.match.event]), dialogue_(dialogue_of(std::get<Foreach>(farm_.step->node))),
        workers_(farm_.dialogue.front().scope.rounds[farm_.scope.rounds.size()]),
        premise_(at_leader(fitting.match.link.left.paired)) {}

  std::optional<Doubt> prove(std::span<const proof::FarmTurn> turns) {
    const Term is_listed = here(within(workers_.counter, workers_.low, workers_.high + 1), worker_);
    const auto has_request = [](const proof::FarmTurn& turn) {
      return turn.role == Role::request && !turn.posts.empty();
    };
    if (std::optional<Doubt> doubt =
            require(truth(true), eq(is_listed, is_worker(worker_)), shape_.in_loop.front(), "workers"))
      return doubt;
    if (std::ranges::any_of(turns, has_request) == dialogue_.request.empty())
      return require(truth(true), truth(false), shape_.workers_first(), "first message");
    for (const proof::FarmTurn& turn : turns)
      if (std::optional<Doubt> doubt = prove(turn)) return doubt;
    return std::nullopt;
  }

private:
  using Role = proof::FarmTurn::Role;

  [[nodiscard]] Term at_leader(Term term) const { return substitute(term, {{instances_.program().rank, number(0)}}); }
  [[nodiscard]] Term is_worker(Term rank) const {
    return instances_.is_rank(rank) && ne(rank, shape_.master) &&
           substitute(shape_.is_hired, {{instances_.program().rank, rank}});
  }
  [[nodiscard]] Term here(Term term, Term worker) const {
    return substitute(at_leader(fitting_.alignment.at(term, fitting_.match)), {{workers_.counter, worker}});
  }

  std::optional<Doubt> require(Term premise, Term goal, proof::StepId step, const char* what) {
    premise = premise && premise_ && here(farm_.scope.known, worker_);
    if (fitting_.obligations.holds(premise, goal, {})) return std::nullopt;
    return Doubt{premise && !goal, step, fmt::format("this task farm has the {} that the protocol gives", what),
                 farm_.step->location};
  }

  [[nodiscard]] const std::vector<const Step*>& steps_of(Role role) const {
    if (role == Role::request) return dialogue_.request;
    return role == Role::task ? dialogue_.task : (role == Role::result ? dialogue_.result : dialogue_.stop);
  }

  std::optional<Doubt> prove(const proof::FarmTurn& turn) {
    const std::vector<const Step*>& steps = steps_of(turn.role);
    if (steps.size() != turn.posts.size())
      return require(turn.condition, truth(false), turn.posts.front(), "number of messages in a turn");
    for (std::size_t i = 0; i < steps.size(); ++i)
      if (auto doubt = prove(*std::ranges::find(farm_.dialogue, steps[i], &Event::step), turn.posts[i], turn.condition))
        return doubt;
    return std::nullopt;
  }

  std::optional<Doubt> prove(const Event& event, proof::StepId step, Term condition) {
    const proof::Instance call = instances_.own(step);
    const skeleton::Post& post = proof::post_of(instances_, step);
    const bool sends = post.side == skeleton::Post::Side::send;
    const Term worker = shape_.is_workers(step) ? call.rank : (sends ? peer_of(instances_, call) : worker_);
    CallFit fit(fitting_, event, {call}, premise_ && condition && instances_.happens(call) && is_worker(worker),
                [&](Term term) { return here(term, worker); });
    fit.require(eq(here(event.from == workers_.counter ? event.to : event.from, worker), shape_.master), "master");
    if (sends && !event.tag.is_null()) fit.require(eq(post.tag, here(event.tag, worker)), "tag");
    return fit.prove();
  }

  const Fitting& fitting_;
  const proof::FarmShape& shape_;
  const proof::Instances& instances_;
  const Event& farm_;
  Dialogue dialogue_;
  const Round& workers_;
  Term premise_;
  Term worker_ = variable("worker");
};

} // namespace

std::optional<Doubt> prove_family_fit(const Fitting& fitting, const proof::Family& family) {
  const proof::Instances& instances = fitting.obligations.instances;
  const Match& match = fitting.match;
  for (const proof::End& end : family.ends) {
    // A message's two ends matter only together, but one member of a collective knows nothing of its leader.
    std::vector reached{instances.own(end.step)};
    if (!family.is_collective) reached.push_back(end.anchor);
    CallFit fit(fitting, fitting.outline.events[match.event], std::move(reached),
                end.condition && instances.at(match.link.left.paired, end.anchor),
                [&](Term term) { return instances.at(fitting.alignment.at(term, match), end.anchor); });
    if (!family.is_collective && &end == &family.send() && !fitting.alignment.pairs_receivers())
      fit.require(eq(peer_of(instances, instances.own(end.step)),
                     fitting.alignment.at(fitting.outline.events[match.event].to, match)),
                  "receiver");
    if (std::optional<Doubt> doubt = fit.prove()) return doubt;
  }
  return std::nullopt;
}

std::optional<Doubt> prove_farm_fit(const Fitting& fitting, proof::Farm& farm) {
  std::optional<Doubt> doubt;
  farm.with_calls([&] { doubt = FarmFit(fitting, farm.shape()).prove(farm.turns()); });
  return doubt;
}

} // namespace partypes::protocol
