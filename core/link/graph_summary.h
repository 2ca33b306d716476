#pragma once

#include "core/link/host_tree.h"
#include "core/link/link_summary.h"
#include "core/model/rank_trace.h"

namespace traceweld {

GraphSummary describeGraph(const RankTrace& trace, const HostTree& tree);

}  // namespace traceweld
