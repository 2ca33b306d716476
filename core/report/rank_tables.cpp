// One rank's timings.
#include <algorithm>

#include "core/report/account_tables.h"
#include "core/report/cost_tables.h"
#include "core/report/work_tables.h"

namespace traceweld {
namespace {

// The ranks share these bytes for their steps, tables and timelines.
constexpr std::size_t kBytesForRanks = 8'500'000;
constexpr std::size_t kBytesForOneRank = 160'000;  // for its tables alone

const RankAlignment& alignmentOf(const RankIn& rank) {
  return rank.context.crossRank.ranks.at(rank.row.id);
}

struct PhaseOf {
  const RankSummary& summary;
  std::optional<std::int64_t> step;
  Phase phase{};
};
using PhaseIn = With<PhaseTime, PhaseOf>;
using PhasesIn = With<Phases, const RankSummary&>;

const Table<PhaseIn> kPhaseTime(
    "PhaseTime",
    {TableField<PhaseIn>("step", [](const PhaseIn& in) { return in.context.step; }).csvOnly(),
     TableField<PhaseIn>("phase", [](const PhaseIn& in) { return in.context.phase; }).csvOnly(),
     {"host_us", &PhaseTime::host},
     {"device_us",
      [](const PhaseIn& in) {
        return onlyIf(in.context.summary.device.has_value(), in.row.device);
      },
      "Of the device events that it launched; null without device events."},
     TableField<PhaseIn>("level", [](const PhaseIn& in) {
       return Words{in.context.step ? "step" : "rank"};
     }).csvOnly()});

std::optional<PhaseIn> phaseIn(const PhasesIn& all, Phase phase, std::optional<std::int64_t> step) {
  return onlyIf(all.context.phases[phase].host != 0,
                PhaseIn{all.row[phase], {all.context, step, phase}});
}

TableField<PhasesIn> phaseField(Phase phase) {
  return {wordFor(phase), kPhaseTime, [=](const PhasesIn& all) { return phaseIn(all, phase, {}); }};
}

const Table<PhasesIn> kPhases("Phases",
                              {phaseField(Phase::kDataLoader), phaseField(Phase::kForward),
                               phaseField(Phase::kBackward), phaseField(Phase::kOptimizer)});

enum class StepDetail : std::uint8_t { kFull, kBreakdown, kDuration };

struct StepOf {
  const RankSummary& summary;
  std::optional<Nanos> wait;
  StepDetail detail{};
  bool isLeftover = false;
};
using StepIn = With<StepSummary, StepOf>;
using StepField = TableField<StepIn>;

StepIn stepIn(const RankIn& rank, std::size_t index, StepDetail detail) {
  const std::vector<Nanos>& waits = alignmentOf(rank).stepWaits;
  const RankSummary& summary = rank.row.timing;
  return {summary.steps[index],
          {summary, index < waits.size() ? std::optional(waits[index]) : std::nullopt, detail}};
}

constexpr auto kIsBrokenDown = [](const StepIn& in) {
  return in.context.detail != StepDetail::kDuration;
};
constexpr auto kIsLeftover = [](const StepIn& in) { return in.context.isLeftover; };
constexpr auto kIsFull = [](const StepIn& in) { return in.context.detail == StepDetail::kFull; };

const Table<StepIn> kStep(
    "Step",
    {{"step", &StepSummary::number},
     {"duration_us", &StepSummary::duration, "Of its range on the host."},
     {"elapsed_us", &StepSummary::elapsed,
      "From the end of the step before until its range and all the work that it launched have "
      "ended."},
     StepField("leftover", kIsLeftover,
               "Marks a last range that holds only what followed the loop, and is no step.")
         .jsonOnly()
         .when(kIsLeftover),
     StepField("start_us", &StepSummary::start,
               "This and the fields below are absent where a large report leaves them to CSV, last "
               "first.")
         .when(kIsBrokenDown),
     StepField(
         "wait_us", [](const StepIn& in) { return in.context.wait; },
         "The time in which it waited for other ranks in matched collectives; null if none of the "
         "rank's is matched.")
         .when(kIsBrokenDown),
     StepField(
         "device_time", kBreakdown,
         [](const StepSummary& step) { return timeOn(true, step.device); },
         "What the GPU did in the step's elapsed time; the mean, where there are several.")
         .when(kIsBrokenDown),
     StepField("host_time", kBreakdown,
               [](const StepSummary& step) { return TimeOn{step.host, false}; })
         .when([](const StepIn& in) {
           return kIsFull(in) || (kIsBrokenDown(in) && !in.context.summary.device);
         }),
     StepField("phases", kPhases, [](const StepIn& in) {
       return PhasesIn{in.row.phases, in.context.summary};
     }).when(kIsFull)});

// What the report has room for.
struct RankRoom {
  const RankIn& rank;
  std::vector<StepIn> steps;
  std::size_t omittedSteps = 0;
  std::size_t bytes = 0;  // for the rest
};
using SummaryIn = With<RankSummary, RankRoom>;

// Steps come first, in the most detail at which all of them fit, as the tables of the whole run can
// stand in for a rank's own.
SummaryIn fitIntoRoom(const RankIn& rank) {
  const std::size_t share = roomBesideWork(rank, kBytesForRanks / rank.context.ranks.size());
  const std::size_t count = rank.row.timing.steps.size();
  std::vector<StepIn> steps;
  std::size_t used = 0;
  for (const StepDetail detail :
       {StepDetail::kFull, StepDetail::kBreakdown, StepDetail::kDuration}) {
    steps.clear();
    for (used = 0; steps.size() < count;) {
      const StepIn step = stepIn(rank, steps.size(), detail);
      const std::size_t bytes = jsonOf(kStep, step).size();
      if (used + bytes >= share) break;
      used += bytes + 1;
      steps.push_back(step);
    }
    if (steps.size() == count) break;
  }
  const RankSummary& summary = rank.row.timing;
  const std::size_t omitted = count - steps.size();
  if (summary.leftover && omitted == 0) {
    steps.push_back({*summary.leftover,
                     {.summary = summary, .detail = StepDetail::kDuration, .isLeftover = true}});
  }
  return {summary, {rank, std::move(steps), omitted, std::min(share - used, kBytesForOneRank)}};
}

using StreamIn = With<StreamSummary, bool>;  // false for the row of all streams in CSV
const Table<StreamIn> kStreamIdle(
    "StreamIdle",
    {TableField<StreamIn>("device",
                          [](const StreamIn& in) { return onlyIf(in.context, in.row.device); })
         .typed("number"),
     TableField<StreamIn>("stream",
                          [](const StreamIn& in) { return onlyIf(in.context, in.row.number); })
         .typed("number"),
     TableField<StreamIn>("count", &StreamSummary::count).jsonOnly(),
     {"busy_us", &StreamSummary::busy},
     {"", kIdleCauses, &StreamSummary::idle},
     TableField<StreamIn>("level", [](const StreamIn& in) {
       return Words{in.context ? "stream" : "rank"};
     }).csvOnly()});

const Table<RankSummary> kLongestGap(
    "", {{"at_us", [](const RankSummary& rank) { return rank.idle.longestAt; }},
         {"duration_us", [](const RankSummary& rank) { return rank.idle.longest; }},
         TableField<RankSummary>(
             "during",
             [](const RankSummary& rank) {
               return Quoted{rank.costs.name(rank.idle.longestDuring), kLongestName};
             },
             "The host operator or annotation that covers most of it.")
             .orNull()});

std::span<const StreamSummary> shownStreams(const SummaryIn& in) {
  constexpr std::size_t kStreamBytes = 180;
  const std::vector<StreamSummary>& all = in.row.idle.streams;
  return std::span(all).first(std::min(all.size(), in.context.bytes / 10 / kStreamBytes));
}

const Table<SummaryIn> kDeviceIdle(
    "DeviceIdle",
    {{"", kIdleCauses, [](const RankSummary& rank) { return rank.idle.causes; }},
     {"longest", kLongestGap,
      [](const RankSummary& rank) { return rank.idle.longest == 0 ? nullptr : &rank; }},
     {"streams", kStreamIdle, [](const SummaryIn& in) { return eachWith(shownStreams(in), true); },
      "The busiest streams, each with the causes of its own gaps."},
     {"streams_omitted",
      [](const SummaryIn& in) { return in.row.idle.streams.size() - shownStreams(in).size(); }}});

using RankTimes = With<Distribution, bool>;
const Table<RankSummary> kLaunches(
    "Launches", {{"count", [](const RankSummary& rank) { return rank.launchCalls.count; }},
                 {"call", kDistribution,
                  [](const RankSummary& rank) { return RankTimes{rank.launchCalls, true}; },
                  "The launch calls' own time on the host."},
                 {"delay", kDistribution,
                  [](const RankSummary& rank) { return RankTimes{rank.launchDelays, true}; },
                  "From the end of the call to the start on the device; at least 0."}});

using Measure = std::pair<Words, RankTimes>;
const Table<Measure> kLaunchMeasure("", {{"measure", &Measure::first},
                                         {"", kDistribution, &Measure::second}});

const Table<MemorySample> kMemorySample(
    "", {{"at_us", &MemorySample::time}, {"bytes", &MemorySample::bytes}}, true);
using DeviceSample = std::pair<Words, MemorySample>;
const Table<DeviceSample> kDeviceSample("", {{"device", &DeviceSample::first},
                                             {"", kMemorySample, &DeviceSample::second}});

struct MemoryOf {
  const CostTables& costs;
  std::size_t samples = 0;
};
using MemoryIn = With<MemoryUse, MemoryOf>;

const Table<MemoryIn> kMemoryUse(
    "MemoryUse",
    {{"device", [](const MemoryUse& use) { return Words{use.device}; }, R"("cpu", "gpu:0".)"},
     {"peak_bytes", [](const MemoryUse& use) { return use.peak.bytes; }},
     {"peak_reserved_bytes", &MemoryUse::peakReserved},
     {"peak_at_us", [](const MemoryUse& use) { return use.peak.time; }},
     TableField<MemoryIn>(
         "peak_operator",
         [](const MemoryIn& in) {
           return Quoted{in.context.costs.name(in.row.peakOperator), kLongestName};
         },
         "The innermost operator that was running on the allocating thread.")
         .orNull(),
     {"absolute", &MemoryUse::absolute,
      "False where the events state no totals, so that bytes count from the trace's start."},
     {"timeline", kMemorySample,
      [](const MemoryIn& in) { return thinTimeline(in.row.timeline, in.context.samples); },
      "[at_us, allocated bytes], thinned with the peaks kept; may be empty in a large report."}});

auto shownMemory(const SummaryIn& in) {
  constexpr std::size_t kSampleBytes = 36;
  constexpr std::size_t kMostDevices = 17;
  const std::size_t devices = std::min(in.row.memory.size(), kMostDevices);
  const std::size_t samples =
      in.context.bytes / 5 / std::max<std::size_t>(devices, 1) / kSampleBytes;
  return eachWith(std::span(in.row.memory).first(devices), MemoryOf{in.row.costs, samples});
}

const Table<RankAlignment> kCollectiveTime(
    "CollectiveTime",
    {{"count", &RankAlignment::collectives},
     {"matched", [](const RankAlignment& rank) { return rank.waits.size(); }},
     {"wait_us", [](const RankAlignment& rank) { return onlyIf(!rank.waits.empty(), rank.wait); },
      "The union of its waits in the matched ones; null if there is none."},
     {"entry_wait_us",
      [](const RankAlignment& rank) { return onlyIf(!rank.waits.empty(), rank.entryWait); },
      "Of that, for ranks that entered the first step later."},
     {"transfer_us",
      [](const RankAlignment& rank) { return onlyIf(!rank.waits.empty(), rank.transfer); }}});

const Table<ClockOffset> kClock(
    "Clock",
    {{"offset_us", &ClockOffset::offset,
      "How far this rank's clock is ahead of the reference's. Subtract it to align them."},
     {"uncertainty_us", &ClockOffset::uncertainty},
     {"reference_rank", &ClockOffset::referenceRank},
     {"samples", &ClockOffset::samples, "The shared collectives that it rests on."},
     {"applied", &ClockOffset::applied,
      "False if the user turned correction off, or the offset is within its uncertainty."}});

const Table<SummaryIn> kSummary(
    "",
    {{"device_time", kBreakdown, [](const RankSummary& rank) { return timeOn(true, rank.device); },
      "Null without device events. The mean of `devices`."},
     {"host_time", kBreakdown, [](const RankSummary& rank) { return timeOn(false, rank.host); },
      "Null without timed operators. It is the breakdown to show where there is no GPU."},
     {"steps", kStep, [](const SummaryIn& in) { return std::span(in.context.steps); }},
     {"steps_omitted", [](const SummaryIn& in) { return in.context.omittedSteps; },
      "Later steps that a very large report leaves to CSV."},
     {"device_idle", kDeviceIdle, [](const SummaryIn& in) { return in.row.device ? &in : nullptr; },
      "Why no stream was busy; the four parts add up to `device_time.idle_us`. Null without device "
      "events."},
     {"launches", kLaunches,
      [](const RankSummary& rank) { return rank.launchCalls.count == 0 ? nullptr : &rank; },
      "Null where no device event has its launch call in the trace."},
     {"phases", kPhases, [](const RankSummary& rank) { return PhasesIn{rank.phases, rank}; },
      "Null for a phase that the trace does not show."},
     {"", kCosts,
      [](const SummaryIn& in) {
        return CostsOf{in.row.costs, in.context.rank.row.id, in.context.bytes / 10 * 7};
      }},
     {"memory", kMemoryUse, shownMemory, "One for each device with `[memory]` events."}});

const RankAlignment* collectiveTimeOf(const RankIn& rank) {
  return alignmentOf(rank).collectives == 0 ? nullptr : &alignmentOf(rank);
}

// One row for the device, if there is one, and one for the host.
template <class Write>
void forEachTime(const std::optional<Breakdown>& device, const Breakdown* host,
                 const Write& write) {
  if (device) write(TimeOn{*device, true});
  if (host != nullptr) write(TimeOn{*host, false});
}

void addTimeTables(std::vector<CsvFile>& tables, const JobResult& job) {
  tables.push_back(rankFile(
      "rank_time.csv", job, kBreakdown,
      [](const RankIn& rank, const auto& write) {
        const RankSummary& summary = rank.row.timing;
        forEachTime(summary.device, summary.host ? &*summary.host : nullptr, write);
      },
      "run,window,rank,rank_id,on,span_us,idle_us,compute_us,communication_us,exposed_"
      "communication_us"));
  tables.push_back(csvFile(
      "steps.csv",
      "run,window,rank,rank_id,step,start_us,duration_us,wait_us,on,span_us,idle_us,compute_us,"
      "communication_us,exposed_communication_us,memory_us",
      [&job](const auto& write) {
        for (const RankResult& rank : job.ranks) {
          for (std::size_t i = 0; i < rank.timing.steps.size(); ++i) {
            const StepIn step = stepIn({rank, job}, i, StepDetail::kFull);
            forEachTime(step.row.device, &step.row.host,
                        [&](const TimeOn& time) { write(rank, step, time, rank); });
          }
        }
      },
      kWhoseRow, kStep, kBreakdown, kWhichGpu));
  tables.push_back(
      rankFile("phases.csv", job, kPhaseTime, [](const RankIn& rank, const auto& write) {
        const auto writeAll = [&](const Phases& phases, std::optional<std::int64_t> step) {
          for (const Phase phase :
               {Phase::kDataLoader, Phase::kForward, Phase::kBackward, Phase::kOptimizer}) {
            if (const auto time = phaseIn({phases, rank.row.timing}, phase, step)) write(*time);
          }
        };
        writeAll(rank.row.timing.phases, {});
        for (const StepSummary& step : rank.row.timing.steps) writeAll(step.phases, step.number);
      }));
  tables.push_back(
      rankFile("device_idle.csv", job, kStreamIdle, [](const RankIn& rank, const auto& write) {
        const RankSummary& summary = rank.row.timing;
        if (!summary.device) return;
        write({{.busy = summary.device->span - summary.device->idle, .idle = summary.idle.causes},
               false});
        for (const StreamSummary& stream : summary.idle.streams) write({stream, true});
      }));
  tables.push_back(
      rankFile("launches.csv", job, kLaunchMeasure, [](const RankIn& rank, const auto& write) {
        const RankSummary& summary = rank.row.timing;
        if (summary.launchCalls.count == 0) return;
        write({{"call"}, {summary.launchCalls, true}});
        write({{"delay"}, {summary.launchDelays, true}});
      }));
}

}  // namespace

const Table<RankIn> kRankTiming("", {{"", kSummary, fitIntoRoom},
                                     {"", kRankAccount, kSameRow},
                                     {"collective_time", kCollectiveTime, collectiveTimeOf,
                                      "Null where the rank has no collectives."},
                                     {"timeline_offset_us",
                                      [](const RankIn& rank) {
                                        return saturatingAdd(rank.row.identity.baseTime.value_or(0),
                                                             -alignmentOf(rank).appliedOffset());
                                      },
                                      "Add it to a time of this rank to get the time in a Perfetto "
                                      "export: base less clock offset."},
                                     {"clock", kClock,
                                      [](const RankIn& rank) { return alignmentOf(rank).clock; },
                                      "Null where it cannot be estimated."}});

void addRankTables(std::vector<CsvFile>& tables, const JobResult& result) {
  addTimeTables(tables, result);
  addAccountTables(tables, result);
  addCostTables(tables, result);
  tables.push_back(
      rankFile("memory_peaks.csv", result, kMemoryUse, [](const RankIn& rank, const auto& write) {
        for (const MemoryUse& use : rank.row.timing.memory) write({use, {rank.row.timing.costs}});
      }));
  tables.push_back(rankFile("memory_timeline.csv", result, kDeviceSample,
                            [](const RankIn& rank, const auto& write) {
                              for (const MemoryUse& use : rank.row.timing.memory) {
                                for (const MemorySample& sample : use.timeline)
                                  write({{use.device}, sample});
                              }
                            }));
  tables.push_back(rankFile("collective_time.csv", result, kCollectiveTime,
                            [](const RankIn& rank, const auto& write) {
                              if (const RankAlignment* time = collectiveTimeOf(rank)) write(*time);
                            }));
  tables.push_back(
      rankFile("clocks.csv", result, kClock, [](const RankIn& rank, const auto& write) {
        if (const std::optional<ClockOffset>& clock = alignmentOf(rank).clock) write(*clock);
      }));
}

}  // namespace traceweld
