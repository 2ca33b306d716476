#include "core/readers/logs/origin.h"

#include <optional>

#include "core/model/hash.h"
#include "core/model/text.h"
#include "core/readers/logs/clock.h"
#include "core/readers/logs/cursor.h"

namespace traceweld {
namespace {

class LabelReader {
 public:
  // "12: " from srun, or "node-3: " from pdsh.
  void readLeading(std::string_view prefix) {
    const std::optional<FoundClock> clock = findClock(prefix.substr(0, 40));
    Cursor cursor(prefix.substr(clock && clock->begin == 0 ? clock->end : 0));
    std::string_view label = cursor.word();
    if (!label.ends_with(':')) return;
    label.remove_suffix(1);
    if (const Maybe task = parseInteger<std::int64_t>(label); task >= 0) {
      addNumber(label, task);
    } else if (label.find_first_of("[]():%|") == std::string_view::npos &&
               label.find_first_of("0123456789") != std::string_view::npos) {
      addHost(label);
    }
  }

  void readBracket(std::string_view label, std::string_view following) {
    const Maybe number = trailingInteger(label);
    const std::string_view name = withoutTrailing(label, "0123456789");
    if (label.starts_with("pod/")) {
      addHost(Cursor(label.substr(4)).before("/"));
    } else if (!number) {
      return;
    } else if (following.starts_with("<std") || name.empty() || name.ends_with(" rank:") ||
               name == "Rank " || name == "rank " || name == "rank: " || name == "RANK " ||
               name == "process=") {
      mix(label.substr(name.size()));
      global_ = number;
    } else if (following.starts_with(':') && name.find_first_of(" :|") == std::string_view::npos) {
      addNumber(label, number);
    }
  }

  // "(Worker pid=12, ip=10.0.0.1)" from Ray and SkyPilot.
  void readParenthesis(std::string_view label) {
    if (!contains(label, "pid=")) return;
    mix(label);
    const std::string_view address = Cursor(label).after("ip=").before(",");
    if (!address.empty()) origin_.host = address;
  }

  Origin finish() {
    origin_.rankIsGlobal = static_cast<bool>(global_);
    // A local rank within a task or a host does not tell the global one.
    origin_.rank = global_.orElse(labels_ == 1 ? number_ : Maybe());
    return origin_;
  }

 private:
  void mix(std::string_view label) {
    origin_.stream = static_cast<std::uint32_t>(mixHash(origin_.stream, hashBytes(label)));
  }
  void addNumber(std::string_view label, Maybe number) {
    // A launcher's label can land twice in one line.
    if (label == latest_) return;
    latest_ = label;
    mix(label);
    number_ = number;
    ++labels_;
  }
  void addHost(std::string_view host) {
    mix(host);
    origin_.host = host;
    ++labels_;
  }

  Origin origin_;
  Maybe global_;
  Maybe number_;
  std::string_view latest_;
  int labels_ = 0;
};

}  // namespace

Origin originOfPrefix(std::string_view prefix) {
  LabelReader reader;
  reader.readLeading(prefix);
  std::size_t bracket = std::string_view::npos;
  std::size_t parenthesis = std::string_view::npos;
  for (std::size_t at = 0; at < prefix.size(); ++at) {
    const char c = prefix[at];
    if (c == '[') bracket = at;
    if (c == '(') parenthesis = at;
    if (c == ']' && bracket < at) {
      reader.readBracket(prefix.substr(bracket + 1, at - bracket - 1), prefix.substr(at + 1));
      bracket = std::string_view::npos;
    }
    if (c == ')' && parenthesis < at) {
      reader.readParenthesis(prefix.substr(parenthesis + 1, at - parenthesis - 1));
      parenthesis = std::string_view::npos;
    }
  }
  return reader.finish();
}

Origin originOfFile(std::string_view file) {
  const std::string_view name = file.substr(file.rfind('/') + 1);
  Origin origin;
  for (std::size_t at = name.find("rank"); at != std::string_view::npos && !origin.rank;
       at = name.find("rank", at + 1)) {
    const std::string_view lead = withoutTrailing(name.substr(0, at), "-_");
    if (lead.ends_with("local") || lead.ends_with("node") || lead.ends_with("lora")) continue;
    Cursor number(name.substr(at + 4));
    if (!number.skip("-") && !number.skip("_")) number.skip(".");
    origin.rank = number.integer();
  }
  origin.rankIsGlobal = static_cast<bool>(origin.rank);
  const Maybe localRank = Cursor(name).after("localrank-").integer();
  if (localRank && localRank <= origin.rank) {
    origin.host = concat("node of rank ", *origin.rank - *localRank);
  }
  return origin;
}

}  // namespace traceweld
