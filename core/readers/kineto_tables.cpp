#include "core/readers/kineto_tables.h"

#include <algorithm>

#include "core/model/hash.h"
#include "core/model/text.h"

namespace traceweld {
namespace {

constexpr Nanos kMaxDuration = Nanos{30} * 24 * 3600 * kSecond;

std::uint64_t keyOf(const KinetoEvent::Label& label) {
  return label.number ? static_cast<std::uint64_t>(*label.number) : hashBytes(label.text);
}

std::uint64_t threadKey(const KinetoEvent& event) {
  return mixHash(1, keyOf(event.pid)) ^ keyOf(event.tid);
}

// In 2021 a stream's tid read "stream 7".
std::int64_t numberOf(const KinetoEvent::Label& label) {
  if (label.number) return *label.number;
  const std::string_view digits = label.text.substr(label.text.rfind(' ') + 1);
  return parseInteger<std::int64_t>(digits).value_or(
      static_cast<std::int64_t>(hashBytes(label.text) >> 40U));
}

// Files write "none" as -1, signed or not.
std::int64_t streamNumber(std::optional<std::int64_t> stream) {
  return stream && *stream != UINT32_MAX ? *stream : -1;
}

std::uint64_t correlationOf(const KinetoEvent& event) {
  const std::uint64_t externalId = event.args.externalId.value_or(0);
  return event.args.correlation.value_or(externalId == 0 ? kNoCorrelation : externalId);
}

std::optional<SyncKind> syncKindOf(std::string_view name) {
  if (name == "Stream Sync") return SyncKind::kStream;
  if (name == "Event Sync") return SyncKind::kEvent;
  if (name == "Context Sync") return SyncKind::kDevice;
  if (name == "Stream Wait Event") return SyncKind::kStreamWaitsForEvent;
  return std::nullopt;
}

}  // namespace

template <class IdType>
IdType KinetoTables::push(Slices<IdType>& table, const KinetoEvent& event, bool isWork) {
  const StringId name = strings_.intern(event.name);
  const Nanos start = *event.start;
  Nanos duration = event.duration.value_or(-1);
  if (duration < 0 || duration > kMaxDuration) {
    duration = 0;
    if (isWork && impossibleDurations_++ == 0) firstImpossible_ = name;
  }
  if (isWork) {
    trace_.firstTime = sawWork_ ? std::min(trace_.firstTime, start) : start;
    trace_.lastTime = sawWork_ ? std::max(trace_.lastTime, start + duration) : start + duration;
    sawWork_ = true;
  }
  table.start.push(start);
  table.duration.push(duration);
  return table.name.push(name);
}

template <class IdType>
IdType KinetoTables::pushOnThread(ThreadSlices<IdType>& table, const KinetoEvent& event,
                                  bool isWork) {
  if (isWork && !trace_.pid) trace_.pid = event.pid.number;
  table.thread.push(threadOf(event));
  return push(table, event, isWork);
}

void KinetoTables::addSlice(const KinetoEvent& event) {
  switch (categoryOf(event.category)) {
    case Category::kOperator:
      // Before annotations had a category, steps were written as operators.
      return addOp(
          event, event.name.starts_with("ProfilerStep#") ? OpKind::kAnnotation : OpKind::kOperator);
    case Category::kAnnotation:
      return addOp(event, OpKind::kAnnotation);
    case Category::kPythonFrame:
      pushOnThread(trace_.frames, event);
      return;
    case Category::kCall:
      return addCall(event);
    case Category::kKernel:
      return addDeviceOp(event, DeviceOpKind::kKernel);
    case Category::kCopy:
      return addDeviceOp(event, DeviceOpKind::kCopy);
    case Category::kMemset:
      return addDeviceOp(event, DeviceOpKind::kMemset);
    case Category::kMtiaEvent:
      return addMtiaEvent(event);
    case Category::kSync:
      return addSync(event);
    case Category::kWholeTrace:
      return;
    case Category::kOther:
      return addMarker(event);
  }
}

void KinetoTables::addOp(const KinetoEvent& event, OpKind kind) {
  Ops& ops = trace_.ops;
  const KinetoEvent::Args& args = event.args;
  pushOnThread(ops, event);
  ops.kind.push(kind);
  ops.recordFunctionId.push(args.recordFunctionId.value_or(0));
  ops.externalId.push(args.externalId.value_or(0));
  ops.sequence.push(args.sequence.value_or(-1));
  ops.forwardThread.push(static_cast<std::uint32_t>(args.forwardThread.value_or(0)));
  ops.inputShapes.push(texts_.intern(args.inputShapes));
  ops.inputTypes.push(texts_.intern(args.inputTypes));
  ops.collective.push(addCollective(event));
}

void KinetoTables::addCall(const KinetoEvent& event) {
  const CallId call = pushOnThread(trace_.calls, event);
  trace_.calls.correlation.push(correlationOf(event));
  if (!event.args.correlation) callsWithoutCorrelation_.push_back(call);
}

void KinetoTables::addDeviceOp(const KinetoEvent& event, DeviceOpKind kind) {
  DeviceOps& ops = trace_.deviceOps;
  const DeviceOpId op = push(ops, event, true);
  ops.kind.push(kind);
  ops.stream.push(streamOf(event));
  ops.correlation.push(correlationOf(event));
  ops.bytes.push(kind == DeviceOpKind::kKernel ? -1 : event.args.bytes.value_or(-1));
  ops.collective.push(addCollective(event));
  if (!event.args.correlation) deviceOpsWithoutCorrelation_.push_back(op);
}

// MTIA has one category for work, copies and waiting.
void KinetoTables::addMtiaEvent(const KinetoEvent& event) {
  if (event.name.starts_with("event_")) return addMarker(event);
  addDeviceOp(event, event.name.starts_with("dma") ? DeviceOpKind::kCopy : DeviceOpKind::kKernel);
}

void KinetoTables::addMarker(const KinetoEvent& event) {
  pushOnThread(trace_.markers, event, false);
  trace_.markers.category.push(strings_.intern(event.category));
}

void KinetoTables::addSync(const KinetoEvent& event) {
  addMarker(event);
  const std::optional<SyncKind> kind = syncKindOf(event.name);
  if (!kind) return;
  const KinetoEvent::Args& args = event.args;
  trace_.syncs.push_back({.kind = *kind,
                          .correlation = args.correlation.value_or(kNoCorrelation),
                          .device = args.device.value_or(numberOf(event.pid)),
                          .stream = streamNumber(args.stream),
                          .waitsOnStream = streamNumber(args.waitsOnStream),
                          .eventCorrelation = args.eventCorrelation.value_or(kNoCorrelation)});
}

void KinetoTables::addMemoryEvent(const KinetoEvent& event) {
  const KinetoEvent::Args& args = event.args;
  trace_.memory.push({.time = *event.start,
                      .bytes = args.bytes.value_or(0),
                      .totalAllocated = args.totalAllocated.value_or(-1),
                      .totalReserved = args.totalReserved.value_or(-1),
                      .thread = threadOf(event),
                      .deviceType = static_cast<std::int16_t>(args.deviceType.value_or(0)),
                      .deviceId = static_cast<std::int16_t>(args.device.value_or(-1))});
}

CollectiveId KinetoTables::addCollective(const KinetoEvent& event) {
  const std::optional<CollectiveArgs>& args = event.args.collective;
  return args && args->name ? trace_.collectives.push(*args) : CollectiveId();
}

ThreadId KinetoTables::threadOf(const KinetoEvent& event) {
  const std::uint64_t key = threadKey(event);
  if (const ThreadId known = threads_.find(key)) return known;
  const auto text = [&](const KinetoEvent::Label& label) {
    return strings_.intern(label.number ? concat(*label.number) : std::string(label.text));
  };
  threadKeys_.push_back(key);
  return threads_.insert(key,
                         trace_.threads.push({.pid = text(event.pid), .tid = text(event.tid)}));
}

StreamId KinetoTables::streamOf(const KinetoEvent& event) {
  const Stream stream{.device = event.args.device ? *event.args.device : numberOf(event.pid),
                      .number = event.args.stream ? *event.args.stream : numberOf(event.tid)};
  const std::uint64_t key = mixHash(1, static_cast<std::uint64_t>(stream.device)) ^
                            static_cast<std::uint64_t>(stream.number);
  const StreamId known = streams_.find(key);
  return known ? known : streams_.insert(key, trace_.streams.push(stream));
}

void KinetoTables::nameThread(const KinetoEvent& event) {
  if (const StringId name = strings_.intern(trim(event.args.name))) {
    threadNames_.assign(threadKey(event), name);
  }
}

void KinetoTables::finish(Diagnostics& diagnostics) {
  for (const ThreadId thread : trace_.threads.ids()) {
    trace_.threads[thread].name = threadNames_.find(threadKeys_[thread.index()]);
  }
  if (callsWithoutCorrelation_.size() == trace_.calls.size() &&
      deviceOpsWithoutCorrelation_.size() == trace_.deviceOps.size()) {
    trace_.correlatedByExternalId = trace_.deviceOps.size() > 0;
  } else {
    for (const CallId call : callsWithoutCorrelation_) {
      trace_.calls.correlation[call] = kNoCorrelation;
    }
    for (const DeviceOpId op : deviceOpsWithoutCorrelation_) {
      trace_.deviceOps.correlation[op] = kNoCorrelation;
    }
  }
  if (impossibleDurations_ > 0) {
    diagnostics.add(Code::kImpossibleDuration, trace_.file,
                    concat("First: ", abbreviate(strings_[firstImpossible_], 120), "."),
                    impossibleDurations_);
  }
}

}  // namespace traceweld
