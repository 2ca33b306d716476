#pragma once

#include <cstdint>

#include "core/model/column.h"
#include "core/model/diagnostics.h"
#include "core/model/rank_trace.h"

namespace traceweld {

// The ids of the nodes that an export adds to the host trace's.
struct NodeNumbers {
  Column<DeviceOpId, std::uint64_t> device;  // of those that have a host node
  std::uint64_t next = 0;                    // no id from here on is in use
};

// Counts on from the largest host id, in order of start, and reports the events left out.
NodeNumbers numberDeviceOps(const RankTrace& trace, Diagnostics& diagnostics);

// Throws InputError if the ids that follow could overflow.
std::uint64_t firstIdAfter(const HostNodes& nodes);

}  // namespace traceweld
