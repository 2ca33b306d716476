// What crosses ranks, in the JSON report.
#include <algorithm>

#include "core/report/sections.h"
#include "core/report/timing_rows.h"

namespace traceweld {
namespace {

constexpr std::size_t kBytesForWindows = 1'200'000;
constexpr std::size_t kBytesForOneWindow = 300'000;
constexpr std::size_t kMostSentences = 256;

template <class Row>
std::span<const Row> firstSentences(const std::vector<Row>& rows) {
  return std::span(rows).first(std::min(rows.size(), kMostSentences));
}

void writeFinding(JsonWriter& json, const Finding& finding, const RankResult& rank) {
  json.field("run", rank.run).field("window", rank.window).field("kind", finding.kind);
  json.field("text", finding.text).field("time_us", Micros{finding.time});
  json.field("table", finding.table).field("rank_id", finding.rankId);
  json.field("at_us", Micros{finding.at}).field("duration_us", Micros{finding.duration});
}

void writeStraggler(JsonWriter& json, const Straggler& straggler, const RankResult& rank) {
  json.field("run", rank.run).field("rank", rank.identity.rank);
  json.field("delay_us", Micros{straggler.delay}).field("evidence", straggler.evidence);
  json.field("window", rank.window).field("rank_id", straggler.rankId);
  json.field("caused_us", Micros{straggler.caused}).field("last_count", straggler.lastCount);
  json.field("collective_count", straggler.collectiveCount);
  json.key("causes").objects(straggler.causes, [&](const StragglerCause& cause) {
    json.field("kind", nameOf(cause.kind));
    writeName(json, "name", cause.name, true);
    json.field("excess_us", Micros{cause.excess});
  });
  json.field("at_us", Micros{straggler.worstAt}).field("duration_us", Micros{straggler.worst});
}

void writeLabel(JsonWriter& json, const RunTiming& timing, const CollectiveLabel& label) {
  writeName(json, "group", timing.groups[label.group].name, true);
  json.field("kind", collectiveKindName(label.kind));
}

void writeCollective(JsonWriter& json, const RunTiming& timing, const CollectiveRow& row) {
  const CollectiveGroup& group = timing.groups[row.label.group];
  writeLabel(json, timing, row.label);
  writeName(json, "group_description", group.description, true);
  json.field("group_size", group.size).field("ranks_traced", row.ranksTraced);
  json.field("bytes", row.label.bytes).field("count", row.durations.count);
  json.key("matched_by").textOrNull(row.basis ? nameOf(*row.basis) : "");
  json.field("duration_us", Micros{row.durations.total});
  json.field("wait_us", row.basis ? Micros{row.wait} : Micros{});
  json.field("transfer_us", row.basis ? Micros{row.transfer} : Micros{});
  json.field("algorithm_bandwidth_gbps", Rounded{row.algorithmBandwidth, 6});
  json.field("bus_bandwidth_gbps", Rounded{row.busBandwidth, 6});
  writeMoment(json, row.durations.moment);
}

void writeWindow(JsonWriter& json, const RunTiming& timing, std::size_t bytes) {
  json.field("run", timing.run).field("window", timing.window);
  json.field("ranks_traced", timing.rankIds.size()).field("ranks_missing", timing.ranksMissing);
  writeCostTables(json, timing.costs, std::nullopt, bytes / 10 * 8);
  const auto weighTally = [](const auto& row) {
    return RowWeight{row.durations.count, row.durations.total};
  };
  writeTopRows(
      json, "collectives", timing.collectives, bytes / 5,
      [&](JsonWriter& out, const CollectiveRow& row) { writeCollective(out, timing, row); },
      weighTally);
  writeTopRows(
      json, "longest_waits", timing.instances, bytes / 15,
      [&](JsonWriter& out, const CollectiveInstance& row) {
        writeLabel(out, timing, row.label);
        out.field("bytes", row.label.bytes)
            .field("step", row.step)
            .field("last_rank", row.lastRank);
        out.field("delay_us", Micros{row.delay}).field("wait_us", Micros{row.wait});
        out.field("transfer_us", Micros{row.transfer});
        writeMoment(out, row.moment);
      },
      [](const CollectiveInstance& row) { return RowWeight{1, row.wait}; });
  writeTopRows(
      json, "unmatched", timing.unmatched, bytes / 15,
      [&](JsonWriter& out, const UnmatchedRow& row) {
        writeLabel(out, timing, row.label);
        out.field("rank", row.rank).field("reason", nameOf(row.reason));
        out.field("count", row.durations.count).field("duration_us", Micros{row.durations.total});
        writeMoment(out, row.durations.moment);
      },
      weighTally);
}

}  // namespace

void writeCrossRankTiming(JsonWriter& json, const JobResult& result) {
  const CrossRankAnalysis& analysis = result.crossRank;
  json.key("findings").objects(firstSentences(analysis.findings), [&](const Finding& finding) {
    writeFinding(json, finding, result.ranks[finding.rankId]);
  });
  json.key("stragglers").objects(firstSentences(analysis.stragglers), [&](const Straggler& row) {
    writeStraggler(json, row, result.ranks[row.rankId]);
  });
  json.key("timing").objects(analysis.windows, [&](const RunTiming& timing) {
    writeWindow(json, timing,
                std::min(kBytesForWindows / analysis.windows.size(), kBytesForOneWindow));
  });
}

}  // namespace traceweld
