#include "core/readers/attrs_cache.h"

#include <functional>

#include "core/model/text.h"
#include "core/readers/host_node.h"

namespace traceweld {
namespace {

constexpr std::size_t kMaxBytes = std::size_t{2} * 1024 * 1024;
constexpr std::size_t kMaxDigits = 18;

struct Number {
  std::string_view token;
  std::int64_t value = 0;
};

// Takes a plain, valid JSON integer from the front of the text.
std::optional<Number> takeNumber(std::string_view& text) {
  const std::size_t first = text.starts_with('-') ? 1 : 0;
  std::size_t end = first;
  std::int64_t value = 0;
  for (; end < text.size() && end - first < kMaxDigits && isDigit(text[end]); ++end) {
    value = value * 10 + (text[end] - '0');
  }
  const bool plain = end > first && end < text.size() && (text[first] != '0' || end == first + 1) &&
                     (text[end] == '}' || text[end] == ',' || isSpace(text[end]));
  if (!plain) return std::nullopt;
  const Number number{.token = text.substr(0, end), .value = first == 0 ? value : -value};
  text.remove_prefix(end);
  return number;
}

}  // namespace

bool AttrsCache::recognise(HostNode& node) const {
  if (threads_.empty()) return false;
  std::string_view rest = node.attrs;
  std::array<Number, 3> numbers;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (!rest.starts_with(layout_.leads[i])) return false;
    rest.remove_prefix(layout_.leads[i].size());
    const std::optional<Number> number = takeNumber(rest);
    if (!number) return false;
    numbers[i] = *number;
  }
  const StringId tail = tails_.find(rest);
  if (!tail) return false;
  node.recordFunctionToken = numbers[0].token;
  node.recordFunctionId = static_cast<std::uint64_t>(numbers[0].value);
  node.forwardParentToken = numbers[1].token;
  node.forwardParent = static_cast<std::uint64_t>(numbers[1].value);
  node.sequenceToken = numbers[2].token;
  node.sequence = numbers[2].value;
  node.thread = threads_[tail.index()];
  return true;
}

void AttrsCache::learn(const HostNode& node) {
  if (node.collective) return;
  const std::less<> before;
  Layout layout;
  std::string_view rest = node.attrs;
  std::size_t i = 0;
  for (const std::string_view token :
       {node.recordFunctionToken, node.forwardParentToken, node.sequenceToken}) {
    if (before(token.data(), rest.data()) || !before(token.data(), rest.data() + rest.size()))
      return;
    std::string& lead = layout.leads[i++];
    lead = rest.substr(0, static_cast<std::size_t>(token.data() - rest.data()));
    rest.remove_prefix(lead.size());
    if (!takeNumber(rest)) return;
  }
  if (bytes_ > kMaxBytes) *this = {};
  if (threads_.empty()) layout_ = layout;
  if (layout != layout_) return;
  if (tails_.intern(rest).index() == threads_.size()) {
    threads_.push_back(node.thread);
    bytes_ += rest.size();
  }
}

}  // namespace traceweld
