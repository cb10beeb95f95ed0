#pragma once

#include "mpi-models/constants.h"
#include "program/summariser/memory.h"

namespace partypes::summariser {

/// The bytes from `offset` to the end of the array of characters that it lies in; null if that is not evident.
Term bytes_to_end_of_text(const Object& object, Term offset);

/// The user's name for the part of an object at `offset`, down to the field if that is evident.
std::string name_at(const Object& object, Term offset);

/// How many bytes from `offset` on, in an endless array of `layout`, are scalars that `type` describes.
Integer matching_bytes(const ir::Layout& layout, Integer offset, const mpi::BasicType& type);

/// Whether a scalar that `type` describes starts at `offset` in an endless array of `layout`.
Term starts_value(const ir::Layout& layout, Term offset, const mpi::BasicType& type);

/// Whether it is a struct with a flexible array member, which runs on past its size.
bool is_open_ended(const ir::Layout& layout);

/// Whether the datatype fits any C type.
bool is_untyped(const mpi::BasicType& type);

/// False only where the memory is known to be all numbers too narrow for an address, or floating ones.
bool may_hold_pointer(const ir::LayoutPtr& layout);

/// The distinct integer and floating types in a layout.
std::vector<ir::Scalar> number_types(const ir::LayoutPtr& layout);

} // namespace partypes::summariser
