#include "core/job/job.h"

#include <algorithm>
#include <optional>
#include <set>
#include <stdexcept>
#include <utility>

#include "core/job/changes.h"
#include "core/job/inputs.h"
#include "core/job/job_aliases.h"
#include "core/job/requests.h"
#include "core/job/shards.h"
#include "core/job/task_board.h"
#include "core/model/hash.h"
#include "core/replay/change.h"

namespace traceweld {

struct Job::State {
  JobOptions options;
  JobInputs inputs;
  TaskBoard board;
  // The rounds. Each is planned once the one before it is back.
  TaskIds scans;
  TaskIds tails;
  TaskIds comparisons;
  TaskIds readings;
  std::optional<Pairing> pairing;
  std::vector<JobFile> files;
  std::uint32_t shardIndex = 0;
  std::uint32_t shardCount = 1;
  ShardSet shards;
  std::shared_ptr<const JobResult> result;

  void forgetPlan() {
    pairing.reset();
    result.reset();
  }

  // The round that is due.
  const TaskIds& plan() {
    // New inputs first, then the earlier ones that they may replace.
    do {
      if (!board.allBack(scans)) return scans;
      scans.clear();
      for (const std::uint32_t index : inputs.takeUnscanned()) {
        scans.push_back(
            board.post({.kind = TaskKind::kScan, .inputIndex = index, .input = inputs[index]}));
      }
    } while (!scans.empty());
    while (!pairing) {
      tails = board.want(tailRequests(inputs.scans()));
      if (!board.allBack(tails)) return tails;
      inputs.takePlainTextsAsLogs(!options.checkpoints.logPatterns.empty());
      const std::vector<FileList> suspects = suspectCopies(inputs.scans());
      comparisons = board.want(comparisonRequests(suspects));
      if (!board.allBack(comparisons)) return comparisons;
      Copies copies;
      for (std::size_t i = 0; i < suspects.size(); ++i) {
        copies.add(suspects[i], decode<TaskResult>(*board[comparisons[i]].result).likenesses);
      }
      if (!inputs.dropSuperseded(copies)) planReadings(copies);
    }
    return readings;
  }

  Pairing pair(const FileCatalog& catalog) const {
    Pairing paired = pairFiles(inputs.scans(), catalog, options.pairs);
    paired.diagnostics.append(inputs.unreadable());
    return paired;
  }

  void planReadings(const Copies& copies) {
    const FileCatalog catalog(inputs.scans(), copies);
    pairing = pair(catalog);
    for (const std::uint32_t id : comparisons) {
      pairing->diagnostics.append(decode<TaskResult>(*board[id].result).diagnostics);
    }
    files = inputs.list(catalog);
    std::vector<TaskRequest> requests;
    std::size_t place = 0;
    for (TaskRequest& request : readingRequests(*pairing, options)) {
      if (isInShard(place++, shardIndex, shardCount)) requests.push_back(std::move(request));
    }
    readings = board.want(requests);
    TaskIds needed = readings;
    needed.insert(needed.end(), comparisons.begin(), comparisons.end());
    board.keepOnly(std::move(needed));
    retryWhatWasGivenAgain(copies);
    inputs.settle();
    result.reset();
  }

  // A file that is loaded again under another name is a copy, and the original is what is read.
  void retryWhatWasGivenAgain(const Copies& copies) {
    const FileList all = sortedFiles(inputs.scans());
    std::set<const FoundFile*> newContents;
    for (const FoundFile* file : all) {
      if (inputs.isNew(file->input)) newContents.insert(copies.wholeOf(*file));
    }
    std::set<std::uint32_t> givenAgain;
    for (const FoundFile* file : all) {
      if (newContents.contains(copies.wholeOf(*file))) givenAgain.insert(file->input);
    }
    for (const std::uint32_t id : readings) {
      TaskBoard::Entry& entry = board[id];
      const bool isWanted =
          std::any_of(entry.task.inputs.begin(), entry.task.inputs.end(),
                      [&](std::uint32_t input) { return givenAgain.contains(input); });
      if (entry.givenUp && isWanted) entry = {.task = std::move(entry.task)};
    }
  }

  // Only the options that no task reads can still be changed when shards are merged.
  JobResult mergeShards() const {
    JobOptions merged = shards.options();
    merged.timing.correctClocks = merged.timing.correctClocks && options.timing.correctClocks;
    if (options.checkpoints.mtbfHours) merged.checkpoints.mtbfHours = options.checkpoints.mtbfHours;
    merged.redact = options.redact;
    merged.whatIf = shards.changesWith(options.whatIf);
    return assembleResult(shards.pairing(), shards.results(), merged, true);
  }

  JobResult assemble() const {
    if (!shards.empty()) return mergeShards();
    std::vector<TaskResult> results;
    for (const std::uint32_t id : readings) {
      if (board[id].result) results.push_back(decode<TaskResult>(*board[id].result));
    }
    return assembleResult(pairing ? *pairing : pair(FileCatalog(inputs.scans(), {})),
                          std::move(results), options, pairing && board.allBack(readings));
  }

  void finish(std::uint32_t id, std::string bytes) {
    board[id].result = std::make_shared<const std::string>(std::move(bytes));
    result.reset();
  }

  void giveUp(std::uint32_t id, Code code, const Sentence& detail) {
    const Task& task = board[id].task;
    // New files that may be copies must not unsettle the pairs that were read before.
    if (task.kind == TaskKind::kScan || (findsFiles(task.kind) && code == Code::kCancelled)) {
      for (const std::uint32_t input : task.inputs) inputs.giveUp(input, code, detail);
    }
    board[id].givenUp = true;
    finish(id, encode(failure(task.files, code, detail)));
  }
};

Job::Job() : state_(std::make_unique<State>()) {}

Job::~Job() = default;

Job::Job(const Job& other) : state_(std::make_unique<State>(*other.state_)) {}

Job& Job::operator=(const Job& other) {
  if (this != &other) *state_ = *other.state_;
  return *this;
}

std::uint32_t Job::addInput(Input input) {
  state_->forgetPlan();
  return state_->inputs.add(std::move(input));
}

void Job::addUnreadable(std::string_view name, std::string_view reason) {
  state_->inputs.addUnreadable(name, reason);
  state_->forgetPlan();
}

void Job::removeFile(std::string_view id) {
  state_->inputs.remove(id);
  state_->forgetPlan();
}

void Job::setOptions(JobOptions options) {
  const std::string problem = checkCheckpointOptions(options.checkpoints);
  if (!problem.empty()) throw std::invalid_argument(problem);
  checkChanges(options.whatIf);
  const bool answered =
      state_->result && state_->pairing && state_->board.allBack(state_->readings);
  const bool asksOnly = answered && differInSummaryChangesOnly(state_->options, options);
  state_->options = std::move(options);
  if (asksOnly) {
    const auto result = std::make_shared<JobResult>(*state_->result);
    answerChanges(*result, state_->options, true);
    state_->result = result;
    return;
  }
  state_->forgetPlan();
}

std::vector<Task> Job::takeTasks() { return state_->board.take(state_->plan()); }

void Job::complete(std::uint32_t task, std::string_view result) {
  if (const Task& done = state_->board[task].task; done.kind == TaskKind::kScan) {
    auto outcome = decode<TaskResult>(result);
    if (const auto& problems = outcome.diagnostics.entries(); !problems.empty()) {
      return state_->giveUp(task, problems[0].code, problems[0].example);
    }
    state_->inputs.setScan(done.inputs[0], std::move(outcome.scan), hashBytes(result));
    result = {};
  } else if (done.kind == TaskKind::kTail) {
    // Where it failed, reading the file will say why.
    if (const std::optional<TraceHead> head = decode<TaskResult>(result).head) {
      state_->inputs.setLateFacts(decode<TaskRequest>(done.request).file, *head);
    }
  }
  state_->finish(task, std::string(result));
}

void Job::fail(std::uint32_t task, bool outOfMemory, std::string_view reason) {
  state_->giveUp(task, outOfMemory ? Code::kOutOfMemory : Code::kWorkerFailed,
                 Sentence("{}", Quoted{reason}));
}

void Job::cancel(std::uint32_t task) { state_->giveUp(task, Code::kCancelled, ""); }

const JobResult& Job::result() {
  if (!state_->result) state_->result = std::make_shared<const JobResult>(state_->assemble());
  return *state_->result;
}

std::vector<JobFile> Job::files() {
  std::vector<JobFile> files = state_->files;
  markUsedFiles(files, result());
  return files;
}

Task Job::unpackingTask(std::string_view id) const {
  const std::optional<FoundFile> report = state_->inputs.savedReport(id);
  if (!report) throw std::invalid_argument("The job has no such saved report.");
  return describeTask({.kind = TaskKind::kUnpack, .file = *report});
}

std::vector<std::uint32_t> Job::inputs() const { return state_->inputs.present(); }

std::string Job::exportRequest(const ExportPlan& plan) const {
  ExportRequest request{.plan = plan, .link = state_->options.link};
  request.plan.collectivePatterns = state_->options.timing.collectivePatterns;
  if (state_->options.redact) {
    if (!state_->result) throw std::invalid_argument("The job has changed since that plan.");
    request.plan.aliases = aliasesFor(*state_->result, plan);
  }
  return encode(request);
}

void Job::limitToShard(std::uint32_t index, std::uint32_t count) {
  if (index >= count) throw std::invalid_argument("a shard's index must be below their number");
  state_->shardIndex = index;
  state_->shardCount = count;
  state_->forgetPlan();
}

std::string Job::saveShard() const {
  Shard shard{.index = state_->shardIndex,
              .count = state_->shardCount,
              .options = state_->options,
              .pairing = state_->pairing.value()};
  for (const std::uint32_t id : state_->readings) {
    shard.results.push_back(*state_->board[id].result);
  }
  return shardFile(shard);
}

void Job::addShard(std::string_view name, std::string_view bytes) {
  state_->shards.add(name, bytes);
  state_->result.reset();
}

void Job::checkShardsComplete() const { state_->shards.checkComplete(); }

}  // namespace traceweld
