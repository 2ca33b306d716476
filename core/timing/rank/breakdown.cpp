// The time of a rank and of each step, by kind of work and by phase.
#include <algorithm>
#include <array>

#include "core/timing/rank/context.h"

namespace traceweld {
namespace {

// What one GPU did when.
class DeviceCoverage {
 public:
  void add(Nanos start, Nanos end, WorkClass workClass) {
    all_.add(start, end);
    byClass_[static_cast<std::size_t>(workClass)].add(start, end);
    if (workClass != WorkClass::kMemory) kernels_.add(start, end);
  }

  Breakdown within(Nanos start, Nanos end) const {
    const auto length = [&](WorkClass workClass) {
      return byClass_[static_cast<std::size_t>(workClass)].lengthWithin(start, end);
    };
    const Nanos compute = length(WorkClass::kCompute);
    return {.span = end - start,
            .idle = end - start - all_.lengthWithin(start, end),
            .compute = compute,
            .communication = length(WorkClass::kCommunication),
            .exposedCommunication = kernels_.lengthWithin(start, end) - compute,
            .memory = length(WorkClass::kMemory)};
  }

 private:
  IntervalSet all_;
  IntervalSet kernels_;
  std::array<IntervalSet, 3> byClass_;
};

Breakdown meanWithin(const std::vector<DeviceCoverage>& devices, Nanos start, Nanos end) {
  static constexpr std::array kParts{&Breakdown::idle, &Breakdown::compute, &Breakdown::memory,
                                     &Breakdown::communication, &Breakdown::exposedCommunication};
  Breakdown mean{.span = end - start};
  for (const DeviceCoverage& device : devices) {
    const Breakdown own = device.within(start, end);
    for (const auto part : kParts) addTime(mean.*part, own.*part);
  }
  for (const auto part : kParts) mean.*part /= std::ssize(devices);
  return mean;
}

void summarizeHostPhases(RankContext& context) {
  const Ops& ops = context.trace.device.ops;
  // Each set holds its phase and those that win over it, so differences count no time twice.
  std::array<IntervalSet, kPhaseCount> upTo;
  for (const OpId op : context.trace.links.opsByStart) {
    if (context.steps.isLeftOver(ops.start[op])) break;
    const Phase phase = context.phaseOf(op);
    if (phase == context.phaseOf(context.trace.links.opParent[op])) continue;
    for (auto i = static_cast<std::size_t>(phase); i < kPhaseCount; ++i) {
      upTo[i].add(ops.start[op], ops.end(op));
    }
  }
  const auto fill = [&](Phases& phases, Nanos start, Nanos end) {
    Nanos counted = 0;
    for (std::size_t i = 0; i < kPhaseCount; ++i) {
      phases.times[i].host = upTo[i].lengthWithin(start, end) - counted;
      counted += phases.times[i].host;
    }
  };
  fill(context.summary.phases, context.trace.device.firstTime, context.trace.device.lastTime);
  for (StepSummary& step : context.summary.steps) {
    fill(step.phases, step.start, step.start + step.duration);
  }
}

void summarizeDevicePhases(RankContext& context) {
  const DeviceOps& deviceOps = context.trace.device.deviceOps;
  std::vector<StepSummary>& steps = context.summary.steps;
  // The last entry is for the whole trace.
  std::vector<std::array<Coverage, kPhaseCount>> coverage(steps.size() + 1);
  for (const DeviceOpId id : context.trace.links.deviceOpsByStart) {
    const Phase phase = context.phaseOf(context.trace.links.launchingOp(id));
    if (phase == Phase::kNone) continue;
    const auto i = static_cast<std::size_t>(phase);
    coverage.back()[i].add(deviceOps.start[id], deviceOps.end(id));
    if (const std::uint32_t step = context.stepOf(id); step != kNoStep) {
      coverage[step][i].add(deviceOps.start[id], deviceOps.end(id));
    }
  }
  for (std::size_t step = 0; step < coverage.size(); ++step) {
    Phases& phases = step < steps.size() ? steps[step].phases : context.summary.phases;
    for (std::size_t i = 0; i < kPhaseCount; ++i) {
      phases.times[i].device = coverage[step][i].length();
    }
  }
}

}  // namespace

void summarizeDeviceTime(RankContext& context) {
  const DeviceOps& deviceOps = context.trace.device.deviceOps;
  RankSummary& summary = context.summary;
  if (deviceOps.size() == 0) return;
  std::vector<DeviceCoverage> devices(summary.devices.size());
  const Nanos start = deviceOps.start[context.trace.links.deviceOpsByStart.front()];
  Nanos end = start;
  for (const DeviceOpId id : context.trace.links.deviceOpsByStart) {
    devices[context.deviceOf(id)].add(deviceOps.start[id], deviceOps.end(id), context.classOf(id));
    end = std::max(end, deviceOps.end(id));
  }
  for (std::size_t i = 0; i < devices.size(); ++i) {
    summary.devices[i].time = devices[i].within(start, end);
    summary.devices[i].inSteps = devices[i].within(summary.account.start, summary.account.end());
  }
  summary.device = meanWithin(devices, start, end);
  summary.account.device = meanWithin(devices, summary.account.start, summary.account.end());
  for (StepSummary& step : summary.steps) {
    step.device = meanWithin(devices, step.begin, step.begin + step.elapsed);
  }
}

void summarizeHostTime(RankContext& context) {
  const Ops& ops = context.trace.device.ops;
  const std::vector<OpId>& order = context.trace.links.opsByStart;
  StepAccount& account = context.summary.account;
  account.host = {.span = account.elapsed, .idle = account.elapsed};
  if (order.empty()) return;
  IntervalSet compute;
  IntervalSet communication;
  Nanos lastEnd = ops.end(order.front());
  for (const OpId op : order) {
    const OpRole role = context.roleOf(op);
    if (role == OpRole::kOperator) compute.add(ops.start[op], ops.end(op));
    if (role == OpRole::kCollective) communication.add(ops.start[op], ops.end(op));
    lastEnd = std::max(lastEnd, ops.end(op));
  }
  const IntervalSet busy = compute.unitedWith(communication);
  const auto within = [&](Nanos start, Nanos end) {
    const Nanos busyTime = busy.lengthWithin(start, end);
    const Nanos computeTime = compute.lengthWithin(start, end);
    return Breakdown{.span = end - start,
                     .idle = end - start - busyTime,
                     .compute = computeTime,
                     .communication = communication.lengthWithin(start, end),
                     .exposedCommunication = busyTime - computeTime};
  };
  context.summary.host = within(ops.start[order.front()], lastEnd);
  account.host = within(account.start, account.end());
  for (StepSummary& step : context.summary.steps) {
    step.host = within(step.start, step.start + step.duration);
  }
}

void summarizePhases(RankContext& context) {
  summarizeHostPhases(context);
  summarizeDevicePhases(context);
}

}  // namespace traceweld
