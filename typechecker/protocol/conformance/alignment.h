#pragma once

#include "typechecker/proof/pairing.h"
#include "typechecker/protocol/outline.h"

#include <list>
#include <map>

/// Pairs the events of a program, or of another protocol, one to one with those of a protocol, and meanwhile decides
/// what that protocol leaves free. The guesses need no trust: a bad one leaves instances unpaired.
namespace partypes::protocol {

/// Some instances of a source site, and the instances of an event that they are.
struct Match {
  std::size_t source = 0, event = 0;
  proof::Link link; ///< The source is on the left.
};

class Alignment;

/// What is to follow the protocol.
class Follower {
public:
  virtual ~Follower() = default;

  /// In the order in which they come, each with the key that `key_of` makes.
  [[nodiscard]] virtual std::vector<proof::Site> sites() const = 0;
  /// Facts that bear on `query`: those at an instance of a site, or else those that hold before the site anywhere.
  /// A site past the last stands for the end.
  virtual Term facts(Term query, std::size_t site, std::span<const Term> instance) = 0;
  /// The value of a `val` that comes before this site, over the freedom's parameters; null if there is none.
  virtual Term value_of(const Freedom& val, std::size_t next_site, const Alignment& so_far) = 0;
  /// An element and the length of what a site's collective gives to all, over the site's variables; null if not known.
  virtual std::pair<Term, Term> result_of(std::size_t site, const Event& event, Term position) = 0;
  /// For a `split`: a member for each group, over the freedom's parameters, where the site's groups are the same.
  virtual Term leader_of(const Freedom& split, std::size_t site, const Alignment& so_far) = 0;
  /// Holds in a run that may not stop short of the protocol.
  virtual Term must_finish() = 0;
};

/// What partners must agree on. For a collective, `rank` counts only in a group; null terms match anything.
std::vector<Term> key_of(const CollectiveForm* form, Term rank, Term receiver, Term element, Term tag);
/// The loops around a step.
std::vector<proof::Axis> axes_of(const Scope& scope);
/// The site of an event, before anything is decided.
proof::Site site_of(const Outline& outline, const Event& event);

class Alignment {
public:
  /// How an event picks among the sites that it could pair with.
  enum class Preference : std::uint8_t {
    earliest,
    whole,       ///< First those that it uses up, or that use it up.
    by_position, ///< The earliest, by the loops alone. The receivers are left for the caller to compare.
  };

  Alignment(const Outline& outline, Follower& source, logic::Solver& solver, Preference preference);

  /// A term of the protocol, with the decisions put in. Null stays null.
  [[nodiscard]] Term resolved(Term term) const;
  /// The same, at the event that an instance of the match's site is paired with, over that site's variables.
  [[nodiscard]] Term at(Term term, const Match& match) const;
  /// Turns a term over a site's counters into one over a scope's, loop by loop from the outermost. Null if it is
  /// about a counter that the scope lacks.
  [[nodiscard]] Term transferred(Term term, std::span<const proof::Axis> axes, const Scope& scope) const;

  [[nodiscard]] bool pairs_receivers() const { return preference_ != Preference::by_position; }
  [[nodiscard]] const std::vector<Match>& matches() const { return matches_; }
  /// The first site with instances that are no event, with the condition for those.
  std::optional<std::pair<std::size_t, Term>> first_extra();
  /// The events with instances that the source leaves out, with the condition for those.
  [[nodiscard]] const std::vector<std::pair<std::size_t, Term>>& missing() const { return missing_; }
  /// Likewise, but only in runs that may stop short.
  [[nodiscard]] const std::vector<std::pair<std::size_t, Term>>& cut_off() const { return cut_off_; }
  [[nodiscard]] bool is_decided(const Freedom& freedom) const { return decisions_.contains(freedom.symbol.id()); }

private:
  struct OpenSite {
    std::size_t index = 0;
    proof::Site site;
  };
  struct Decision {
    std::vector<Term> parameters;
    Term value;
  };
  /// All that a trial changes, apart from the lists that only grow.
  struct Progress {
    std::list<OpenSite> open; ///< Of the sites before `unseen`.
    std::size_t unseen = 0, next_event = 0, next_freedom = 0;
  };
  struct Mark {
    Progress progress;
    std::size_t matches = 0, missing = 0, cut_off = 0;
  };

  [[nodiscard]] Mark mark() const { return {progress_, matches_.size(), missing_.size(), cut_off_.size()}; }
  void go_back(const Mark& mark);
  /// Calls `visit` on the open sites in order, while it returns true.
  void for_open_sites(const std::function<bool(OpenSite&)>& visit);

  void run_to(std::size_t last_event);
  void decide(const Freedom& freedom);
  void decide_result(const Freedom& freedom);
  void decide_by_trial(const Freedom& freedom);
  /// Values that a `loop` or `choice` may have, the likeliest first.
  std::vector<Term> guesses(const Freedom& freedom);
  void pair_event(std::size_t index);
  void pair(OpenSite& open, std::size_t event, proof::Site& site, bool only_whole);
  [[nodiscard]] std::size_t next_site() const;

  const Outline& outline_;
  Follower& source_;
  logic::Solver& solver_;
  Preference preference_;
  std::vector<proof::Site> sites_;
  Progress progress_;
  std::vector<Match> matches_;
  std::vector<std::pair<std::size_t, Term>> missing_, cut_off_;
  std::map<std::uint32_t, Decision> decisions_; ///< By symbol.
  int trials_ = 0;
};

} // namespace partypes::protocol
