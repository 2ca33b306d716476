#include "core/model/host_trace.h"

#include "core/model/text.h"

namespace traceweld {

void HostTrace::appendAttrs(std::string& out, NodeId node) const {
  std::string_view pattern = text.strings[text.attrsPattern[node]];
  // PyTorch writes the three marked values first, so the long tail is copied in one piece.
  for (int marks = 0; marks < 3; ++marks) {
    std::size_t at = 0;
    while (at < pattern.size() && static_cast<unsigned char>(pattern[at]) >= ' ') ++at;
    if (at == pattern.size()) break;
    out += pattern.substr(0, at);
    if (pattern[at] == HostText::kRecordFunctionMark) append(out, nodes.recordFunctionId[node]);
    if (pattern[at] == HostText::kForwardParentMark) append(out, text.forwardParent[node]);
    if (pattern[at] == HostText::kSequenceMark) append(out, nodes.sequence[node]);
    pattern.remove_prefix(at + 1);
  }
  out += pattern;
}

std::uint32_t shapeHash(std::string_view shapesJson) {
  std::uint32_t hash = 0;
  bool inNumber = false;
  for (const char c : shapesJson) {
    const bool digit = isDigit(c);
    if (digit) hash = hash * (inNumber ? 31U : 0x01000193U) + static_cast<std::uint32_t>(c);
    inNumber = digit;
  }
  return hash;
}

}  // namespace traceweld
