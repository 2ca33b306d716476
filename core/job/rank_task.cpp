#include "core/job/rank_task.h"

#include <algorithm>
#include <utility>

#include "core/catalog/runs.h"
#include "core/export/export.h"
#include "core/graph/graph.h"
#include "core/link/linker.h"
#include "core/link/steps.h"
#include "core/model/text.h"
#include "core/replay/rank/event_graph.h"
#include "core/work/work.h"

namespace traceweld {
namespace {

// Forgets a file that failed.
template <class Tables>
void accountFor(const Half<Tables>& half, std::optional<FoundFile>& file,
                Diagnostics& diagnostics) {
  diagnostics.append(half.diagnostics);
  if (!file || !half.failure) return;
  diagnostics.add(*half.failure, file->name, half.failureDetail);
  file.reset();
}

template <class Tables>
void throwIfFailed(const Half<Tables>& half, const std::optional<FoundFile>& file) {
  if (!file || !half.failure) return;
  const Sentence& detail = half.failureDetail;
  throw InputError(*half.failure, Sentence("It is {}{}{}. {}", Quoted{file->name},
                                           Words{detail.empty() ? "" : ": "}, detail,
                                           Words{describe(*half.failure).hint}));
}

void timeAndContract(const RankTrace& trace, const JobOptions& options, SpareCore spare,
                     RankResult& rank) {
  RankContext context(trace, options.timing, rank.timing);
  ContractedRank contracted;
  spare.runBoth([&] { contracted = contractRank(context, options.whatIf); },
                [&] { summarizeTime(context, rank.diagnostics); });
  rank.meetings = contracted.takeWithNamesOf(context.names);
  finishSummary(context);
}

// Throws InputError if the halves do not belong together.
RankResult summarize(RankTrace& trace, TracePair files, const JobOptions& options,
                     Diagnostics diagnostics, SpareCore spare = {}) {
  RankResult rank{.files = std::move(files), .diagnostics = std::move(diagnostics)};
  if (!rank.files.host || !rank.files.device) rank.files.pairedBy.clear();
  rank.link = linkRank(trace, options.link, rank.diagnostics);
  findSynchronisation(trace);
  const auto summarizeTheRest = [&] {
    rank.identity = identify(trace, rank.files);
    rank.checkpoints = findTraceCheckpoints(trace, options.checkpoints);
    rank.work = summarizeWork(trace, options.timing.collectivePatterns, options.peaks);
    rank.exportFacts = gatherExportFacts(trace);
    if (options.redact) rank.exportFacts.names = namesInExports(trace, rank.exportFacts);
  };
  spare.runBoth([&] { timeAndContract(trace, options, spare, rank); }, summarizeTheRest);
  return rank;
}

void readyForExport(RankTrace& trace) {
  // No export reads these, and it can use their memory.
  trace.links.opExclusive = {};
  trace.host.nodes.shapeHash = {};
  findExclusiveTimes(trace);
  findHandOvers(trace);
}

Diagnostics concerning(const Diagnostics& all, const std::string& file) {
  Diagnostics some = all;
  std::erase_if(some.entries(), [&](const Diagnostic& entry) { return entry.file != file; });
  return some;
}

// The rank that was inferred for the pair is no longer known to be either half's.
std::vector<RankResult> summarizeApart(RankTrace& trace, const TracePair& pair,
                                       const JobOptions& options, const Diagnostics& diagnostics) {
  std::vector<RankResult> ranks;
  HostTrace host = std::exchange(trace.host, {});
  Diagnostics ofDevice = concerning(diagnostics, pair.device->name);
  // A host trace that serves several windows need not cover them all, and is reported elsewhere.
  if (pair.hostIsShared) {
    ofDevice.add(Code::kNoHostTrace, pair.device->name);
    const TracePair alone{.device = pair.device, .fallbackRank = pair.fallbackRank};
    return {summarize(trace, alone, options, std::move(ofDevice))};
  }
  ranks.push_back(summarize(trace, {.device = pair.device}, options, std::move(ofDevice)));
  trace.device = {};
  trace.host = std::move(host);
  ranks.push_back(
      summarize(trace, {.host = pair.host}, options, concerning(diagnostics, pair.host->name)));
  return ranks;
}

}  // namespace

RankOutcome analyzeRank(const TracePair& pair, Halves halves, const JobOptions& options,
                        ReadFor purpose, SpareCore spare) {
  const auto trace = std::make_shared<RankTrace>();
  TracePair files = pair;
  Diagnostics diagnostics;
  accountFor(halves.host, files.host, diagnostics);
  accountFor(halves.device, files.device, diagnostics);
  halves.moveTablesTo(*trace);
  if (!files.host && !files.device) return {.diagnostics = std::move(diagnostics)};

  RankOutcome outcome;
  try {
    outcome.ranks.push_back(summarize(*trace, files, options, diagnostics, spare));
    const bool asGiven = files.host.has_value() == pair.host.has_value() &&
                         files.device.has_value() == pair.device.has_value();
    if (asGiven && purpose == ReadFor::kExport) {
      readyForExport(*trace);
      outcome.trace = trace;
    }
  } catch (const InputError& refusal) {
    if (!files.host || !files.device) throw;
    diagnostics.add(refusal.code(), files.host->name, refusal.detail());
    outcome.ranks = summarizeApart(*trace, files, options, diagnostics);
  }
  return outcome;
}

std::shared_ptr<const RankTrace> loadRank(const TracePair& pair, Halves halves,
                                          const LinkOptions& options) {
  throwIfFailed(halves.host, pair.host);
  throwIfFailed(halves.device, pair.device);
  const auto trace = std::make_shared<RankTrace>();
  halves.moveTablesTo(*trace);
  Diagnostics reportedBefore;
  linkRank(*trace, options, reportedBefore);
  findSynchronisation(*trace);
  readyForExport(*trace);
  return trace;
}

}  // namespace traceweld
