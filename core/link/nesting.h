#pragma once

#include <vector>

#include "core/model/device_trace.h"
#include "core/model/links.h"

namespace traceweld {

// Start and duration are rounded apart, so a child can seem to outlast its parent by this much.
inline constexpr Nanos kRoundingSlack = kMicrosecond;

// Fills opsByStart, opParent and opExclusive.
void nestOperators(const DeviceTrace& trace, Links& links);

// Fills callOp.
void findOperatorsAroundCalls(const DeviceTrace& trace, const std::vector<CallId>& callsByStart,
                              Links& links);

}  // namespace traceweld
