#include "core/report/report.h"
#include "core/report/sections.h"

namespace traceweld {
namespace {

void writeLink(JsonWriter& json, const LinkSummary& link) {
  json.field("method", methodName(link.method))
      .field("host_ops", link.hostOps)
      .field("host_ops_timed", link.hostOpsTimed)
      .field("device_ops", link.deviceOps)
      .field("device_ops_linked", link.deviceOpsLinked);
  const auto writeGap = [&](const Gap& gap) {
    json.field("cause", describe(gap.cause).name).field("count", gap.count);
  };
  json.key("host_gaps").objects(link.hostGaps, writeGap);
  json.key("device_gaps").objects(link.deviceGaps, [&](const Gap& gap) {
    writeGap(gap);
    json.field("device_time_us", Micros{gap.deviceTime});
  });
  json.key("iteration");
  if (!link.iteration) return json.value(nullptr);
  json.object([&] {
    json.field("chosen", link.iteration->chosen)
        .field("candidates", link.iteration->candidates)
        .field("tie", link.iteration->tie)
        .field("evidence", link.iteration->evidence);
  });
}

void writeGraph(JsonWriter& json, const std::optional<GraphSummary>& graph) {
  if (!graph) return json.value(nullptr);
  json.object([&] {
    json.key("schema").textOrNull(graph->schema);
    json.field("nodes", graph->nodes)
        .field("threads", graph->threads)
        .field("depth", graph->depth)
        .field("collectives", graph->collectives);
    json.key("commonest_operators").objects(graph->commonest, [&](const auto& op) {
      json.field("name", op.name).field("count", op.count);
    });
  });
}

void writeVerdict(JsonWriter& json, const Verdict& verdict) {
  const auto writeFitness = [&](std::string_view use, const std::vector<std::string>& reasons) {
    json.key(use).object(
        [&] { json.field("fit", reasons.empty()).key("reasons").values(reasons); });
  };
  writeFitness("timing", verdict.timing);
  writeFitness("simulation", verdict.simulation);
  writeFitness("replay", verdict.replay);
}

void writeRank(JsonWriter& json, const JobResult& result, const RankResult& rank) {
  const TraceIdentity& identity = rank.identity;
  json.field("id", rank.id).field("run", rank.run).field("window", rank.window);
  json.field("rank", identity.rank);
  json.key("host_file").textOrNull(identity.hostFile);
  json.key("device_file").textOrNull(identity.deviceFile);
  json.key("paired_by").textOrNull(rank.files.pairedBy);
  json.field("pid", identity.pid);
  json.key("host_name").textOrNull(identity.hostName);
  json.key("device_name").textOrNull(identity.deviceName);
  json.key("link").object([&] { writeLink(json, rank.link); });
  writeGraph(json.key("graph"), rank.link.graph);
  json.key("verdict").object([&] { writeVerdict(json, rank.link.verdict); });
  writeRankTiming(json, result, rank);
}

void writeWarning(JsonWriter& json, const Diagnostic& entry) {
  const CodeInfo& info = describe(entry.code);
  json.field("code", info.name)
      .field("severity", severityName(info.severity))
      .field("run", entry.run)
      .field("rank", entry.rank);
  json.key("file").textOrNull(entry.file);
  json.field("count", entry.count)
      .field("device_time_us", Micros{entry.deviceTime})
      .field("message", entry.message())
      .field("hint", info.hint);
}

}  // namespace

std::string reportJson(const JobResult& result) {
  std::string out;
  JsonWriter json(out);
  json.object([&] {
    json.field("format", "traceweld-report/1");
    std::size_t id = 0;
    json.key("runs").objects(result.runs, [&](const Run& run) {
      json.field("id", id++).field("name", run.name).field("world_size", run.worldSize);
    });
    json.key("ranks").objects(result.ranks,
                              [&](const RankResult& rank) { writeRank(json, result, rank); });
    writeCrossRankTiming(json, result);
    writeCheckpoints(json, result);
    writeTrainingLoops(json, result);
    json.key("logs").array([&] {
      for (const FoundFile& log : result.logs) json.value(log.name);
    });
    json.key("warnings").objects(result.diagnostics.entries(), [&](const Diagnostic& entry) {
      writeWarning(json, entry);
    });
  });
  return out + '\n';
}

}  // namespace traceweld
