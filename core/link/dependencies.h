#pragma once

#include "core/link/launches.h"
#include "core/model/rank_trace.h"

// Every edge leads from what the host issued earlier to what it issued later, so none can close
// a cycle, even where the host's and the device's clocks disagree.
namespace traceweld {

// Fills hostWaits and streamWaits, from cuda_sync records or else from the synchronising calls.
void findSynchronisation(RankTrace& trace, const CallIndex& calls);

// Fills handOvers and forwardToBackward.
void findOperatorOrder(RankTrace& trace);

}  // namespace traceweld
