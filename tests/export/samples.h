#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/export/export.h"
#include "tests/support/traces.h"

namespace traceweld::testing {

std::string drain(ExportStream& stream);

// A small pair of traces. Times are microseconds.
class SampleRank {
 public:
  static constexpr int kMainThread = 2;  // the id of its thread node
  static constexpr int kSecondThread = 3;

  // `args` are more members of the Kineto event's args, each after a comma.
  SampleRank& op(int id, std::string_view name, int parent, int start, int duration,
                 std::string_view args = {});
  // With its launch call, which lasts 1 us on the main thread.
  SampleRank& kernel(std::string_view name, int launch, int stream, int start, int duration,
                     std::string_view args = {});
  SampleRank& call(std::string_view name, int start, int duration);
  SampleRank& event(std::string_view json);

  std::string hostJson(bool withRoots = true) const;
  std::string deviceJson(int rank = 0) const;
  LinkedRank link(int rank = 0) const { return linkText(hostJson(), deviceJson(rank)); }

 private:
  std::string nodes_;
  std::string events_;
  std::map<int, int> threadOf_{{kMainThread, 1}, {kSecondThread, 2}};
  int correlation_ = 0;
};

// Exports one linked rank, whose groups file lists group 7.
std::string exportRank(const LinkedRank& rank, ExportFormat format, Diagnostics& diagnostics);

struct DecodedNode {
  std::uint64_t id = 0;
  std::string name;
  int type = 0;
  std::vector<std::uint64_t> dependencies;  // of both kinds
  std::int64_t start = 0;
  std::int64_t duration = 0;
  std::map<std::string, std::string> attributes;  // integers and strings, as text
};

class DecodedEt {
 public:
  explicit DecodedEt(std::string_view bytes);

  const DecodedNode& named(std::string_view name) const;
  // When each node ends if it starts as soon as its dependencies have ended. Throws unless every
  // dependency comes earlier in the file.
  std::map<std::uint64_t, std::int64_t> schedule() const;
  std::int64_t scheduledLength() const;

  std::vector<DecodedNode> nodes;
};

}  // namespace traceweld::testing
