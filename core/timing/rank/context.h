#pragma once

#include <cstdint>
#include <vector>

#include "core/graph/pauses.h"
#include "core/graph/rank_steps.h"
#include "core/timing/collectives/collective.h"
#include "core/timing/intervals.h"
#include "core/timing/keyed_rows.h"
#include "core/timing/rank/trace_names.h"
#include "core/timing/rank_summary.h"

namespace traceweld {

// A device needs up to about this long to start what is ready to run.
inline constexpr Nanos kTurnaround = 30 * kMicrosecond;

enum class OpRole : std::uint8_t { kOperator, kAnnotation, kStep, kCollective };

// What the passes over one rank share: each event classified, once.
class RankContext {
 public:
  // Also lists the steps and devices in the summary.
  RankContext(const RankTrace& rankTrace, const TimingOptions& options, RankSummary& rankSummary);

  OpRole roleOf(OpId op) const { return opRoles_[op.index()]; }
  Phase phaseOf(OpId op) const { return op ? opPhases_[op.index()] : Phase::kNone; }
  WorkClass classOf(DeviceOpId deviceOp) const { return workClasses_[deviceOp.index()]; }
  // Places in the summary's steps, or kNoStep.
  std::uint32_t stepAt(Nanos time) const {
    return summary.steps.empty() ? kNoStep : steps.stepAt(time);
  }
  std::uint32_t stepOf(DeviceOpId deviceOp) const {
    return summary.steps.empty() ? kNoStep : steps.stepOf(deviceOp);
  }
  // Also true where the whole trace counts as one step.
  bool isInSteps(Nanos hostTime) const {
    return !steps.steps.empty() && hostTime >= steps.steps.front().hostStart &&
           hostTime <= steps.steps.back().hostEnd;
  }
  // A place in the summary's devices.
  std::uint32_t deviceOf(DeviceOpId deviceOp) const {
    return streamDevices_[trace.device.deviceOps.stream[deviceOp].index()];
  }
  // The thread of the training loop.
  ThreadId mainThread() const { return steps.thread; }

  const RankTrace& trace;
  RankSummary& summary;
  CollectiveFinder finder;
  const RankSteps steps;
  const std::vector<Pause> pauses;
  TraceNames names;

 private:
  void classifyOps();
  void listSteps();
  void listDevices();

  std::vector<OpRole> opRoles_;
  std::vector<Phase> opPhases_;
  std::vector<WorkClass> workClasses_;
  std::vector<std::uint32_t> streamDevices_;
};

// The passes, each of which fills its part of the summary.
void summarizeDeviceTime(RankContext& context);
void summarizeHostTime(RankContext& context);
void summarizePhases(RankContext& context);
void summarizeDeviceIdle(RankContext& context);
// The rest of the account, and the sums of device work.
void summarizeAccount(RankContext& context, const Diagnostics& diagnostics);
void summarizePauses(RankContext& context);
void summarizeLaunches(RankContext& context);
void summarizeOperators(RankContext& context);
void summarizeKernels(RankContext& context);
void summarizeMemory(RankContext& context);
void logCollectives(RankContext& context);
// Python frames and, for a rank with collectives, its activities. Needs logCollectives().
void summarizeActivity(RankContext& context);

}  // namespace traceweld
