#pragma once

#include <cstdint>
#include <span>
#include <vector>

// Aligning two sequences of tokens that differ by a few insertions, in near-linear time.
namespace traceweld::alignment {

using Token = std::uint32_t;
using Tokens = std::span<const Token>;

// Equal tokens from `host` in one sequence and from `device` in the other.
struct Run {
  std::size_t host = 0;
  std::size_t device = 0;
  std::size_t length = 0;
};

// So many equal tokens in a row are taken to be no accident.
inline constexpr std::size_t kSeedLength = 8;

// The runs, in order, that are reached from a pair of positions in both directions. Either
// sequence may go on beyond them.
std::vector<Run> extendFrom(Tokens host, Tokens device, std::size_t hostAt, std::size_t deviceAt);

// For sequences that start and end together. Gives only what is beyond doubt: of A A A against
// A A, nothing.
std::vector<Run> certainRuns(Tokens host, Tokens device);

std::uint64_t hashTokens(Tokens tokens);

}  // namespace traceweld::alignment
