#pragma once

#include <span>

#include "core/analysis/rank_summary.h"
#include "core/model/diagnostics.h"
#include "core/model/trace_identity.h"

namespace traceweld {

struct RankResult;

// Collectives, clocks and stragglers, within each run and window.
struct CrossRankAnalysis {};

CrossRankAnalysis analyzeAcrossRanks(std::span<const Run> runs, std::span<const RankResult> ranks,
                                     const TimingOptions& options, Diagnostics& diagnostics);

}  // namespace traceweld
