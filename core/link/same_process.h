#pragma once

#include "core/model/rank_trace.h"

namespace traceweld {

// Throws InputError if the files say that different processes wrote them. Ranks of one job run
// the same operators under the same ids, so matching alone would never notice.
void checkSameProcess(const RankTrace& trace);

}  // namespace traceweld
