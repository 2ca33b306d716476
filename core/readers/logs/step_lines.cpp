#include "core/readers/logs/step_lines.h"

#include <algorithm>

#include "core/model/text.h"

namespace traceweld {

std::string_view StepLines::latest(const Message& message, std::string_view phrase, Test accepts) {
  Search& search = searches_[phrase];
  const std::uint64_t from = std::min(std::max(search.offset, jobOffset_), message.offset);
  search.offset = message.offset;
  std::string_view unseen = message.earlier;
  if (message.offset - from > unseen.size()) {
    search.line.clear();
  } else {
    unseen.remove_prefix(unseen.size() - static_cast<std::size_t>(message.offset - from));
  }
  std::string storage;
  while (!unseen.empty()) {
    const std::string_view raw = takeLastLine(unseen);
    if (!contains(raw, phrase)) continue;
    const std::string_view line = withoutColours(raw, storage);
    if (accepts == nullptr || accepts(line)) return search.line = line;
  }
  return search.line;
}

void StepLines::forget(const Message& message) {
  searches_.clear();
  jobOffset_ = message.offset;
}

}  // namespace traceweld
