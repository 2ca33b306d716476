#pragma once

#include <cstdint>
#include <optional>

#include "core/link/host_tree.h"
#include "core/link/link_summary.h"
#include "core/link/operator_names.h"
#include "core/model/rank_trace.h"

namespace traceweld {

// Fills nodeOp and opNode where the traces share no id: thread by thread, by name, order and
// nesting. Returns the choice that was made if several iterations fit.
std::optional<IterationChoice> alignOperators(RankTrace& trace, const HostTree& tree,
                                              const OperatorNames& names,
                                              std::optional<std::uint32_t> wantedIteration);

}  // namespace traceweld
