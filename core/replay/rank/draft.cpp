#include "core/replay/rank/draft.h"

#include <algorithm>
#include <utility>

#include "core/model/hash.h"
#include "core/replay/change.h"

namespace traceweld {
namespace {

// Enough to draw a step by. A trace of many steps gets fewer, so that its summary stays small.
constexpr std::size_t kSlicesPerStep = 48;
constexpr std::size_t kSlicesPerTrace = 192;

std::vector<std::uint32_t> targetsByName(const StringPool& strings, std::string_view prefix,
                                         std::span<const std::string> targets) {
  std::vector<std::uint32_t> bits;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (!targets[i].starts_with(prefix)) continue;
    bits.resize(strings.size());
    const std::string_view pattern = std::string_view(targets[i]).substr(prefix.size());
    for (std::size_t text = 0; text < bits.size(); ++text) {
      if (matchesWhole(strings[StringId(text)], pattern)) bits[text] |= 1U << i;
    }
  }
  return bits;
}

Nanos lastHostTime(const DeviceTrace& device) {
  Nanos last = device.firstTime;
  for (const OpId op : device.ops.ids()) last = std::max(last, device.ops.end(op));
  for (const CallId call : device.calls.ids()) last = std::max(last, device.calls.end(call));
  for (const FrameId frame : device.frames.ids()) last = std::max(last, device.frames.end(frame));
  return last;
}

}  // namespace

GraphDraft::GraphDraft(const RankContext& rankContext, std::span<const std::string> targets)
    : context(rankContext),
      trace(rankContext.trace),
      hasDevice(trace.device.deviceOps.size() > 0),
      steps(rankContext.steps),
      origin(trace.device.firstTime),
      names_(trace.strings),
      pieces_(graph.pieces) {
  // Most launches and device events make a node. Growing to that size would copy all three.
  const std::size_t events = trace.device.deviceOps.size();
  graph.nodes.reserve((2 * events) + (events / 4));
  graph.links.reserve((3 * events) + (events / 2));
  graph.parts.reserve(4 * events);
  stepEdges.push_back(steps.steps.front().hostStart);
  for (const StepBounds& step : steps.steps) {
    stepEdges.push_back(std::max(stepEdges.back(), step.hostEnd));
  }
  // A trace that marks no step lasts until the device is done, but the host does not.
  if (steps.source == StepSource::kNone) stepEdges.back() = lastHostTime(trace.device);
  stepHolders_.resize(stepEdges.size());
  const std::size_t count = stepEdges.size() - 1;
  const std::size_t slices = std::max(std::min(count * kSlicesPerStep, kSlicesPerTrace), count);
  sliceLength = ((trace.device.lastTime - origin) / static_cast<Nanos>(slices)) + 1;
  markTargets(targets);
}

void GraphDraft::markTargets(std::span<const std::string> targets) {
  kernelTargets_ = targetsByName(trace.strings, "kernel:", targets);
  const std::vector<std::uint32_t> byName = targetsByName(trace.strings, "operator:", targets);
  if (byName.empty()) return;
  opTargets_.resize(trace.device.ops.size());
  for (const OpId op : trace.links.opsByStart) {
    const StringId name = trace.device.ops.name[op];
    opTargets_[op.index()] =
        targetsOf(trace.links.opParent[op]) | (name ? byName[name.index()] : 0);
  }
}

std::uint32_t GraphDraft::placeOf(const Piece& piece) {
  const auto traits = (static_cast<std::uint32_t>(piece.kind) << 8U) |
                      (static_cast<std::uint32_t>(piece.phase) << 1U) | (piece.onDevice ? 1U : 0U);
  const auto find = [&](std::uint32_t targets) {
    const std::size_t known = graph.pieces.size();
    const std::uint32_t place = pieces_.placeOf(
        mixHash(mixHash(0, pairKey(piece.name, piece.op)), pairKey(traits, targets)));
    if (place == known) {
      graph.pieces[place] = piece;
      graph.pieces[place].targets = targets;
    }
    return place;
  };
  const std::uint32_t plain = find(0);
  return piece.targets == 0 ? plain : find(piece.targets);
}

std::uint32_t GraphDraft::pieceOf(TimeKind kind, bool onDevice) {
  return placeOf({.kind = kind, .onDevice = onDevice});
}

std::uint32_t GraphDraft::pieceOf(DeviceOpId deviceOp) {
  const WorkClass workClass = context.classOf(deviceOp);
  const TimeKind notCompute =
      workClass == WorkClass::kMemory ? TimeKind::kMemory : TimeKind::kTransfer;
  const OpId op = trace.links.launchingOp(deviceOp);
  const StringId name = trace.device.deviceOps.name[deviceOp];
  const bool isNamed = op && context.roleOf(op) != OpRole::kStep;
  return placeOf({.kind = workClass == WorkClass::kCompute ? TimeKind::kCompute : notCompute,
                  .phase = context.phaseOf(op),
                  .onDevice = true,
                  .name = names_.of(name),
                  .op = isNamed ? names_.of(trace.device.ops.name[op]) : 0,
                  .targets = targetsOf(op) |
                             (name && !kernelTargets_.empty() ? kernelTargets_[name.index()] : 0)});
}

std::uint32_t GraphDraft::pieceOf(OpId op, TimeKind kind) {
  const bool isNamed = op && context.roleOf(op) != OpRole::kStep && kind != TimeKind::kPause;
  return placeOf({.kind = kind,
                  .phase = context.phaseOf(op),
                  .op = isNamed ? names_.of(trace.device.ops.name[op]) : 0,
                  .targets = hasDevice || kind == TimeKind::kPause ? 0 : targetsOf(op)});
}

void GraphDraft::addPart(std::uint32_t piece, Nanos time, std::uint32_t calls) {
  if (time > 0) graph.parts.push_back({.time = time, .calls = calls, .column = piece});
}

NodeIndex GraphDraft::addExchange(std::uint32_t event, bool onHost, std::uint32_t piece,
                                  Nanos end) {
  const auto start = static_cast<NodeIndex>(graph.nodes.size() - 1);
  graph.exchanges.push_back({.event = event, .onHost = onHost, .start = start, .column = piece});
  return graph.addNode(std::max(end, timeOf(start)), graph.nodes[start].step, true);
}

void GraphDraft::holdStep(NodeIndex node) {
  EventGraph::Node& holder = graph.nodes[node];
  if (holder.step >= stepHolders_.size()) return;
  holder.isPoint = true;
  stepHolders_[holder.step].push_back(node);
}

EventGraph GraphDraft::finish() {
  for (std::uint32_t step = 0; step < stepHolders_.size(); ++step) {
    if (step > 0) stepHolders_[step].push_back(graph.stepEdges.back());
    Nanos time = origin;
    for (const NodeIndex node : stepHolders_[step]) {
      graph.links.push_back({.from = node});
      time = std::max(time, timeOf(node));
    }
    graph.stepEdges.push_back(graph.addNode(time, step, true));
  }
  graph.names = names_.list();
  return std::move(graph);
}

EventGraph buildEventGraph(const RankContext& context, std::span<const std::string> targets) {
  const DeviceTrace& device = context.trace.device;
  // A longer trace has a damaged time, and sums over it could overflow.
  constexpr Nanos kLongestTrace = 30 * kDay;
  if (device.ops.size() + device.deviceOps.size() == 0 ||
      device.lastTime - device.firstTime > kLongestTrace) {
    return {};
  }
  GraphDraft draft(context, targets);
  sweepHost(draft);
  return draft.finish();
}

}  // namespace traceweld
