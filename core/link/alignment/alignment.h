#pragma once

#include <cstdint>
#include <optional>

#include "core/link/host_tree.h"
#include "core/link/link_summary.h"
#include "core/link/operator_names.h"
#include "core/model/rank_trace.h"

namespace traceweld {

struct OperatorAlignment {
  std::optional<IterationChoice> iteration;  // if several fit
  bool ofAnotherIteration = false;           // sequence numbers or steps differ
};

// Fills nodeOp and opNode where the traces share no id: thread by thread, by name, order and
// nesting. Throws InputError if the only fit is with another step, and none was asked for.
OperatorAlignment alignOperators(RankTrace& trace, const HostTree& tree, const OperatorNames& names,
                                 std::optional<std::uint32_t> wantedIteration);

}  // namespace traceweld
