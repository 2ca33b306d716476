#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/graph/rank_steps.h"
#include "core/model/diagnostics.h"
#include "core/model/rank_trace.h"
#include "core/model/text.h"
#include "core/timing/collectives/collective_log.h"
#include "core/timing/cost_tables.h"

namespace traceweld {

struct TimingOptions {
  std::vector<std::string> collectivePatterns;  // more kernel names that are communication
  bool correctClocks = true;
};

// Unions of intervals, on the device or on the host.
struct Breakdown {
  Nanos span = 0;
  Nanos idle = 0;
  Nanos compute = 0;
  Nanos communication = 0;
  Nanos exposedCommunication = 0;
  Nanos memory = 0;
};

// Where phases nest or overlap, the earlier one here wins: a recomputed forward pass is part of
// the backward pass, and a closure is not the optimizer's time.
enum class Phase : std::uint8_t { kBackward, kDataLoader, kForward, kOptimizer, kNone };
TRACEWELD_WORDS(Phase, "backward", "data_loader", "forward", "optimizer")
inline constexpr std::size_t kPhaseCount = 4;

struct PhaseTime {
  Nanos host = 0;
  Nanos device = 0;
};

struct Phases {
  std::array<PhaseTime, kPhaseCount> times{};

  const PhaseTime& operator[](Phase phase) const { return times[static_cast<std::size_t>(phase)]; }
};

struct StepSummary {
  std::int64_t number = 0;
  // Its range on the host.
  Nanos start = 0;
  Nanos duration = 0;
  // The step itself: see StepBounds.
  Nanos begin = 0;
  Nanos elapsed = 0;
  Nanos paused = 0;
  std::optional<Breakdown> device;
  Breakdown host;
  Phases phases;
};

struct IdleCauses {
  Nanos host = 0;
  Nanos otherStream = 0;
  Nanos betweenKernels = 0;
  Nanos other = 0;
};

struct StreamSummary {
  std::int64_t device = 0;
  std::int64_t number = 0;
  std::uint64_t count = 0;
  Nanos busy = 0;
  IdleCauses idle;
};

struct DeviceIdle {
  IdleCauses causes;
  Nanos longestAt = 0;
  Nanos longest = 0;
  NameIndex longestDuring = 0;
  std::vector<StreamSummary> streams;  // busiest first
};

struct DeviceSummary {
  std::int64_t index = 0;
  std::string name;
  Breakdown time;  // over the span of all the rank's GPUs
  Breakdown inSteps;
};

// All steps together, from which every summary and finding takes its figures.
struct StepAccount {
  StepSource source = StepSource::kNone;
  std::uint32_t count = 0;
  Nanos start = 0;
  Nanos elapsed = 0;
  std::optional<Breakdown> device;
  Breakdown host;
  IdleCauses idle;
  // The longest gap of a GPU for want of a launch, and the function or range that it lay in.
  Nanos longestAt = 0;
  Nanos longest = 0;
  NameIndex longestDuring = 0;
  // Host time, and the part of it in which no GPU was busy.
  Nanos loader = 0;
  Nanos loaderExposed = 0;
  Nanos paused = 0;
  Nanos pausedExposed = 0;
  Nanos idleUnlaunched = 0;      // before work whose launch the trace lacks
  bool lacksDeviceWork = false;  // the trace misses some, so the GPU only seems idle

  Nanos end() const { return start + elapsed; }
  const Breakdown& time() const { return device ? *device : host; }
};

// Sums of device events' times. The last three are disjoint, and no operator owns them.
struct DeviceWork {
  Nanos total = 0;
  Nanos earlier = 0;
  Nanos inGraphs = 0;
  Nanos unowned = 0;
};

enum class PauseCause : std::uint8_t { kUnknown, kGarbageCollection, kCpuQuota, kTooFewCores };
TRACEWELD_WORDS(PauseCause, "unknown", "garbage_collection", "cpu_quota", "too_few_cores")

struct PauseSummary {
  Distribution times;  // beyond the usual
  PauseCause cause{};
  bool causeIsStated = false;  // by the Python stack; otherwise the pattern suggests it

  // A short one alone is most often something's first use, such as a kernel that is being loaded.
  bool isLikeFirstUse() const { return times.count == 1 && times.longest < 30 * kMillisecond; }
};

struct MemorySample {
  Nanos time = 0;
  std::int64_t bytes = 0;
};

struct MemoryUse {
  std::string device;
  MemorySample peak;
  std::optional<std::int64_t> peakReserved;
  NameIndex peakOperator = 0;
  bool absolute = true;
  std::vector<MemorySample> timeline;
};

// At most `limit` samples: the highest and the lowest of each slice of time.
std::vector<MemorySample> thinTimeline(std::span<const MemorySample> samples, std::size_t limit);

// kAllGaps is the sum of kHostGap, whose names can be too many for any one to stand out. In a
// kDeviceGap, the GPU was idle although it had been given work. kLateStart is only ever a cause.
enum class ActivityKind : std::uint8_t {
  kAllGaps,
  kHostGap,
  kOperator,
  kKernel,
  kDeviceGap,
  kPause,
  kLateStart
};
TRACEWELD_WORDS(ActivityKind, "host_gap", "host_gap", "operator", "kernel", "device_gap", "pause",
                "late_start")

// One thing that held a rank back from its collectives during one step.
struct Activity {
  std::uint32_t step = kNoStep;
  NameIndex name = 0;
  ActivityKind kind{};
  Nanos time = 0;
};
inline constexpr std::size_t kActivitiesPerStep = 32;

// All that is kept of a rank's timings once its traces are freed.
struct RankSummary {
  std::optional<Breakdown> device;  // the mean of `devices`
  std::vector<DeviceSummary> devices;
  std::optional<Breakdown> host;
  std::vector<StepSummary> steps;       // in order; empty if the trace marks none
  std::optional<StepSummary> leftover;  // as in RankSteps; only its range is filled in
  StepAccount account;
  DeviceWork deviceWork;
  PauseSummary pauses;
  Phases phases;
  DeviceIdle idle;
  Distribution launchCalls;
  Distribution launchDelays;
  CostTables costs;  // its names serve the whole summary
  std::vector<MemoryUse> memory;
  CollectiveLog collectives;
  std::vector<Activity> activities;  // the longest of each step, by step and then longest first
  // By step, as the activities are: how long the GPU waited for the host to launch work.
  std::vector<Nanos> starved;
};

class RankContext;

// Fills the context's summary, except for what finishSummary() adds.
void summarizeTime(RankContext& context, const Diagnostics& diagnostics);
// Lists the names, once later stages have added theirs.
void finishSummary(RankContext& context);

}  // namespace traceweld
