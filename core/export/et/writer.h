#pragma once

#include <memory>

#include "core/export/et/messages.h"
#include "core/export/node_numbers.h"
#include "core/export/stream.h"

namespace traceweld {

// One rank's graph as a Chakra .et file.
std::unique_ptr<ExportStream> openEt(std::shared_ptr<const RankTrace> trace, NodeNumbers numbers,
                                     const EtContext& context, Diagnostics& diagnostics);

}  // namespace traceweld
