#pragma once

#include "core/link/link_summary.h"
#include "core/model/diagnostics.h"
#include "core/model/rank_trace.h"

namespace traceweld {

// `diagnostics` holds those of this rank's reading and linking.
Verdict judgeRank(const RankTrace& trace, const LinkSummary& link, const Diagnostics& diagnostics);

}  // namespace traceweld
