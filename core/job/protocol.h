#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/catalog/scan.h"
#include "core/export/export.h"
#include "core/job/halves.h"
#include "core/job/options.h"
#include "core/job/task.h"
#include "core/timing/rank_result.h"

// What passes between a job's coordinator and its workers, and between shards. The bytes are
// meant only for the same release.
namespace traceweld {

// Only the parts that its kind needs are set, so equal requests have equal results.
struct TaskRequest {
  TaskKind kind{};
  std::uint32_t inputIndex = 0;
  Input input;
  TracePair pair;
  FoundFile file;
  std::vector<FoundFile> files;  // suspected copies, or the pieces of a log from the oldest on
  JobOptions options;
};

struct TaskResult {
  ScanResult scan;
  std::optional<TraceHead> head;
  std::vector<Likeness> likenesses;
  std::vector<RankResult> ranks;  // two, where a pair was refused and each half read alone
  std::vector<LogSummary> logs;
  std::vector<ComposerSummary> composerRanks;
  Diagnostics diagnostics;  // those that belong to no rank
};

struct ExportRequest {
  ExportPlan plan;
  LinkOptions link;
};

struct Shard {
  std::uint32_t index = 0;
  std::uint32_t count = 0;
  JobOptions options;
  Pairing pairing;
  std::vector<std::string> results;  // encoded TaskResults of its share, in order
};

// Defined for the types above, in one file, so that each is compiled once.
template <class Message>
std::string encode(const Message& message);
template <class Message>
Message decode(std::string_view bytes);

}  // namespace traceweld
