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

bool isJsonNumber(std::string_view token) {
  const auto take = [&](std::string_view anyOf) {
    const bool found = !token.empty() && anyOf.find(token[0]) != std::string_view::npos;
    if (found) token.remove_prefix(1);
    return found;
  };
  const auto takeDigits = [&] {
    const std::size_t before = token.size();
    while (!token.empty() && isDigit(token[0])) token.remove_prefix(1);
    return token.size() < before;
  };
  take("-");
  if (!take("0") && !takeDigits()) return false;
  if (take(".") && !takeDigits()) return false;
  if (take("eE")) {
    take("+-");
    if (!takeDigits()) return false;
  }
  return token.empty();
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

bool isJsonLiteral(std::string_view token) {
  return isJsonNumber(token) || token == "null" || token == "true" || token == "false";
}

std::size_t jsonEscapeLength(std::string_view text) {
  if (text.size() < 2) return 0;
  if (text[1] != 'u') return contains("\"\\/bfnrt", text.substr(1, 1)) ? 2 : 0;
  const bool hex = text.size() >= 6 && text.substr(2, 4).find_first_not_of(
                                           "0123456789abcdefABCDEF") == std::string_view::npos;
  return hex ? 6 : 0;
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
    next += inString || !isSpace(c) ? 1 : 0;
  }
  out.resize(static_cast<std::size_t>(next - out.data()));
}

}  // namespace traceweld
