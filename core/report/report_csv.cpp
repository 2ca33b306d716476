#include "core/report/report.h"
#include "core/report/sections.h"

namespace traceweld {
namespace {

void writeLinks(CsvWriter& csv, const JobResult& result) {
  csv.row("id", "run", "window", "rank", "host_file", "device_file", "method", "host_ops",
          "host_ops_timed", "device_ops", "device_ops_linked", "fit_for_timing",
          "fit_for_simulation", "fit_for_replay");
  for (const RankResult& rank : result.ranks) {
    const LinkSummary& link = rank.link;
    csv.row(rank.id, rank.run, rank.window, rank.identity.rank, rank.identity.hostFile,
            rank.identity.deviceFile, methodName(link.method), link.hostOps, link.hostOpsTimed,
            link.deviceOps, link.deviceOpsLinked, link.verdict.timing.empty(),
            link.verdict.simulation.empty(), link.verdict.replay.empty());
  }
}

void writeWarnings(CsvWriter& csv, const JobResult& result) {
  csv.row("code", "severity", "run", "rank", "file", "count", "device_time_us", "message", "hint");
  for (const Diagnostic& entry : result.diagnostics.entries()) {
    const CodeInfo& info = describe(entry.code);
    csv.row(info.name, severityName(info.severity), entry.run, entry.rank, entry.file, entry.count,
            Micros{entry.deviceTime}, entry.message(), info.hint);
  }
}

}  // namespace

std::vector<CsvTable> csvTables(const JobResult& result) {
  std::vector<CsvTable> tables{
      {"links.csv", [&result](CsvWriter& csv) { writeLinks(csv, result); }},
      {"warnings.csv", [&result](CsvWriter& csv) { writeWarnings(csv, result); }}};
  addTimingTables(tables, result);
  addCheckpointTables(tables, result);
  addTrainingLoopTables(tables, result);
  return tables;
}

}  // namespace traceweld
