#pragma once

#include "logic/term.h"

#include <set>

/// Guesses solutions of equations. Nothing here is trusted: a caller must check what it gets.
namespace partypes::proof {

std::size_t count_subterms(logic::Term term);
/// The ids of those that the terms apply.
std::set<std::uint32_t> symbols_of(std::span<const logic::Term> terms);

/// A value of `unknown` at which the condition may hold: an equation, or a conjunction with one.
std::optional<logic::Term> isolate(logic::Term condition, logic::Term unknown);

/// Values, free of all `unknowns`, for as many of them as the equations give one by one. Explicit equations win,
/// and then earlier ones.
logic::Substitution solve(std::span<const logic::Term> equations, std::span<const logic::Term> unknowns);

} // namespace partypes::proof
