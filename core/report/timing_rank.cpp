// One rank's timings in the JSON report.
#include <algorithm>

#include "core/report/sections.h"
#include "core/report/timing_rows.h"

namespace traceweld {
namespace {

// The ranks share these bytes for their steps, tables and timelines.
constexpr std::size_t kBytesForRanks = 8'500'000;
constexpr std::size_t kBytesForOneRank = 160'000;  // for its tables alone

void writeBreakdown(JsonWriter& json, bool device, const std::optional<Breakdown>& time) {
  json.key(device ? "device_time" : "host_time");
  if (!time) return json.value(nullptr);
  json.object([&] {
    json.field("span_us", Micros{time->span}).field("idle_us", Micros{time->idle});
    json.field("compute_us", Micros{time->compute});
    json.field("communication_us", Micros{time->communication});
    if (device) json.field("memory_us", Micros{time->memory});
    json.field("exposed_communication_us", Micros{time->exposedCommunication});
  });
}

void writePhases(JsonWriter& json, const RankSummary& summary, const Phases& phases) {
  json.key("phases").object([&] {
    for (const NamedPhase& named : kNamedPhases) {
      json.key(named.name);
      if (summary.phases[named.phase].host == 0) {
        json.value(nullptr);
        continue;
      }
      json.object([&] {
        json.field("host_us", Micros{phases[named.phase].host});
        json.field("device_us", summary.device ? Micros{phases[named.phase].device} : Micros{});
      });
    }
  });
}

enum class StepDetail : std::uint8_t { kFull, kBreakdown, kDuration };

std::string stepJson(const RankSummary& summary, const RankAlignment& alignment, std::size_t index,
                     StepDetail detail) {
  const StepSummary& step = summary.steps[index];
  std::string text;
  JsonWriter json(text);
  json.object([&] {
    json.field("step", step.number).field("duration_us", Micros{step.duration});
    if (detail == StepDetail::kDuration) return;
    json.field("start_us", Micros{step.start});
    const bool matched = index < alignment.stepWaits.size();
    json.field("wait_us", matched ? Micros{alignment.stepWaits[index]} : Micros{});
    writeBreakdown(json, true, step.device);
    if (detail == StepDetail::kFull || !summary.device) writeBreakdown(json, false, step.host);
    if (detail == StepDetail::kFull) writePhases(json, summary, step.phases);
  });
  return text;
}

// Writes the steps in the most detail at which all of them fit, and returns the bytes used.
std::size_t writeSteps(JsonWriter& json, const RankSummary& summary, const RankAlignment& alignment,
                       std::size_t bytes) {
  std::vector<std::string> steps;
  std::size_t used = 0;
  for (const StepDetail detail :
       {StepDetail::kFull, StepDetail::kBreakdown, StepDetail::kDuration}) {
    steps.clear();
    used = 0;
    while (steps.size() < summary.steps.size()) {
      std::string step = stepJson(summary, alignment, steps.size(), detail);
      if (used + step.size() >= bytes) break;
      used += step.size() + 1;
      steps.push_back(std::move(step));
    }
    if (steps.size() == summary.steps.size()) break;
  }
  json.key("steps").array([&] {
    for (const std::string& step : steps) json.raw(step);
  });
  json.field("steps_omitted", summary.steps.size() - steps.size());
  return used;
}

void writeIdleCauses(JsonWriter& json, const IdleCauses& causes) {
  json.field("host_wait_us", Micros{causes.host})
      .field("stream_wait_us", Micros{causes.otherStream});
  json.field("between_kernels_us", Micros{causes.betweenKernels});
  json.field("other_us", Micros{causes.other});
}

void writeDeviceIdle(JsonWriter& json, const RankSummary& summary, std::size_t bytes) {
  constexpr std::size_t kStreamBytes = 180;
  json.key("device_idle");
  if (!summary.device) return json.value(nullptr);
  const DeviceIdle& idle = summary.idle;
  json.object([&] {
    writeIdleCauses(json, idle.causes);
    json.key("longest");
    if (idle.longest == 0) {
      json.value(nullptr);
    } else {
      json.object([&] {
        json.field("at_us", Micros{idle.longestAt}).field("duration_us", Micros{idle.longest});
        writeName(json, "during", summary.costs.name(idle.longestDuring), true);
      });
    }
    const auto shown =
        std::span(idle.streams).first(std::min(idle.streams.size(), bytes / kStreamBytes));
    json.key("streams").objects(shown, [&](const StreamSummary& stream) {
      json.field("device", stream.device).field("stream", stream.number);
      json.field("count", stream.count).field("busy_us", Micros{stream.busy});
      writeIdleCauses(json, stream.idle);
    });
    json.field("streams_omitted", idle.streams.size() - shown.size());
  });
}

void writeLaunches(JsonWriter& json, const RankSummary& summary) {
  json.key("launches");
  if (summary.launchCalls.count == 0) return json.value(nullptr);
  json.object([&] {
    json.field("count", summary.launchCalls.count);
    writeDistribution(json, "call", summary.launchCalls, true);
    writeDistribution(json, "delay", summary.launchDelays, true);
  });
}

void writeMemory(JsonWriter& json, const RankSummary& summary, std::size_t bytes) {
  constexpr std::size_t kSampleBytes = 36;
  constexpr std::size_t kMostDevices = 17;
  const auto devices =
      std::span(summary.memory).first(std::min(summary.memory.size(), kMostDevices));
  json.key("memory").objects(devices, [&](const MemoryUse& use) {
    json.field("device", use.device).field("peak_bytes", use.peak.bytes);
    json.field("peak_reserved_bytes", use.peakReserved).field("peak_at_us", Micros{use.peak.time});
    writeName(json, "peak_operator", summary.costs.name(use.peakOperator), true);
    json.field("absolute", use.absolute);
    json.key("timeline").array([&] {
      const std::size_t limit = bytes / devices.size() / kSampleBytes;
      for (const MemorySample& sample : thinTimeline(use.timeline, limit)) {
        json.array([&] {
          json.value(Micros{sample.time});
          json.value(sample.bytes);
        });
      }
    });
  });
}

void writeAlignment(JsonWriter& json, const RankResult& rank, const RankAlignment& alignment) {
  json.key("collective_time");
  if (alignment.collectives == 0) {
    json.value(nullptr);
  } else {
    json.object([&] {
      const bool matched = !alignment.waits.empty();
      json.field("count", alignment.collectives).field("matched", alignment.waits.size());
      json.field("wait_us", matched ? Micros{alignment.wait} : Micros{});
      json.field("transfer_us", matched ? Micros{alignment.transfer} : Micros{});
    });
  }
  const Nanos base = rank.identity.baseTime.value_or(0);
  json.field("timeline_offset_us", Micros{saturatingAdd(base, -alignment.appliedOffset())});
  json.key("clock");
  if (!alignment.clock) return json.value(nullptr);
  const ClockOffset& clock = *alignment.clock;
  json.object([&] {
    json.field("offset_us", Micros{clock.offset})
        .field("uncertainty_us", Micros{clock.uncertainty});
    json.field("reference_rank", clock.referenceRank).field("samples", clock.samples);
    json.field("applied", clock.applied);
  });
}

}  // namespace

void writeRankTiming(JsonWriter& json, const JobResult& result, const RankResult& rank) {
  const RankSummary& summary = rank.timing;
  const RankAlignment& alignment = result.crossRank.ranks.at(rank.id);
  const std::size_t share = kBytesForRanks / result.ranks.size();
  writeBreakdown(json, true, summary.device);
  writeBreakdown(json, false, summary.host);
  // Steps come first, as the tables of the whole run can stand in for a rank's own.
  const std::size_t stepBytes = writeSteps(json, summary, alignment, share);
  const std::size_t left = std::min(share - stepBytes, kBytesForOneRank);
  writeDeviceIdle(json, summary, left / 10);
  writeLaunches(json, summary);
  writePhases(json, summary, summary.phases);
  writeCostTables(json, summary.costs, rank.id, left / 10 * 7);
  writeMemory(json, summary, left / 5);
  writeAlignment(json, rank, alignment);
}

}  // namespace traceweld
