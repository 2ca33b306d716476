#include <gmock/gmock.h>
#include <simdjson.h>

#include <cmath>
#include <filesystem>

#include "core/model/text.h"
#include "tests/support/traces.h"
#include "tests/timing/timing_fixture.h"

namespace traceweld::testing {
namespace {

Nanos nanos(simdjson::dom::element micros) { return std::llround(double(micros) * 1000); }

TEST(RealTraces, DeviceTimeAndStepsAreExact) {
  TRACEWELD_NEEDS_SHARED();
  simdjson::dom::parser parser;
  const simdjson::dom::object files = parser.parse(readShared("traces/expected.json"));
  ASSERT_GT(files.size(), 30);
  for (const auto [file, expected] : files) {
    SCOPED_TRACE(file);
    const RankSummary summary = summarizeShared(file).timing;
    std::map<std::string, Nanos> steps;
    for (const auto [step, duration] : expected["steps"].get_object())
      steps[std::string(step)] = nanos(duration);
    std::map<std::string, Nanos> found;
    for (const StepSummary& step : summary.steps) found[concat(step.number)] = step.duration;
    if (const auto& range = summary.leftover) found[concat(range->number)] = range->duration;
    // The file lists only the profiler's own.
    const bool byProfiler = summary.account.source == StepSource::kProfiler;
    if (!byProfiler) found.clear();
    EXPECT_EQ(found, steps);
    EXPECT_EQ(byProfiler ? summary.steps.size() + (summary.leftover ? 1 : 0) : 0, steps.size());

    const simdjson::dom::element time = expected["device_time"];
    ASSERT_EQ(summary.device.has_value(), !time.is_null());
    if (!summary.device) continue;
    EXPECT_EQ(summary.device->span, nanos(time["span_us"]));
    EXPECT_EQ(summary.device->idle, nanos(time["idle_us"]));
    EXPECT_EQ(summary.device->compute, nanos(time["compute_us"]));
    EXPECT_EQ(summary.device->communication, nanos(time["communication_us"]));
    EXPECT_EQ(summary.device->memory, nanos(time["memory_us"]));
    EXPECT_EQ(summary.device->exposedCommunication, nanos(time["exposed_communication_us"]));
    const IdleCauses& idle = summary.idle.causes;
    EXPECT_EQ(idle.host + idle.otherStream + idle.betweenKernels + idle.other,
              nanos(time["idle_us"]));
  }
}

TEST(RealTraces, MemoryPeak) {
  TRACEWELD_NEEDS_SHARED();
  const RankSummary summary = summarizeShared("device-only/amd-mi300-memory.json.gz").timing;
  EXPECT_THAT(summary.memory.at(0).device, ::testing::StartsWith("gpu"));
  EXPECT_EQ(summary.memory.at(0).peak.bytes, 146'394'112);
}

// The Kineto traces of a folder, whose names sort by rank.
std::vector<RankResult> ranksIn(const std::string& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(sharedPath("traces/" + folder))) {
    names.push_back(entry.path().filename().string());
  }
  std::erase_if(names, [](const std::string& name) { return name.starts_with("pytorch_et"); });
  std::sort(names.begin(), names.end());
  std::vector<RankResult> ranks;
  ranks.reserve(names.size());
  for (const std::string& name : names) ranks.push_back(summarizeShared(concat(folder, '/', name)));
  return ranks;
}

// Checks the first straggler, also with each rank's clock put forward by 5 ms in turn.
JobResult expectStraggler(const std::string& folder, int rank, Nanos clockTolerance) {
  const std::vector<RankResult> ranks = ranksIn(folder);
  JobResult result = analyzeRanks(ranks);
  EXPECT_EQ(stragglerRanks(result).at(0), rank);
  EXPECT_TRUE(result.diagnostics.entries().empty());
  for (std::size_t moved = 0; moved < ranks.size(); ++moved) {
    std::vector<RankResult> shifted = ranks;
    for (CollectiveRecord& record : shifted[moved].timing.collectives.records) {
      record.start += 5 * kMillisecond;
    }
    shifted[moved].timing.account.start += 5 * kMillisecond;
    const JobResult after = analyzeRanks(shifted);
    EXPECT_EQ(stragglerRanks(after), stragglerRanks(result));
    const auto& clocks = after.crossRank.ranks;
    const Nanos shift = clocks[moved].clock->offset - clocks[moved == 0 ? 1 : 0].clock->offset;
    EXPECT_LT(std::abs(shift - (5 * kMillisecond)), clockTolerance);
  }
  return result;
}

TEST(RealTraces, MegatronWaitsForRank0) {
  TRACEWELD_NEEDS_SHARED();
  const JobResult result = expectStraggler("pairs/megatron-2rank-v100", 0, 20 * kMicrosecond);
  EXPECT_NEAR(static_cast<double>(result.crossRank.stragglers[0].delay), 48e6, 0.5e6);
  EXPECT_EQ(result.crossRank.stragglers[0].lastCount, 13);
}

TEST(RealTraces, DlrmWaitsForRank7) {
  TRACEWELD_NEEDS_SHARED();
  const JobResult result =
      expectStraggler("pairs/dlrm-8rank-v100/dlrm_kineto", 7, 20 * kMicrosecond);
  EXPECT_EQ(result.crossRank.stragglers[0].lastCount, 5);
}

TEST(RealTraces, GlooWaitsForTheRankThatSleeps) {
  TRACEWELD_NEEDS_SHARED();
  const JobResult result =
      expectStraggler("recorded/straggler-saves-4rank/device", 2, 3 * kMillisecond);
  ASSERT_EQ(result.crossRank.stragglers.size(), 1);
  const StragglerCause& cause = result.crossRank.stragglers[0].causes.at(0);
  EXPECT_EQ(cause.kind, ActivityKind::kHostGap);
  EXPECT_THAT(cause.name, ::testing::HasSubstr("sleep"));
}

TEST(RealTraces, APlainGlooRunMatchesInFull) {
  TRACEWELD_NEEDS_SHARED();
  const JobResult result = analyzeRanks(ranksIn("recorded/ddp-2rank/device"));
  EXPECT_EQ(result.crossRank.windows.at(0).instances.size(), 4);
  EXPECT_TRUE(result.diagnostics.entries().empty());
}

// Each file holds ten NCCL kernels, but a sample: only five pairs run at the same time.
TEST(RealTraces, SampledTracesAreNotMatchedByOrder) {
  TRACEWELD_NEEDS_SHARED();
  const JobResult result = analyzeRanks(ranksIn("device-only/two-ranks"));
  EXPECT_EQ(result.crossRank.windows.at(0).instances.size(), 5);
  EXPECT_FALSE(result.has(Severity::kWarning));
  EXPECT_THAT(stragglerRanks(result), ::testing::IsEmpty());
}

}  // namespace
}  // namespace traceweld::testing
