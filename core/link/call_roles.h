#pragma once

#include <cstdint>
#include <vector>

#include "core/model/rank_trace.h"

namespace traceweld {

// What a runtime call is for, by the words in its name, which CUDA, HIP and the driver API share.
// A launch is known by its correlation alone; roles serve where no device event can tell.
enum class CallRole : std::uint8_t {
  kOther,
  kLaunchesKernel,
  kCopiesOrFills,
  kCopiesAndWaits,
  kWaitsForDevice,
  kWaitsForStreamOrEvent,
  kRecordsEvent,
  kMakesStreamWait,
  kBeginsCapture,
  kEndsCapture
};

Column<CallId, CallRole> callRoles(const RankTrace& trace);

}  // namespace traceweld
