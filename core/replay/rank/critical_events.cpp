#include "core/replay/rank/critical_events.h"

#include <algorithm>
#include <utility>

#include "core/model/sort.h"
#include "core/replay/rank/event_graph.h"

namespace traceweld {
namespace {

class EventLister {
 public:
  explicit EventLister(EventGraph graph) : graph_(std::move(graph)) {}

  void follow(const CriticalStretch& stretch) {
    if (stretch.lastNode >= graph_.nodes.size()) return;
    NodeIndex node = stretch.lastNode;
    from_ = graph_.nodes[node].time - stretch.length;
    const auto exchange =
        std::partition_point(graph_.exchanges.begin(), graph_.exchanges.end(),
                             [&](const auto& other) { return other.start + 1 < node; });
    if (exchange != graph_.exchanges.end() && exchange->start + 1 == node) {
      return add(from_, graph_.nodes[node].time, exchange->column);
    }
    while (graph_.nodes[node].time > from_ &&
           graph_.firstLink(node) < graph_.nodes[node].linksEnd) {
      node = stepBack(node);
    }
  }

  CriticalEvents finish() {
    stableSort(events_.begin(), events_.end(),
               [](const auto& a, const auto& b) { return a.start < b.start; });
    return {std::move(events_), std::move(graph_.names)};
  }

 private:
  NodeIndex stepBack(NodeIndex node) {
    const std::uint32_t first = graph_.firstLink(node);
    const auto links = std::span(graph_.links).subspan(first, graph_.nodes[node].linksEnd - first);
    const auto arrival = [&](const EventGraph::Link& link) {
      return graph_.nodes[link.from].time + link.delay;
    };
    const EventGraph::Link& last =
        *std::max_element(links.begin(), links.end(),
                          [&](const auto& a, const auto& b) { return arrival(a) < arrival(b); });
    Nanos time = arrival(last);
    add(time - last.delay, time, last.column);
    const std::span<const PathPart> parts = graph_.partsOf(node);
    // The host's parts between two nodes are sums, so they stand as one event.
    if (parts.size() > 1 && !graph_.pieces[parts.back().column].onDevice) {
      const auto most = std::max_element(
          parts.begin(), parts.end(), [](const auto& a, const auto& b) { return a.time < b.time; });
      add(time, graph_.nodes[node].time, most->column);
      return last.from;
    }
    for (const PathPart& part : parts) {
      add(time, time + part.time, part.column);
      time += part.time;
    }
    return last.from;
  }

  void add(Nanos start, Nanos end, std::uint32_t place) {
    if (end <= std::max(start, from_)) return;
    const Piece& piece = graph_.pieces[place];
    events_.push_back(
        {std::max(start, from_), end, piece.kind, piece.name != 0 ? piece.name : piece.op});
  }

  EventGraph graph_;
  std::vector<CriticalEvent> events_;
  Nanos from_ = 0;
};

}  // namespace

CriticalEvents listCriticalEvents(const RankTrace& trace, const TimingOptions& options,
                                  std::span<const CriticalStretch> stretches) {
  if (stretches.empty()) return {};
  RankSummary scratch;
  const RankContext context(trace, options, scratch);
  EventLister lister(buildEventGraph(context, {}));
  for (const CriticalStretch& stretch : stretches) lister.follow(stretch);
  return lister.finish();
}

}  // namespace traceweld
