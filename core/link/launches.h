#pragma once

#include <vector>

#include "core/link/call_roles.h"
#include "core/model/id_map.h"
#include "core/model/rank_trace.h"

namespace traceweld {

// The runtime calls, as several steps of linking need them.
struct CallIndex {
  explicit CallIndex(const RankTrace& trace);

  std::vector<CallId> byStart;
  IdMap<CallId> byCorrelation;  // the earliest, where several share one
  Column<CallId, CallRole> role;
};

// Fills deviceOpsByStart, launchCall and previousOnStream. Needs callOp.
void findLaunches(const DeviceTrace& trace, const CallIndex& calls, Links& links);

}  // namespace traceweld
