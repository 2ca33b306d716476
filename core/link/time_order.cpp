#include "core/link/time_order.h"

#include <algorithm>
#include <numeric>

namespace traceweld {
namespace {

constexpr unsigned kDigitBits = 11;
constexpr std::size_t kDigits = std::size_t{1} << kDigitBits;

void sortByDigit(const std::vector<std::uint64_t>& keys, unsigned shift,
                 const std::vector<std::uint32_t>& from, std::vector<std::uint32_t>& to) {
  const auto digitOf = [&](std::uint64_t key) {
    return static_cast<std::size_t>(key >> shift) % kDigits;
  };
  std::vector<std::uint32_t> next(kDigits);
  for (const std::uint64_t key : keys) ++next[digitOf(key)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::uint32_t{0});
  for (const std::uint32_t place : from) to[next[digitOf(keys[place])]++] = place;
}

}  // namespace

// A radix sort: a trace's ids and times span only two to four digits.
std::vector<std::uint32_t> ascendingOrder(std::vector<std::uint64_t> keys) {
  std::vector<std::uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  if (std::is_sorted(keys.begin(), keys.end())) return order;
  const std::uint64_t least = *std::min_element(keys.begin(), keys.end());
  std::uint64_t usedBits = 0;
  for (std::uint64_t& key : keys) usedBits |= key -= least;
  std::vector<std::uint32_t> sorted(keys.size());
  for (unsigned shift = 0; shift < 64 && usedBits >> shift != 0; shift += kDigitBits) {
    sortByDigit(keys, shift, order, sorted);
    order.swap(sorted);
  }
  return order;
}

}  // namespace traceweld
