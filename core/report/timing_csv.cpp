// Every timing table, whole.
#include "core/report/sections.h"
#include "core/report/timing_rows.h"

namespace traceweld {
namespace {

// Starts each row with the columns that say whose it is.
struct RankRows {
  CsvWriter& csv;
  const RankResult& rank;
  const RankSummary& summary;
  const RankAlignment& alignment;

  template <class... Cells>
  void row(const Cells&... cells) const {
    csv.row(rank.run, rank.window, rank.identity.rank, rank.id, cells...);
  }
  std::string_view name(NameIndex index) const { return summary.costs.name(index); }
};

class TableList {
 public:
  TableList(std::vector<CsvTable>& tables, const JobResult& result)
      : tables_(tables), result_(result) {}

  template <class... Names>
  void perRank(const char* file, void (*write)(const RankRows&), Names... columns) {
    tables_.push_back({file, [&result = result_, write, columns...](CsvWriter& csv) {
                         csv.row("run", "window", "rank", "rank_id", columns...);
                         for (const RankResult& rank : result.ranks) {
                           write({csv, rank, rank.timing, result.crossRank.ranks.at(rank.id)});
                         }
                       }});
  }

  template <class... Names>
  void perWindow(const char* file, void (*write)(CsvWriter&, const RunTiming&), Names... columns) {
    tables_.push_back({file, [&result = result_, write, columns...](CsvWriter& csv) {
                         csv.row("run", "window", columns...);
                         for (const RunTiming& timing : result.crossRank.windows)
                           write(csv, timing);
                       }});
  }

  void add(const char* file, void (*write)(CsvWriter&, const JobResult&)) {
    tables_.push_back({file, [&result = result_, write](CsvWriter& csv) { write(csv, result); }});
  }

 private:
  std::vector<CsvTable>& tables_;
  const JobResult& result_;
};

// One row for the device, if there is one, and one for the host.
template <class... Leading>
void writeBreakdowns(const RankRows& out, const std::optional<Breakdown>& device,
                     const std::optional<Breakdown>& host, const Leading&... leading) {
  for (const bool onDevice : {true, false}) {
    const std::optional<Breakdown>& time = onDevice ? device : host;
    if (!time) continue;
    out.row(leading..., onDevice ? "device" : "host", Micros{time->span}, Micros{time->idle},
            Micros{time->compute}, Micros{time->communication}, Micros{time->exposedCommunication},
            onDevice ? Micros{time->memory} : Micros{});
  }
}

void writeRankTime(const RankRows& out) {
  writeBreakdowns(out, out.summary.device, out.summary.host);
}

void writeSteps(const RankRows& out) {
  for (std::size_t i = 0; i < out.summary.steps.size(); ++i) {
    const StepSummary& step = out.summary.steps[i];
    const std::vector<Nanos>& waits = out.alignment.stepWaits;
    writeBreakdowns(out, step.device, step.host, step.number, Micros{step.start},
                    Micros{step.duration}, i < waits.size() ? Micros{waits[i]} : Micros{});
  }
}

void writePhases(const RankRows& out) {
  const auto write = [&](std::optional<std::int64_t> step, const Phases& phases) {
    for (const auto& [phase, name] : kNamedPhases) {
      if (out.summary.phases[phase].host == 0) continue;
      out.row(step, name, Micros{phases[phase].host},
              out.summary.device ? Micros{phases[phase].device} : Micros{});
    }
  };
  write(std::nullopt, out.summary.phases);
  for (const StepSummary& step : out.summary.steps) write(step.number, step.phases);
}

void writeIdle(const RankRows& out) {
  const std::optional<Breakdown>& time = out.summary.device;
  if (!time) return;
  using Number = std::optional<std::int64_t>;
  const auto write = [&](Number device, Number stream, Nanos busy, const IdleCauses& causes) {
    out.row(device, stream, Micros{busy}, Micros{causes.host}, Micros{causes.otherStream},
            Micros{causes.betweenKernels}, Micros{causes.other});
  };
  write(std::nullopt, std::nullopt, time->span - time->idle, out.summary.idle.causes);
  for (const StreamSummary& stream : out.summary.idle.streams) {
    write(stream.device, stream.number, stream.busy, stream.idle);
  }
}

template <class... Leading>
void writeDurations(const RankRows& out, const Distribution& times, const Leading&... leading) {
  out.row(leading..., times.count, Micros{times.total}, Micros{times.mean()}, Micros{times.median},
          Micros{times.p95}, Micros{times.longest}, Micros{times.longestAt});
}

void writeLaunches(const RankRows& out) {
  if (out.summary.launchCalls.count == 0) return;
  writeDurations(out, out.summary.launchCalls, "call");
  writeDurations(out, out.summary.launchDelays, "delay");
}

template <bool ByShape>
void writeOperators(const RankRows& out) {
  const CostTables& costs = out.summary.costs;
  for (const OperatorCost& row : ByShape ? costs.operatorShapes : costs.operators) {
    const auto write = [&](const auto&... names) {
      writeDurations(out, row.host, names..., row.annotation, Micros{row.device},
                     Micros{row.deviceInclusive}, Micros{row.exclusive});
    };
    ByShape ? write(out.name(row.name), out.name(row.shapes)) : write(out.name(row.name));
  }
}

void writeKernels(const RankRows& out) {
  for (const KernelCost& row : out.summary.costs.kernels) {
    writeDurations(out, row.device, out.name(row.name), nameOf(row.workClass));
  }
}

void writeOperatorKernels(const RankRows& out) {
  for (const LaunchCost& row : out.summary.costs.launches) {
    out.row(out.name(row.operatorName), out.name(row.kernelName), row.count, Micros{row.device});
  }
}

void writeFrames(const RankRows& out) {
  for (const FrameCost& row : out.summary.costs.frames) {
    out.row(out.name(row.name), row.inclusive.count, Micros{row.inclusive.total},
            Micros{row.exclusive}, Micros{row.inclusive.longestAt});
  }
}

void writeMemoryPeaks(const RankRows& out) {
  for (const MemoryUse& use : out.summary.memory) {
    out.row(use.device, use.peak.bytes, use.peakReserved, Micros{use.peak.time},
            out.name(use.peakOperator), use.absolute);
  }
}

void writeMemoryTimelines(const RankRows& out) {
  for (const MemoryUse& use : out.summary.memory) {
    for (const MemorySample& sample : use.timeline)
      out.row(use.device, Micros{sample.time}, sample.bytes);
  }
}

void writeCollectiveTime(const RankRows& out) {
  const RankAlignment& alignment = out.alignment;
  if (alignment.collectives == 0) return;
  const bool matched = !alignment.waits.empty();
  out.row(alignment.collectives, alignment.waits.size(),
          matched ? Micros{alignment.wait} : Micros{},
          matched ? Micros{alignment.transfer} : Micros{});
}

void writeClock(const RankRows& out) {
  if (const std::optional<ClockOffset>& clock = out.alignment.clock) {
    out.row(Micros{clock->offset}, Micros{clock->uncertainty}, clock->referenceRank, clock->samples,
            clock->applied);
  }
}

void writeCollectives(CsvWriter& csv, const RunTiming& timing) {
  for (const CollectiveRow& row : timing.collectives) {
    const CollectiveGroup& group = timing.groups[row.label.group];
    csv.row(timing.run, timing.window, group.name, group.description, group.size, row.ranksTraced,
            collectiveKindName(row.label.kind), row.label.bytes, row.durations.count,
            row.basis ? nameOf(*row.basis) : "", Micros{row.durations.total},
            row.basis ? Micros{row.wait} : Micros{}, row.basis ? Micros{row.transfer} : Micros{},
            Rounded{row.algorithmBandwidth, 6}, Rounded{row.busBandwidth, 6});
  }
}

void writeInstances(CsvWriter& csv, const RunTiming& timing) {
  for (const CollectiveInstance& row : timing.instances) {
    csv.row(timing.run, timing.window, timing.groups[row.label.group].name,
            collectiveKindName(row.label.kind), row.label.bytes, row.step, row.lastRank,
            Micros{row.delay}, Micros{row.wait}, Micros{row.transfer}, row.moment.rankId,
            Micros{row.moment.at});
  }
}

void writeUnmatched(CsvWriter& csv, const RunTiming& timing) {
  for (const UnmatchedRow& row : timing.unmatched) {
    csv.row(timing.run, timing.window, row.rank, timing.groups[row.label.group].name,
            collectiveKindName(row.label.kind), nameOf(row.reason), row.durations.count,
            Micros{row.durations.total});
  }
}

void writeStragglers(CsvWriter& csv, const JobResult& result) {
  csv.row("run", "window", "rank", "rank_id", "delay_us", "caused_us", "last_count",
          "collective_count", "evidence");
  for (const Straggler& row : result.crossRank.stragglers) {
    const RankResult& rank = result.ranks[row.rankId];
    csv.row(rank.run, rank.window, rank.identity.rank, rank.id, Micros{row.delay},
            Micros{row.caused}, row.lastCount, row.collectiveCount, row.evidence);
  }
}

void writeCauses(CsvWriter& csv, const JobResult& result) {
  csv.row("run", "window", "rank", "rank_id", "kind", "name", "excess_us");
  for (const Straggler& row : result.crossRank.stragglers) {
    const RankResult& rank = result.ranks[row.rankId];
    for (const StragglerCause& cause : row.causes) {
      csv.row(rank.run, rank.window, rank.identity.rank, rank.id, nameOf(cause.kind), cause.name,
              Micros{cause.excess});
    }
  }
}

void writeFindings(CsvWriter& csv, const JobResult& result) {
  csv.row("run", "window", "kind", "time_us", "text");
  for (const Finding& finding : result.crossRank.findings) {
    const RankResult& rank = result.ranks[finding.rankId];
    csv.row(rank.run, rank.window, finding.kind, Micros{finding.time}, finding.text);
  }
}

}  // namespace

void addTimingTables(std::vector<CsvTable>& tables, const JobResult& result) {
  TableList list(tables, result);
  const auto withBreakdown = [&](const char* file, auto write, auto... leading) {
    list.perRank(file, write, leading..., "on", "span_us", "idle_us", "compute_us",
                 "communication_us", "exposed_communication_us", "memory_us");
  };
  const auto withDurations = [&](const char* file, auto write, auto... leading) {
    list.perRank(file, write, leading..., "count", "total_us", "mean_us", "median_us", "p95_us",
                 "max_us", "max_at_us");
  };
  list.add("findings.csv", writeFindings);
  list.add("stragglers.csv", writeStragglers);
  list.add("straggler_causes.csv", writeCauses);
  withBreakdown("rank_time.csv", writeRankTime);
  withBreakdown("steps.csv", writeSteps, "step", "start_us", "duration_us", "wait_us");
  list.perRank("phases.csv", writePhases, "step", "phase", "host_us", "device_us");
  list.perRank("device_idle.csv", writeIdle, "device", "stream", "busy_us", "host_wait_us",
               "stream_wait_us", "between_kernels_us", "other_us");
  withDurations("launches.csv", writeLaunches, "measure");
  withDurations("operators.csv", writeOperators<false>, "name", "annotation", "device_us",
                "device_inclusive_us", "host_exclusive_us");
  withDurations("operator_shapes.csv", writeOperators<true>, "name", "shapes", "annotation",
                "device_us", "device_inclusive_us", "host_exclusive_us");
  withDurations("kernels.csv", writeKernels, "name", "class");
  list.perRank("operator_kernels.csv", writeOperatorKernels, "operator", "kernel", "count",
               "device_us");
  list.perRank("python_frames.csv", writeFrames, "name", "count", "inclusive_us", "exclusive_us",
               "max_at_us");
  list.perRank("memory_peaks.csv", writeMemoryPeaks, "device", "peak_bytes", "peak_reserved_bytes",
               "peak_at_us", "peak_operator", "absolute");
  list.perRank("memory_timeline.csv", writeMemoryTimelines, "device", "at_us", "bytes");
  list.perRank("collective_time.csv", writeCollectiveTime, "count", "matched", "wait_us",
               "transfer_us");
  list.perRank("clocks.csv", writeClock, "offset_us", "uncertainty_us", "reference_rank", "samples",
               "applied");
  list.perWindow("collectives.csv", writeCollectives, "group", "group_description", "group_size",
                 "ranks_traced", "kind", "bytes", "count", "matched_by", "duration_us", "wait_us",
                 "transfer_us", "algorithm_bandwidth_gbps", "bus_bandwidth_gbps");
  list.perWindow("collective_waits.csv", writeInstances, "group", "kind", "bytes", "step",
                 "last_rank", "delay_us", "wait_us", "transfer_us", "rank_id", "at_us");
  list.perWindow("unmatched_collectives.csv", writeUnmatched, "rank", "group", "kind", "reason",
                 "count", "duration_us");
}

}  // namespace traceweld
