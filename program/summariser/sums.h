#pragma once

#include "program/summariser/state.h"

namespace partypes::summariser {

/// The sum of `term` over the values from 0 to below `index`, which is a variable; null if it has no closed form.
Term sum_below(Term term, Term index);

} // namespace partypes::summariser
