#include "typechecker/protocol/outline.h"

#include "protocol-lang/printer.h"

#include <algorithm>
#include <fmt/core.h>
#include <map>

namespace partypes::protocol {
namespace {

using namespace logic;
using Extent = CollectiveForm::Extent;
using IndexKind = Index::Kind;

std::string quoted(const char* role, const Index& index) {
  return index.kind == IndexKind::number ? role : fmt::format("{} `{}`", role, to_string(index));
}

class Lowering {
public:
  Lowering(Outline& outline, Outline::Farms farms)
      : outline_(outline), farms_(farms), names_(outline.protocol, Value(outline.size), &outline.encoding) {
    outline.sizes = outline.protocol.sizes ? condition(*outline.protocol.sizes) : truth(true);
    scope_.known = outline.sizes;
    lower(outline.protocol.body);
  }

private:
  /// Runs `action` where `guard` also holds, and forgets whatever it adds to the scope.
  void under(Term guard, const auto& action) {
    const Scope outer = scope_;
    const std::size_t variables = outline_.encoding.variables.size();
    scope_.guard = scope_.guard && guard;
    action();
    outline_.encoding.variables.resize(variables);
    scope_ = outer;
  }

  void require(Term holds, const Location& location, const auto& subject, Term value, std::string problem) {
    if (!holds.is_true())
      outline_.requirements.push_back(
          {scope_.guard && scope_.known, holds, location, subject(), value, std::move(problem)});
  }

  void require(Term holds, const char* role, const Index& index, Term value, std::string problem) {
    require(holds, index.location, [&] { return quoted(role, index); }, value, std::move(problem));
  }

  Term value(const Index& index) { return names_.evaluate(index).term(); }

  /// Like steps get the same terms, so that the solver answers for them once.
  Term named_variable(const Name& name, bool is_negated = false) {
    Term& term = variables_[{name.text, outline_.encoding.variables.size(), is_negated}];
    if (term.is_null()) {
      term = variable(name.text);
      outline_.named.push_back({term.symbol(), is_negated});
    }
    outline_.encoding.variables.push_back(term);
    names_.bind(name.slot, Value(is_negated ? -term : term));
    return term;
  }

  /// Requires every operator in `index` to be defined wherever it is evaluated.
  void check(const Index& index) {
    const std::vector<Index>& operands = index.operands;
    const auto check_if = [&](Term guard, const Index& operand) { under(guard, [&] { check(operand); }); };
    const auto first_holds = [&] { return names_.evaluate(operands[0]).condition(); };
    if (operands.empty()) return;
    check(operands[0]);
    if (index.kind == IndexKind::logical_and || index.kind == IndexKind::select)
      check_if(first_holds(), operands[1]);
    else if (index.kind == IndexKind::logical_or)
      check_if(!first_holds(), operands[1]);
    else if (operands.size() > 1)
      check(operands[1]);
    if (index.kind == IndexKind::select) check_if(!first_holds(), operands[2]);
    if (index.kind == IndexKind::forall) {
      under(truth(true), [&] {
        const Term low = value(operands[0]), high = value(operands[1]);
        check_if(within(named_variable(index.name), low, high + 1), operands[2]);
      });
    }
    check_operator(index);
  }

  void check_operator(const Index& index) {
    const Index& last = index.operands.back();
    if (index.kind == IndexKind::divide || index.kind == IndexKind::remainder) {
      require(ne(value(last), number(0)), "the divisor", last, value(last), "");
    } else if (index.kind == IndexKind::shift_left || index.kind == IndexKind::shift_right) {
      require(ge(value(last), number(0)), "the shift", last, value(last), "which is negative");
    } else if (index.kind == IndexKind::log2) {
      require(gt(value(last), number(0)), "the operand", last, value(last), "which has no logarithm");
    } else if (index.kind == IndexKind::element) {
      require(within(value(last), number(0), names_.length_of(index.name.slot).term()), "the position", last,
              value(last), fmt::format("which is outside `{}`", index.name.text));
    }
  }

  Term checked(const Index& index) {
    check(index);
    return value(index);
  }

  Term condition(const Index& index) { return as_condition(checked(index)); }

  Term natural(const char* role, const Index& index) {
    const Term term = checked(index);
    require(ge(term, number(0)), role, index, term, "which is negative");
    return term;
  }

  Term rank(const char* role, const Index& index) {
    const Term term = checked(index);
    require(outline_.is_rank(term), role, index, term, "which is not a rank");
    require(outline_.in_group(scope_, term), role, index, term, "which is a rank of another colour");
    return term;
  }

  void check(const Data& data) {
    if (data.kind == Data::Kind::basic) return;
    const Data& inner = data.inner.front();
    check(inner);
    if (data.kind == Data::Kind::array) {
      if (data.index) natural("the length", *data.index);
      return;
    }
    const Symbol symbol = Symbol::fresh(data.name.text);
    outline_.named.push_back({symbol});
    const Value length = names_.length(inner).value_or(Value(outline_.count));
    const Array array{length, [=](const Value& position) {
                        return Value(length == Value(1) ? symbol({}) : symbol({position.term()}));
                      }};
    under(ge(length.term(), number(0)) && names_.meets(inner, array).condition(), [&] {
      names_.bind(data.name.slot, array);
      check(*data.index);
    });
  }

  void describe_data(Event& event, const Data& data) {
    check(data);
    event.data = &data;
    const std::optional<Value> length = names_.length(data);
    if (length) event.length = length->term();
    const Array array{length.value_or(Value(outline_.count)), [content = outline_.content](const Value& position) {
                        return Value(content({position.term()}));
                      }};
    event.meets = names_.meets(data, array).condition();
  }

  [[nodiscard]] std::vector<Term> counters_then(Term last) const {
    std::vector<Term> terms;
    for (const Round& round : scope_.rounds)
      terms.push_back(round.counter);
    if (!scope_.colour.is_null()) terms.push_back(last);
    return terms;
  }

  std::size_t add_freedom(Freedom::Kind kind, std::string name, Sort sort = Sort::integer) {
    outline_.freedoms.push_back({.kind = kind,
                                 .step = step_,
                                 .scope = scope_,
                                 .symbol = Symbol::fresh(std::move(name), sort),
                                 .parameters = counters_then(outline_.rank),
                                 .first = outline_.events.size(),
                                 .last = outline_.events.size()});
    return outline_.freedoms.size() - 1;
  }

  Term applied(std::size_t freedom) { return outline_.freedoms[freedom].symbol(counters_then(scope_.leader)); }
  void close(std::size_t freedom) { outline_.freedoms[freedom].last = outline_.events.size(); }

  /// Gives a name to an array of `parts` values of the type; `parts` is null where the group's size is not known.
  void introduce(Freedom::Kind kind, const Name& name, const Data& data, Term parts) {
    Freedom& freedom = outline_.freedoms[add_freedom(kind, name.text)];
    outline_.named.push_back({freedom.symbol});
    const std::vector<Term> arguments = counters_then(scope_.leader);
    const std::optional<Value> part = names_.length(data);
    if (!part || parts.is_null()) freedom.length = Symbol::fresh("len(" + name.text + ")");
    const Value length(freedom.length ? (*freedom.length)(arguments) : part->term() * parts);
    freedom.extent = length.term();
    const bool is_scalar = length == Value(1);
    if (!is_scalar) freedom.parameters.push_back(outline_.position);
    const Array array{length, [=, symbol = freedom.symbol](const Value& position) {
                        std::vector<Term> all = arguments;
                        if (!is_scalar) all.push_back(position.term());
                        return Value(symbol(std::move(all)));
                      }};
    freedom.meets = truth(true);
    if (parts == number(1))
      freedom.meets = names_.meets(data, array).condition();
    else if (!freedom.length)
      freedom.meets = names_.each_meets(data, array, Value(parts), *part).condition();
    scope_.known = scope_.known && freedom.meets;
    if (freedom.length) scope_.known = scope_.known && ge(length.term(), number(0));
    names_.bind(name.slot, array);
  }

  void lower(const Block& block) {
    const Term known = scope_.known;
    for (const Step& step : block.steps) {
      step_ = &step;
      std::visit([this](const auto& node) { lower(node); }, step.node);
    }
    scope_.known = known;
  }

  void lower(const Skip& /*skip*/) {}
  void lower(const Define& /*define*/) {}
  void lower(const Let& let) { names_.bind(let.name.slot, Value(checked(let.value))); }

  void lower(const Use& use) {
    for (std::size_t i = 0; i < use.arguments.size(); ++i)
      names_.bind(use.definition->parameters[i].slot, Value(checked(use.arguments[i])));
    lower(use.definition->body);
  }

  void lower(const Val& val) {
    check(val.data);
    introduce(Freedom::Kind::val, val.name, val.data, number(1));
  }

  void lower(const Message& message) {
    Event event{.step = step_, .scope = scope_};
    event.from = rank("the sender", message.from);
    event.to = rank("the receiver", message.to);
    if (message.tag) event.tag = natural("the tag", *message.tag);
    describe_data(event, message.data);
    if (message.room) event.room = natural("the room", *message.room);
    if (message.room && !event.length.is_null())
      require(le(event.length, event.room), "the room", *message.room, event.room, "which is less than the length");
    outline_.events.push_back(std::move(event));
  }

  void lower(const Collective& collective) {
    Event event{.step = step_, .scope = scope_, .form = collective.form};
    if (collective.root) event.root = rank("the root", *collective.root);
    if (collective.op) event.op = find_word(operator_words(), collective.op->text)->handle;
    if (collective.data) under(truth(true), [&] { describe_parts(event, collective); });
    outline_.events.push_back(std::move(event));
    if (!collective.name) return;
    const bool gathers = collective.form->variant == mpi::Variant::allgather;
    const Term members = scope_.colour.is_null() ? outline_.size : Term();
    introduce(Freedom::Kind::result, *collective.name, *collective.data, gathers ? members : number(1));
  }

  void describe_parts(Event& event, const Collective& collective) {
    const Data& data = *collective.data;
    for (const auto& [slot, term] :
         {std::pair(collective.rank, outline_.owner), std::pair(collective.peer, outline_.peer)}) {
      if (slot == 0) continue;
      names_.bind(slot, Value(term));
      outline_.encoding.variables.push_back(term);
      scope_.guard = scope_.guard && outline_.is_rank(term) && outline_.in_group(scope_, term);
    }
    describe_data(event, data);
    const auto length = [&] { return fmt::format("the length of `{}`", to_string(data)); };
    if (event.form->extent == Extent::whole && !event.length.is_null() && scope_.colour.is_null())
      require(eq(event.length % outline_.size, number(0)), data.location, length, event.length,
              "which the ranks cannot share equally");
    const mpi::BasicType* type = mpi::find_basic_type(data.datatype);
    if (type != nullptr && mpi::is_predefined_op(event.op))
      require(
          truth(mpi::admits(*type, event.op)), collective.op->location,
          [&] { return fmt::format("MPI has no `{}` of `{}`", collective.op->text, to_string(data)); }, {}, "");
  }

  void lower(const Foreach& foreach) {
    const Step* step = step_;
    const std::size_t events = outline_.events.size(), freedoms = outline_.freedoms.size();
    check(foreach.first);
    check(foreach.last);
    const std::pair<Value, Value> bounds = names_.rounds(foreach);
    const Term low = bounds.first.term(), high = bounds.second.term();
    under(truth(true), [&] {
      const Term counter = named_variable(foreach.variable, foreach.order == Foreach::Order::descending);
      scope_.rounds.push_back({rounds_++, counter, low, high, foreach.is_interleaved()});
      scope_.guard = scope_.guard && within(counter, low, high + 1);
      lower(foreach.body);
    });
    if (foreach.order != Foreach::Order::farm || farms_ != Outline::Farms::whole) return;
    Event whole{.step = step, .scope = scope_, .form = &farm_form()};
    whole.dialogue.assign(outline_.events.begin() + static_cast<std::ptrdiff_t>(events), outline_.events.end());
    outline_.events.resize(events);
    outline_.freedoms.resize(freedoms);
    outline_.events.push_back(std::move(whole));
  }

  void lower(const If& branch) {
    const Term taken = condition(branch.condition);
    under(taken, [&] { lower(branch.then); });
    if (branch.otherwise) under(!taken, [&] { lower(*branch.otherwise); });
  }

  void lower(const Loop& loop) {
    const Term counter = variable("round");
    under(ge(counter, number(0)), [&] {
      scope_.rounds.push_back({rounds_++, counter, number(0), variable("last_round")});
      outline_.encoding.variables.push_back(counter);
      const std::size_t repeats = add_freedom(Freedom::Kind::repeats, "repeats", Sort::boolean);
      scope_.guard = scope_.guard && applied(repeats);
      lower(loop.body);
      close(repeats);
    });
  }

  void lower(const Choice& choice) {
    const std::size_t first = add_freedom(Freedom::Kind::choice, "first", Sort::boolean);
    under(applied(first), [&] { lower(choice.first); });
    under(!applied(first), [&] { lower(choice.second); });
    close(first);
  }

  void lower(const Split& split) {
    under(outline_.is_rank(outline_.rank), [&] {
      outline_.encoding.variables.push_back(outline_.rank);
      names_.bind(split.rank, Value(outline_.rank));
      scope_.colour = checked(split.colour);
      names_.bind(split.name.slot, Value(scope_.colour));
      const std::size_t leader = add_freedom(Freedom::Kind::leader, "leader");
      scope_.leader = outline_.freedoms[leader].symbol(counters_then(outline_.rank));
      scope_.guard = scope_.guard && ge(scope_.colour, number(0));
      lower(split.body);
      close(leader);
    });
  }

  Outline& outline_;
  Outline::Farms farms_;
  Environment names_;
  std::map<std::tuple<std::string, std::size_t, bool>, Term> variables_;
  std::uint32_t rounds_ = 0;
  Scope scope_{truth(true), truth(true)};
  const Step* step_ = nullptr;
};

} // namespace

Outline::Outline(const Protocol& protocol, Term size, Encoding& encoding, Farms farms)
    : protocol(protocol), encoding(encoding), size(size), named{{rank.symbol()}, {owner.symbol()}, {peer.symbol()}} {
  Lowering{*this, farms};
}

const Freedom* Outline::result_of(std::size_t event) const {
  const auto next = std::ranges::lower_bound(freedoms, event + 1, {}, &Freedom::first);
  return next != freedoms.end() && next->first == event + 1 && next->kind == Freedom::Kind::result ? &*next : nullptr;
}

std::vector<Term> Outline::variables(const Event& event) const {
  std::vector<Term> all{rank};
  for (const Round& round : event.scope.rounds)
    all.push_back(round.counter);
  return all;
}

Term Outline::exists(const Event& event) const {
  const Term leader = event.scope.leader.is_null() ? number(0) : event.scope.leader;
  return event.scope.guard && eq(rank, event.form == nullptr ? event.from : leader);
}

Term Outline::in_group(const Scope& scope, Term other) const {
  return scope.colour.is_null() ? truth(true) : eq(substitute(scope.colour, {{rank, other}}), scope.colour);
}

Term Outline::with_content(Term meets, Term length, const std::function<Term(Term)>& element) const {
  return rewrite(meets, [&](Term term) {
    if (term == count) return length;
    return term.kind() == Kind::apply && term.symbol() == content ? element(term.operands()[0]) : term;
  });
}

Substitution binding_of(const Outline& outline, const Occurrence& occurrence) {
  return pairs_of(outline.variables(outline.events[occurrence.event]), occurrence.values);
}

std::size_t common_rounds(const Event& a, const Event& b) {
  const auto& rounds = a.scope.rounds;
  return std::ranges::mismatch(rounds, b.scope.rounds, {}, &Round::id, &Round::id).in1 - rounds.begin();
}

Term is_before(const Outline& outline, const Occurrence& a, const Occurrence& b) {
  const Event& event = outline.events[a.event];
  Term before = truth(a.event < b.event);
  for (std::size_t depth = common_rounds(event, outline.events[b.event]); depth > 0; --depth) {
    before = eq(a.values[depth], b.values[depth]) && before;
    if (!event.scope.rounds[depth - 1].interleaved) before = lt(a.values[depth], b.values[depth]) || before;
  }
  return before;
}

} // namespace partypes::protocol
