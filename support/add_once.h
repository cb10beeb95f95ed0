#pragma once

#include <algorithm>
#include <vector>

namespace partypes {

/// For short lists whose order matters.
template <class Item> void add_once(std::vector<Item>& items, std::type_identity_t<Item> item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(std::move(item));
}

} // namespace partypes
