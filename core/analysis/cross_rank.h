#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/analysis/rank_summary.h"
#include "core/model/diagnostics.h"
#include "core/model/trace_identity.h"

namespace traceweld {

struct RankResult;

// How long a rank waited for the others in one matched collective.
struct CollectiveWait {
  std::uint32_t event = 0;  // the index of a DeviceOpId, or of an OpId if onHost
  bool onHost = false;
  Nanos wait = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(event, onHost, wait);
  }
};

struct ClockOffset {
  Nanos offset = 0;  // how far ahead of the reference, with each trace's baseTime added
  Nanos uncertainty = 0;
  std::optional<std::int64_t> referenceRank;
  std::uint64_t samples = 0;
  bool applied = false;
};

// What the other ranks tell of one.
struct RankAlignment {
  std::optional<ClockOffset> clock;
  std::vector<CollectiveWait> waits;  // in order of start

  // Subtract this from baseTime + ts to get the time on the reference rank's clock.
  Nanos appliedOffset() const { return clock && clock->applied ? clock->offset : 0; }
};

// Collectives, clocks and stragglers, within each run and window.
struct CrossRankAnalysis {
  std::vector<RankAlignment> ranks;  // by RankResult::id
};

CrossRankAnalysis analyzeAcrossRanks(std::span<const Run> runs, std::span<const RankResult> ranks,
                                     const TimingOptions& options, Diagnostics& diagnostics);

}  // namespace traceweld
