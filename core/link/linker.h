#pragma once

#include <cstdint>
#include <optional>

#include "core/link/link_summary.h"
#include "core/model/diagnostics.h"
#include "core/model/rank_trace.h"

namespace traceweld {

struct LinkOptions {
  // Which of several iterations in the Kineto trace gets the host trace, counting from 0.
  std::optional<std::uint32_t> iteration;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(iteration);
  }
};

// Fills `trace.links`, but for what linkForExport adds. Throws InputError if the two traces are not
// of one process and window.
LinkSummary linkRank(RankTrace& trace, const LinkOptions& options, Diagnostics& diagnostics);

// Adds the links that no report uses: the nodes' exclusive times and the order of operators.
void linkForExport(RankTrace& trace);

}  // namespace traceweld
