#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/graph/rank_steps.h"
#include "core/replay/rank/event_graph.h"

// The parts that build an EventGraph, in one sweep over the host's time.
namespace traceweld {

// What they share.
class GraphDraft {
 public:
  GraphDraft(const RankContext& rankContext, std::span<const std::string> targets);

  std::uint32_t pieceOf(TimeKind kind, bool onDevice = false);
  std::uint32_t pieceOf(DeviceOpId deviceOp);
  // Of the host's time in this range, or in none.
  std::uint32_t pieceOf(OpId op, TimeKind kind);

  // For the next node. A time that is not above 0 adds nothing.
  void addPart(std::uint32_t piece, Nanos time, std::uint32_t calls = 0);
  // Adds the end, straight after its start.
  NodeIndex addExchange(std::uint32_t event, bool onHost, std::uint32_t piece, Nanos end);
  // The step ends no earlier than this node. Step 0 is all that comes before the first.
  void holdStep(NodeIndex node);
  EventGraph finish();

  Nanos timeOf(NodeIndex node) const { return graph.nodes[node].time; }
  bool inOneSlice(Nanos a, Nanos b) const {
    return (a - origin) / sliceLength == (b - origin) / sliceLength;
  }

  const RankContext& context;
  const RankTrace& trace;
  const bool hasDevice;
  const RankSteps& steps;
  EventGraph graph;
  std::vector<Nanos> stepEdges;  // on the host: where the first step begins, and where each ends
  Nanos origin = 0;
  // The host and each stream get a point in each slice of time in which they work.
  Nanos sliceLength = 1;

 private:
  void markTargets(std::span<const std::string> targets);
  std::uint32_t targetsOf(OpId op) const {
    return op && !opTargets_.empty() ? opTargets_[op.index()] : 0;
  }
  std::uint32_t placeOf(const Piece& piece);

  TraceNames names_;
  KeyedRows<Piece> pieces_;
  std::vector<std::uint32_t> opTargets_;      // with those of the operators around each
  std::vector<std::uint32_t> kernelTargets_;  // by name
  std::vector<std::vector<NodeIndex>> stepHolders_;
};

// The device's events, each after its launch, the one before it, and those that it waited for.
class DeviceLanes {
 public:
  explicit DeviceLanes(GraphDraft& draft);

  void noteLaunch(CallId call, NodeIndex node) { launchNodes_[call.index()] = node; }
  // Adds the events that began up to this one. kNoNode if the sweep has yet to launch one of them.
  NodeIndex endOf(DeviceOpId deviceOp);
  void finish();

 private:
  bool addNext();
  void listAwaited(DeviceOpId deviceOp);
  Nanos linkStart(DeviceOpId deviceOp, NodeIndex launch);

  GraphDraft& draft_;
  const DeviceOps& ops_;
  const Links& links_;
  std::vector<NodeIndex> launchNodes_;  // by call
  std::vector<NodeIndex> endNodes_;     // by device event
  std::vector<NodeIndex> lastOnStream_;
  std::vector<StreamWait> waits_;  // by waiter
  std::vector<NodeIndex> awaited_;
  std::size_t next_ = 0;
  std::uint32_t launchPiece_;
  std::uint32_t betweenPiece_;
  std::uint32_t unexplainedPiece_;
};

// Which calls of the host were blocked by the device, and by which of its events.
class BlockedCalls {
 public:
  explicit BlockedCalls(const RankTrace& trace);

  // Takes every call, in order of start. A blocked call can have no event to blame.
  bool check(CallId call, std::vector<DeviceOpId>& awaited);
  // The first event that the call launched, or none.
  DeviceOpId firstLaunchOf(CallId call) const { return launches_[call.index()].first; }

 private:
  struct Launches {
    DeviceOpId first;
    std::uint32_t count = 0;
  };
  DeviceOpId inferAwaited(CallId call, bool synchronises);

  const RankTrace& trace_;
  std::vector<Launches> launches_;  // by call
  std::vector<bool> synchronises_;
  std::vector<HostWait> waits_;  // by call
  std::vector<bool> hasWait_;
  std::vector<DeviceOpId> byEnd_;  // sorted when it is first needed
  std::size_t issued_ = 0;
};

void sweepHost(GraphDraft& draft);

}  // namespace traceweld
