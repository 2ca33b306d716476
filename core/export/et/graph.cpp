#include "core/export/et/graph.h"

#include <algorithm>
#include <utility>

#include "core/export/et/host_chains.h"

namespace traceweld {
namespace {

// A device event that starts this long after all that it is known to wait for had another reason.
constexpr Nanos kUnexplainedDelay = 50 * kMicrosecond;
// An event on another stream that ended at most this long before it is taken to be the reason.
constexpr Nanos kWakeUpTime = 30 * kMicrosecond;

// Adds the device nodes, with their launches and stream order. Returns when those let each start.
Column<DeviceOpId, Nanos> addDeviceNodes(const RankTrace& trace, const HostChains& chains,
                                         EtGraph& graph) {
  const DeviceOps& ops = trace.device.deviceOps;
  Column<DeviceOpId, Nanos> ready(ops.size());
  Column<StreamId, EtNodeId> lastOnStream(trace.device.streams.size());
  for (const DeviceOpId op : trace.links.deviceOpsByStart) {
    if (!trace.links.launchingNode(op)) continue;
    const EtNodeId id = graph.ofDevice[op] =
        graph.add({ops.start[op], ops.end(op), op.index(), EtNode::Kind::kDevice});
    ready[op] = launchTime(trace, op);
    const EtNodeId previous = std::exchange(lastOnStream[ops.stream[op]], id);
    const EtNodeId own = graph.ofHost[trace.links.launchingNode(op)];
    for (const EtNodeId dependency : {own, chains.launcherOf(op), previous}) {
      if (!dependency) continue;
      graph.sortTime[id] = std::max(graph.sortTime[id], graph.sortTime[dependency]);
      graph.edges.push_back({id, dependency});
    }
    if (const DeviceOpId before = trace.links.previousOnStream[op]) {
      ready[op] = std::max(ready[op], ops.end(before));
    }
  }
  return ready;
}

// Most traces do not record which stream waited for which.
std::uint64_t inferStreamWaits(const RankTrace& trace, const Column<DeviceOpId, Nanos>& ready,
                               EtGraph& graph) {
  const DeviceOps& ops = trace.device.deviceOps;
  std::vector<DeviceOpId> byEnd;
  for (const DeviceOpId op : trace.links.deviceOpsByStart) {
    if (graph.ofDevice[op]) byEnd.push_back(op);
  }
  std::stable_sort(byEnd.begin(), byEnd.end(),
                   [&](DeviceOpId a, DeviceOpId b) { return ops.end(a) < ops.end(b); });
  std::uint64_t inferred = 0;
  std::size_t ended = 0;
  for (const DeviceOpId op : trace.links.deviceOpsByStart) {
    const Nanos start = ops.start[op];
    while (ended < byEnd.size() && ops.end(byEnd[ended]) <= start) ++ended;
    if (!graph.ofDevice[op] || ended == 0 || start - ready[op] < kUnexplainedDelay) continue;
    const DeviceOpId cause = byEnd[ended - 1];
    if (ops.stream[cause] == ops.stream[op] || start - ops.end(cause) > kWakeUpTime) continue;
    graph.edges.push_back({graph.ofDevice[op], graph.ofDevice[cause]});
    ++inferred;
  }
  return inferred;
}

void putInOrder(EtGraph& graph) {
  // Only clocks that disagree make an edge point forwards.
  std::erase_if(graph.edges,
                [&](const EtEdge& edge) { return !graph.precedes(edge.dependency, edge.node); });
  std::sort(graph.edges.begin(), graph.edges.end());
  graph.edges.erase(std::unique(graph.edges.begin(), graph.edges.end()), graph.edges.end());
  graph.order.reserve(graph.nodes.size());
  for (const EtNodeId node : graph.nodes.ids()) graph.order.push_back(node);
  std::stable_sort(graph.order.begin(), graph.order.end(),
                   [&](EtNodeId a, EtNodeId b) { return graph.precedes(a, b); });
}

}  // namespace

EtGraph buildEtGraph(const RankTrace& trace, Diagnostics& diagnostics) {
  const DeviceOps& ops = trace.device.deviceOps;
  EtGraph graph{.ofHost = Column<NodeId, EtNodeId>(trace.host.nodes.size()),
                .ofDevice = Column<DeviceOpId, EtNodeId>(ops.size())};
  const HostChains chains(trace, graph);
  Column<DeviceOpId, Nanos> ready = addDeviceNodes(trace, chains, graph);
  for (const HostChains::Wait& wait : chains.waits()) {
    graph.edges.push_back({wait.node, graph.ofDevice[wait.awaited]});
  }
  for (const StreamWait& wait : trace.links.dependencies.streamWaits) {
    ready[wait.waiter] = std::max(ready[wait.waiter], ops.end(wait.awaited));
    if (!graph.ofDevice[wait.waiter] || !graph.ofDevice[wait.awaited]) continue;
    graph.edges.push_back({graph.ofDevice[wait.waiter], graph.ofDevice[wait.awaited]});
  }
  if (const std::uint64_t inferred = inferStreamWaits(trace, ready, graph)) {
    diagnostics.add(Code::kEtInferredStreamWaits, trace.device.file, {}, inferred);
  }
  putInOrder(graph);
  return graph;
}

}  // namespace traceweld
