#pragma once

#include "typechecker/proof/prove.h"
#include "typechecker/protocol/conformance/alignment.h"

namespace partypes::protocol {

/// The C type of an element, if it is an integer.
std::optional<ir::Scalar> integer_type(std::int64_t element);

/// What a collective step takes in as integers of this type; null if it reads none.
const skeleton::Arrival* arrival_of(const skeleton::Collective& call, ir::Scalar type);

/// The task farm that a step stands for; null for any other.
proof::Farm* farm_at(proof::Proof& proof, proof::StepId step);
/// What a protocol calls a collective step; null if it does not mention it.
const CollectiveForm* form_at(proof::Proof& proof, proof::StepId step);

/// Whether the world rank `other` is in the group that `Skeleton::rank` has in this communicator.
Term is_fellow(const skeleton::Skeleton& program, const skeleton::Communicator& communicator, Term other);

/// A proved program, as what follows a protocol. The proof has already paired its calls into events, so each event is
/// one site's instance: a message's send, or a collective's call on its leader.
class ProgramFollower : public Follower {
public:
  ProgramFollower(const Outline& outline, proof::Proof& proof);

  [[nodiscard]] std::vector<proof::Site> sites() const override;
  Term facts(Term query, std::size_t site, std::span<const Term> instance) override;
  Term value_of(const Freedom& val, std::size_t next_site, const Alignment& so_far) override;
  std::pair<Term, Term> result_of(std::size_t site, const Event& event, Term position) override;
  Term leader_of(const Freedom& split, std::size_t site, const Alignment& so_far) override;
  Term must_finish() override;

  /// The last step for a site past the last.
  [[nodiscard]] proof::StepId step_of(std::size_t site) const;
  /// The task farm that a site stands for; null for any other.
  [[nodiscard]] proof::Farm* farm_of(std::size_t site) const { return farm_at(proof_, step_of(site)); }
  [[nodiscard]] std::span<const proof::FamilyId> families_of(std::size_t site) const { return anchors_[site].families; }
  /// The steps that bind a name: its annotations, if it has any.
  [[nodiscard]] std::vector<proof::StepId> bindings_of(const std::string& name) const;
  /// Where `value_of` took each of a `val`'s integers from, over the `val`'s parameters.
  [[nodiscard]] std::span<const proof::Instance> bindings_for(const Freedom& val) const { return chosen_.at(&val); }
  [[nodiscard]] const skeleton::Binding& binding_at(proof::StepId step) const;

private:
  struct Anchor {
    proof::StepId step = 0;
    std::vector<proof::FamilyId> families;
  };

  [[nodiscard]] std::optional<proof::Instance> choose_binding(const std::string& name, const Scope& scope,
                                                              std::size_t next_site, const Alignment& so_far) const;

  const Outline& outline_;
  proof::Proof& proof_;
  proof::Obligations& obligations_;
  const proof::Instances& instances_;
  const skeleton::Skeleton& program_;
  std::vector<Anchor> anchors_;
  std::multimap<std::string, proof::StepId> bindings_;
  std::map<const Freedom*, std::vector<proof::Instance>> chosen_;
};

} // namespace partypes::protocol
