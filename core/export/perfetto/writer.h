#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/export/export.h"

namespace traceweld {

// The file's ranks and checkpoints as one Perfetto trace. One rank is loaded at a time.
std::unique_ptr<ExportStream> openPerfetto(ExportFile file, bool pythonFrames,
                                           std::vector<std::string> collectivePatterns,
                                           RankLoader loader);

}  // namespace traceweld
