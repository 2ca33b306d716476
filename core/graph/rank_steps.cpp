#include "core/graph/rank_steps.h"

#include <algorithm>
#include <array>
#include <optional>

#include "core/model/pytorch_names.h"

namespace traceweld {
namespace {

enum class StepMark : std::uint8_t { kUnread, kNone, kProfiler, kServer, kOptimizer, kBackward };

StepMark markOf(std::string_view name) {
  if (stepNumber(name)) return StepMark::kProfiler;
  if (isServerStep(name)) return StepMark::kServer;
  if (isOptimizerStep(name)) return StepMark::kOptimizer;
  return isBackwardFunction(name) ? StepMark::kBackward : StepMark::kNone;
}

// Gathers the host's ranges of each source of steps.
class StepRanges {
 public:
  explicit StepRanges(const RankTrace& trace) : trace_(trace), ops_(trace.device.ops) {
    std::vector<StepMark> marks(trace.strings.size());
    for (const OpId op : trace.links.opsByStart) {
      if (!ops_.name[op]) continue;
      StepMark& mark = marks[ops_.name[op].index()];
      if (mark == StepMark::kUnread) mark = markOf(trace.strings[ops_.name[op]]);
      if (mark == StepMark::kProfiler) addProfilerStep(op);
      if (mark == StepMark::kServer) addServerStep(op);
      if (mark == StepMark::kOptimizer) addOptimizerStep(op);
      if (mark == StepMark::kBackward) backwardUntil_ = std::max(backwardUntil_, ops_.end(op));
    }
  }

  RankSteps best() {
    for (RankSteps& found : found_) {
      if (!found.steps.empty()) return std::move(found);
    }
    return {};
  }

 private:
  RankSteps& of(StepSource source) { return found_[static_cast<std::size_t>(source)]; }

  void add(StepSource source, OpId op, std::optional<std::int64_t> number, Nanos start) {
    RankSteps& found = of(source);
    found.source = source;
    if (found.steps.empty()) found.thread = ops_.thread[op];
    found.steps.push_back({.number = number.value_or(std::ssize(found.steps)),
                           .hostStart = start,
                           .hostEnd = ops_.end(op)});
  }

  void addProfilerStep(OpId op) {
    const std::vector<StepBounds>& steps = of(StepSource::kProfiler).steps;
    const std::optional<std::int64_t> number = stepNumber(trace_.strings[ops_.name[op]]);
    // Two profilers, or a range that repeats PyTorch's own, mark one step twice.
    if (steps.empty() || steps.back().number != number || ops_.start[op] >= steps.back().hostEnd) {
      add(StepSource::kProfiler, op, number, ops_.start[op]);
    }
  }

  void addServerStep(OpId op) {
    const std::vector<StepBounds>& steps = of(StepSource::kServer).steps;
    if (steps.empty() || ops_.start[op] >= steps.back().hostEnd) {
      add(StepSource::kServer, op, std::nullopt, ops_.start[op]);
    }
  }

  // A step runs up to the end of its optimizers: all that follow one backward pass. One that runs
  // within that pass, for a single parameter, ends nothing.
  void addOptimizerStep(OpId op) {
    if (ops_.start[op] < backwardUntil_) return;
    std::vector<StepBounds>& steps = of(StepSource::kOptimizer).steps;
    if (steps.empty()) {
      firstOptimizer_ = ops_.name[op];
      return add(StepSource::kOptimizer, op, std::nullopt, trace_.device.firstTime);
    }
    const Nanos lastEnd = steps.back().hostEnd;
    const bool isNext =
        backwardUntil_ == -kMaxTime ? ops_.name[op] == firstOptimizer_ : backwardUntil_ > lastEnd;
    if (isNext && ops_.start[op] >= lastEnd) {
      add(StepSource::kOptimizer, op, std::nullopt, lastEnd);
    } else {
      steps.back().hostEnd = std::max(lastEnd, ops_.end(op));
    }
  }

  const RankTrace& trace_;
  const Ops& ops_;
  std::array<RankSteps, 3> found_;
  Nanos backwardUntil_ = -kMaxTime;
  StringId firstOptimizer_;
};

// What places a device event in a step. Without its launch call, its own start has to do.
Nanos issueTime(const RankTrace& trace, DeviceOpId op) {
  const CallId call = trace.links.launchCall[op];
  return call ? trace.device.calls.start[call] : trace.device.deviceOps.start[op];
}

struct EventCounts {
  std::size_t onHost = 0;
  std::size_t onDevice = 0;
};

// By the step in which they begin or are launched. A loader runs once more to find its end.
std::vector<EventCounts> countEvents(const RankTrace& trace, const RankSteps& found) {
  const DeviceTrace& device = trace.device;
  std::vector<EventCounts> counts(found.steps.size());
  Nanos loadingUntil = -kMaxTime;
  for (const OpId op : trace.links.opsByStart) {
    const std::string_view name = trace.strings[device.ops.name[op]];
    if (isDataLoader(name)) loadingUntil = std::max(loadingUntil, device.ops.end(op));
    const bool isLoading =
        device.ops.start[op] <= loadingUntil && device.ops.thread[op] == found.thread;
    const std::uint32_t step = found.stepAt(device.ops.start[op]);
    if (step == kNoStep || isLoading || name.starts_with(kStepPrefix)) continue;
    ++counts[step].onHost;
  }
  for (const DeviceOpId op : device.deviceOps.ids()) {
    const std::uint32_t step = found.stepAt(issueTime(trace, op));
    if (step != kNoStep) ++counts[step].onDevice;
  }
  return counts;
}

bool endsInTraining(const RankTrace& trace, const StepBounds& last) {
  const Ops& ops = trace.device.ops;
  for (std::size_t place = trace.links.opsByStart.size(); place-- > 0;) {
    const OpId op = trace.links.opsByStart[place];
    if (ops.start[op] < last.hostStart) break;
    const std::string_view name = trace.strings[ops.name[op]];
    if (isBackwardFunction(name) || isOptimizerStep(name)) return true;
  }
  return false;
}

bool endsInLeftover(const RankTrace& trace, const RankSteps& found) {
  constexpr std::size_t kFewerBy = 8;
  if (found.source != StepSource::kProfiler || found.steps.size() < 2) return false;
  if (endsInTraining(trace, found.steps.back())) return false;
  std::vector<EventCounts> counts = countEvents(trace, found);
  const EventCounts last = counts.back();
  counts.pop_back();
  // One step alone does not tell what is usual: it may have compiled the model.
  if (counts.size() == 1 && last.onHost + last.onDevice > 0) return false;
  return std::all_of(counts.begin(), counts.end(), [&](const EventCounts& step) {
    return step.onHost + step.onDevice > 0 && last.onHost * kFewerBy <= step.onHost &&
           last.onDevice * kFewerBy <= step.onDevice;
  });
}

ThreadId busiestThread(const RankTrace& trace) {
  const Ops& ops = trace.device.ops;
  if (ops.size() == 0) return {};
  std::vector<Nanos> times(trace.device.threads.size());
  for (const OpId op : ops.ids()) {
    if (trace.links.opParent[op] || isHostCollective(trace.strings[ops.name[op]])) continue;
    Nanos& time = times[ops.thread[op].index()];
    time = saturatingAdd(time, ops.duration[op]);
  }
  return ThreadId(
      static_cast<std::size_t>(std::max_element(times.begin(), times.end()) - times.begin()));
}

// Correlations count up, so an event whose launch is missing was launched before the recording if
// its own is below all that were recorded. Otherwise the call was lost, and its start has to do.
void assignDeviceOps(const RankTrace& trace, RankSteps& found) {
  const DeviceOps& ops = trace.device.deviceOps;
  const Calls& calls = trace.device.calls;
  std::uint64_t firstCorrelation = kNoCorrelation;
  for (const CallId call : calls.ids()) {
    firstCorrelation = std::min(firstCorrelation, calls.correlation[call]);
  }
  found.launchedBy.assign(ops.size(), kNoStep);
  found.launchedEarlier.assign(ops.size(), false);
  for (const DeviceOpId op : trace.links.deviceOpsByStart) {
    const CallId call = trace.links.launchCall[op];
    const Nanos time = issueTime(trace, op);
    const DeviceOpId previous = trace.links.previousOnStream[op];
    const bool leadsStream = !previous || found.launchedEarlier[previous.index()];
    const bool unrecorded =
        !call && leadsStream && firstCorrelation != kNoCorrelation &&
        (ops.correlation[op] < firstCorrelation || trace.device.correlatedByExternalId);
    if (unrecorded || time < found.steps.front().hostStart) {
      found.launchedEarlier[op.index()] = true;
    } else {
      found.launchedBy[op.index()] = found.stepAt(time);
    }
  }
}

void setBounds(const DeviceOps& ops, RankSteps& found) {
  for (StepBounds& step : found.steps) step.end = step.hostEnd;
  Nanos earlierEnd = found.steps.front().hostStart;
  for (const DeviceOpId op : ops.ids()) {
    if (found.launchedEarlier[op.index()]) earlierEnd = std::max(earlierEnd, ops.end(op));
    if (const std::uint32_t step = found.stepOf(op); step != kNoStep) {
      found.steps[step].end = std::max(found.steps[step].end, ops.end(op));
    }
  }
  for (StepBounds& step : found.steps) {
    step.start = earlierEnd;
    earlierEnd = step.end = std::max(step.end, step.start);
  }
}

}  // namespace

std::uint32_t RankSteps::stepAt(Nanos hostTime) const {
  const auto after = std::partition_point(
      steps.begin(), steps.end(), [&](const StepBounds& s) { return s.hostStart <= hostTime; });
  if (after == steps.begin()) return kNoStep;
  const auto next = static_cast<std::uint32_t>(after - steps.begin());
  if (hostTime <= (after - 1)->hostEnd) return next - 1;
  return after == steps.end() ? kNoStep : next;
}

RankSteps findSteps(const RankTrace& trace) {
  const DeviceTrace& device = trace.device;
  if (device.ops.size() + device.calls.size() + device.deviceOps.size() + device.frames.size() == 0)
    return {};
  RankSteps found = StepRanges(trace).best();
  if (endsInLeftover(trace, found)) {
    found.leftover = found.steps.back();
    found.steps.pop_back();
  }
  if (found.steps.empty()) {
    found.thread = busiestThread(trace);
    found.steps.push_back({.hostStart = device.firstTime, .hostEnd = device.lastTime});
  }
  assignDeviceOps(trace, found);
  setBounds(device.deviceOps, found);
  return found;
}

}  // namespace traceweld
