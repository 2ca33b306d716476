// Follows each host thread through time, to learn what was innermost at every moment. That gives
// the Python frames' exclusive time, and what a rank did while it was not in a collective.
#include <algorithm>
#include <tuple>
#include <utility>

#include "core/graph/graph.h"
#include "core/link/call_roles.h"
#include "core/model/sort.h"
#include "core/timing/rank/context.h"

namespace traceweld {
namespace {

// Adds up activities, which are compared between ranks to explain a straggler. The host's time
// counts whatever the GPU does meanwhile, but not while it waits for the GPU or pauses.
class ActivityLog {
 public:
  explicit ActivityLog(RankContext& context)
      : context_(context), keyed_(rows_), cursors_(context.trace.device.threads.size()) {
    const RankTrace& trace = context.trace;
    addDeviceOps();
    IntervalSet paused;
    for (const Pause& pause : context.pauses) {
      paused.add(pause.start + pause.usual, pause.end());
      add(context.stepAt(pause.start), ActivityKind::kPause, 0, pause.excess());
    }
    IntervalSet blocked;
    const Calls& calls = trace.device.calls;
    const Column<CallId, CallRole> roles = callRoles(trace);
    for (const CallId call : trace.links.callsByStart) {
      const bool ofModel = trace.links.callOp[call] || calls.thread[call] == context.mainThread();
      if (ofModel && waitsForDevice(roles[call])) blocked.add(calls.start[call], calls.end(call));
    }
    notWorking_ = blocked.unitedWith(paused);
    IntervalSet hostBusy;
    for (const OpId op : trace.links.opsByStart) {
      const OpRole role = context.roleOf(op);
      if (role == OpRole::kOperator || role == OpRole::kCollective) {
        hostBusy.add(trace.device.ops.start[op], trace.device.ops.end(op));
      }
    }
    notInGap_ = hostBusy.unitedWith(notWorking_);
  }

  void addOperator(ThreadId thread, Nanos start, Nanos end, NameIndex name) {
    const Nanos time = outside(notWorking_, start, end, cursors_[thread.index()]);
    if (time > 0) add(context_.stepAt(start), ActivityKind::kOperator, name, time);
  }

  // Only for the main thread: the others are in a gap whenever they have no work.
  void addGap(Nanos start, Nanos end, NameIndex name) {
    const Nanos time = outside(notInGap_, start, end, gapCursor_);
    if (time <= 0) return;
    add(context_.stepAt(start), ActivityKind::kAllGaps, 0, time);
    if (name != 0) add(context_.stepAt(start), ActivityKind::kHostGap, name, time);
  }

  std::vector<Activity> longestOfEachStep() {
    std::sort(rows_.begin(), rows_.end(), [](const Activity& a, const Activity& b) {
      return std::tie(a.step, b.time, a.kind, a.name) < std::tie(b.step, a.time, b.kind, b.name);
    });
    std::vector<Activity> kept;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (i < kActivitiesPerStep || rows_[i - kActivitiesPerStep].step != rows_[i].step) {
        kept.push_back(rows_[i]);
      }
    }
    return kept;
  }

 private:
  void addDeviceOps() {
    const RankTrace& trace = context_.trace;
    const DeviceOps& deviceOps = trace.device.deviceOps;
    std::vector<Nanos>& starved = context_.summary.starved;
    if (deviceOps.size() > 0) starved.resize(context_.steps.steps.size());
    Nanos reach = trace.device.firstTime;
    for (const DeviceOpId id : trace.links.deviceOpsByStart) {
      const Nanos start = deviceOps.start[id];
      const CallId call = trace.links.launchCall[id];
      const Nanos ready = std::max(reach, call ? launchTime(trace, id) : start);
      const Nanos idleSince = std::exchange(reach, std::max(reach, deviceOps.end(id)));
      if (context_.steps.stepOf(id) == kNoStep) continue;
      addTime(starved[context_.steps.stepOf(id)], ready - idleSince);
      const std::uint32_t step = context_.stepOf(id);
      if (start - ready >= kTurnaround) add(step, ActivityKind::kDeviceGap, 0, start - ready);
      if (context_.classOf(id) == WorkClass::kCommunication) continue;
      add(step, ActivityKind::kKernel, context_.names.of(deviceOps.name[id]),
          deviceOps.duration[id]);
    }
  }

  static Nanos outside(const IntervalSet& busy, Nanos start, Nanos end, std::size_t& cursor) {
    const Nanos before = busy.lengthUntil(start, cursor);
    return end - start - (busy.lengthUntil(end, cursor) - before);
  }

  void add(std::uint32_t step, ActivityKind kind, NameIndex name, Nanos time) {
    Activity& row = keyed_[pairKey((step << 3U) | static_cast<std::uint32_t>(kind), name)];
    row = {.step = step, .name = name, .kind = kind, .time = saturatingAdd(row.time, time)};
  }

  RankContext& context_;
  std::vector<Activity> rows_;
  KeyedRows<Activity> keyed_;
  IntervalSet notWorking_;
  IntervalSet notInGap_;
  std::vector<std::size_t> cursors_;
  std::size_t gapCursor_ = 0;
};

// Frames and operators have a stack each, as they do not nest in each other: an annotation opens
// inside the frame of __enter__ and outlives it.
class ThreadWalker {
 public:
  ThreadWalker(RankContext& context, ActivityLog* log)
      : context_(context),
        log_(log),
        frames_(context.summary.costs.frames),
        threads_(context.trace.device.threads.size()) {
    for (State& thread : threads_) thread.now = context.trace.device.firstTime;
  }

  void enter(OpId op) {
    const Ops& ops = context_.trace.device.ops;
    State& thread = advance(ops.thread[op], ops.start[op]);
    OpenOp open = thread.ops.empty() ? OpenOp{} : thread.ops.back();
    open.end = std::min(open.end, ops.end(op));
    const OpRole role = context_.roleOf(op);
    if (role == OpRole::kOperator) {
      open.operatorName = context_.names.of(ops.name[op]);
      open.frameDepth = thread.frames.size();
    } else if (role == OpRole::kAnnotation) {
      open.annotationName = context_.names.of(ops.name[op]);
    }
    thread.ops.push_back(open);
  }

  void enter(FrameId frame) {
    const ThreadSlices<FrameId>& frames = context_.trace.device.frames;
    State& thread = advance(frames.thread[frame], frames.start[frame]);
    const NameIndex name = context_.names.of(frames.name[frame]);
    const std::uint32_t row = frames_.placeOf(name);
    FrameCost& cost = context_.summary.costs.frames[row];
    cost.name = name;
    cost.inclusive.add(frames.duration[frame], frames.start[frame]);
    const Nanos limit = thread.frames.empty() ? INT64_MAX : thread.frames.back().end;
    thread.frames.push_back({.end = std::min(limit, frames.end(frame)), .row = row});
  }

  void finish() {
    for (const ThreadId id : context_.trace.device.threads.ids()) {
      advance(id, context_.trace.device.lastTime);
    }
  }

 private:
  struct OpenOp {
    Nanos end = INT64_MAX;
    NameIndex operatorName = 0;  // the innermost of each, at or around this one
    NameIndex annotationName = 0;
    std::size_t frameDepth = 0;  // how many frames were open when that operator began
  };
  struct OpenFrame {
    Nanos end = 0;
    std::uint32_t row = 0;
  };
  struct State {
    Nanos now = 0;
    std::vector<OpenOp> ops;
    std::vector<OpenFrame> frames;
  };

  State& advance(ThreadId id, Nanos time) {
    State& thread = threads_[id.index()];
    while (true) {
      while (!thread.ops.empty() && thread.ops.back().end <= thread.now) thread.ops.pop_back();
      while (!thread.frames.empty() && thread.frames.back().end <= thread.now) {
        thread.frames.pop_back();
      }
      if (thread.now >= time) return thread;
      Nanos until = time;
      if (!thread.ops.empty()) until = std::min(until, thread.ops.back().end);
      if (!thread.frames.empty()) until = std::min(until, thread.frames.back().end);
      credit(id, thread, until);
      thread.now = until;
    }
  }

  void credit(ThreadId id, const State& thread, Nanos until) {
    const OpenOp op = thread.ops.empty() ? OpenOp{} : thread.ops.back();
    NameIndex gapName = op.annotationName;
    if (thread.frames.size() > op.frameDepth) {
      FrameCost& cost = context_.summary.costs.frames[thread.frames.back().row];
      addTime(cost.exclusive, until - thread.now);
      gapName = cost.name;
    }
    if (log_ == nullptr) return;
    if (op.operatorName != 0) {
      log_->addOperator(id, thread.now, until, op.operatorName);
    } else if (id == context_.mainThread()) {
      log_->addGap(thread.now, until, gapName);
    }
  }

  RankContext& context_;
  ActivityLog* log_;
  KeyedRows<FrameCost> frames_;
  std::vector<State> threads_;
};

std::vector<FrameId> framesByStart(const ThreadSlices<FrameId>& frames) {
  std::vector<FrameId> order;
  order.reserve(frames.size());
  for (const FrameId id : frames.ids()) order.push_back(id);
  const auto before = [&](FrameId a, FrameId b) {
    if (frames.start[a] != frames.start[b]) return frames.start[a] < frames.start[b];
    return frames.duration[a] > frames.duration[b];
  };
  if (!std::is_sorted(order.begin(), order.end(), before)) {
    stableSort(order.begin(), order.end(), before);
  }
  return order;
}

}  // namespace

void summarizeActivity(RankContext& context) {
  const DeviceTrace& device = context.trace.device;
  std::optional<ActivityLog> log;
  if (!context.summary.collectives.records.empty()) log.emplace(context);
  if (!log && device.frames.size() == 0) return;

  ThreadWalker walker(context, log ? &*log : nullptr);
  const std::vector<FrameId> frames = framesByStart(device.frames);
  auto frame = frames.begin();
  for (const OpId op : context.trace.links.opsByStart) {
    for (; frame != frames.end() && device.frames.start[*frame] <= device.ops.start[op]; ++frame) {
      walker.enter(*frame);
    }
    walker.enter(op);
  }
  for (; frame != frames.end(); ++frame) walker.enter(*frame);
  walker.finish();
  if (log) context.summary.activities = log->longestOfEachStep();
}

}  // namespace traceweld
