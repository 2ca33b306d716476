#pragma once

#include <vector>

#include "core/model/diagnostics.h"
#include "core/model/rank_trace.h"

namespace traceweld {

// When the host handed the event to the device, as far as can be told.
Nanos launchTime(const RankTrace& trace, DeviceOpId deviceOp);

// Of the device events that have a host node.
struct DeviceOrder {
  std::vector<StreamWait> waits;  // those that the link found, and more from timing alone
  // When each would end if only its launch, its stream and those waits held it back. The real end
  // is later where, say, another process had the device.
  Column<DeviceOpId, Nanos> explainedEnd;
};

DeviceOrder findDeviceOrder(const RankTrace& trace, Diagnostics& diagnostics);

}  // namespace traceweld
