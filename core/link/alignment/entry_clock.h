#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/link/host_tree.h"
#include "core/model/rank_trace.h"

namespace traceweld::alignment {

// Ids count up across all threads, so the operators that are matched tell when any other began.
class EntryClock {
 public:
  struct Bracket {
    Nanos earliest = -kMaxTime;
    Nanos latest = kMaxTime;

    Nanos distanceTo(Nanos time) const {
      return std::max({earliest - time, time - latest, Nanos{0}});
    }
  };

  EntryClock(const RankTrace& trace, const HostTree& tree) : nodes_(trace.host.nodes) {
    for (const NodeId node : tree.operators) {
      const OpId op = trace.links.nodeOp[node];
      if (op) starts_.emplace_back(nodes_.id[node], trace.device.ops.start[op]);
    }
  }

  // For a node that is not matched.
  Bracket whenEntered(NodeId node) const {
    const auto next = std::partition_point(starts_.begin(), starts_.end(), [&](const auto& entry) {
      return entry.first < nodes_.id[node];
    });
    Bracket bracket;
    if (next != starts_.begin()) bracket.earliest = (next - 1)->second;
    if (next != starts_.end()) bracket.latest = next->second;
    return bracket;
  }

 private:
  const HostNodes& nodes_;
  std::vector<std::pair<std::uint64_t, Nanos>> starts_;
};

}  // namespace traceweld::alignment
