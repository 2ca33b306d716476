// Why the GPU, and each of its streams, had nothing to run.
#include <algorithm>
#include <tuple>

#include "core/graph/graph.h"
#include "core/link/call_roles.h"
#include "core/model/sort.h"
#include "core/timing/rank/context.h"

namespace traceweld {
namespace {

// A time in which a GPU or a stream ran nothing: first the host's part, then the rest.
struct IdleGap {
  Nanos start = 0;
  Nanos hostUntil = 0;
  Nanos end = 0;
  Nanos IdleCauses::* rest = &IdleCauses::other;

  // Counts the part between two times.
  void addTo(IdleCauses& causes, Nanos from = INT64_MIN, Nanos until = INT64_MAX) const {
    const auto cut = [&](Nanos time) { return std::clamp(time, from, until); };
    addTime(causes.host, cut(hostUntil) - cut(start));
    addTime(causes.*rest, cut(end) - cut(hostUntil));
  }
};

// Until when the host is to blame for the gap before `next`.
Nanos hostBlameEnd(const RankTrace& trace, const Column<CallId, CallRole>& roles, Nanos gapStart,
                   DeviceOpId next) {
  const Nanos start = trace.device.deviceOps.start[next];
  const CallId call = trace.links.launchCall[next];
  if (!call) return gapStart;
  const Nanos launched = trace.device.calls.end(call);
  const bool launchedLate = trace.device.calls.start[call] > gapStart;
  // A call that began in time can still be slow. A copy that outlasts the start was just blocking,
  // but a kernel often starts a moment before its launch returns.
  const bool slowCall = std::min(launched, start) - gapStart >= kTurnaround &&
                        (launched <= start || roles[call] == CallRole::kLaunchesKernel);
  if (!launchedLate && !slowCall) return gapStart;
  return start - launched < kTurnaround ? start : launched;
}

IdleGap gapBefore(const RankTrace& trace, const Column<CallId, CallRole>& roles, Nanos gapStart,
                  DeviceOpId next, DeviceOpId awaited) {
  const DeviceOps& ops = trace.device.deviceOps;
  IdleGap gap{gapStart, hostBlameEnd(trace, roles, gapStart, next), ops.start[next]};
  if (awaited && ops.end(awaited) >= gap.hostUntil) {
    gap.rest = &IdleCauses::otherStream;
  } else if (gap.end - gap.hostUntil < kTurnaround) {
    gap.rest = &IdleCauses::betweenKernels;
  }
  return gap;
}

// From the sums over a rank's GPUs. What rounding loses is "other", so that the parts add up.
void takeMean(IdleCauses& causes, Nanos devices, Nanos idle) {
  causes.host /= devices;
  causes.otherStream /= devices;
  causes.betweenKernels /= devices;
  causes.other =
      std::max<Nanos>(0, idle - causes.host - causes.otherStream - causes.betweenKernels);
}

// The gaps of each GPU, over the rank's span on them and over its steps.
class GapTally {
 public:
  GapTally(RankSummary& summary, Nanos spanStart, Nanos span)
      : summary_(summary), spanStart_(spanStart), spanEnd_(spanStart + span) {}

  void add(const IdleGap& gap) {
    DeviceIdle& idle = summary_.idle;
    StepAccount& account = summary_.account;
    gap.addTo(idle.causes, spanStart_, spanEnd_);
    gap.addTo(account.idle, account.start, account.end());
    keepLongest(std::max(gap.start, spanStart_), std::min(gap.end, spanEnd_), idle.longestAt,
                idle.longest);
    keepLongest(std::max(gap.start, account.start), std::min(gap.hostUntil, account.end()),
                account.longestAt, account.longest);
  }

 private:
  static void keepLongest(Nanos start, Nanos end, Nanos& at, Nanos& longest) {
    if (end <= start || end - start <= longest) return;
    at = start;
    longest = end - start;
  }

  RankSummary& summary_;
  Nanos spanStart_;
  Nanos spanEnd_;
};

// The shortest operator or annotation that covers more than half of an interval.
OpId opDuring(const RankContext& context, Nanos start, Nanos duration) {
  const Ops& ops = context.trace.device.ops;
  OpId best;
  for (const OpId op : ops.ids()) {
    const Nanos overlap = std::min(ops.end(op), start + duration) - std::max(ops.start[op], start);
    if (overlap <= duration / 2 || context.roleOf(op) == OpRole::kStep) continue;
    if (!best || ops.duration[op] < ops.duration[best]) best = op;
  }
  return best;
}

// A runtime call of the model that holds nearly all of an interval.
CallId callDuring(const RankContext& context, Nanos start, Nanos duration) {
  const Calls& calls = context.trace.device.calls;
  for (const CallId call : context.trace.links.callsByStart) {
    const Nanos from = std::max(calls.start[call], start);
    const Nanos until = std::min(calls.end(call), start + duration);
    if (until <= from || until - from < duration / 10 * 9) continue;
    if (context.trace.links.callOp[call] || calls.thread[call] == context.mainThread()) return call;
  }
  return {};
}

// The innermost call, function or range that holds nearly all of an interval, or else most of it.
// Built-in functions and comprehensions say too little of where in the program that is.
StringId placeOfHost(const RankContext& context, Nanos start, Nanos duration) {
  if (const CallId call = callDuring(context, start, duration))
    return context.trace.device.calls.name[call];
  const ThreadSlices<FrameId>& frames = context.trace.device.frames;
  const OpId op = opDuring(context, start, duration);
  StringId name = op ? context.trace.device.ops.name[op] : StringId();
  Nanos shortest = op ? context.trace.device.ops.duration[op] : INT64_MAX;
  for (const FrameId frame : frames.ids()) {
    if (frames.duration[frame] >= shortest || frames.thread[frame] != context.mainThread())
      continue;
    const Nanos from = std::max(frames.start[frame], start);
    const Nanos until = std::min(frames.end(frame), start + duration);
    if (until <= from || until - from < duration / 10 * 9) continue;
    const std::string_view text = context.trace.strings[frames.name[frame]];
    if (text.starts_with('<') || text.ends_with('>')) continue;
    name = frames.name[frame];
    shortest = frames.duration[frame];
  }
  return name;
}

void listStreams(const DeviceTrace& device, const std::vector<Coverage>& coverage,
                 std::vector<StreamSummary>& streams) {
  for (const StreamId id : device.streams.ids()) {
    streams[id.index()].device = device.streams[id].device;
    streams[id.index()].number = device.streams[id].number;
    streams[id.index()].busy = coverage[id.index()].length();
  }
  std::erase_if(streams, [](const StreamSummary& stream) { return stream.count == 0; });
  stableSort(streams.begin(), streams.end(), [](const StreamSummary& a, const StreamSummary& b) {
    return std::tie(b.busy, a.device, a.number) < std::tie(a.busy, b.device, b.number);
  });
}

}  // namespace

void summarizeDeviceIdle(RankContext& context) {
  const RankTrace& trace = context.trace;
  const DeviceOps& deviceOps = trace.device.deviceOps;
  RankSummary& summary = context.summary;
  DeviceIdle& idle = summary.idle;
  StepAccount& account = summary.account;
  if (!summary.device || !account.device) return;
  const Column<DeviceOpId, DeviceOpId> awaited = lastAwaited(trace);
  const Column<CallId, CallRole> roles = callRoles(trace);
  std::vector<Coverage> streams(trace.device.streams.size());
  idle.streams.resize(streams.size());
  GapTally tally(summary, deviceOps.start[trace.links.deviceOpsByStart.front()],
                 summary.device->span);
  std::vector<Nanos> reaches(summary.devices.size(), trace.device.firstTime);
  for (const DeviceOpId id : trace.links.deviceOpsByStart) {
    const Nanos start = deviceOps.start[id];
    const std::uint32_t stream = deviceOps.stream[id].index();
    if (idle.streams[stream].count++ > 0 && start > streams[stream].reach()) {
      gapBefore(trace, roles, streams[stream].reach(), id, awaited[id])
          .addTo(idle.streams[stream].idle);
    }
    streams[stream].add(start, deviceOps.end(id));
    Nanos& reach = reaches[context.deviceOf(id)];
    if (start > reach) tally.add(gapBefore(trace, roles, reach, id, awaited[id]));
    if (!trace.links.launchCall[id] && start > std::max(reach, account.start)) {
      addTime(account.idleUnlaunched, start - std::max(reach, account.start));
    }
    reach = std::max(reach, deviceOps.end(id));
  }
  // After its last event a GPU has been given nothing, as far as a trace with launches tells.
  const Nanos end = trace.device.lastTime;
  for (const Nanos reach : reaches)
    tally.add({reach, trace.device.calls.size() > 0 ? end : reach, end});
  takeMean(idle.causes, std::ssize(reaches), summary.device->idle);
  account.idleUnlaunched /= std::ssize(reaches);
  takeMean(account.idle, std::ssize(reaches), account.device->idle);
  listStreams(trace.device, streams, idle.streams);
  if (const OpId op = idle.longest > 0 ? opDuring(context, idle.longestAt, idle.longest) : OpId()) {
    idle.longestDuring = context.names.of(trace.device.ops.name[op]);
  }
  if (account.longest > 0) {
    account.longestDuring =
        context.names.of(placeOfHost(context, account.longestAt, account.longest));
  }
}

void summarizeLaunches(RankContext& context) {
  const DeviceTrace& device = context.trace.device;
  RankSummary& summary = context.summary;
  std::vector<Nanos> callTimes;
  std::vector<Nanos> delays;
  // A graph launch counts once, with the delay of its first kernel.
  std::vector<bool> counted(device.calls.size());
  for (const DeviceOpId id : context.trace.links.deviceOpsByStart) {
    const CallId call = context.trace.links.launchCall[id];
    if (!call || counted[call.index()]) continue;
    counted[call.index()] = true;
    callTimes.push_back(device.calls.duration[call]);
    delays.push_back(std::max<Nanos>(0, device.deviceOps.start[id] - device.calls.end(call)));
    summary.launchCalls.add(callTimes.back(), device.calls.start[call]);
    summary.launchDelays.add(delays.back(), device.calls.start[call]);
  }
  summary.launchCalls.setQuantiles(callTimes);
  summary.launchDelays.setQuantiles(delays);
}

}  // namespace traceweld
