#pragma once

#include <vector>

#include "core/analysis/checkpoints/checkpoints.h"
#include "core/analysis/rank_summary.h"
#include "core/link/linker.h"
#include "core/link/pairing.h"

namespace traceweld {

struct JobOptions {
  std::vector<PairChoice> pairs;
  LinkOptions link;
  TimingOptions timing;
  CheckpointOptions checkpoints;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(pairs, link, timing, checkpoints);
  }
};

}  // namespace traceweld
