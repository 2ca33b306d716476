#include "core/model/text_builder.h"

#include <charconv>
#include <cstring>

#include "core/model/byte_block.h"

namespace traceweld {
namespace {

// In units, of which the last may overlap the one before it.
template <class Unit>
void copyAtLeastOne(char* to, const char* from, std::size_t size) {
  const auto copyAt = [&](std::size_t offset) {
    Unit unit;
    std::memcpy(&unit, from + offset, sizeof unit);
    std::memcpy(to + offset, &unit, sizeof unit);
  };
  for (std::size_t offset = 0; offset + sizeof(Unit) < size; offset += sizeof(Unit)) copyAt(offset);
  copyAt(size - sizeof(Unit));
}

}  // namespace

void TextBuilder::grow(std::size_t most) { bytes_.resize(2 * (size_ + most)); }

TextBuilder& TextBuilder::add(std::string_view part) {
  const std::size_t size = part.size();
  const char* const from = part.data();
  char* const to = room(size);
  size_ += size;
  if (size >= sizeof(ByteBlock)) {
    copyAtLeastOne<ByteBlock>(to, from, size);
  } else if (size >= sizeof(std::uint32_t)) {
    copyAtLeastOne<std::uint32_t>(to, from, size);
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
  return *this;
}

TextBuilder& TextBuilder::addUnsigned(std::uint64_t number) {
  constexpr std::size_t kMostDigits = 20;
  char* const first = room(kMostDigits);
  endAt(std::to_chars(first, first + kMostDigits, number).ptr);
  return *this;
}

// Returns the magnitude.
std::uint64_t TextBuilder::addSign(std::int64_t number) {
  if (number >= 0) return static_cast<std::uint64_t>(number);
  add('-');
  return 0 - static_cast<std::uint64_t>(number);
}

TextBuilder& TextBuilder::addSigned(std::int64_t number) { return addUnsigned(addSign(number)); }

TextBuilder& TextBuilder::addThousandths(std::int64_t number) {
  const std::uint64_t magnitude = addSign(number);
  addUnsigned(magnitude / 1000);
  const auto fraction = static_cast<unsigned>(magnitude % 1000);
  if (fraction == 0) return *this;
  char* const point = room(4);
  point[0] = '.';
  point[1] = static_cast<char>('0' + fraction / 100);
  point[2] = static_cast<char>('0' + fraction / 10 % 10);
  point[3] = static_cast<char>('0' + fraction % 10);
  endAt(point + 2 + (fraction % 100 != 0 ? 1 : 0) + (fraction % 10 != 0 ? 1 : 0));
  return *this;
}

}  // namespace traceweld
