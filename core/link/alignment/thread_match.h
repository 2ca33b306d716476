#pragma once

#include "core/link/alignment/placements.h"
#include "core/link/alignment/thread_sequence.h"
#include "core/model/rank_trace.h"

namespace traceweld::alignment {

// Links the operators of two threads within a placement, but none that is in doubt.
void matchThread(RankTrace& trace, const ThreadSequence& host, const ThreadSequence& device,
                 const Placement& placement);

}  // namespace traceweld::alignment
