#include "core/job/job.h"

#include <algorithm>
#include <map>
#include <optional>
#include <stdexcept>
#include <utility>

#include "core/job/assemble.h"
#include "core/job/requests.h"
#include "core/job/shards.h"

namespace traceweld {
namespace {

struct Work {
  Task task;
  bool taken = false;
  std::optional<std::string> result;  // encoded
};

}  // namespace

struct Job::State {
  JobOptions options;
  Diagnostics unlisted;
  std::vector<Work> work;  // by task id
  std::vector<std::uint32_t> scans;
  // The plan, made once all inputs are scanned.
  std::optional<Pairing> pairing;
  std::vector<std::uint32_t> readings;
  std::uint32_t shardIndex = 0;
  std::uint32_t shardCount = 1;
  ShardSet shards;
  std::optional<JobResult> result;

  std::uint32_t add(Task task) {
    task.id = static_cast<std::uint32_t>(work.size());
    work.push_back({.task = std::move(task)});
    return work.back().task.id;
  }

  bool allBack(const std::vector<std::uint32_t>& ids) const {
    return std::all_of(ids.begin(), ids.end(),
                       [&](std::uint32_t id) { return work[id].result.has_value(); });
  }

  void forgetPlan() {
    pairing.reset();
    result.reset();
  }

  Pairing pairScannedFiles() const {
    std::vector<ScanResult> found;
    for (const std::uint32_t id : scans) {
      if (!work[id].result) continue;
      auto outcome = decode<TaskResult>(*work[id].result);
      outcome.scan.diagnostics.append(outcome.diagnostics);
      found.push_back(std::move(outcome.scan));
    }
    Pairing paired = pairFiles(found, options.pairs);
    paired.diagnostics.append(unlisted);
    return paired;
  }

  // A reading that an earlier plan also asked for keeps its result; the others are freed.
  void plan() {
    pairing = pairScannedFiles();
    std::map<std::string, std::uint32_t> earlier;
    for (const std::uint32_t id : readings) earlier.emplace(work[id].task.request, id);
    readings.clear();
    const std::vector<TaskRequest> requests = readingRequests(*pairing, options);
    for (std::size_t i = 0; i < requests.size(); ++i) {
      if (!isInShard(i, shardIndex, shardCount)) continue;
      Task task = describeTask(requests[i]);
      const auto same = earlier.extract(task.request);
      readings.push_back(same ? same.mapped() : add(std::move(task)));
    }
    for (const auto& [request, id] : earlier) work[id] = {.taken = true};
    result.reset();
  }

  // Only the options that no task reads can still be changed when shards are merged.
  JobResult mergeShards() const {
    JobOptions merged = shards.options();
    merged.timing.correctClocks = merged.timing.correctClocks && options.timing.correctClocks;
    if (options.checkpoints.mtbfHours) merged.checkpoints.mtbfHours = options.checkpoints.mtbfHours;
    return assembleResult(shards.pairing(), shards.results(), merged, true);
  }

  JobResult assemble() const {
    if (!shards.empty()) return mergeShards();
    std::vector<TaskResult> results;
    for (const std::uint32_t id : readings) {
      if (work[id].result) results.push_back(decode<TaskResult>(*work[id].result));
    }
    return assembleResult(pairing ? *pairing : pairScannedFiles(), std::move(results), options,
                          pairing && allBack(readings));
  }

  void giveUp(std::uint32_t id, Code code, std::string_view detail) {
    Work& failed = work.at(id);
    failed.result = encode(failure(failed.task.files, code, detail));
    result.reset();
  }
};

Job::Job() : state_(std::make_unique<State>()) {}

Job::~Job() = default;

std::uint32_t Job::addInput(Input input) {
  const auto index = static_cast<std::uint32_t>(state_->scans.size());
  state_->scans.push_back(state_->add(
      describeTask({.kind = TaskKind::kScan, .inputIndex = index, .input = std::move(input)})));
  state_->forgetPlan();
  return index;
}

void Job::addUnreadable(std::string_view name, std::string_view reason) {
  state_->unlisted.add(Code::kUnreadableFile, name, reason);
  state_->forgetPlan();
}

void Job::setOptions(JobOptions options) {
  const std::string problem = checkCheckpointOptions(options.checkpoints);
  if (!problem.empty()) throw std::invalid_argument(problem);
  state_->options = std::move(options);
  state_->forgetPlan();
}

std::vector<Task> Job::takeTasks() {
  if (!state_->pairing && state_->allBack(state_->scans)) state_->plan();
  std::vector<Task> tasks;
  for (const std::uint32_t id : state_->pairing ? state_->readings : state_->scans) {
    Work& work = state_->work[id];
    if (!std::exchange(work.taken, true)) tasks.push_back(work.task);
  }
  std::stable_sort(tasks.begin(), tasks.end(),
                   [](const Task& a, const Task& b) { return a.memoryBytes > b.memoryBytes; });
  return tasks;
}

void Job::complete(std::uint32_t task, std::string_view result) {
  state_->work.at(task).result = result;
  state_->result.reset();
}

void Job::fail(std::uint32_t task, bool outOfMemory, std::string_view reason) {
  state_->giveUp(task, outOfMemory ? Code::kOutOfMemory : Code::kWorkerFailed, reason);
}

void Job::cancel(std::uint32_t task) { state_->giveUp(task, Code::kCancelled, ""); }

const JobResult& Job::result() {
  if (!state_->result) state_->result = state_->assemble();
  return *state_->result;
}

std::string Job::exportRequest(const ExportPlan& plan) const {
  ExportRequest request{.plan = plan, .link = state_->options.link};
  request.plan.collectivePatterns = state_->options.timing.collectivePatterns;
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
    shard.results.push_back(state_->work[id].result.value());
  }
  return shardFile(shard);
}

void Job::addShard(std::string_view name, std::string_view bytes) {
  state_->shards.add(name, bytes);
  state_->result.reset();
}

void Job::checkShardsComplete() const { state_->shards.checkComplete(); }

}  // namespace traceweld
