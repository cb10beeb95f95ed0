#include "typechecker/proof/envelopes.h"

namespace partypes::proof {

using namespace logic;
using skeleton::Post;

bool is_wildcard(const skeleton::Step& step) {
  const auto* post = std::get_if<Post>(&step.action);
  return post != nullptr && post->side == Post::Side::receive && post->peer.is_null() && !step.guard.is_false();
}

const Post& post_of(const Instances& instances, StepId step) { return std::get<Post>(instances.step(step).action); }

const skeleton::Collective& collective_of(const Instances& instances, StepId step) {
  return std::get<skeleton::Collective>(instances.step(step).action);
}

Term world_rank(const Instances& instances, StepId step, Term local) {
  return substitute(communicator_of(instances.step(step)).world_rank, {{instances.program().peer, local}});
}

Term peer_of(const Instances& instances, const Instance& post) {
  const Term peer = post_of(instances, post.step).peer;
  return peer.is_null() ? peer : instances.at(world_rank(instances, post.step, peer), post);
}

Term local_rank(const Instances& instances, const Instance& instance) {
  return instances.at(communicator_of(instances.step(instance.step)).local_rank, instance);
}

Term admits_tag(const Instances& instances, const Instance& receive, const Instance& send) {
  const Term wanted = instances.at(post_of(instances, receive.step).tag, receive);
  return wanted.is_null() ? truth(true) : eq(wanted, instances.at(post_of(instances, send.step).tag, send));
}

bool are_strangers(const Instances& instances, StepId one, StepId other) {
  const skeleton::Post &a = post_of(instances, one), &b = post_of(instances, other);
  const auto is_constant = [](Term tag) { return !tag.is_null() && tag.as_constant(); };
  return a.communicator.id != b.communicator.id || (a.tag != b.tag && is_constant(a.tag) && is_constant(b.tag));
}

Term could_take(const Instances& instances, const Instance& receive, const Instance& send) {
  if (are_strangers(instances, receive.step, send.step)) return truth(false);
  const Term source = peer_of(instances, receive);
  return admits_tag(instances, receive, send) && eq(peer_of(instances, send), receive.rank) &&
         (source.is_null() ? truth(true) : eq(source, send.rank));
}

skeleton::Payload part_for(const Instances& instances, const skeleton::Payload& payload, const Instance& own,
                           const Instance& other) {
  Substitution binding = instances.binding(own);
  binding.emplace_back(instances.program().peer, local_rank(instances, other));
  return {substitute(payload.element, binding), substitute(payload.count, binding),
          substitute(payload.element_bytes, binding)};
}

Term flows(const Instances& instances, const Instance& from, const Instance& to) {
  const auto is_root = [&](const Instance& call) {
    return eq(local_rank(instances, call), instances.at(collective_of(instances, call.step).root, call));
  };
  switch (instances.step(from.step).mpi->flow) {
  case mpi::Flow::none: return truth(false);
  case mpi::Flow::root_to_all: return is_root(from);
  case mpi::Flow::all_to_root: return is_root(to);
  case mpi::Flow::all_to_all: return truth(true);
  case mpi::Flow::to_higher_ranks: return lt(local_rank(instances, from), local_rank(instances, to));
  }
  return truth(false);
}

Term holds_back(const Instances& instances, const Instance& from, const Instance& to) {
  const mpi::Function* function = instances.step(from.step).mpi;
  if (function != instances.step(to.step).mpi) return truth(false);
  if (function->synchronises) return truth(true);
  if (function->flow == mpi::Flow::none) return truth(false);
  const skeleton::Payload part = part_for(instances, collective_of(instances, from.step).sent, from, to);
  return flows(instances, from, to) && gt(part.count, number(0)) && gt(part.element_bytes, number(0));
}

} // namespace partypes::proof
