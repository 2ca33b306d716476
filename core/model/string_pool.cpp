#include "core/model/string_pool.h"

#include <algorithm>
#include <utility>

#include "core/model/hash.h"

namespace traceweld {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{256} * 1024;

std::uint32_t shortHash(std::string_view text) {
  return static_cast<std::uint32_t>(hashBytes(text) >> 32U);
}

// WebAssembly's memcmp takes at most four bytes at a time.
bool areEqual(std::string_view a, std::string_view b) {
  const std::size_t size = a.size();
  if (size != b.size() || size < sizeof(std::uint64_t)) return a == b;
  const auto differenceAt = [&](std::size_t at) {
    return loadWord(a.data() + at) ^ loadWord(b.data() + at);
  };
  std::uint64_t difference = differenceAt(size - sizeof difference);
  for (std::size_t at = 0; at + sizeof difference < size; at += sizeof difference) {
    difference |= differenceAt(at);
  }
  return difference == 0;
}

}  // namespace

std::size_t StringPool::slotFor(std::string_view text, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = hash & mask;
  while (slots_[slot].id &&
         (slots_[slot].hash != hash || !areEqual(texts_[slots_[slot].id], text))) {
    slot = (slot + 1) & mask;
  }
  return slot;
}

StringId StringPool::intern(std::string_view text) {
  if (text.empty()) return {};
  const std::uint32_t hash = shortHash(text);
  Slot& slot = slots_[slotFor(text, hash)];
  if (slot.id) return slot.id;
  const StringId id = store(text);
  slot = {.hash = hash, .id = id};
  if (++indexed_ * 2 > slots_.size()) grow();
  return id;
}

StringId StringPool::store(std::string_view text) {
  if (text.empty()) return {};
  if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < text.size()) {
    blocks_.emplace_back().reserve(std::max(kBlockBytes, text.size()));
  }
  std::vector<char>& block = blocks_.back();
  block.insert(block.end(), text.begin(), text.end());
  return texts_.push({block.data() + block.size() - text.size(), text.size()});
}

StringId StringPool::find(std::string_view text) const {
  return slots_[slotFor(text, shortHash(text))].id;
}

void StringPool::grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 2));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot& entry : old) {
    if (!entry.id) continue;
    std::size_t slot = entry.hash & mask;
    while (slots_[slot].id) slot = (slot + 1) & mask;
    slots_[slot] = entry;
  }
}

}  // namespace traceweld
