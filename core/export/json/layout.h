#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "core/export/node_numbers.h"
#include "core/model/rank_trace.h"

namespace traceweld {

// The nearest version that Chakra's converter accepts.
std::string_view acceptedSchema(std::string_view schema);

// The edges of a linked JSON file, in the form that Chakra's converter needs. That keeps only
// what hangs below a thread node, and refuses a cycle among its own edges and ours.
class LinkedLayout {
 public:
  using Edge = std::pair<std::uint64_t, std::uint64_t>;  // a node's id, and one that it waits for

  LinkedLayout(const RankTrace& trace, Diagnostics& diagnostics);

  std::uint64_t deviceId(DeviceOpId deviceOp) const { return numbers_.device[deviceOp]; }
  std::uint64_t parentId(NodeId node) const;

  // Nodes that the host trace lacks, as a killed job's does.
  std::optional<std::uint64_t> addedRoot;
  std::optional<std::uint64_t> addedThread;
  std::uint64_t rootId = 0;
  // Both ascending.
  std::vector<Edge> threadEdges;  // one a node at most
  std::vector<Edge> syncEdges;

 private:
  bool isOperator(NodeId node) const;
  bool hasTopLevelParent(NodeId node) const;
  void addMissingRoots();
  Column<NodeId, std::uint64_t> largestIdsSoFar() const;
  void findThreadEdges();
  void findSyncEdges();

  const RankTrace& trace_;
  NodeNumbers numbers_;
  NodeId root_;  // the file's own
};

}  // namespace traceweld
