#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "core/export/node_numbers.h"
#include "core/model/id_map.h"
#include "core/model/rank_trace.h"

namespace traceweld {

// What linking added to the nodes of a host trace, by the nodes' ids.
struct LinkedFields {
  struct Timed {
    Nanos start = 0;
    Nanos inclusive = 0;
    Nanos exclusive = 0;
    std::int64_t stream = 0;
    StringId group;
    std::optional<DeviceOpKind> deviceKind;  // empty on a host node
  };
  using TimedId = Id<struct TimedTag>;
  using Edge = std::pair<std::uint64_t, std::uint64_t>;  // a node, and one that it waits for

  Column<TimedId, Timed> timed;
  IdMap<TimedId> timedById;
  std::vector<Edge> threadEdges;
  std::vector<Edge> syncEdges;
};

// `trace.host` holds all the file's nodes. Fills `trace.device` and `trace.links`, where only the
// host's own nodes are in nodesById, and returns the ids of the others.
NodeNumbers relink(RankTrace& trace, const LinkedFields& fields, Diagnostics& diagnostics);

}  // namespace traceweld
