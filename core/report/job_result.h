#pragma once

#include <algorithm>
#include <vector>

#include "core/analysis/checkpoints/checkpoints.h"
#include "core/analysis/cross_rank.h"
#include "core/analysis/rank_result.h"
#include "core/input/scan.h"
#include "core/model/diagnostics.h"

namespace traceweld {

// Everything that a report, in any form, is written from.
struct JobResult {
  std::vector<Run> runs;
  std::vector<RankResult> ranks;
  std::vector<ComposerResult> composerRanks;
  std::vector<FoundFile> logs;
  CrossRankAnalysis crossRank;
  CheckpointAnalysis checkpoints;
  Diagnostics diagnostics;  // all of them, worst first

  bool has(Severity severity) const {
    const std::vector<Diagnostic>& entries = diagnostics.entries();
    return std::any_of(entries.begin(), entries.end(), [&](const Diagnostic& entry) {
      return describe(entry.code).severity == severity;
    });
  }
};

}  // namespace traceweld
