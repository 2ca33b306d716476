// Contracts a rank's event graph to its points.
#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/model/hash.h"
#include "core/model/sort.h"
#include "core/replay/change.h"
#include "core/replay/rank/event_graph.h"
#include "core/replay/targeted_pieces.h"

namespace traceweld {
namespace {

// A piece has a column to itself if it is among the largest on its side, and worth a line.
constexpr std::size_t kMostColumnsPerSide = 24;
constexpr Nanos kLeastShareOfSteps = 400;
// A node that this many points lead to becomes one, which keeps the work for each node constant.
constexpr std::size_t kMostSources = 6;

bool isInSteps(const EventGraph& graph, NodeIndex node) {
  return graph.nodes[node].step > 0 && graph.nodes[node].step < graph.stepEdges.size();
}

template <class Visit>
void forEachPartInSteps(const EventGraph& graph, const Visit& visit) {
  for (NodeIndex node = 0; node < graph.nodes.size(); ++node) {
    if (!isInSteps(graph, node)) continue;
    for (const PathPart& part : graph.partsOf(node)) visit(graph.nodes[node].step, part);
  }
}

void totalPieces(EventGraph& graph, std::span<const std::uint32_t> plain) {
  std::vector<std::uint32_t> lastSteps(graph.pieces.size());
  forEachPartInSteps(graph, [&](std::uint32_t step, const PathPart& part) {
    const std::uint32_t place = plain[part.column];
    Piece& piece = graph.pieces[place];
    addTime(piece.total, part.time);
    if (step <= lastSteps[place]) return;
    lastSteps[place] = step;
    ++piece.steps;
  });
}

// Gives the number of columns.
std::uint32_t assignColumns(EventGraph& graph, std::span<const std::uint32_t> plain) {
  std::vector<std::uint32_t> order(graph.pieces.size());
  std::iota(order.begin(), order.end(), 0U);
  stableSort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
    return graph.pieces[a].total > graph.pieces[b].total;
  });
  const Nanos span =
      graph.nodes[graph.stepEdges.back()].time - graph.nodes[graph.stepEdges.front()].time;
  std::uint32_t columns = 0;
  std::size_t onDevice = 0;
  std::size_t onHost = 0;
  std::map<std::tuple<TimeKind, Phase, bool>, std::uint32_t> shared;
  for (const std::uint32_t place : order) {
    Piece& piece = graph.pieces[place];
    if (piece.targets != 0) continue;
    const bool isLarge = piece.total >= span / kLeastShareOfSteps &&
                         (piece.onDevice ? onDevice : onHost)++ < kMostColumnsPerSide;
    piece.column = columns;
    if (!isLarge && piece.kind != TimeKind::kTransfer) {
      const std::tuple key(piece.kind, piece.phase, piece.onDevice);
      piece.column = shared.try_emplace(key, columns).first->second;
    }
    if (piece.column == columns) ++columns;
  }
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> targeted;
  for (std::size_t place = 0; place < plain.size(); ++place) {
    Piece& piece = graph.pieces[place];
    if (piece.targets == 0) continue;
    const std::pair key(graph.pieces[plain[place]].column, piece.targets);
    piece.column = targeted.try_emplace(key, columns).first->second;
    if (piece.column == columns) ++columns;
  }
  return columns;
}

using Weights = std::vector<double>;  // by column

// The changes under which the longest paths are kept. Any other change is replayed on the longest
// of those, which is exact unless it makes yet another path between two points the longest.
std::vector<Weights> listWeights(const MeetingGraph& out, bool hasDevice,
                                 std::span<const std::string> changes) {
  std::vector<Weights> all{Weights(out.columns, 1)};
  if (!hasDevice) return all;
  // Neither side is quite free, so that the other one breaks ties.
  constexpr double kFastHost = 1.0 / 1024;
  constexpr double kFastDevice = 0.25;
  all.resize(3, all.front());
  for (const Piece& piece : out.pieces) {
    all[piece.onDevice ? 2 : 1][piece.column] = piece.onDevice ? kFastDevice : kFastHost;
  }
  for (const std::string& text : changes) {
    Weights weights = all.front();
    for (const ChangeTerm& term : parseChange(text)) {
      if (term.subject == Subject::kSelf) continue;
      const PieceFilter takesIn(term, out.targets, {});
      const Weights before = weights;
      for (const Piece& piece : out.pieces) {
        if (takesIn(piece)) weights[piece.column] = before[piece.column] * term.factor;
      }
    }
    all.push_back(std::move(weights));
  }
  return all;
}

class Contraction {
 public:
  Contraction(EventGraph& graph, MeetingGraph& out) : graph_(graph), out_(out), sums_(out.columns) {
    labels_.reserve(2 * graph.nodes.size());
    labelsEnd_.reserve(graph.nodes.size() + 1);
  }

  // Finds the longest path to each node from each point that leads to it, and notes those that end
  // in a point.
  void findPaths(const Weights& weights) {
    labels_.clear();
    labelsEnd_.assign(1, 0);
    for (NodeIndex node = 0; node < graph_.nodes.size(); ++node) {
      const std::size_t first = labels_.size();
      double own = 0;
      for (const PathPart& part : graph_.partsOf(node)) {
        own += static_cast<double>(part.time) * weights[part.column];
      }
      for (auto link = graph_.firstLink(node); link < graph_.nodes[node].linksEnd; ++link) {
        follow(link, first, own, weights);
      }
      if (labels_.size() - first >= kMostSources) graph_.nodes[node].isPoint = true;
      if (graph_.nodes[node].isPoint) {
        for (std::size_t i = first; i < labels_.size(); ++i) keepPath(node, labels_[i]);
        labels_.resize(first);
      }
      labelsEnd_.push_back(static_cast<std::uint32_t>(labels_.size()));
    }
  }

  void finish() {
    stableSort(paths_.begin(), paths_.end(),
               [](const Path& a, const Path& b) { return a.to < b.to; });
    std::vector<std::uint32_t> points(graph_.nodes.size());
    auto path = paths_.begin();
    out_.parts.reserve(parts_.size());
    out_.edges.reserve(paths_.size());
    for (NodeIndex index = 0; index < graph_.nodes.size(); ++index) {
      const EventGraph::Node& node = graph_.nodes[index];
      if (!node.isPoint) continue;
      for (; path != paths_.end() && path->to == index; ++path) {
        const auto parts = std::span(parts_).subspan(path->firstPart, path->partCount);
        out_.parts.insert(out_.parts.end(), parts.begin(), parts.end());
        out_.edges.push_back({points[path->from], static_cast<std::uint32_t>(out_.parts.size())});
      }
      points[index] = static_cast<std::uint32_t>(out_.points.size());
      out_.points.push_back(
          {node.time, node.step, static_cast<std::uint32_t>(out_.edges.size()), index});
    }
    for (const NodeIndex node : graph_.stepEdges) out_.stepEdges.push_back(points[node]);
    out_.exchanges = std::move(graph_.exchanges);
    for (MeetingGraph::Exchange& exchange : out_.exchanges) exchange.start = points[exchange.start];
  }

 private:
  static constexpr std::uint32_t kNoLabel = UINT32_MAX;
  struct Label {
    double length = 0;
    std::uint64_t hash = 0;  // of its links
    NodeIndex source = 0;
    std::uint32_t link = 0;
    std::uint32_t before = kNoLabel;
  };
  struct Path {
    NodeIndex from = 0;
    NodeIndex to = 0;
    std::uint32_t firstPart = 0;
    std::uint32_t partCount = 0;
  };

  void follow(std::uint32_t place, std::size_t first, double own, const Weights& weights) {
    const EventGraph::Link& link = graph_.links[place];
    const double length = own + (static_cast<double>(link.delay) * weights[link.column]);
    if (graph_.nodes[link.from].isPoint) {
      // Its links come from different points, or it is a step's edge with very many.
      const Label label{length, mixHash(1, place), link.from, place, kNoLabel};
      return labels_.size() - first > 4 * kMostSources ? labels_.push_back(label)
                                                       : offer(label, first);
    }
    for (std::uint32_t i = labelsEnd_[link.from]; i < labelsEnd_[link.from + 1]; ++i) {
      const Label& before = labels_[i];
      offer({before.length + length, mixHash(before.hash, place), before.source, place, i}, first);
    }
  }

  [[gnu::always_inline]] void offer(const Label& label, std::size_t first) {
    for (Label& known : std::span(labels_).subspan(first)) {
      if (known.source != label.source) continue;
      if (label.length > known.length) known = label;
      return;
    }
    labels_.push_back(label);
  }

  void addToSums(const PathPart& part) {
    if (part.time == 0) return;
    PathPart& sum = sums_[part.column];
    if (sum.time == 0) used_.push_back(part.column);
    sum = {sum.time + part.time, sum.calls + part.calls, part.column};
  }

  void keepPath(NodeIndex to, const Label& last) {
    const PathId id(paths_.size());
    if (known_.insert(last.hash, id) != id) return;
    NodeIndex node = to;
    for (const Label* label = &last;; label = &labels_[label->before]) {
      const EventGraph::Link& link = graph_.links[label->link];
      for (const PathPart& part : graph_.partsOf(node)) addToSums(part);
      addToSums({.time = link.delay, .column = link.column});
      node = link.from;
      if (label->before == kNoLabel) break;
    }
    paths_.push_back({last.source, to, static_cast<std::uint32_t>(parts_.size()),
                      static_cast<std::uint32_t>(used_.size())});
    for (const std::uint32_t column : used_) parts_.push_back(std::exchange(sums_[column], {}));
    used_.clear();
  }

  using PathId = Id<struct PathTag>;
  EventGraph& graph_;
  MeetingGraph& out_;
  std::vector<Label> labels_;
  std::vector<std::uint32_t> labelsEnd_;  // by node, after a 0
  std::vector<Path> paths_;
  std::vector<PathPart> parts_;
  IdMap<PathId> known_;
  std::vector<PathPart> sums_;  // by column
  std::vector<std::uint32_t> used_;
};

}  // namespace

MeetingGraph ContractedRank::takeWithNamesOf(TraceNames& summaryNames) {
  std::vector<NameIndex> renamed;
  renamed.reserve(names.size());
  for (const std::string& name : names) renamed.push_back(summaryNames.add(name));
  for (Piece& piece : graph.pieces) {
    piece.name = renamed[piece.name];
    piece.op = renamed[piece.op];
  }
  return std::move(graph);
}

ContractedRank contractRank(const RankContext& context, std::span<const std::string> changes) {
  MeetingGraph out;
  out.targets = targetsOf(changes);
  EventGraph graph = buildEventGraph(context, out.targets);
  if (graph.nodes.empty()) return {.graph = std::move(out)};
  const std::vector<std::uint32_t> plain = plainPiecesOf(graph.pieces);
  totalPieces(graph, plain);
  out.columns = assignColumns(graph, plain);
  for (PathPart& part : graph.parts) part.column = graph.pieces[part.column].column;
  for (EventGraph::Link& link : graph.links) link.column = graph.pieces[link.column].column;
  for (MeetingGraph::Exchange& exchange : graph.exchanges) {
    exchange.column = graph.pieces[exchange.column].column;
  }
  out.pieces = std::move(graph.pieces);
  const std::vector<std::uint32_t> plainColumns = plainColumnsOf(out);
  out.byStep.resize((graph.stepEdges.size() - 1) * out.columns);
  forEachPartInSteps(graph, [&](std::uint32_t step, const PathPart& part) {
    PieceTime& sum = out.byStep[(std::size_t{step - 1} * out.columns) + plainColumns[part.column]];
    addTime(sum.time, part.time);
    sum.calls += part.calls;
  });

  Contraction contraction(graph, out);
  const bool hasDevice = context.trace.device.deviceOps.size() > 0;
  for (const Weights& weights : listWeights(out, hasDevice, changes))
    contraction.findPaths(weights);
  contraction.finish();
  return {std::move(out), std::move(graph.names)};
}

}  // namespace traceweld
