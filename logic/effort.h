#pragma once

#include <cstddef>

namespace partypes::logic {

/// The work done on terms in the current arena: a measure of time that is the same in every run. Making a term or
/// visiting one counts 1, and a second has about ten million.
std::size_t effort();
void add_effort(std::size_t amount);

} // namespace partypes::logic
