#pragma once

#include <cstdint>
#include <span>

#include "core/export/export.h"

namespace traceweld {

// One Perfetto trace of these ranks, which have Kineto traces, and of these runs' checkpoints.
// Ranks that have none of the chosen steps are left out. The caller names the file.
ExportFile planPerfetto(const JobResult& result, std::span<const RankResult* const> ranks,
                        std::span<const std::uint32_t> runs, const ExportOptions& options,
                        Diagnostics& leftOut);

}  // namespace traceweld
