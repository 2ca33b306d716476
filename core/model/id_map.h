#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/model/hash.h"

namespace traceweld {

// From a 64-bit key to a row, in one flat array: std::unordered_map allocates for each of what
// may be millions of entries. It cannot be iterated, so no result depends on its order.
template <class IdType>
class IdMap {
 public:
  explicit IdMap(std::size_t expected = 0) {
    std::size_t capacity = 16;
    while (capacity * 3 < expected * 4 + 4) capacity *= 2;
    slots_.resize(capacity);
  }

  IdType find(std::uint64_t key) const { return slots_[slotFor(key)].id; }

  // Keeps the first row given for a key, and returns the row that is kept.
  IdType insert(std::uint64_t key, IdType id) {
    Slot& slot = slots_[slotFor(key)];
    if (slot.id) return slot.id;
    slot = {.low = static_cast<std::uint32_t>(key), .high = highHalf(key), .id = id};
    if (++size_ * 4 > slots_.size() * 3) grow();
    return id;
  }

  // Replaces the row of a key.
  void assign(std::uint64_t key, IdType id) {
    if (insert(key, id) != id) slots_[slotFor(key)].id = id;
  }

  std::size_t size() const { return size_; }

 private:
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
  std::size_t size_ = 0;
};

}  // namespace traceweld
