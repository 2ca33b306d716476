// Allocated memory over time, from the allocator's events.
#include <algorithm>
#include <tuple>

#include "core/model/sort.h"
#include "core/model/text.h"
#include "core/timing/rank/context.h"

namespace traceweld {
namespace {

constexpr std::size_t kTimelineSamples = 1024;

std::string deviceLabel(const MemoryEvent& event) {
  constexpr int kCuda = 1;
  constexpr int kHip = 6;
  if (event.deviceType == 0) return event.deviceId < 0 ? "cpu" : concat("cpu:", event.deviceId);
  const bool gpu = event.deviceType == kCuda || event.deviceType == kHip;
  return concat(gpu ? "gpu" : concat("type", event.deviceType), ':', event.deviceId);
}

// The innermost operator that runs at an event, or else annotation.
OpId opAt(const RankContext& context, const MemoryEvent& event) {
  const Ops& ops = context.trace.device.ops;
  const std::vector<OpId>& order = context.trace.links.opsByStart;
  auto after = std::partition_point(order.begin(), order.end(),
                                    [&](OpId op) { return ops.start[op] <= event.time; });
  while (after != order.begin() && ops.thread[*(after - 1)] != event.thread) --after;
  if (after == order.begin()) return {};
  OpId innermost;
  for (OpId op = *(after - 1); op; op = context.trace.links.opParent[op]) {
    if (ops.end(op) < event.time || context.roleOf(op) == OpRole::kStep) continue;
    // Every allocation is made by one of these, so the operator around it says more.
    const bool allocator = context.trace.strings[ops.name[op]].starts_with("aten::empty") ||
                           context.trace.strings[ops.name[op]] == "aten::resize_";
    if (!allocator) return op;
    innermost = op;
  }
  return innermost;
}

MemoryUse summarizeDevice(RankContext& context, std::span<const MemoryId> ids) {
  const auto& events = context.trace.device.memory;
  MemoryUse use;
  use.device = deviceLabel(events[ids.front()]);
  use.absolute = events[ids.front()].totalAllocated >= 0;
  std::vector<MemorySample> samples;
  samples.reserve(ids.size());
  MemoryId peak;
  std::int64_t bytes = 0;
  for (const MemoryId id : ids) {
    const MemoryEvent& event = events[id];
    bytes = event.totalAllocated >= 0 ? event.totalAllocated : saturatingAdd(bytes, event.bytes);
    samples.push_back({.time = event.time, .bytes = bytes});
    if (!peak || bytes > use.peak.bytes) {
      peak = id;
      use.peak = samples.back();
    }
    // The CPU allocator reserves nothing, and says 0.
    if (event.totalReserved > use.peakReserved.value_or(0)) use.peakReserved = event.totalReserved;
  }
  use.timeline = thinTimeline(samples, kTimelineSamples);
  if (const OpId op = opAt(context, events[peak])) {
    use.peakOperator = context.names.of(context.trace.device.ops.name[op]);
  }
  return use;
}

}  // namespace

std::vector<MemorySample> thinTimeline(std::span<const MemorySample> samples, std::size_t limit) {
  if (samples.size() <= limit) return {samples.begin(), samples.end()};
  std::vector<MemorySample> kept;
  if (limit < 2) return kept;
  const Nanos origin = samples.front().time;
  const Nanos width = (samples.back().time - origin) / static_cast<Nanos>(limit / 2) + 1;
  for (std::size_t i = 0; i < samples.size();) {
    const Nanos slice = (samples[i].time - origin) / width;
    std::size_t lowest = i;
    std::size_t highest = i;
    for (; i < samples.size() && (samples[i].time - origin) / width == slice; ++i) {
      if (samples[i].bytes <= samples[lowest].bytes) lowest = i;
      if (samples[i].bytes > samples[highest].bytes) highest = i;
    }
    kept.push_back(samples[std::min(lowest, highest)]);
    if (lowest != highest) kept.push_back(samples[std::max(lowest, highest)]);
  }
  return kept;
}

void summarizeMemory(RankContext& context) {
  const auto& events = context.trace.device.memory;
  std::vector<std::vector<MemoryId>> devices;
  KeyedRows keyed(devices);
  for (const MemoryId id : events.ids()) {
    keyed[pairKey(static_cast<std::uint16_t>(events[id].deviceType),
                  static_cast<std::uint16_t>(events[id].deviceId))]
        .push_back(id);
  }
  stableSort(devices.begin(), devices.end(), [&](const auto& a, const auto& b) {
    const MemoryEvent& first = events[a.front()];
    const MemoryEvent& second = events[b.front()];
    // Accelerators come before the CPU.
    return std::tie(second.deviceType, first.deviceId) <
           std::tie(first.deviceType, second.deviceId);
  });
  const auto earlier = [&](MemoryId a, MemoryId b) { return events[a].time < events[b].time; };
  for (std::vector<MemoryId>& ids : devices) {
    if (!std::is_sorted(ids.begin(), ids.end(), earlier)) {
      stableSort(ids.begin(), ids.end(), earlier);
    }
    context.summary.memory.push_back(summarizeDevice(context, ids));
  }
}

}  // namespace traceweld
