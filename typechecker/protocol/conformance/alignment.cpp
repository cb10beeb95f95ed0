#include "typechecker/protocol/conformance/alignment.h"

#include "typechecker/protocol/conformance/guesses.h"

#include <algorithm>

namespace partypes::protocol {
namespace {

using namespace logic;
using proof::Axis;
using proof::Site;

/// How far ahead of the earliest open site a partner is looked for.
constexpr std::size_t most_candidates = 200;
/// Wrong guesses, after which each freedom gets only its first.
constexpr int most_trials = 200;

/// Positions in what `key_of` makes.
constexpr std::size_t sender_key = 1, receiver_key = 2;

Term first_of(const Axis& axis) { return axis.first.is_null() ? number(0) : axis.first; }

/// Where the sender is `row * columns + column`, says how to get `row` from the rank.
void add_hint(Site& site, Term sender) {
  std::vector<Term> counters;
  std::ranges::copy_if(site.variables, std::back_inserter(counters), [&](Term one) { return mentions(sender, one); });
  if (counters.size() != 2) return;
  const auto at = [&](int first, int second) {
    return substitute(sender, {{counters[0], number(first)}, {counters[1], number(second)}});
  };
  const std::size_t row = at(0, 1) - at(0, 0) == number(1) ? 0 : 1;
  const Term stride = (row == 0 ? at(1, 0) : at(0, 1)) - at(0, 0);
  if (sender != at(0, 0) + counters[row] * stride + counters[1 - row]) return;
  site.wanted = variable("sender");
  site.wanted_share = variable("share");
  site.hinted = sender_key;
  site.hints = {eq(counters[row], (site.wanted - at(0, 0)) / stride)};
}

} // namespace

std::vector<Term> key_of(const CollectiveForm* form, Term rank, Term receiver, Term element, Term tag) {
  const auto forms = collective_forms();
  const auto kind = form == nullptr ? -1 : std::ranges::find(forms, form->word, &CollectiveForm::word) - forms.begin();
  return {number(kind), rank, receiver, element, tag};
}

std::vector<Axis> axes_of(const Scope& scope) {
  std::vector<Axis> axes;
  for (const Round& round : scope.rounds)
    axes.push_back({round.id, round.counter, round.high, round.low});
  return axes;
}

Site site_of(const Outline& outline, const Event& event) {
  Site site{outline.variables(event), axes_of(event.scope)};
  site.exists = site.unpaired = outline.exists(event);
  const bool is_typed = event.form == nullptr && event.data->element > mixed_element;
  const Term leader = event.scope.colour.is_null() ? Term() : outline.rank;
  site.key = key_of(event.form, event.form == nullptr ? event.from : leader, event.to,
                    is_typed ? number(event.data->element) : Term(), event.tag);
  return site;
}

Alignment::Alignment(const Outline& outline, Follower& source, Solver& solver, Preference preference)
    : outline_(outline), source_(source), solver_(solver), preference_(preference), sites_(source.sites()) {
  run_to(outline.events.size());
  while (progress_.next_freedom < outline.freedoms.size())
    decide(outline.freedoms[progress_.next_freedom++]);
}

void Alignment::go_back(const Mark& mark) {
  for (std::size_t undone = mark.progress.next_freedom; undone < progress_.next_freedom; ++undone)
    decisions_.erase(outline_.freedoms[undone].symbol.id());
  progress_ = mark.progress;
  matches_.resize(mark.matches);
  missing_.resize(mark.missing);
  cut_off_.resize(mark.cut_off);
}

void Alignment::for_open_sites(const std::function<bool(OpenSite&)>& visit) {
  std::list<OpenSite>& open = progress_.open;
  bool goes_on = true;
  for (auto next = open.begin(); goes_on && (next != open.end() || progress_.unseen < sites_.size());) {
    if (next == open.end()) {
      next = open.insert(next, {progress_.unseen, sites_[progress_.unseen]});
      ++progress_.unseen;
    }
    goes_on = visit(*next);
    next = next->site.is_closed() ? open.erase(next) : std::next(next);
  }
}

Term Alignment::resolved(Term term) const {
  if (term.is_null() || decisions_.empty()) return term;
  return rewrite(term, [&](Term part) {
    const auto found = part.kind() == Kind::apply ? decisions_.find(part.symbol().id()) : decisions_.end();
    if (found == decisions_.end()) return part;
    return substitute(found->second.value, pairs_of(found->second.parameters, part.operands()));
  });
}

Term Alignment::at(Term term, const Match& match) const {
  return term.is_null() ? term
                        : substitute(resolved(term), binding_of(outline_, {match.event, match.link.left.partner}));
}

Term Alignment::transferred(Term term, std::span<const Axis> axes, const Scope& scope) const {
  Substitution binding;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (!axes[i].counter.is_variable()) continue;
    if (i >= scope.rounds.size()) {
      if (mentions(term, axes[i].counter)) return {};
      continue;
    }
    const Term position = scope.rounds[i].counter - resolved(scope.rounds[i].low);
    binding.emplace_back(axes[i].counter, substitute(first_of(axes[i]), binding) + position);
  }
  return substitute(term, binding);
}

std::size_t Alignment::next_site() const {
  return progress_.open.empty() ? progress_.unseen : progress_.open.front().index;
}

void Alignment::run_to(std::size_t last_event) {
  const std::vector<Freedom>& freedoms = outline_.freedoms;
  while (progress_.next_event < last_event) {
    if (progress_.next_freedom < freedoms.size() && freedoms[progress_.next_freedom].first <= progress_.next_event)
      decide(freedoms[progress_.next_freedom++]);
    else
      pair_event(progress_.next_event++);
  }
}

void Alignment::decide(const Freedom& freedom) {
  Term value;
  switch (freedom.kind) {
  case Freedom::Kind::result: return decide_result(freedom);
  case Freedom::Kind::repeats:
  case Freedom::Kind::choice: return decide_by_trial(freedom);
  case Freedom::Kind::val: value = source_.value_of(freedom, next_site(), *this); break;
  case Freedom::Kind::leader:
    for_open_sites([&](const OpenSite& open) {
      value = source_.leader_of(freedom, open.index, *this);
      return value.is_null();
    });
    break;
  }
  if (!value.is_null()) decisions_[freedom.symbol.id()] = {freedom.parameters, value};
}

void Alignment::decide_result(const Freedom& freedom) {
  const std::size_t index = freedom.first - 1;
  const Event& event = outline_.events[index];
  const bool is_array = freedom.extent != number(1);
  Term element, length;
  for (auto match = matches_.rbegin(); match != matches_.rend() && match->event == index; ++match) {
    const auto [value, count] = source_.result_of(match->source, event, is_array ? outline_.position : number(0));
    if (value.is_null()) return;
    const Substitution binding = pairs_of(sites_[match->source].variables, match->link.right.partner);
    const auto add = [&](Term& so_far, Term term) {
      term = substitute(term, binding);
      so_far = so_far.is_null() ? term : select(match->link.right.paired, term, so_far);
      if (event.scope.colour.is_null()) so_far = substitute(so_far, {{outline_.rank, number(0)}});
    };
    add(element, value);
    add(length, count);
  }
  if (element.is_null()) return;
  decisions_[freedom.symbol.id()] = {freedom.parameters, element};
  if (freedom.length)
    decisions_[freedom.length->id()] = {{freedom.parameters.begin(), freedom.parameters.end() - 1}, length};
}

void Alignment::decide_by_trial(const Freedom& freedom) {
  const std::vector<Term> options = guesses(freedom);
  const Mark before = mark();
  const auto succeeds = [&](Term option) {
    decisions_[freedom.symbol.id()] = {freedom.parameters, option};
    run_to(freedom.last);
    return missing_.size() == before.missing && (matches_.size() > before.matches || option.as_constant());
  };
  for (const Term option : options) {
    if (trials_ > most_trials) break;
    if (succeeds(option)) return;
    ++trials_;
    go_back(before);
  }
  succeeds(options.front());
}

std::vector<Term> Alignment::guesses(const Freedom& freedom) {
  Guesser guesser(outline_, freedom, *this);
  for_open_sites([&](const OpenSite& open) { return guesser.learn_from(open.site); });
  return guesser.guesses();
}

void Alignment::pair(OpenSite& open, std::size_t event, Site& site, bool only_whole) {
  const Term known = resolved(outline_.events[event].scope.known);
  const proof::Knowledge knowledge = [&](Term query, bool is_left, std::span<const Term> values, Term /*partner*/) {
    if (is_left) return source_.facts(query, open.index, values);
    const Term typed = substitute(known, binding_of(outline_, {event, {values.begin(), values.end()}}));
    return typed && source_.facts(query && typed, open.index, {});
  };
  Site left = open.site, right = site;
  std::optional<proof::Link> link = pair_sites(left, right, solver_, knowledge);
  if (!link || (only_whole && !left.is_closed() && !right.is_closed())) return;
  open.site = std::move(left);
  site = std::move(right);
  matches_.push_back({open.index, event, std::move(*link)});
}

void Alignment::pair_event(std::size_t index) {
  const Event& event = outline_.events[index];
  Site site = site_of(outline_, event);
  site.exists = site.unpaired = resolved(site.exists);
  for (Term& term : site.key)
    term = resolved(term);
  for (Axis& axis : site.axes)
    axis = {std::nullopt, axis.counter, resolved(axis.last), resolved(axis.first)};
  if (preference_ == Preference::by_position)
    site.key[receiver_key] = {};
  else if (event.form == nullptr)
    add_hint(site, resolved(event.from));

  for (const bool only_whole : {true, false}) {
    if (only_whole && preference_ != Preference::whole) continue;
    std::size_t tried = 0;
    for_open_sites([&](OpenSite& open) {
      pair(open, index, site, only_whole);
      return !site.is_closed() && ++tried < most_candidates;
    });
  }
  const Term left_over = site.unpaired && resolved(event.scope.known);
  const auto is_impossible = [&](Term situation) {
    return situation.is_false() || solver_.proves(!(situation && source_.facts(situation, next_site(), {})));
  };
  if (is_impossible(left_over)) return;
  (is_impossible(left_over && source_.must_finish()) ? cut_off_ : missing_).emplace_back(index, left_over);
}

std::optional<std::pair<std::size_t, Term>> Alignment::first_extra() {
  std::vector<std::pair<std::size_t, Term>> sites;
  for_open_sites([&](const OpenSite& open) {
    const Term left_over = open.site.unpaired && source_.facts(open.site.unpaired, open.index, open.site.variables);
    if (!solver_.proves(!left_over)) sites.emplace_back(open.index, left_over);
    return sites.empty();
  });
  return sites.empty() ? std::nullopt : std::optional(sites.front());
}

} // namespace partypes::protocol
