#pragma once

#include <cstdint>
#include <vector>

#include "core/model/diagnostics.h"
#include "core/model/rank_trace.h"

namespace traceweld {

struct HostTree {
  // In order of entry: all nodes but those of the process and its threads.
  std::vector<NodeId> operators;
  std::vector<NodeId> orphans;  // whose parent is not in the file
  std::uint64_t duplicateOperators = 0;
};

// Fills nodesById, which leaves out a node that repeats an id, and nodeParent.
HostTree buildHostTree(RankTrace& trace, Diagnostics& diagnostics);

// Once operators are matched, their times can give an orphan a better parent.
void adoptOrphansByTime(RankTrace& trace, const HostTree& tree);

// Fills nodeExclusive.
void findExclusiveTimes(RankTrace& trace);

}  // namespace traceweld
