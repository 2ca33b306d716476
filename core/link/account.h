#pragma once

#include "core/link/host_tree.h"
#include "core/link/launches.h"
#include "core/link/link_summary.h"
#include "core/link/match_operators.h"
#include "core/model/diagnostics.h"
#include "core/model/rank_trace.h"

// Every host operator and device event is linked, or counted under one cause.
namespace traceweld {

void accountForHostOperators(const RankTrace& trace, const HostTree& tree,
                             const OperatorMatch& match, LinkSummary& summary,
                             Diagnostics& diagnostics);

void accountForDeviceEvents(const RankTrace& trace, const CallIndex& calls, LinkSummary& summary,
                            Diagnostics& diagnostics);

// Flags launches with no kernel, kernels before their launch, and a GPU run with no device events.
void checkDeviceRecording(const RankTrace& trace, const CallIndex& calls, Diagnostics& diagnostics);

}  // namespace traceweld
