#pragma once

#include <string>
#include <vector>

#include "core/model/diagnostics.h"
#include "core/model/rank_trace.h"

namespace traceweld {

struct TimingOptions {
  std::vector<std::string> collectivePatterns;  // more kernel names that are communication
  bool correctClocks = true;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(collectivePatterns, correctClocks);
  }
};

// All that is kept of a rank's timings once its traces are freed.
struct RankSummary {
  template <class Archive>
  void serialize(Archive& /*archive*/) {}
};

RankSummary summarizeRank(const RankTrace& trace, const TimingOptions& options,
                          Diagnostics& diagnostics);

}  // namespace traceweld
