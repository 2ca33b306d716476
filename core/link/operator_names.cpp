#include "core/link/operator_names.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>

namespace traceweld {
namespace {

// What is left of a name after any version of Kineto has written it.
std::string rewritten(std::string_view name) {
  std::string result(name);
  std::erase(result, '\n');
  std::replace(result.begin(), result.end(), '"', '\'');
  std::replace(result.begin(), result.end(), '\\', '/');
  return result;
}

// Undoes the reading of a raw backslash as an escape.
std::string withBackslashes(std::string_view name) {
  constexpr std::string_view kEscaped = "\b\f\n\r\t\\";
  constexpr std::string_view kLetters = "bfnrt\\";
  std::string result;
  for (const char c : name) {
    const std::size_t escape = kEscaped.find(c);
    if (escape != std::string_view::npos) result += '\\';
    result += escape == std::string_view::npos ? c : kLetters[escape];
  }
  return result;
}

// Kineto writes "unknown" for such a name.
bool isBeyondAscii(std::string_view name) {
  return std::any_of(name.begin(), name.end(), [](char c) {
    return static_cast<std::uint8_t>(c) >= 0x7F || static_cast<std::uint8_t>(c) < 0x20;
  });
}

template <class IdType>
std::vector<bool> namesIn(const Column<IdType, StringId>& column, const StringPool& strings) {
  std::vector<bool> used(strings.size());
  for (const IdType id : column.ids()) {
    if (column[id]) used[column[id].index()] = true;
  }
  return used;
}

}  // namespace

OperatorNames::OperatorNames(RankTrace& trace) : kinetoName_(trace.strings.size()) {
  StringPool& strings = trace.strings;
  Column<NodeId, StringId>& hostNames = trace.host.nodes.name;
  const std::vector<bool> inKineto = namesIn(trace.device.ops.name, strings);
  const std::vector<bool> inHost = namesIn(hostNames, strings);

  std::map<std::string, StringId> kinetoOnly;
  for (const StringId name : IdRange<StringId>(inKineto.size())) {
    if (!inKineto[name.index()]) continue;
    kinetoName_[name.index()] = name;
    if (!inHost[name.index()]) kinetoOnly.emplace(rewritten(strings[name]), name);
  }
  const auto lookUp = [&](std::string_view name) {
    const std::string spelling = rewritten(name);
    const StringId same = strings.find(spelling);
    if (same && same.index() < inKineto.size() && inKineto[same.index()]) return same;
    const auto found = kinetoOnly.find(spelling);
    return found == kinetoOnly.end() ? StringId() : found->second;
  };

  std::map<StringId, StringId> restored;
  for (const StringId name : IdRange<StringId>(inHost.size())) {
    if (!inHost[name.index()] || inKineto[name.index()]) continue;
    StringId match = lookUp(strings[name]);
    if (!match) {
      const std::string raw = withBackslashes(strings[name]);
      match = lookUp(raw);
      if (match) restored[name] = strings.intern(raw);
    }
    kinetoName_[name.index()] = !match && isBeyondAscii(strings[name]) ? lookUp("unknown") : match;
  }

  if (restored.empty()) return;
  kinetoName_.resize(strings.size());
  for (const auto& [read, raw] : restored) kinetoName_[raw.index()] = kinetoName_[read.index()];
  for (const NodeId node : hostNames.ids()) {
    const auto found = restored.find(hostNames[node]);
    if (found != restored.end()) hostNames[node] = found->second;
  }
}

}  // namespace traceweld
