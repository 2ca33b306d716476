#include "core/model/find_text.h"

#include "core/model/byte_block.h"

namespace traceweld {

std::size_t findText(std::string_view text, std::string_view part, std::size_t from) {
  if (part.empty()) return text.find(part, from);
  const auto characterAt = [&](std::size_t place) { return static_cast<signed char>(part[place]); };
  const std::size_t middle = part.size() / 2;
  const std::size_t last = part.size() - 1;
  std::size_t at = from;
  while (at < text.size() && text.size() - at >= last + sizeof(ByteBlock)) {
    const char* const start = text.data() + at;
    const std::size_t place = firstHit((loadBlock(start) == characterAt(0)) &
                                       (loadBlock(start + middle) == characterAt(middle)) &
                                       (loadBlock(start + last) == characterAt(last)));
    if (place == sizeof(ByteBlock)) {
      at += sizeof(ByteBlock);
    } else if (text.substr(at + place).starts_with(part)) {
      return at + place;
    } else {
      at += place + 1;
    }
  }
  return text.find(part, at);
}

}  // namespace traceweld
