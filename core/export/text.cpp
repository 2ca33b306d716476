#include "core/export/text.h"

#include <algorithm>

#include "core/model/text.h"

namespace traceweld {

std::string_view categoryName(DeviceOpKind kind) {
  if (kind == DeviceOpKind::kKernel) return "kernel";
  return kind == DeviceOpKind::kCopy ? "gpu_memcpy" : "gpu_memset";
}

std::string_view asUtf8(std::string_view text, std::string& scratch) {
  unsigned bits = 0;
  for (const char c : text) bits |= static_cast<unsigned char>(c);
  if (bits < 0x80) return text;
  scratch.clear();
  while (!text.empty()) {
    const std::size_t length = utf8CharacterLength(text);
    scratch += length == 0 ? "\xEF\xBF\xBD" : text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return scratch;
}

}  // namespace traceweld
