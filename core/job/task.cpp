#include "core/job/task.h"

#include <new>
#include <utility>

#include "core/input/limits.h"
#include "core/input/text_reader.h"
#include "core/job/protocol.h"
#include "core/job/rank_task.h"
#include "core/job/requests.h"
#include "core/model/text.h"
#include "core/readers/logs/log_reader.h"

namespace traceweld {
namespace {

std::string keyOf(const TracePair& pair) {
  return concat(pair.host ? pair.host->name : "", '\0', pair.device ? pair.device->name : "");
}

TaskResult readLog(const TaskRequest& request, InputOpener& opener, SpareCore spare) {
  TaskResult result;
  std::vector<std::string> names = filesOf(request);
  const auto reader = makeLogReader(std::move(names), request.files.back().named,
                                    request.options.checkpoints.logPatterns,
                                    result.logs.emplace_back(), result.diagnostics);
  for (const FoundFile& file : request.files)
    readFile(file, opener, *reader, result.diagnostics, spare);
  return result;
}

TaskResult readComposerTrace(const FoundFile& file, InputOpener& opener) {
  TaskResult result;
  readFile(file, opener, *makeComposerReader(file.name, result.composerRanks, result.diagnostics),
           result.diagnostics);
  return result;
}

std::string unpack(const FoundFile& file, InputOpener& opener) {
  constexpr std::size_t kMaxReportBytes = 256 * kMiB;
  TextReader reader(opener.open(file.input), file.layers);
  std::string text;
  for (std::string_view chunk = reader.next(); !chunk.empty() && text.size() < kMaxReportBytes;
       chunk = reader.next()) {
    text += chunk;
  }
  return text;
}

}  // namespace

TaskResult TaskRunner::perform(const TaskRequest& request) {
  switch (request.kind) {
    case TaskKind::kScan:
      return {.scan = scanInput(request.inputIndex, request.input, opener_)};
    case TaskKind::kTail:
      return {.head = readLateFacts(request.file, opener_)};
    case TaskKind::kCompare:
      return {.likenesses = compareContents(request.files, opener_)};
    case TaskKind::kLog:
      return readLog(request, opener_, spare_);
    case TaskKind::kComposer:
      return readComposerTrace(request.file, opener_);
    case TaskKind::kRank:
    case TaskKind::kUnpack:
      break;
  }
  kept_.reset();
  Halves halves = readAhead_ ? std::move(*std::exchange(readAhead_, {}))
                             : readHalves(request.pair, opener_, purposeOf(request), spare_);
  RankOutcome outcome = analyzeRank(request.pair, std::move(halves), request.options,
                                    keep_ ? ReadFor::kExport : ReadFor::kAnalysis, spare_);
  if (keep_) {
    kept_ = std::move(outcome.trace);
    keptKey_ = keyOf(request.pair);
  }
  return {.ranks = std::move(outcome.ranks), .diagnostics = std::move(outcome.diagnostics)};
}

// Aliases are given before any export, so all text must be met.
ReadFor TaskRunner::purposeOf(const TaskRequest& request) const {
  return keep_ || request.options.redact ? ReadFor::kExport : ReadFor::kAnalysis;
}

std::string TaskRunner::readHost(std::string_view request) {
  const auto decoded = decode<TaskRequest>(request);
  return encode(readHostHalf(decoded.pair, opener_, purposeOf(decoded)));
}

void TaskRunner::readDevice(std::string_view request) {
  readAhead_ = std::make_shared<Halves>();
  readAhead_->device = readDeviceHalf(decode<TaskRequest>(request).pair, opener_);
}

void TaskRunner::takeHost(std::string_view bytes) {
  readAhead_->host = decode<Half<HostTrace>>(bytes);
}

std::string TaskRunner::run(std::string_view request) {
  const auto decoded = decode<TaskRequest>(request);
  if (decoded.kind == TaskKind::kUnpack) return unpack(decoded.file, opener_);
  try {
    return encode(perform(decoded));
  } catch (const InputError& error) {
    return encode(failure(filesOf(decoded), error.code(), error.detail()));
  } catch (const std::bad_alloc&) {
    return encode(failure(filesOf(decoded), Code::kOutOfMemory, ""));
  }
}

std::unique_ptr<ExportStream> TaskRunner::openExport(std::string_view request,
                                                     Diagnostics& diagnostics) {
  auto decoded = decode<ExportRequest>(request);
  RankLoader loader = [this, link = decoded.link](const TracePair& pair) {
    if (kept_ && keptKey_ == keyOf(pair)) return kept_;
    return loadRank(pair, readHalves(pair, opener_, ReadFor::kExport, spare_), link);
  };
  exportRedactor_ = decoded.plan.redactor();
  return traceweld::openExport(std::move(decoded.plan), std::move(loader), diagnostics);
}

}  // namespace traceweld
