#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/model/byte_block.h"

namespace traceweld {

// Finds any number of phrases in one pass that skips most of the text.
//
// If every phrase has at least `stride + gram - 1` bytes, then sampling `gram` bytes at every
// `stride`-th position meets each occurrence exactly once within its first `stride` bytes. A sample
// costs a load, a multiplication and a table look-up, however many phrases there are.
class PhraseFinder {
 public:
  // Readable bytes that must follow the last position sampled.
  static constexpr std::size_t kPadding = sizeof(std::uint64_t);

  // The phrases are not empty, and outlive the finder.
  explicit PhraseFinder(std::vector<std::string_view> phrases);

  // Samples from `at` up to `stop` and calls found(phrase's index, its position). Returns where to
  // go on. Phrases that do not overlap are found in order.
  template <class Found>
  std::size_t scan(std::string_view text, std::size_t at, std::size_t stop,
                   const Found& found) const {
    const char* const bytes = text.data();
    for (; (at = nextCandidate(bytes, at, stop)) < stop; at += stride_) {
      const std::uint64_t gram = gramAt(bytes + at);
      for (const Entry& entry : candidates(gram)) {
        if (entry.gram == gram && entry.offset <= at &&
            text.substr(at - entry.offset).starts_with(phrases_[entry.phrase])) {
          found(entry.phrase, at - entry.offset);
        }
      }
    }
    return at;
  }

 private:
  struct Entry {
    std::uint64_t gram;
    std::size_t phrase;
    std::size_t offset;  // of the gram in the phrase
  };

  static constexpr unsigned kSlotBits = 15;

  std::uint64_t gramAt(const char* text) const { return loadWord(text) & mask_; }
  static std::size_t slotOf(std::uint64_t gram) {
    return static_cast<std::size_t>((gram * 0x9E3779B97F4A7C15ULL) >> (64 - kSlotBits));
  }
  std::size_t nextCandidate(const char* text, std::size_t at, std::size_t stop) const;
  std::span<const Entry> candidates(std::uint64_t gram) const;

  std::vector<std::string_view> phrases_;
  std::vector<Entry> entries_;  // by gram
  std::vector<std::uint8_t> occupied_ = std::vector<std::uint8_t>(std::size_t{1} << kSlotBits);
  std::uint64_t mask_ = 0;
  std::size_t stride_ = 1;
};

std::uint64_t countNewlines(std::string_view text);

}  // namespace traceweld
