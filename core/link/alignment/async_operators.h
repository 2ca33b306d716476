#pragma once

#include "core/link/alignment/thread_sequence.h"
#include "core/link/host_tree.h"
#include "core/model/rank_trace.h"

namespace traceweld::alignment {

// The host trace puts an asynchronous operator (gloo's) on the thread that began it, and Kineto
// on the one that ended it. Matches those, once the threads are aligned.
void matchAsyncOperators(RankTrace& trace, const HostTree& tree, const ThreadSequences& threads);

}  // namespace traceweld::alignment
