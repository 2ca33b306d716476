#pragma once

#include <memory>
#include <span>
#include <string>

#include "core/export/stream.h"
#include "core/model/diagnostics.h"
#include "core/model/rank_trace.h"

namespace traceweld {

// The host trace with times and device nodes, in the layout that Chakra's converter reads.
std::unique_ptr<ExportStream> openLinkedJson(std::shared_ptr<const RankTrace> trace,
                                             std::span<const std::string> collectivePatterns,
                                             Diagnostics& diagnostics);

}  // namespace traceweld
