#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/export/export.h"
#include "core/input/byte_source.h"
#include "core/input/spare_core.h"
#include "core/model/diagnostics.h"
#include "core/readers/trace_readers.h"

namespace traceweld {

struct Halves;
struct TaskRequest;
struct TaskResult;

enum class TaskKind : std::uint8_t { kScan, kRank, kLog, kComposer, kCompare, kUnpack, kTail };

// Whether it comes before pairing.
inline bool findsFiles(TaskKind kind) {
  return kind == TaskKind::kScan || kind == TaskKind::kTail || kind == TaskKind::kCompare;
}

// Work that any thread, worker or process can do, given the request and the inputs.
struct Task {
  std::uint32_t id = 0;
  TaskKind kind{};
  std::string request;                // opaque bytes for TaskRunner::run
  std::vector<std::uint32_t> inputs;  // those it opens
  std::vector<std::string> files;     // their names in the report
  std::uint64_t readBytes = 0;        // about what it will read from its ByteSources
  std::uint64_t memoryBytes = 0;      // about what it needs at most
  bool isWorthSplitting = false;      // a large pair; see TaskRunner::readHost
};

// The worker's side of a job. A shell learns of progress from the reads of its ByteSources.
class TaskRunner {
 public:
  explicit TaskRunner(InputOpener& opener) : opener_(opener) {}

  // Returns opaque bytes for Job::complete. Bad input and lack of memory are part of the result.
  std::string run(std::string_view request);

  // Workers that share no memory can split a pair: one calls readHost, while the other calls
  // readDevice, and then takeHost with the first one's bytes. Its next run() reads nothing.
  std::string readHost(std::string_view request);
  void readDevice(std::string_view request);
  void takeHost(std::string_view bytes);

  // For the tasks and exports from now on. The opener is then called from two threads.
  void use(SpareCore spare) { spare_ = spare; }

  // From now on, holds on to the last rank read, so that exporting it needs no second reading.
  void keepLastRank() { keep_ = true; }

  // The request is from Job::exportRequest. The runner and `diagnostics` must outlive the stream.
  std::unique_ptr<ExportStream> openExport(std::string_view request, Diagnostics& diagnostics);
  // For the warnings of the export that was opened last.
  const Redactor& exportRedactor() const { return exportRedactor_; }

 private:
  TaskResult perform(const TaskRequest& request);
  ReadFor purposeOf(const TaskRequest& request) const;

  InputOpener& opener_;
  SpareCore spare_;
  std::shared_ptr<Halves> readAhead_;
  Redactor exportRedactor_;
  bool keep_ = false;
  std::string keptKey_;
  std::shared_ptr<const RankTrace> kept_;
};

}  // namespace traceweld
