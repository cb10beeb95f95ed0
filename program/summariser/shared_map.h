#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace partypes::summariser {

/// A map whose copies share what they have in common, so that a branch costs what it changes and not what exists.
/// An absent key has the default value.
template <class Value> class SharedMap {
public:
  using Key = std::uint32_t;
  struct Difference {
    Key key = 0;
    Value own, other;
  };

  [[nodiscard]] Value get(Key key) const {
    const Node* node = root_.get();
    for (; node != nullptr && key > 0; key = (key - 1) / fan_out)
      node = node->children[(key - 1) % fan_out].get();
    return node != nullptr ? node->value : Value{};
  }

  void set(Key key, Value value) {
    if (get(key) == value) return;
    Node* node = &unshared(root_);
    for (; key > 0; key = (key - 1) / fan_out)
      node = &unshared(node->children[(key - 1) % fan_out]);
    node->value = value;
  }

  /// By ascending key.
  [[nodiscard]] std::vector<Difference> differences_from(const SharedMap& other) const {
    std::vector<Difference> found;
    compare(root_.get(), other.root_.get(), 0, 1, found);
    std::ranges::sort(found, {}, &Difference::key);
    return found;
  }

private:
  static constexpr Key fan_out = 4;
  /// The way to a key's node spells the key, with the lowest digit first.
  struct Node {
    Value value{};
    std::array<std::shared_ptr<Node>, fan_out> children;
  };

  static Node& unshared(std::shared_ptr<Node>& node) {
    if (node.use_count() != 1) node = std::make_shared<Node>(node ? *node : Node{});
    return *node;
  }

  static void compare(const Node* own, const Node* other, Key key, Key weight, std::vector<Difference>& found) {
    if (own == other) return;
    static const Node empty;
    const Node &a = own != nullptr ? *own : empty, &b = other != nullptr ? *other : empty;
    if (a.value != b.value) found.push_back({key, a.value, b.value});
    for (Key digit = 0; digit < fan_out; ++digit)
      compare(a.children[digit].get(), b.children[digit].get(), key + (digit + 1) * weight, weight * fan_out, found);
  }

  std::shared_ptr<Node> root_;
};

} // namespace partypes::summariser
