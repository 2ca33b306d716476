#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/timing/keyed_rows.h"
#include "core/timing/meeting_graph.h"
#include "core/timing/rank/context.h"

namespace traceweld {

using NodeIndex = std::uint32_t;
inline constexpr NodeIndex kNoNode = UINT32_MAX;

// One rank's moments: each launch, and the end of each wait and device event. A node comes about
// once the last of its links has arrived and its own parts have passed. With the measured times,
// that gives the measured moments. Until the graph is contracted, a part's column is its piece.
struct EventGraph {
  struct Node {
    Nanos time = 0;
    std::uint32_t linksEnd = 0;
    std::uint32_t partsEnd = 0;
    std::uint32_t step = 0;  // as in MeetingGraph::Point
    bool isPoint = false;
  };
  struct Link {
    NodeIndex from = 0;
    std::uint32_t column = 0;
    Nanos delay = 0;
  };

  std::vector<Node> nodes;  // every link leads to a later one
  std::vector<Link> links;
  std::vector<PathPart> parts;
  std::vector<Piece> pieces;
  std::vector<std::string> names;                 // of the pieces
  std::vector<MeetingGraph::Exchange> exchanges;  // with nodes for points, as is the next
  std::vector<NodeIndex> stepEdges;

  // It takes the links and parts that were added since the node before it.
  NodeIndex addNode(Nanos time, std::uint32_t step, bool isPoint) {
    nodes.push_back({.time = time,
                     .linksEnd = static_cast<std::uint32_t>(links.size()),
                     .partsEnd = static_cast<std::uint32_t>(parts.size()),
                     .step = step,
                     .isPoint = isPoint});
    return static_cast<NodeIndex>(nodes.size() - 1);
  }
  std::uint32_t firstLink(NodeIndex node) const { return node == 0 ? 0 : nodes[node - 1].linksEnd; }
  std::span<const PathPart> partsOf(NodeIndex node) const {
    const std::uint32_t first = node == 0 ? 0 : nodes[node - 1].partsEnd;
    return std::span(parts).subspan(first, nodes[node].partsEnd - first);
  }
};

// Empty for a rank with no timed event.
EventGraph buildEventGraph(const RankContext& context, std::span<const std::string> targets);

// It has names of its own, so that it can be made while the context's summary is being filled.
struct ContractedRank {
  MeetingGraph graph;
  std::vector<std::string> names;

  MeetingGraph takeWithNamesOf(TraceNames& summaryNames);
};

// `changes` are the user's that need the trace.
ContractedRank contractRank(const RankContext& context, std::span<const std::string> changes);

}  // namespace traceweld
