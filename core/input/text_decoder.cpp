#include "core/input/text_decoder.h"

#include <algorithm>
#include <utility>

namespace traceweld {
namespace {

constexpr char32_t kReplacement = 0xFFFD;

// Whether four characters are ASCII in 16 bits, whose low byte comes at this place.
bool isWideAscii(std::string_view start, std::size_t low) {
  if (start.size() < 8) return false;
  for (std::size_t at = 0; at < 8; at += 2) {
    const auto letter = static_cast<std::uint8_t>(start[at + low]);
    if (letter < '\t' || letter > '~' || start[at + 1 - low] != '\0') return false;
  }
  return true;
}

void appendUtf8(std::string& out, char32_t point) {
  if (point < 0x80) {
    out += static_cast<char>(point);
    return;
  }
  const unsigned following = point < 0x800 ? 1 : (point < 0x10000 ? 2 : 3);
  out += static_cast<char>((0xFF80U >> following) | (point >> (6 * following)));
  for (unsigned left = following; left > 0; --left) {
    out += static_cast<char>(0x80U | ((point >> (6 * (left - 1))) & 0x3FU));
  }
}

}  // namespace

TextDecoder::TextDecoder(std::string_view start) {
  const bool littleMark = start.starts_with("\xFF\xFE");
  const bool bigMark = start.starts_with("\xFE\xFF");
  if (littleMark || isWideAscii(start, 0)) encoding_ = Encoding::kUtf16Little;
  if (bigMark || isWideAscii(start, 1)) encoding_ = Encoding::kUtf16Big;
  if (littleMark || bigMark) markBytes_ = 2;
  if (start.starts_with("\xEF\xBB\xBF")) markBytes_ = 3;
}

std::string_view TextDecoder::decode(std::string_view bytes) {
  const std::size_t skipped = std::min(markBytes_, bytes.size());
  markBytes_ -= skipped;
  bytes.remove_prefix(skipped);
  if (encoding_ == Encoding::kUtf8) return bytes;
  text_.clear();
  for (const char next : bytes) {
    const int byte = static_cast<std::uint8_t>(next);
    const int first = std::exchange(firstByte_, firstByte_ < 0 ? byte : -1);
    if (first < 0) continue;
    appendUnit(static_cast<char32_t>(encoding_ == Encoding::kUtf16Big ? first * 256 + byte
                                                                      : byte * 256 + first));
  }
  return text_;
}

void TextDecoder::appendUnit(char32_t unit) {
  const bool isHigh = unit >= 0xD800 && unit < 0xDC00;
  const bool isLow = unit >= 0xDC00 && unit < 0xE000;
  const char32_t high = std::exchange(highSurrogate_, isHigh ? unit : 0);
  if (high != 0 && isLow) {
    appendUtf8(text_, 0x10000 + ((high - 0xD800) << 10U) + (unit - 0xDC00));
    return;
  }
  if (high != 0) appendUtf8(text_, kReplacement);
  if (!isHigh) appendUtf8(text_, isLow ? kReplacement : unit);
}

}  // namespace traceweld
