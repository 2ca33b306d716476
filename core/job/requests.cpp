#include "core/job/requests.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/catalog/file_names.h"
#include "core/input/limits.h"
#include "core/model/sort.h"
#include "core/readers/logs/cursor.h"
#include "core/replay/change.h"

namespace traceweld {
namespace {

constexpr std::uint64_t kBaseMemory = 32 * kMiB;
// A rank's tables take up to this share of its text; see docs/performance.md.
constexpr std::uint64_t kTextPerMemoryByte = 4;
constexpr std::uint64_t kLeastBytesWorthAWorker = 4 * kMiB;

std::vector<const FoundFile*> foundFiles(const TaskRequest& request) {
  std::vector<const FoundFile*> files;
  if (request.pair.host) files.push_back(&*request.pair.host);
  if (request.pair.device) files.push_back(&*request.pair.device);
  if (!request.file.name.empty()) {
    files.push_back(&request.file);
  }
  for (const FoundFile& file : request.files) files.push_back(&file);
  return files;
}

// Numbered files are one log only beside their unnumbered namesake, as ranks are numbered too.
std::vector<std::vector<FoundFile>> groupRotatedLogs(std::span<const FoundFile> logs) {
  std::map<std::string_view, std::size_t> places;
  std::vector<std::vector<FoundFile>> groups;
  for (const FoundFile& log : logs) {
    if (withoutRotation(log.path) == log.path && places.emplace(log.path, groups.size()).second)
      groups.push_back({log});
  }
  for (const FoundFile& log : logs) {
    const auto base = places.find(withoutRotation(log.path));
    const bool isNumbered =
        withoutRotation(log.path).size() + (log.path.ends_with(".gz") ? 3 : 0) < log.path.size();
    if (base != places.end() && isNumbered) {
      groups[base->second].push_back(log);
    } else if (base == places.end() || base->first.data() != log.path.data()) {
      groups.push_back({log});
    }
  }
  // A count grows with age, and a date falls.
  const auto age = [](const FoundFile& log) {
    const std::string_view suffix =
        std::string_view(log.path).substr(withoutRotation(log.path).size());
    const std::string_view number = suffix.substr(0, suffix.find(".gz"));
    return std::tuple(
        number.empty(),
        number.size() > 5 ? 0 : -Cursor(number.substr(!number.empty())).integer().orZero(), number);
  };
  for (std::vector<FoundFile>& pieces : groups) {
    stableSort(pieces.begin(), pieces.end(),
               [&](const FoundFile& a, const FoundFile& b) { return age(a) < age(b); });
  }
  return groups;
}

}  // namespace

std::vector<TaskRequest> tailRequests(std::span<const ScanResult> scans) {
  std::vector<TaskRequest> requests;
  bool hasHostTrace = false;
  for (const ScanResult& scan : scans) {
    for (const FoundFile& file : scan.files) {
      hasHostTrace = hasHostTrace || file.kind == FileKind::kHostTrace;
      if (file.mayEndWithRank) requests.push_back({.kind = TaskKind::kTail, .file = file});
    }
  }
  if (!hasHostTrace) requests.clear();
  return requests;
}

std::vector<TaskRequest> comparisonRequests(std::span<const FileList> suspects) {
  std::vector<TaskRequest> requests;
  for (const FileList& group : suspects) {
    requests.push_back({.kind = TaskKind::kCompare});
    for (const FoundFile* file : group) requests.back().files.push_back(*file);
  }
  return requests;
}

std::vector<TaskRequest> readingRequests(const Pairing& pairing, const JobOptions& options) {
  // Options that a task does not use are left out, so that changing them reads nothing again.
  const JobOptions forRanks{.link = options.link,
                            .timing = {.collectivePatterns = options.timing.collectivePatterns},
                            .checkpoints = {.spanPatterns = options.checkpoints.spanPatterns},
                            .whatIf = changesThatNeedTraces(options.whatIf),
                            .peaks = options.peaks,
                            .redact = options.redact};
  const JobOptions forLogs{.checkpoints = {.logPatterns = options.checkpoints.logPatterns}};
  std::vector<TaskRequest> requests;
  for (const TracePair& pair : pairing.pairs) {
    requests.push_back({.kind = TaskKind::kRank, .pair = pair, .options = forRanks});
  }
  for (std::vector<FoundFile>& pieces : groupRotatedLogs(pairing.logs)) {
    requests.push_back({.kind = TaskKind::kLog, .files = std::move(pieces), .options = forLogs});
  }
  for (const FoundFile& trace : pairing.composerTraces) {
    requests.push_back({.kind = TaskKind::kComposer, .file = trace});
  }
  return requests;
}

Task describeTask(const TaskRequest& request) {
  Task task{.kind = request.kind,
            .request = encode(request),
            .files = filesOf(request),
            .memoryBytes = kBaseMemory};
  if (request.kind == TaskKind::kScan) {
    task.inputs = {request.inputIndex};
    task.readBytes = std::min<std::uint64_t>(request.input.size, kMiB);
  }
  for (const FoundFile* file : foundFiles(request)) {
    task.inputs.push_back(file->input);
    task.readBytes += file->storedBytes;
    if (request.kind == TaskKind::kRank)
      task.memoryBytes += file->estimatedBytes / kTextPerMemoryByte;
  }
  const auto& [host, device] = std::tie(request.pair.host, request.pair.device);
  task.isWorthSplitting =
      host && device &&
      std::min(host->estimatedBytes, device->estimatedBytes) >= kLeastBytesWorthAWorker;
  stableSort(task.inputs.begin(), task.inputs.end());
  task.inputs.erase(std::unique(task.inputs.begin(), task.inputs.end()), task.inputs.end());
  return task;
}

std::vector<std::string> filesOf(const TaskRequest& request) {
  if (request.kind == TaskKind::kScan) return {request.input.name};
  std::vector<std::string> names;
  for (const FoundFile* file : foundFiles(request)) names.push_back(file->name);
  return names;
}

TaskResult failure(const std::vector<std::string>& files, Code code, const Sentence& detail) {
  TaskResult result;
  for (const std::string& file : files) result.diagnostics.add(code, file, detail);
  return result;
}

}  // namespace traceweld
