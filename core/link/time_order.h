#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace traceweld {

// The places of the keys in ascending order; equal ones stay as they are.
std::vector<std::uint32_t> ascendingOrder(std::vector<std::uint64_t> keys);

// A table's ids in order of one column; equal values stay in file order.
template <template <class, class> class AnyColumn, class IdType, class Key>
std::vector<IdType> sortedBy(const AnyColumn<IdType, Key>& column) {
  constexpr std::uint64_t kSignBit = std::is_signed_v<Key> ? std::uint64_t{1} << 63U : 0;
  std::vector<std::uint64_t> keys(column.size());
  for (const IdType id : column.ids()) {
    keys[id.index()] = static_cast<std::uint64_t>(column[id]) ^ kSignBit;
  }
  const std::vector<std::uint32_t> order = ascendingOrder(std::move(keys));
  return {order.begin(), order.end()};
}

}  // namespace traceweld
