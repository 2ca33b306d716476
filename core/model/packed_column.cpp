#include "core/model/packed_column.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace traceweld {

static_assert(std::endian::native == std::endian::little, "A row is the first bytes of a word.");

PackedNumbers::Page PackedNumbers::packed(const Page& full) {
  // Signed, since -1 means "none" among small numbers.
  const auto valueAt = [bytes = full.bytes.data()](std::size_t row) {
    return static_cast<std::int64_t>(loadWord(bytes + row * sizeof(std::uint64_t)));
  };
  std::int64_t least = INT64_MAX;
  std::int64_t most = INT64_MIN;
  for (std::size_t row = 0; row < kPageRows; ++row) {
    least = std::min(least, valueAt(row));
    most = std::max(most, valueAt(row));
  }
  const auto base = static_cast<std::uint64_t>(least);
  const auto bits =
      static_cast<std::size_t>(std::bit_width(static_cast<std::uint64_t>(most) - base));
  const std::size_t width = (bits + 7) / 8;
  // Whole words are written and read, so the last row needs room after it.
  std::vector<char> bytes(kPageRows * width + sizeof base);
  char* const first = bytes.data();
  for (std::size_t row = 0; width > 0 && row < kPageRows; ++row) {
    const std::uint64_t difference = static_cast<std::uint64_t>(valueAt(row)) - base;
    std::memcpy(first + row * width, &difference, sizeof difference);
  }
  return {.least = base,
          .mask = width == 0 ? 0 : UINT64_MAX >> (64 - 8 * width),
          .width = width,
          .bytes = std::move(bytes)};
}

void PackedNumbers::addPage() {
  if (pages_.empty()) {
    pages_.push_back({.bytes = std::vector<char>(kPageRows * sizeof(std::uint64_t))});
  } else {
    pages_.insert(pages_.end() - 1, packed(pages_.back()));
  }
}

}  // namespace traceweld
