#include "typechecker/proof/guesses.h"

#include "typechecker/proof/equations.h"

#include <algorithm>

namespace partypes::proof {

using namespace logic;

namespace {

constexpr std::size_t most_alignments = 12;

Term first_of(const Axis& axis) { return axis.first.is_null() ? number(0) : axis.first; }
Term position_on(const Axis& axis) { return axis.counter - first_of(axis); }
Term length_of(const Axis& axis) { return axis.last - first_of(axis) + 1; }

Equations joined(Equations a, const Equations& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

/// Every way to line up two nests of loops in order, the most natural first. A loop that is left over stays in its
/// first or last iteration.
void align(std::span<const Axis> left, std::span<const Axis> right, const Equations& so_far,
           std::vector<Equations>& out) {
  if (out.size() >= most_alignments) return;
  if (left.empty() && right.empty()) return out.push_back(so_far);
  if (!left.empty() && !right.empty()) {
    const bool both_unrolled = left[0].counter.as_constant() && right[0].counter.as_constant();
    const Term in_step = both_unrolled ? truth(true) : eq(position_on(left[0]), position_on(right[0]));
    align(left.subspan(1), right.subspan(1), joined(so_far, {in_step}), out);
    if (both_unrolled && left.size() == right.size()) return;
  }
  const auto skip = [&](const Axis& axis, std::span<const Axis> rest_left, std::span<const Axis> rest_right) {
    if (axis.counter.as_constant()) return align(rest_left, rest_right, so_far, out);
    for (const Term value : {first_of(axis), axis.last})
      align(rest_left, rest_right, joined(so_far, {eq(axis.counter, value)}), out);
  };
  if (left.size() >= right.size()) skip(left[0], left.subspan(1), right);
  if (right.size() >= left.size()) skip(right[0], left, right.subspan(1));
}

/// Counts through a whole nest as one loop: the position, and equations that give each counter from `position`.
std::pair<Term, Equations> flatten(std::span<const Axis> axes, Term position) {
  Term own = number(0), stride = number(1);
  Equations counters;
  for (std::size_t i = axes.size(); i-- > 0;) {
    own = own + position_on(axes[i]) * stride;
    const Term turns = position / stride;
    counters.push_back(eq(position_on(axes[i]), i == 0 ? turns : turns % length_of(axes[i])));
    stride = stride * length_of(axes[i]);
  }
  return {own, counters};
}

/// The axes on which the equations leave the site's position open.
std::vector<Axis> free_axes(const Site& site, const Site& other, const Equations& equations, bool skip_shared) {
  const Substitution solved = solve(equations, site.variables);
  std::vector<Axis> axes;
  for (const Axis& axis : site.axes) {
    const bool is_shared = axis.loop && std::ranges::count(other.axes, axis.loop, &Axis::loop) > 0;
    const bool is_solved = std::ranges::count(solved, axis.counter, &Substitution::value_type::first) > 0;
    if (!is_solved && !(skip_shared && is_shared)) axes.push_back(axis);
  }
  return axes;
}

} // namespace

Guesser::Guesser(const Site& left, const Site& right) : left_(left), right_(right) {
  for (std::size_t i = 0; i < left.key.size(); ++i)
    if (!left.key[i].is_null() && !right.key[i].is_null()) keys_.push_back(eq(left.key[i], right.key[i]));
}

/// Equations that every pair meets.
Equations Guesser::forced() const {
  Equations equations = keys_;
  for (const Site* site : {&left_, &right_})
    for (const Term part : conjuncts(site->exists))
      if (part.kind() == Kind::is_zero) equations.push_back(part);
  for (const auto& [site, other] : {std::pair(&left_, &right_), std::pair(&right_, &left_)})
    for (const Term hint : site->hints) {
      if (other->key[site->hinted].is_null()) continue;
      const Term share = other->axes.empty() ? number(0) : position_on(other->axes.back());
      equations.push_back(substitute(hint, {{site->wanted, other->key[site->hinted]}, {site->wanted_share, share}}));
    }
  return equations;
}

/// Equal counters in the loops that both sites are in, the innermost shifted by `shift`.
Equations Guesser::in_lockstep(int shift) const {
  Equations equations;
  for (auto mine = left_.axes.rbegin(); mine != left_.axes.rend(); ++mine) {
    const auto theirs = std::ranges::find(right_.axes, mine->loop, &Axis::loop);
    if (!mine->loop || theirs == right_.axes.end() || mine->counter.as_constant()) continue;
    equations.push_back(eq(mine->counter + (equations.empty() ? shift : 0), theirs->counter));
  }
  return equations;
}

void Guesser::add_alignments(const Equations& given, bool skip_shared, std::vector<Equations>& out) const {
  const std::vector<Axis> left = free_axes(left_, right_, given, skip_shared);
  const std::vector<Axis> right = free_axes(right_, left_, given, skip_shared);
  std::vector<Equations> alignments;
  align(left, right, {}, alignments);
  const auto counted_through = [&](Term shift) {
    const Term mine = flatten(left, number(0)).first, theirs = flatten(right, number(0)).first;
    return joined(given, joined(flatten(left, theirs - shift).second, flatten(right, mine + shift).second));
  };
  // A loop against its iterations written out: each takes the next.
  if (left.empty() != right.empty() && shifts()[0] != number(0)) out.push_back(counted_through(shifts()[0]));
  for (const Equations& alignment : alignments)
    out.push_back(joined(given, alignment));
  if (left.empty() || right.empty()) return;
  for (const Term shift : shifts()) {
    if (left.size() == right.size()) {
      Equations shifted = alignments[0];
      shifted.back() = eq(position_on(left.back()) + shift, position_on(right.back()));
      out.push_back(joined(given, shifted));
    } else {
      out.push_back(counted_through(shift));
    }
  }
}

/// By how much the right site's loop may be ahead, for what earlier sites have taken. The first of those may have
/// taken another rank's instances.
std::vector<Term> Guesser::shifts() const {
  Term taken = number(0);
  for (const Term trips : right_.consumed)
    taken = taken + trips;
  for (const Term trips : left_.consumed)
    taken = taken - trips;
  std::vector<Term> shifts{taken};
  if (!left_.consumed.empty()) shifts.push_back(taken + left_.consumed[0]);
  if (!right_.consumed.empty()) shifts.push_back(taken - right_.consumed[0]);
  shifts.insert(shifts.end(), {number(1), number(-1)});
  return shifts;
}

/// A loop that deals its iterations out to ranks, in turn or in blocks, against the loop in which one rank takes its
/// share.
void Guesser::add_dealings(const Site& dealer, const Site& taker, const Equations& given,
                           std::vector<Equations>& out) const {
  const std::vector<Axis> shares = free_axes(taker, dealer, given, true);
  if (shares.empty() || dealer.axes.empty() || !dealer.axes.back().counter.is_variable()) return;
  const Axis& axis = dealer.axes.back();
  const Term share = position_on(shares.back());
  for (const Term equation : keys_)
    for_each_subterm(equation, [&](Term division) {
      if (division.kind() != Kind::quotient && division.kind() != Kind::remainder) return;
      const Term dividend = division.operands()[0], divisor = division.operands()[1];
      const auto owner = isolate(equation, division);
      if (!owner || !mentions(dividend, axis.counter)) return;
      if (division.kind() == Kind::quotient)
        return out.push_back(joined(given, {eq(share, dividend % divisor), eq(dividend, *owner * divisor + share)}));
      const Term lag = *owner - substitute(dividend, {{axis.counter, first_of(axis)}}) % divisor;
      const Term first_turn = select(lt(lag, number(0)), lag + divisor, lag);
      out.push_back(
          joined(given, {eq(share, position_on(axis) / divisor), eq(position_on(axis), first_turn + share * divisor)}));
    });
}

std::vector<Equations> Guesser::guesses() const {
  const Equations base = forced(), together = joined(in_lockstep(0), base);
  std::vector<Equations> out;
  add_dealings(left_, right_, together, out);
  add_dealings(right_, left_, together, out);
  add_alignments(together, true, out);
  if (in_lockstep(0).empty()) return out;
  add_alignments(base, false, out);
  for (const int shift : {1, -1})
    add_alignments(joined(in_lockstep(shift), base), true, out);
  return out;
}

bool Guesser::is_in_lockstep(const Equations& guess) const {
  const Equations together = in_lockstep(0);
  return !together.empty() && !std::ranges::search(guess, together).empty();
}

Term Guesser::trips_taken(const Site& site, const Site& other) const {
  Term trips = number(1);
  for (const Axis& axis : free_axes(site, other, forced(), true))
    if (!axis.counter.as_constant()) trips = trips * maximum(length_of(axis), number(0));
  return trips;
}

} // namespace partypes::proof
