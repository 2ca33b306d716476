#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/model/hash.h"

namespace traceweld {

// From a 64-bit key to a row, in flat arrays: std::unordered_map allocates for each of what
// may be millions of entries. It cannot be iterated, so no result depends on its order.
template <class IdType>
class IdMap {
 public:
  explicit IdMap(std::size_t expected = 0) {
    std::size_t capacity = 16;
    while (capacity * 3 < expected * 4 + 4) capacity *= 2;
    slots_.resize(capacity);
  }

  // For the keys in a column. Where they lie close together, as a counter's do, a key is an index.
  template <class Keys>
  static IdMap forKeysIn(const Keys& keys) {
    std::uint64_t least = UINT64_MAX;
    std::uint64_t most = 0;
    for (const auto row : keys.ids()) {
      const std::uint64_t key = keys[row];
      if (key == 0 || key == UINT64_MAX) continue;  // These mean "none".
      least = std::min(least, key);
      most = std::max(most, key);
    }
    if (least > most) return IdMap();
    if ((most - least) / kSparsest >= keys.size()) return IdMap(keys.size());
    IdMap map;
    map.firstIndexed_ = least;
    map.indexed_.resize(static_cast<std::size_t>(most - least) + 1);
    return map;
  }

  IdType find(std::uint64_t key) const {
    return isIndexed(key) ? indexed_[indexOf(key)] : slots_[slotFor(key)].id;
  }

  // Keeps the first row given for a key, and returns the row that is kept.
  IdType insert(std::uint64_t key, IdType id) {
    if (!isIndexed(key)) return insertHashed(key, id);
    IdType& kept = indexed_[indexOf(key)];
    if (kept) return kept;
    ++indexedCount_;
    return kept = id;
  }

  // Replaces the row of a key.
  void assign(std::uint64_t key, IdType id) {
    if (insert(key, id) == id) return;
    (isIndexed(key) ? indexed_[indexOf(key)] : slots_[slotFor(key)].id) = id;
  }

  std::size_t size() const { return indexedCount_ + hashedCount_; }

 private:
  // Up to here an array of rows is no larger than the slots would be.
  static constexpr std::uint64_t kSparsest = 4;

  // Halves, so that a slot takes 12 bytes and not 16.
  struct Slot {
    std::uint32_t low = 0;
    std::uint32_t high = 0;
    IdType id;
    std::uint64_t key() const { return (std::uint64_t{high} << 32U) | low; }
  };

  static std::uint32_t highHalf(std::uint64_t key) {
    return static_cast<std::uint32_t>(key >> 32U);
  }

  bool isIndexed(std::uint64_t key) const { return key - firstIndexed_ < indexed_.size(); }
  std::size_t indexOf(std::uint64_t key) const {
    return static_cast<std::size_t>(key - firstIndexed_);
  }

  IdType insertHashed(std::uint64_t key, IdType id) {
    Slot& slot = slots_[slotFor(key)];
    if (slot.id) return slot.id;
    slot = {.low = static_cast<std::uint32_t>(key), .high = highHalf(key), .id = id};
    if (++hashedCount_ * 4 > slots_.size() * 3) grow();
    return id;
  }

  std::size_t slotFor(std::uint64_t key) const {
    const std::size_t mask = slots_.size() - 1;
    // Keys are mostly counters: neighbours share a cache line, and the rest is scattered.
    std::size_t slot = ((highHalf(mixHash(0, key >> 2U)) << 2U) + (key & 3U)) & mask;
    while (slots_[slot].id && slots_[slot].key() != key) slot = (slot + 1) & mask;
    return slot;
  }

  void grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 2));
    for (const Slot& slot : old) {
      if (slot.id) slots_[slotFor(slot.key())] = slot;
    }
  }

  std::vector<Slot> slots_;
  std::size_t hashedCount_ = 0;
  std::vector<IdType> indexed_;
  std::uint64_t firstIndexed_ = 0;
  std::size_t indexedCount_ = 0;
};

}  // namespace traceweld
