#pragma once

#include <vector>

#include "core/link/alignment/alignment.h"
#include "core/link/host_tree.h"
#include "core/link/link_summary.h"
#include "core/link/linker.h"
#include "core/model/rank_trace.h"

namespace traceweld {

struct OperatorMatch {
  LinkMethod method{};
  OperatorAlignment alignment;
  std::vector<NodeId> misnamed;  // in order of entry: their id leads to another name
};

// Fills nodeOp and opNode by the best evidence in the files. Throws InputError if the traces do
// not record the same operators.
OperatorMatch matchOperators(RankTrace& trace, const HostTree& tree, const LinkOptions& options);

}  // namespace traceweld
