#include "core/model/text.h"

#include <cstdint>

namespace traceweld {
namespace {

bool isContinuation(char c) { return (static_cast<std::uint8_t>(c) & 0xC0U) == 0x80U; }

}  // namespace

std::string fixed(double value, int decimals) {
  std::array<char, 330> text{};
  char* end = std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed,
                            decimals)
                  .ptr;
  return {text.data(), end};
}

std::size_t utf8CharacterLength(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<std::uint8_t>(text[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = 2 + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  if (text.size() < length) return 0;
  for (std::size_t i = 1; i < length; ++i) {
    if (!isContinuation(text[i])) return 0;
  }
  const auto second = static_cast<std::uint8_t>(text[1]);
  const bool overlong = (lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90);
  const bool surrogate = lead == 0xED && second >= 0xA0;
  const bool beyondUnicode = lead == 0xF4 && second >= 0x90;
  return overlong || surrogate || beyondUnicode ? 0 : length;
}

std::string abbreviate(std::string_view text, std::size_t maxBytes) {
  if (text.size() <= maxBytes) return std::string(text);
  while (maxBytes > 0 && isContinuation(text[maxBytes])) --maxBytes;
  return concat(text.substr(0, maxBytes), "...");
}

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::size_t length = utf8CharacterLength(text);
    const auto lead = static_cast<std::uint8_t>(text[0]);
    const bool c1Control = length == 2 && lead == 0xC2 && static_cast<std::uint8_t>(text[1]) < 0xA0;
    const bool safe = length != 0 && lead >= 0x20 && lead != 0x7F && !c1Control;
    out += safe ? text.substr(0, length) : "?";
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return out;
}

}  // namespace traceweld
