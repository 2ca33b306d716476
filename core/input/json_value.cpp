#include "core/input/json_value.h"

#include "core/model/diagnostics.h"
#include "core/model/json_text.h"

namespace traceweld::json::detail {
namespace {

std::string_view numberText(Value value) {
  const std::string_view token = value.raw_json_token();
  return trim(*token.data() == '"' ? unquote(token) : token);
}

}  // namespace

[[gnu::flatten, gnu::noinline]] bool skipContainer(Value& value, int depth) {
  if (depth >= kMaxDepth) throw InputError(Code::kNestingTooDeep, "");
  if (firstCharacter(value) == '[') {
    return forEachItem(value, [&](Value item) { return skip(item, depth + 1); });
  }
  return forEachField(value, [&](std::string_view, Value item) { return skip(item, depth + 1); });
}

bool isLiteral(std::string_view token) { return isJsonLiteral(trim(token)); }

bool readScaled(Value& value, int scale, std::optional<std::int64_t>& out) {
  if (const std::optional<std::int64_t> number = parseScaled(numberText(value), scale)) {
    out = number;
  }
  return skip(value);
}

bool readUnsigned(Value& value, std::optional<std::uint64_t>& out) {
  const std::string_view text = numberText(value);
  if (const std::optional<std::uint64_t> number = parseInteger<std::uint64_t>(text)) {
    out = number;
  } else if (const std::optional<std::int64_t> other = parseScaled(text, 0)) {
    out = static_cast<std::uint64_t>(*other);
  }
  return skip(value);
}

}  // namespace traceweld::json::detail
