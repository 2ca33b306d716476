#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/model/rank_trace.h"
#include "core/model/text.h"

namespace traceweld {

inline constexpr std::uint32_t kNoStep = UINT32_MAX;

// What marks a trace's steps. The first of these that it has is taken.
enum class StepSource : std::uint8_t { kProfiler, kServer, kOptimizer, kNone };
TRACEWELD_WORDS(StepSource, "profiler", "server", "optimizer", "none")

struct StepBounds {
  std::int64_t number = 0;  // the profiler's, or else counting from 0
  // Its range on the host.
  Nanos hostStart = 0;
  Nanos hostEnd = 0;
  // It ends when that range and all the work that it launched have ended, and starts where the step
  // before it ended. The first starts with its range, or when earlier work has ended.
  Nanos start = 0;
  Nanos end = 0;
};

struct RankSteps {
  StepSource source = StepSource::kNone;
  ThreadId thread;                // of the loop; none if the trace has no operators
  std::vector<StepBounds> steps;  // in order. With no source, the whole trace is the only one.
  // A last profiler.step() opens a range for the little that follows the loop. That is no step.
  std::optional<StepBounds> leftover;
  // By the index of a DeviceOpId: a place in `steps`, or kNoStep.
  std::vector<std::uint32_t> launchedBy;
  std::vector<bool> launchedEarlier;  // before the recording or its first step

  // The place of the step that the host was in, or kNoStep before the first and after the last.
  // The time between two ranges is the later step's.
  std::uint32_t stepAt(Nanos hostTime) const;
  bool isLeftOver(Nanos hostTime) const { return leftover && hostTime >= leftover->hostStart; }
  std::uint32_t stepOf(DeviceOpId deviceOp) const { return launchedBy[deviceOp.index()]; }
};

// Needs the links. A trace with no timed event has no step.
RankSteps findSteps(const RankTrace& trace);

}  // namespace traceweld
