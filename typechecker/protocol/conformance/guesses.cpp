#include "typechecker/protocol/conformance/guesses.h"

#include "support/add_once.h"
#include "typechecker/proof/equations.h"

#include <algorithm>

namespace partypes::protocol {
namespace {

using namespace logic;

constexpr std::size_t most_sites = 6;

/// Where the rounds around a freedom pick a rank: a group's leader, or the sender of the first message.
Term witness_of(const Outline& outline, const Freedom& freedom) {
  if (!freedom.scope.colour.is_null()) return outline.rank;
  if (freedom.first == freedom.last || outline.events[freedom.first].form != nullptr) return {};
  const Event& event = outline.events[freedom.first];
  const std::span<const Round> rounds = event.scope.rounds;
  const auto depends_on = [&](Term end, std::span<const Round> some) {
    return std::ranges::any_of(some, [&](const Round& round) { return mentions(end, round.counter); });
  };
  const std::size_t outer = freedom.scope.rounds.size();
  return depends_on(event.from, rounds.first(outer)) && !depends_on(event.from, rounds.subspan(outer)) ? event.from
                                                                                                       : Term();
}

} // namespace

Guesser::Guesser(const Outline& outline, const Freedom& freedom, const Alignment& so_far)
    : so_far_(so_far), repeats_(freedom.kind == Freedom::Kind::repeats),
      witness_(so_far.resolved(witness_of(outline, freedom))), scope_(freedom.scope) {
  // A round that picks the rank is no loop of that rank's.
  if (!witness_.is_null())
    std::erase_if(scope_.rounds, [&](const Round& round) { return mentions(witness_, round.counter); });
}

/// The parts of a site's condition that are about data or loops, on the witness and over the scope's counters.
std::vector<Term> Guesser::shared_conditions(const proof::Site& site) const {
  const Term rank = site.variables.front();
  const Term witness = witness_.is_null() ? proof::isolate(site.exists, rank).value_or(number(0)) : witness_;
  std::vector<Term> parts;
  for (const Term part : conjuncts(site.exists)) {
    bool is_data = false;
    for_each_subterm(part, [&](Term term) { is_data |= term.kind() == Kind::apply && !term.operands().empty(); });
    if (mentions(part, rank) && !is_data && scope_.colour.is_null()) continue;
    const Term shared = so_far_.transferred(substitute(part, {{rank, witness}}), site.axes, scope_);
    if (!shared.is_null() && !mentions(shared, rank) && !shared.as_constant()) parts.push_back(shared);
  }
  return parts;
}

bool Guesser::learn_from(const proof::Site& site) {
  const std::size_t depth = scope_.rounds.size();
  const proof::Axis* axis = repeats_ && site.axes.size() >= depth ? &site.axes[depth - 1] : nullptr;
  if (axis != nullptr && !loop_) loop_ = axis->loop;
  const bool is_in_loop = axis != nullptr && axis->loop == loop_;
  if (++seen_ > most_sites && !is_in_loop) return false;
  const std::vector<Term> parts = shared_conditions(site);
  if (is_in_loop) {
    if (!common_) {
      common_ = parts;
      proof::Site shared = site;
      std::vector<Term> own = conjuncts(site.exists);
      std::erase_if(own, [&](Term part) { return mentions(part, site.variables.front()); });
      shared.exists = all_of(own);
      on_any_rank_ = all_of(shared_conditions(shared));
    }
    std::erase_if(*common_, [&](Term part) { return std::ranges::count(parts, part) == 0; });
    iterations_ = axis->counter.is_variable() ? truth(true) : le(scope_.rounds.back().counter, axis->counter);
  }
  if (seen_ > most_sites || (repeats_ && !is_in_loop)) return true;
  add_once(wholes_, all_of(parts));
  for (const Term part : parts)
    add_once(pieces_, part);
  return true;
}

std::vector<Term> Guesser::guesses() const {
  std::vector<Term> all;
  if (common_) all.push_back(all_of(*common_) && iterations_);
  for (const Term whole : wholes_)
    add_once(all, whole);
  if (repeats_) {
    if (common_ && !on_any_rank_.is_true()) add_once(all, on_any_rank_ && iterations_);
    add_once(all, eq(scope_.rounds.back().counter, number(0)));
  } else {
    for (const Term piece : pieces_)
      add_once(all, piece);
    for (const Term guess : std::vector(all))
      add_once(all, !guess);
    std::ranges::stable_partition(all, [](Term guess) { return !guess.as_constant(); });
    add_once(all, truth(true));
  }
  add_once(all, truth(false));
  return all;
}

} // namespace partypes::protocol
