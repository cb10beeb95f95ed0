#pragma once

#include "typechecker/protocol/monitor/cursor.h"
#include "typechecker/protocol/monitor/operation.h"

/// Compares one posted operation with the step at which a rank's cursor stands.
namespace partypes::protocol {

/// One end of an event, for the rank that has it.
struct Expectation {
  Operation::Kind kind = Operation::Kind::collective;
  Value peer; ///< Of a message.
};

struct Expectations {
  Expectation first;
  std::optional<Expectation> second; ///< The receive of a message from the rank to itself.
};

Expectations expectations(Cursor& cursor, const Viewpoint& view);

/// Whether the operation is of the expected kind and has the expected peer.
bool is_on_channel(const Operation& operation, const Expectation& expected, const Viewpoint& view);

/// How an operation on the right channel differs from the step, if it certainly does.
std::optional<Diagnostic> misfit(const Operation& operation, Cursor& cursor, const Viewpoint& view);

/// Once a collective is complete: checks a reduction's result against its type.
std::optional<Diagnostic> misfit_of_result(const Operation& operation, Cursor& cursor, const Viewpoint& view);

Array array_of(const Transfer& transfer, const Value& length);
/// The value that a collective's name stands for, as far as the operation shows it.
Array shared_value(const Operation& operation, int size);

/// As in "a send to rank 2".
std::string describe(const Operation& operation);
/// That the rank reaches `call` where the protocol has the step at `next`, or is over if that is null.
Diagnostic out_of_turn(const std::string& call, const Location& location, Cursor* next, const Viewpoint& view);

} // namespace partypes::protocol
