#pragma once

#include <cstdint>
#include <vector>

#include "core/model/diagnostics.h"
#include "core/model/rank_trace.h"

namespace traceweld {

using EtNodeId = Id<struct EtNodeTag>;

// A simulator runs a node once all that it depends on have ended, so nodes cannot nest. A thread
// becomes a chain: each operator up to its first child or its end, and gap nodes for the rest.
struct EtNode {
  // A stall is the part of a wait for the device that no node on the device accounts for.
  enum class Kind : std::uint8_t { kHost, kGap, kStall, kDevice };

  Nanos start = 0;
  Nanos end = 0;
  std::uint32_t row = 0;  // a NodeId (of the operator before a gap or stall) or a DeviceOpId
  Kind kind{};
};

struct EtEdge {
  EtNodeId node;
  EtNodeId dependency;

  auto operator<=>(const EtEdge&) const = default;
};

// Every edge points backwards in `order`, so there is no cycle.
struct EtGraph {
  Column<EtNodeId, EtNode> nodes;
  std::vector<EtNodeId> order;
  std::vector<EtEdge> edges;  // ascending, each once
  Column<NodeId, EtNodeId> ofHost;
  Column<DeviceOpId, EtNodeId> ofDevice;
  // A node's start, or later where the clocks have it start before what it must follow.
  Column<EtNodeId, Nanos> sortTime;

  bool precedes(EtNodeId a, EtNodeId b) const {
    return sortTime[a] != sortTime[b] ? sortTime[a] < sortTime[b] : a < b;
  }

  EtNodeId add(const EtNode& node) {
    sortTime.push(node.start);
    return nodes.push(node);
  }
};

EtGraph buildEtGraph(const RankTrace& trace, Diagnostics& diagnostics);

}  // namespace traceweld
