#pragma once

#include <cstdint>
#include <string_view>

#include "core/model/byte_block.h"

namespace traceweld {

// The same on every platform, unlike std::hash, and free of 128-bit products, which WebAssembly
// has to emulate.
inline std::uint64_t mixHash(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15ULL;
  return hash ^ (hash >> 29U);
}

inline std::uint64_t hashBytes(std::string_view bytes) {
  const auto wordAt = [&](std::size_t offset) { return loadWord(bytes.data() + offset); };
  const std::size_t size = bytes.size();
  std::uint64_t hash = size;
  if (size < 8) {
    for (const char c : bytes) hash = (hash << 8U) | static_cast<std::uint8_t>(c);
    return mixHash(mixHash(0, hash), 0);
  }
  // Two lanes, so that one multiplication need not wait for the other.
  std::uint64_t second = 0;
  std::size_t offset = 0;
  for (; offset + 16 < size; offset += 16) {
    hash = mixHash(hash, wordAt(offset));
    second = mixHash(second, wordAt(offset + 8));
  }
  if (offset + 8 < size) hash = mixHash(hash, wordAt(offset));
  return mixHash(mixHash(second, wordAt(size - 8)), hash * 3);
}

}  // namespace traceweld
