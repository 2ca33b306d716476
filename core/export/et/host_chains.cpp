#include "core/export/et/host_chains.h"

#include <algorithm>
#include <map>
#include <utility>

namespace traceweld {
namespace {

// A kernel waits for the whole node that launched it. If that would hold it back by more than
// this, the node is cut at the launch.
constexpr Nanos kLaunchSlack = 10 * kMicrosecond;

}  // namespace

Nanos launchTime(const RankTrace& trace, DeviceOpId deviceOp) {
  const Calls& calls = trace.device.calls;
  const CallId call = trace.links.launchCall[deviceOp];
  return std::clamp(trace.device.deviceOps.start[deviceOp], calls.start[call], calls.end(call));
}

HostChains::HostChains(const RankTrace& trace, EtGraph& graph)
    : trace_(trace), graph_(graph), chains_(trace.device.threads.size()) {
  addOperators();
  addPauses();
  addHandOvers();
  for (Chain& chain : chains_) link(chain);
  handOvers_.insert(handOvers_.end(), gapHandOvers_.begin(), gapHandOvers_.end());
  for (const HandOver& handOver : handOvers_) {
    const EtNodeId before = lastBy(chains_[handOver.from.index()].nodes, handOver.time - 1);
    if (before) graph_.edges.push_back({handOver.node, before});
  }
}

EtNodeId HostChains::lastBy(const std::vector<EtNodeId>& nodes, Nanos time) const {
  const auto after = std::partition_point(
      nodes.begin(), nodes.end(), [&](EtNodeId node) { return graph_.nodes[node].start <= time; });
  return after == nodes.begin() ? EtNodeId() : after[-1];
}

EtNodeId HostChains::launcherOf(DeviceOpId deviceOp) const {
  const OpId op = trace_.links.launchingOp(deviceOp);
  const EtNodeId own = graph_.ofHost[trace_.links.opNode[op]];
  const Chain& chain = chains_[trace_.device.ops.thread[op].index()];
  const EtNodeId running = lastBy(chain.nodes, launchTime(trace_, deviceOp) - 1);
  return running && graph_.precedes(own, running) ? running : own;
}

void HostChains::addOperators() {
  const Links& links = trace_.links;
  const Ops& ops = trace_.device.ops;
  const auto firstTimed = std::find_if(links.opsByStart.begin(), links.opsByStart.end(),
                                       [&](OpId op) { return bool{links.opNode[op]}; });
  const Nanos origin = firstTimed == links.opsByStart.end() ? 0 : ops.start[*firstTimed];
  std::map<std::uint32_t, EtNodeId> lastOnThread;
  for (const NodeId node : links.nodesById) {
    EtNodeId& previous = lastOnThread[trace_.host.nodes.thread[node]];
    EtNode added{.start = origin, .row = node.index(), .kind = EtNode::Kind::kHost};
    const OpId op = links.nodeOp[node];
    // A node without times takes none, and comes straight after the one entered before it.
    if (previous) added.start = graph_.nodes[previous].start;
    if (op) added.start = ops.start[op];
    added.end = op ? ops.end(op) : added.start;
    const EtNodeId id = graph_.ofHost[node] = graph_.add(added);
    if (op) chainOf(op).operators.push_back(id);
    if (!op && previous) graph_.edges.push_back({id, previous});
    previous = id;
  }
  for (Chain& chain : chains_) {
    std::sort(chain.operators.begin(), chain.operators.end(),
              [&](EtNodeId a, EtNodeId b) { return graph_.precedes(a, b); });
    for (std::size_t i = 0; i < chain.operators.size(); ++i) {
      EtNode& node = graph_.nodes[chain.operators[i]];
      chain.end = std::max(chain.end, node.end);
      if (i + 1 == chain.operators.size()) break;
      node.end = std::min(node.end, graph_.nodes[chain.operators[i + 1]].start);
    }
  }
}

void HostChains::addPauses() {
  const Links& links = trace_.links;
  const DeviceTrace& device = trace_.device;
  for (const HostWait& wait : links.dependencies.hostWaits) {
    if (!links.launchingNode(wait.awaited)) continue;
    const Nanos callEnd = device.calls.end(wait.call);
    const Nanos launched = std::min(launchTime(trace_, wait.awaited), callEnd);
    const Nanos start = std::max(device.calls.start[wait.call], launched);
    // If it had ended before the call, the order still holds, from the end of the call.
    const Nanos awaitedEnd = device.deviceOps.end(wait.awaited);
    chains_[device.calls.thread[wait.call].index()].pauses.push_back(
        awaitedEnd > start ? Pause{start, std::min(awaitedEnd, callEnd), wait.awaited}
                           : Pause{callEnd, callEnd, wait.awaited});
  }
  for (const DeviceOpId deviceOp : links.deviceOpsByStart) {
    if (!links.launchingNode(deviceOp)) continue;
    Chain& chain = chainOf(links.launchingOp(deviceOp));
    const Nanos launched = launchTime(trace_, deviceOp);
    const auto next =
        std::partition_point(chain.operators.begin(), chain.operators.end(),
                             [&](EtNodeId node) { return graph_.nodes[node].start < launched; });
    Nanos end = next == chain.operators.end() ? chain.end : graph_.nodes[*next].start;
    if (next != chain.operators.begin() && graph_.nodes[next[-1]].end >= launched) {
      end = graph_.nodes[next[-1]].end;
    }
    if (end - kLaunchSlack > std::max(launched, device.deviceOps.start[deviceOp])) {
      chain.pauses.push_back({launched, launched, {}});
    }
  }
  for (Chain& chain : chains_) std::sort(chain.pauses.begin(), chain.pauses.end());
}

void HostChains::addHandOvers() {
  const Ops& ops = trace_.device.ops;
  for (const OpOrder& order : trace_.links.dependencies.handOvers) {
    const NodeId after = trace_.links.opNode[order.after];
    const EtNodeId last = lastBy(chainOf(order.before).operators, ops.end(order.before) - 1);
    if (!after || !last) continue;
    const Nanos time = std::min(graph_.nodes[last].end, ops.start[order.after]);
    handOvers_.push_back({graph_.ofHost[after], time, ops.thread[order.before]});
  }
  std::sort(handOvers_.begin(), handOvers_.end());
  addHandOversToFirstNodes();
  std::sort(handOvers_.begin(), handOvers_.end());
}

// Without one, a thread that begins in mid-trace would be free to run at time zero.
void HostChains::addHandOversToFirstNodes() {
  std::vector<std::pair<EtNodeId, ThreadId>> firsts;
  for (const ThreadId thread : trace_.device.threads.ids()) {
    const Chain& chain = chains_[thread.index()];
    if (!chain.operators.empty()) firsts.emplace_back(chain.operators.front(), thread);
  }
  std::sort(firsts.begin(), firsts.end(),
            [&](const auto& a, const auto& b) { return graph_.precedes(a.first, b.first); });
  const auto stated = static_cast<std::ptrdiff_t>(handOvers_.size());
  for (std::size_t i = 1; i < firsts.size(); ++i) {
    const EtNodeId node = firsts[i].first;
    const auto found = std::partition_point(handOvers_.begin(), handOvers_.begin() + stated,
                                            [&](const HandOver& h) { return h.node < node; });
    if (found != handOvers_.begin() + stated && found->node == node) continue;
    // The first thread's node that is running then is cut in two.
    const Nanos time = graph_.nodes[node].start;
    Chain& first = chains_[firsts[0].second.index()];
    first.pauses.push_back({time, time, {}});
    handOvers_.push_back({node, std::min(time, first.end), firsts[0].second});
  }
  if (firsts.empty()) return;
  std::vector<Pause>& pauses = chains_[firsts[0].second.index()].pauses;
  std::sort(pauses.begin(), pauses.end());
}

void HostChains::link(Chain& chain) {
  Nanos cursor = INT64_MIN;
  NodeId context;
  for (const EtNodeId id : chain.operators) {
    const EtNode node = graph_.nodes[id];
    const auto [first, last] =
        std::equal_range(handOvers_.begin(), handOvers_.end(), HandOver{.node = id},
                         [](const HandOver& a, const HandOver& b) { return a.node < b.node; });
    EtNodeId none;
    if (context) cursor = cutAtPauses(chain, cursor, node.start, none, context);
    // While another thread worked this one only waited, and the edge stands for that time.
    if (first != last) cursor = std::max(cursor, last[-1].time);
    if (cursor != INT64_MIN && cursor < node.start) {
      place(chain, cursor, node.start, none, context ? context : NodeId(node.row));
      for (auto handOver = first; handOver != last; ++handOver) {
        gapHandOvers_.push_back({chain.nodes.back(), handOver->time, handOver->from});
      }
    }
    context = NodeId(node.row);
    EtNodeId own = id;
    place(chain, cutAtPauses(chain, node.start, node.end, own, context), node.end, own, context);
    cursor = node.end;
  }
  if (!context) return;
  EtNodeId none;
  place(chain, cutAtPauses(chain, cursor, chain.end, none, context), chain.end, none, context);
}

// Places what lies before each pause in the range, and returns the start of the rest.
Nanos HostChains::cutAtPauses(Chain& chain, Nanos start, Nanos end, EtNodeId& first,
                              NodeId context) {
  for (; chain.nextPause < chain.pauses.size(); ++chain.nextPause) {
    const Pause& pause = chain.pauses[chain.nextPause];
    if (pause.start > end || (pause.start == end && pause.end > end)) break;
    if (pause.start > start || pause.end > start) {
      place(chain, start, std::max(start, pause.start), first, context);
    }
    start = std::clamp(pause.end, start, end);
    if (pause.awaited) chain.awaited.push_back(pause.awaited);
  }
  return start;
}

// The range goes to `first` if that is not used up, and else to a new gap node.
void HostChains::place(Chain& chain, Nanos start, Nanos end, EtNodeId& first, NodeId context) {
  EtNodeId id = std::exchange(first, EtNodeId());
  if (id) {
    graph_.nodes[id].end = end;
  } else if (start < end) {
    id = graph_.add({start, end, context.index(), EtNode::Kind::kGap});
  } else {
    return;
  }
  if (!chain.nodes.empty()) graph_.edges.push_back({id, chain.nodes.back()});
  chain.nodes.push_back(id);
  for (const DeviceOpId awaited : chain.awaited) waits_.push_back({id, awaited});
  chain.awaited.clear();
}

}  // namespace traceweld
