#include "core/model/json_text.h"

#include <cstdint>

#include "core/model/text.h"

namespace traceweld {
namespace {

bool isPlain(char c) {
  const auto byte = static_cast<std::uint8_t>(c);
  return byte >= 0x20 && byte < 0x80 && c != '"' && c != '\\';
}

// Returns the number of bytes used.
std::size_t appendSpecial(std::string& out, std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  const auto byte = static_cast<std::uint8_t>(text[0]);
  if (byte >= 0x80) {
    const std::size_t length = utf8CharacterLength(text);
    out += length == 0 ? "\xEF\xBF\xBD" : text.substr(0, length);
    return length == 0 ? 1 : length;
  }
  out += '\\';
  if (byte >= 0x20) {
    out += text[0];
  } else if (byte == '\n') {
    out += 'n';
  } else {
    out += "u00";
    out += kHex[byte / 16];
    out += kHex[byte % 16];
  }
  return 1;
}

}  // namespace

void appendJsonString(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    std::size_t plain = 0;
    while (plain < text.size() && isPlain(text[plain])) ++plain;
    out += text.substr(0, plain);
    text.remove_prefix(plain);
    if (!text.empty()) text.remove_prefix(appendSpecial(out, text));
  }
  out += '"';
}

void appendMinified(std::string& out, std::string_view json) {
  const std::size_t before = out.size();
  out.resize(before + json.size());
  char* next = out.data() + before;
  bool inString = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    const char c = json[i];
    *next = c;
    if (c == '"') inString = !inString;
    if (c == '\\' && i + 1 < json.size()) *++next = json[++i];
    next += inString || static_cast<std::uint8_t>(c) > ' ' ? 1 : 0;
  }
  out.resize(static_cast<std::size_t>(next - out.data()));
}

}  // namespace traceweld
