#include "core/timing/rank/context.h"

#include <algorithm>

#include "core/model/pytorch_names.h"
#include "core/model/sort.h"
#include "core/model/text.h"

namespace traceweld {
namespace {

// PyTorch's own ranges, which old traces file among the operators.
Phase builtInPhase(std::string_view name) {
  if (isBackwardFunction(name)) return Phase::kBackward;
  if (isDataLoader(name)) return Phase::kDataLoader;
  if (name.starts_with("Optimizer.")) return Phase::kOptimizer;
  return Phase::kNone;
}

Phase annotatedPhase(std::string_view name) {
  const std::string plain = lettersAndDigits(name);
  const auto has = [&](std::string_view word) { return contains(plain, word); };
  const bool forward = has("forward") || has("trainingstep");
  const bool backward = has("backward");
  if (forward && backward) return Phase::kNone;
  if (backward) return Phase::kBackward;
  if (has("dataload") || has("getbatch")) return Phase::kDataLoader;
  if (forward) return Phase::kForward;
  return has("optimizer") ? Phase::kOptimizer : Phase::kNone;
}

struct OpName {
  bool seen = false;
  bool step = false;
  bool range = false;  // a range, even if filed as an operator
  Phase builtIn = Phase::kNone;
  Phase annotated = Phase::kNone;
};

OpName readOpName(std::string_view name) {
  const Phase builtIn = builtInPhase(name);
  return {.seen = true,
          .step = stepNumber(name).has_value(),
          .range = builtIn == Phase::kDataLoader || builtIn == Phase::kOptimizer,
          .builtIn = builtIn,
          .annotated = name.starts_with("aten::") ? Phase::kNone : annotatedPhase(name)};
}

Phase phaseWithin(Phase around, const OpName& name, const Ops& ops, OpId op) {
  if (name.builtIn != Phase::kNone) return std::min(around, name.builtIn);
  if (ops.kind[op] == OpKind::kAnnotation) return std::min(around, name.annotated);
  if (ops.forwardThread[op] != 0) return Phase::kBackward;
  // Autograd numbers the operators that it records, which is the forward pass.
  return around == Phase::kNone && ops.sequence[op] >= 0 ? Phase::kForward : around;
}

}  // namespace

RankContext::RankContext(const RankTrace& rankTrace, const TimingOptions& options,
                         RankSummary& rankSummary)
    : trace(rankTrace),
      summary(rankSummary),
      finder(rankTrace, options.collectivePatterns),
      steps(findSteps(rankTrace)),
      pauses(findPauses(rankTrace, steps)),
      names(rankTrace.strings) {
  listSteps();
  listDevices();
  classifyOps();
  const DeviceOps& deviceOps = trace.device.deviceOps;
  workClasses_.reserve(deviceOps.size());
  for (const DeviceOpId id : deviceOps.ids()) {
    const WorkClass kernelClass =
        finder.isCommunication(id) ? WorkClass::kCommunication : WorkClass::kCompute;
    workClasses_.push_back(deviceOps.kind[id] == DeviceOpKind::kKernel ? kernelClass
                                                                       : WorkClass::kMemory);
  }
}

void RankContext::classifyOps() {
  const Ops& ops = trace.device.ops;
  opRoles_.resize(ops.size());
  opPhases_.resize(ops.size(), Phase::kNone);
  std::vector<OpName> opNames(trace.strings.size() + 1);
  for (const OpId op : trace.links.opsByStart) {
    const StringId text = ops.name[op];
    OpName& name = text ? opNames[text.index()] : opNames.back();
    if (!name.seen) name = readOpName(trace.strings[text]);
    const OpId parent = trace.links.opParent[op];
    opPhases_[op.index()] = phaseWithin(phaseOf(parent), name, ops, op);

    OpRole& role = opRoles_[op.index()];
    if (name.step) {
      role = OpRole::kStep;
    } else if (finder.isCommunication(op)) {
      role = OpRole::kCollective;
    } else if (name.range || ops.kind[op] == OpKind::kAnnotation) {
      role = OpRole::kAnnotation;
    }
  }
}

void RankContext::listSteps() {
  if (steps.steps.empty()) return;
  StepAccount& account = summary.account;
  account.source = steps.source;
  account.count = static_cast<std::uint32_t>(steps.steps.size());
  account.start = steps.steps.front().start;
  account.elapsed = steps.steps.back().end - account.start;
  if (steps.source == StepSource::kNone) return;
  for (const StepBounds& step : steps.steps) {
    summary.steps.push_back({.number = step.number,
                             .start = step.hostStart,
                             .duration = step.hostEnd - step.hostStart,
                             .begin = step.start,
                             .elapsed = step.end - step.start});
  }
  if (const std::optional<StepBounds>& range = steps.leftover) {
    summary.leftover = {.number = range->number, .duration = range->hostEnd - range->hostStart};
  }
}

void RankContext::listDevices() {
  const DeviceTrace& device = trace.device;
  std::vector<bool> used(device.streams.size());
  for (const DeviceOpId id : device.deviceOps.ids())
    used[device.deviceOps.stream[id].index()] = true;
  std::vector<std::int64_t> indexes;
  for (const StreamId id : device.streams.ids()) {
    if (used[id.index()]) indexes.push_back(device.streams[id].device);
  }
  stableSort(indexes.begin(), indexes.end());
  indexes.erase(std::unique(indexes.begin(), indexes.end()), indexes.end());
  // No machine has more, and each costs a pass over the steps: the rest count as the last.
  constexpr std::size_t kMostDevices = 64;
  indexes.resize(std::min(indexes.size(), kMostDevices));
  for (const std::int64_t index : indexes) {
    const auto named = std::find_if(device.deviceNames.begin(), device.deviceNames.end(),
                                    [&](const auto& entry) { return entry.first == index; });
    summary.devices.push_back(
        {.index = index,
         .name = named == device.deviceNames.end() ? device.deviceName : named->second});
  }
  for (const StreamId id : device.streams.ids()) {
    const auto after = std::upper_bound(indexes.begin(), indexes.end(), device.streams[id].device);
    streamDevices_.push_back(
        static_cast<std::uint32_t>(std::max<std::ptrdiff_t>(after - indexes.begin() - 1, 0)));
  }
}

}  // namespace traceweld
