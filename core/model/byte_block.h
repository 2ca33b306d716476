#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace traceweld {

inline std::uint64_t loadWord(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Sixteen bytes that are compared at once. They are signed, so those beyond ASCII are negative.
using ByteBlock = signed char __attribute__((vector_size(16)));

inline ByteBlock loadBlock(const char* bytes) {
  ByteBlock block;
  std::memcpy(&block, bytes, sizeof block);
  return block;
}

// The first place at which a comparison of blocks held, or 16.
inline unsigned firstHit(ByteBlock hits) {
#ifdef __SSE2__
  const auto bits = static_cast<unsigned>(_mm_movemask_epi8(std::bit_cast<__m128i>(hits)));
  return static_cast<unsigned>(std::countr_zero(bits | 0x10000U));
#else
  static_assert(std::endian::native == std::endian::little);
  const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2> >(hits);
  return static_cast<unsigned>(low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high)) / 8;
#endif
}

}  // namespace traceweld
