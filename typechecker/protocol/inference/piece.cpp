#include "typechecker/protocol/inference/piece.h"

#include "typechecker/proof/envelopes.h"
#include "typechecker/proof/equations.h"
#include "typechecker/protocol/conformance/program_follower.h"
#include "typechecker/protocol/inference/simplest.h"

#include <algorithm>

namespace partypes::protocol::inference {

using namespace logic;

namespace {

using Extent = CollectiveForm::Extent;
using Role = proof::FarmTurn::Role;

constexpr int most_explained = 12;

class PieceMaker {
public:
  PieceMaker(proof::Proof& proof, Names& names)
      : proof_(proof), instances_(proof.obligations.instances), program_(instances_.program()), names_(names) {}

  Piece message(const proof::Family& family) {
    const proof::Instance send = instances_.own(family.anchor());
    const proof::Instance& receive = family.receive().from_anchor;
    const skeleton::Post& post = proof::post_of(instances_, send.step);
    const Term to = peer_of(instances_, send);
    Piece piece = finished({.step = send.step,
                            .from = send.rank,
                            .to = to,
                            .tag = post.tag,
                            .element = post.payload.element,
                            .length = post.payload.count,
                            .room = instances_.at(proof::post_of(instances_, receive.step).payload.count, receive)},
                           family.send().condition && instances_.is_rank(to));
    piece.has_wildcard = proof::is_wildcard(instances_.step(receive.step));
    if (const std::vector<proof::LoopId> loops = instances_.loops(receive.step);
        !loops.empty() && to.as_constant() && !piece.has_wildcard) {
      piece.receiving = {&program_.loops[loops.back()], names_.renamed(instances_.counter(receive, loops.back())),
                         instances_.binding(family.receive().anchor)};
      for (auto& [variable, value] : piece.receiving->send)
        value = names_.renamed(substitute(value, {{program_.rank, to}}));
    }
    return piece;
  }

  /// Each member's own part, from the end that is its call.
  Term part_of_rank(const proof::Family& family, const CollectiveForm& form) {
    const proof::Instance anchor = instances_.own(family.anchor());
    Term length;
    for (const proof::End& end : family.ends) {
      const skeleton::Collective& call = proof::collective_of(instances_, end.step);
      const proof::Instance member = proof_.events.end_of(instances_, end, anchor, names_.rank);
      const Term local_peer = substitute(call.communicator.local_rank, {{program_.rank, names_.peer}});
      const Term count = (describes_receiver(form) ? call.received : call.sent).count;
      const Term own = instances_.at(substitute(count, {{program_.peer, local_peer}}), member);
      length = length.is_null() ? own : select(is_end(instances_, end, member, anchor), own, length);
    }
    return length;
  }

  Piece collective(const proof::Family& family) {
    const proof::StepId step = family.anchor();
    const skeleton::Collective& call = proof::collective_of(instances_, step);
    const skeleton::Communicator& group = call.communicator;
    Action action{.form = form_of(*instances_.step(step).mpi), .step = step};
    if (action.form->has_root) action.root = world_rank(instances_, step, call.root);
    if (action.form->has_op) {
      const std::optional<Integer> op = call.op.as_constant();
      if (!op) throw Unwritable{{"the operator of this reduction is not a constant", instances_.step(step).location}};
      action.op = std::min(static_cast<std::int64_t>(*op), custom_op);
    }
    if (const Extent extent = action.form->extent; extent != Extent::none) {
      const skeleton::Payload& own = describes_receiver(*action.form) ? call.received : call.sent;
      action.element = own.element;
      action.length = extent == Extent::part
                          ? own.count
                          : (extent == Extent::whole ? own.count * group.size : part_of_rank(family, *action.form));
    }
    Piece piece = finished(action, instances_.happens(instances_.own(step)));
    if (group.member.is_true() && !mentions(group.leader, program_.rank))
      piece.bind(program_.rank, names_.renamed(group.leader));
    else
      piece.colour =
          names_.renamed(substitute(select(group.member, group.leader, number(-1)), {{program_.rank, names_.rank}}));
    return piece;
  }

  Piece farm(proof::Farm& farm) {
    const proof::FarmShape& shape = farm.shape();
    const bool is_first = shape.master == number(0);
    Draft draft{.kind = Draft::Kind::farm,
                .condition = names_.renamed(shape.entered),
                .action = {.step = shape.posts.front()},
                .variable = names_.add_variable("worker"),
                .name = "worker",
                .low = number(is_first ? 1 : 0),
                .high = program_.size - (is_first ? 1 : 2)};
    draft.shown = draft.variable;
    if (shape.is_hired.kind() == Kind::at_most_zero)
      draft.high = minimum(draft.high, names_.renamed(program_.rank - shape.is_hired.operands()[0]));
    Draft rounds{.kind = Draft::Kind::loop, .variable = variable("round"), .low = number(0)};
    farm.with_calls([&] {
      add_turn(farm, Role::request, draft.variable, draft.body);
      add_turn(farm, Role::task, draft.variable, rounds.body);
      add_turn(farm, Role::result, draft.variable, rounds.body);
      draft.body.push_back(rounds);
      add_turn(farm, Role::stop, draft.variable, draft.body);
    });
    Piece piece{std::move(draft), instances_.variables(shape.posts.front())};
    piece.bind(program_.rank, number(0));
    return piece;
  }

private:
  Piece finished(Action action, Term condition) {
    for (Term* term : action.terms())
      if (!term->is_null()) *term = names_.renamed(explained(*term, action.step, condition));
    return {{.condition = names_.renamed(condition), .action = action}, instances_.variables(action.step)};
  }

  /// Replaces what has no name by what it is proved to equal: the size, the rank, or the term that its sender gave.
  Term explained(Term term, proof::StepId step, Term condition) {
    Substitution stand_ins;
    for (const Term variable : instances_.variables(step))
      stand_ins.emplace_back(variable, names_.rank);
    const auto has_name = [&](Term part) { return names_.can_write(substitute(names_.renamed(part), stand_ins)); };
    if (has_name(term)) return term;
    int tries = 0;
    return rewrite(term, [&](Term part) {
      const bool is_opaque = part.kind() == Kind::apply || part.kind() == Kind::select;
      if (!is_opaque || part.sort() != Sort::integer || has_name(part) || ++tries > most_explained) return part;
      std::vector<Term> candidates{program_.size, program_.rank};
      if (part.kind() == Kind::apply)
        for (const Term atom : atoms_of(all_of(part.symbol().axioms_at(part.operands()))))
          if (const std::optional<Term> value = proof::isolate(atom, part)) candidates.push_back(*value);
      const auto found = std::ranges::find_if(candidates, [&](Term value) {
        return has_name(value) &&
               proof_.obligations.holds(condition, eq(part, value), std::array{instances_.own(step)});
      });
      return found == candidates.end() ? part : *found;
    });
  }

  /// The messages of one role, with what all the calls that make each agree on.
  void add_turn(const proof::Farm& farm, Role role, Term worker, Drafts& out) {
    const proof::FarmShape& shape = farm.shape();
    const Term master = names_.renamed(shape.master), varies = variable("varies");
    const bool is_workers = role == Role::request || role == Role::result;
    const std::size_t first = out.size();
    for (const proof::FarmTurn& turn : farm.turns()) {
      if (turn.role != role || turn.condition.is_false()) continue;
      out.resize(first + turn.posts.size(),
                 {.action = {.from = is_workers ? worker : master, .to = is_workers ? master : worker}});
      for (std::size_t i = 0; i < turn.posts.size(); ++i) {
        Action& action = out[first + i].action;
        const proof::StepId step = action.step = turn.posts[i];
        const skeleton::Post& post = proof::post_of(instances_, step);
        const auto agree = [&](Term& so_far, Term own) {
          own = substitute(names_.renamed(simplify_under(own, turn.condition)),
                           {{program_.rank, shape.is_workers(step) ? worker : master}});
          so_far = so_far.is_null() || so_far == own ? own : varies;
        };
        const bool sends = post.side == skeleton::Post::Side::send;
        agree(sends ? action.length : action.room, post.payload.count);
        if (sends) agree(action.element, post.payload.element);
        if (sends) agree(action.tag, post.tag);
      }
    }
  }

  proof::Proof& proof_;
  const proof::Instances& instances_;
  const skeleton::Skeleton& program_;
  Names& names_;
};

} // namespace

void Piece::bind(Term variable, Term value) {
  const Substitution one{{variable, value}};
  substitute_in(draft, one);
  if (!colour.is_null()) colour = substitute(colour, one);
  for (auto& [earlier, term] : bound)
    term = substitute(term, one);
  bound.emplace_back(variable, value);
  std::erase(free, variable);
}

void Piece::fix(Term key, Term value) {
  const Term equation = eq(substitute(key, bound), value);
  const auto is_in_key = [&](Term variable) { return mentions(key, variable); };
  if (receiving && key == receiving->round && std::ranges::count_if(free, is_in_key) > 1) {
    draft.condition = draft.condition && equation;
    const Substitution known = bound;
    for (const auto& [variable, term] : receiving->send)
      if (std::ranges::count(free, variable) > 0)
        bind(variable, substitute(substitute(term, {{receiving->loop->counter, value}}), known));
    return;
  }
  for (const Term variable : std::vector(free.rbegin(), free.rend())) {
    if (const auto solution = proof::isolate(equation, variable)) {
      draft.condition = draft.condition && equation;
      return bind(variable, *solution);
    }
  }
  // A known receiver, like a parent in a tree, often tells the sender through the condition.
  const Term receiver = draft.action.to;
  if (const auto solution =
          receiver.is_null() || receiver.as_constant() ? std::nullopt : proof::isolate(equation, receiver);
      solution && std::ranges::none_of(free, [&](Term variable) { return mentions(*solution, variable); })) {
    substitute_in(draft, {{receiver, *solution}});
    bound.emplace_back(receiver, *solution);
  }
  draft.condition = draft.condition && equation;
}

std::optional<Piece> piece_of(const proof::Family& family, proof::Proof& proof, Names& names) {
  PieceMaker maker(proof, names);
  if (!family.is_collective) return maker.message(family);
  if (proof::Farm* farm = farm_at(proof, family.anchor())) return maker.farm(*farm);
  return form_at(proof, family.anchor()) != nullptr ? std::optional(maker.collective(family)) : std::nullopt;
}

} // namespace partypes::protocol::inference
