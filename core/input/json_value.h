#pragma once

#include <simdjson.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/model/text.h"
#include "core/model/time.h"

// Reading with simdjson On-Demand, which checks only what it is asked for. Every function here
// checks and consumes its value, and returns false only for malformed JSON. A value of another
// type than expected is skipped and leaves the output alone. Texts point into the window, and
// last until the handler returns. All is inlined: copying a Value to a call costs more than most
// of these functions do.
namespace traceweld::json {

using Value = simdjson::ondemand::value;

inline constexpr int kMaxDepth = 256;

namespace detail {

[[nodiscard]] bool skipContainer(Value& value, int depth);
[[nodiscard]] bool isLiteral(std::string_view token);
[[nodiscard]] bool readScaled(Value& value, int scale, std::optional<std::int64_t>& out);
[[nodiscard]] bool readUnsigned(Value& value, std::optional<std::uint64_t>& out);

// A window ends in a bracket, so scanning digits needs no bound.
inline const char* scanDigits(const char* at, std::uint64_t& number) {
  for (; isDigit(*at); ++at) number = number * 10 + static_cast<unsigned>(*at - '0');
  return at;
}

inline bool endsToken(char c) { return c == ',' || c == ']' || c == '}' || c == '\n' || c == ' '; }

// The usual case: a whole number that is sure to fit.
inline bool scanPlainNumber(const char* first, std::uint64_t& number) {
  const char* end = scanDigits(first, number);
  const auto digits = end - first;
  return endsToken(*end) && (digits == 1 || (digits > 1 && digits <= 18 && *first != '0'));
}

inline std::string_view unquote(std::string_view token) {
  std::size_t size = token.size() - 1;
  while (token[size] != '"') --size;
  return {token.data() + 1, size - 1};
}

}  // namespace detail

inline char firstCharacter(Value value) { return *value.raw_json_token().data(); }

[[nodiscard, gnu::always_inline]] inline bool skip(Value value, int depth = 0) {
  const std::string_view token = value.raw_json_token();
  const char* const text = token.data();
  const char first = *text;
  if (first == '[' || first == '{') return detail::skipContainer(value, depth);
  if (first == '"') return value.get_raw_json_string().error() == simdjson::SUCCESS;
  std::uint64_t number = 0;
  return detail::scanPlainNumber(text, number) || detail::isLiteral(token);
}

// Calls visit(key, value), which must consume the value. Keys are as written, not unescaped.
template <class Visit>
[[nodiscard, gnu::always_inline]] inline bool forEachField(simdjson::ondemand::object& object,
                                                           const Visit& visit) {
  for (auto member : object) {
    if (member.error() != simdjson::SUCCESS) return false;
    simdjson::ondemand::field& field = member.value_unsafe();
    if (!visit(field.escaped_key(), field.value())) return false;
  }
  return true;
}

template <class Visit>
[[nodiscard, gnu::always_inline]] inline bool forEachField(Value value, const Visit& visit) {
  if (firstCharacter(value) != '{') return skip(value);
  simdjson::ondemand::object object;
  return value.get_object().get(object) == simdjson::SUCCESS && forEachField(object, visit);
}

template <class Visit>
[[nodiscard, gnu::always_inline]] inline bool forEachItem(Value value, const Visit& visit) {
  if (firstCharacter(value) != '[') return skip(value);
  simdjson::ondemand::array array;
  if (value.get_array().get(array) != simdjson::SUCCESS) return false;
  for (auto item : array) {
    if (item.error() != simdjson::SUCCESS || !visit(item.value_unsafe())) return false;
  }
  return true;
}

// The text that `consume(value)` passes over.
template <class Consume>
[[nodiscard, gnu::always_inline]] inline bool capture(Value value, std::string_view& out,
                                                      const Consume& consume) {
  const std::string_view token = value.raw_json_token();
  if (!consume(value)) return false;
  if (token[0] != '[' && token[0] != '{') {
    out = trim(token);
    return true;
  }
  const char* next = nullptr;
  if (value.current_location().get(next) != simdjson::SUCCESS) return false;
  const char* const start = token.data();
  out = trim({start, static_cast<std::size_t>(next - start)});
  return true;
}

// Any value's JSON text.
[[nodiscard, gnu::always_inline]] inline bool readJson(Value value, std::string_view& out) {
  return capture(value, out, [](Value content) { return skip(content); });
}

// A string as written, escapes and all: cheaper, for words that are only compared.
[[nodiscard, gnu::always_inline]] inline bool readWord(Value value, std::string_view& out) {
  const std::string_view token = value.raw_json_token();
  if (*token.data() == '"') out = detail::unquote(token);
  return skip(value);
}

// A string, or a number's digits.
[[nodiscard, gnu::always_inline]] inline bool readText(Value value, std::string_view& out) {
  const std::string_view token = value.raw_json_token();
  const char first = *token.data();
  if (first == '"') return value.get_string(true).get(out) == simdjson::SUCCESS;
  if (isDigit(first) || first == '-') out = trim(token);
  return skip(value);
}

// Numbers may be written as strings or with exponents.
[[nodiscard, gnu::always_inline]] inline bool readInteger(Value value,
                                                          std::optional<std::int64_t>& out) {
  const char* first = value.raw_json_token().data();
  const bool negative = *first == '-';
  std::uint64_t number = 0;
  if (!detail::scanPlainNumber(first + (negative ? 1 : 0), number)) {
    return detail::readScaled(value, 0, out);
  }
  out = negative ? -static_cast<std::int64_t>(number) : static_cast<std::int64_t>(number);
  return true;
}

// A negative number is read as its two's complement.
[[nodiscard, gnu::always_inline]] inline bool readUnsigned(Value value,
                                                           std::optional<std::uint64_t>& out) {
  std::uint64_t number = 0;
  const char* const first = value.raw_json_token().data();
  if (!detail::scanPlainNumber(first, number)) {
    return detail::readUnsigned(value, out);
  }
  out = number;
  return true;
}

// Microseconds, exactly.
[[nodiscard, gnu::always_inline]] inline bool readMicros(Value value, std::optional<Nanos>& out) {
  const char* first = value.raw_json_token().data();
  std::uint64_t number = 0;
  const char* point = detail::scanDigits(first, number);
  const char* end = point;
  if (*point == '.') end = detail::scanDigits(point + 1, number);
  if (end == point) number *= 1000;
  const bool usual = point > first && point - first <= 16 && (end == point || end == point + 4);
  if (!usual || !detail::endsToken(*end) || number > INT64_MAX) {
    return detail::readScaled(value, 3, out);
  }
  out = static_cast<Nanos>(number);
  return true;
}

}  // namespace traceweld::json
