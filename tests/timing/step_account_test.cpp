// The account of a rank's steps, and the findings that rest on it.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <random>
#include <utility>

#include "core/model/text.h"
#include "core/report/report.h"
#include "tests/support/jobs.h"
#include "tests/timing/timing_fixture.h"

namespace traceweld::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr Nanos kUs = kMicrosecond;

JobResult analyzeSharedPath(std::string_view path) {
  MemoryFiles files;
  files.addShared(path);
  return analyzeAll(files);
}

JobResult analyzeCase(std::string_view name) {
  return analyzeSharedPath(concat("cases/traces/", name));
}

std::string textOfFinding(const JobResult& result, FindingKind kind) {
  for (const Finding& finding : result.crossRank.findings) {
    if (finding.kind == kind) return finding.text.text();
  }
  return "";
}

bool reports(const JobResult& result, Code code) {
  return result.diagnostics.find(code) != nullptr ||
         std::any_of(result.ranks.begin(), result.ranks.end(), [&](const RankResult& rank) {
           return rank.diagnostics.find(code) != nullptr;
         });
}

void expectPartsFit(const Breakdown& time) {
  EXPECT_GE(std::min({time.idle, time.compute, time.exposedCommunication}), 0);
  EXPECT_LE(time.idle + time.compute + time.exposedCommunication, time.span);
  EXPECT_LE(time.exposedCommunication, time.communication);
  EXPECT_LE(std::max(time.communication, time.memory), time.span - time.idle);
}

void expectAccountsHold(const JobResult& result) {
  for (const RankResult& rank : result.ranks) {
    const StepAccount& account = rank.timing.account;
    const RankAlignment& alignment = result.crossRank.ranks[rank.id];
    Nanos reach = account.start;
    Nanos idle = 0;
    for (std::size_t i = 0; i < rank.timing.steps.size(); ++i) {
      const StepSummary& step = rank.timing.steps[i];
      EXPECT_EQ(step.begin, std::exchange(reach, step.begin + step.elapsed));
      EXPECT_GE(reach, step.start + step.duration);
      EXPECT_LE(alignment.stepWaits.empty() ? 0 : alignment.stepWaits[i], step.elapsed);
      expectPartsFit(step.device.value_or(step.host));
      idle += step.device.value_or(step.host).idle;
    }
    EXPECT_EQ(reach, account.end());
    expectPartsFit(account.time());
    EXPECT_LE(alignment.waitInSteps + alignment.transferInSteps, account.time().communication);
    if (!account.device) continue;
    EXPECT_EQ(idle, account.device->idle);
    const IdleCauses& causes = account.idle;
    EXPECT_EQ(causes.host + causes.otherStream + causes.betweenKernels + causes.other, idle);
  }
  for (const Finding& finding : result.crossRank.findings) {
    EXPECT_LE(finding.time, result.ranks[finding.rankId].timing.account.elapsed);
  }
  for (const Straggler& straggler : result.crossRank.stragglers) {
    EXPECT_LE(straggler.delay, result.ranks[straggler.rankId].timing.account.elapsed);
  }
}

TEST(StepAccount, StepsTileTheWindowAndNoPartExceedsItsWhole) {
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto below = [&](std::uint32_t limit) { return static_cast<double>(random() % limit); };
    TraceText trace;
    std::array<double, 3> busyUntil{};
    double now = 100;
    for (int step = 0; step < 5; ++step) {
      const double start = now;
      for (int launch = 0; launch < 6; ++launch) {
        const std::size_t stream = random() % 3;
        now += 2 + below(60);
        const double begin = std::max(now + 2, busyUntil[stream]) + below(40);
        busyUntil[stream] = begin + 1 + below(seed % 2 == 0 ? 400 : 40);
        trace.kernel(stream == 0 ? "nccl" : "gemm", now, begin, busyUntil[stream] - begin,
                     static_cast<int>(stream));
      }
      now += 2 + below(50);
      if (step > 0) trace.range(concat("ProfilerStep#", step), start, now - start);
      now += below(20);
    }
    expectAccountsHold(analyzeTexts({trace}));
  }
}

TEST(StepAccount, HoldsForRealJobs) {
  TRACEWELD_NEEDS_SHARED();
  for (const char* path : {"what-if/pipeline-slow-worker", "what-if/pipeline-heavy-stage",
                           "recorded/ddp-2rank/device", "pairs/dlrm-8rank-v100/dlrm_kineto"}) {
    SCOPED_TRACE(path);
    expectAccountsHold(analyzeSharedPath(concat("traces/", path)));
  }
}

TEST(StepAccount, NoFindingBlamesTheHostWhereKernelsAreMissing) {
  const auto idleText = [](bool losesKernels) {
    TraceText trace;
    trace.range("ProfilerStep#1", 0, 1000).kernel("a", 10, 20, 10).kernel("b", 900, 910, 10);
    if (losesKernels) trace.slice("cuda_runtime", "cudaLaunchKernel", 30, 1, R"("correlation":77)");
    MemoryFiles files;
    files.add("trace.json", trace.json());
    return textOfFinding(analyzeAll(files), FindingKind::kDeviceIdle);
  };
  EXPECT_THAT(idleText(false), HasSubstr("waits for the host"));
  EXPECT_THAT(idleText(true), ::testing::AllOf(HasSubstr("missing"), Not(HasSubstr("host"))));
}

TEST(StepAccount, AWarmUpInOneLaunchIsTheHostsAndIsToldApart) {
  TraceText trace;
  trace.range("ProfilerStep#0", 0, 10'000).kernel("a", 0, 10, 90);
  trace.slice("cuda_runtime", "cudaLaunchKernel", 50, 9858, R"("correlation":77)");
  trace.slice("kernel", "b", 9900, 100, R"("correlation":77,"device":0,"stream":7)", 7);
  for (const int step : {1, 2}) {
    const double start = 9900 + (100 * step);
    trace.range(concat("ProfilerStep#", step), start, 100).kernel("a", start + 1, start + 10, 90);
  }
  const JobResult result = analyzeTexts({trace});
  EXPECT_GE(result.ranks.at(0).timing.account.idle.host, 9800 * kUs);
  EXPECT_THAT(textOfFinding(result, FindingKind::kDeviceIdle),
              ::testing::AllOf(HasSubstr("9.83 ms of the 10.2 ms that 3 unlike steps take"),
                               HasSubstr("9.80 ms at a stretch in cudaLaunchKernel"),
                               HasSubstr("in the other 2 steps the GPU idles for 10%")));
}

TEST(StepAccount, ASlowStepSaysThatItHoldsASave) {
  TraceText trace;
  trace.range("ProfilerStep#1", 0, 100).range("ProfilerStep#2", 100, 900);
  trace.range("ProfilerStep#3", 1000, 100).range("save_checkpoint", 150, 800).op("aten::mm", 1, 50);
  trace.op("aten::mm", 1001, 50);
  MemoryFiles files;
  files.add("trace.json", trace.json());
  EXPECT_THAT(textOfFinding(analyzeAll(files), FindingKind::kSlowStep),
              HasSubstr("checkpoint save of 800 µs"));
}

// The figures below are from a plain Python reading of the files.
TEST(RealSteps, TimesformerIdlesInPreprocess) {
  TRACEWELD_NEEDS_SHARED();
  const JobResult result = analyzeSharedPath("traces/models/timesformer-h100.json.gz");
  EXPECT_EQ(result.crossRank.findings.at(0).kind, FindingKind::kDeviceIdle);
  EXPECT_THAT(result.crossRank.findings[0].text.text(),
              ::testing::AllOf(HasSubstr("224 ms of the 383 ms step"), HasSubstr("preprocess")));
}

TEST(RealSteps, EarlierWorkEntersNoFinding) {
  TRACEWELD_NEEDS_SHARED();
  const JobResult result = analyzeRanks({summarizeShared("models/qwen-h100.json.gz")});
  EXPECT_THAT(textOfFinding(result, FindingKind::kTopKernel),
              HasSubstr("8.85 ms of the 35.2 ms step"));
}

TEST(RealSteps, OtherStepsWorkIsNotIdleTime) {
  TRACEWELD_NEEDS_SHARED();
  const RankSummary summary = summarizeShared("device-only/diff/test.json.gz").timing;
  EXPECT_EQ(summary.account.device.value().idle, 26'738 * kUs);
  EXPECT_EQ(summary.steps.at(2).elapsed, 114'802 * kUs);
}

TEST(RealSteps, ServersMarkSteps) {
  TRACEWELD_NEEDS_SHARED();
  EXPECT_EQ(summarizeShared("models/vllm-decode.json.gz").timing.steps.size(), 1);
  const JobResult result = analyzeSharedPath("traces/device-only/amd-hip-graph.json.gz");
  EXPECT_EQ(result.ranks.at(0).timing.steps.size(), 1);
  EXPECT_TRUE(reports(result, Code::kLaunchedWorkWaits));
  EXPECT_THAT(result.ranks[0].link.verdict.timing, Not(IsEmpty()));
}

TEST(RealCauses, DlrmsStragglerCameLateIntoTheTrace) {
  TRACEWELD_NEEDS_SHARED();
  const JobResult result = analyzeSharedPath("traces/pairs/dlrm-8rank-v100/dlrm_kineto");
  EXPECT_THAT(textOfFinding(result, FindingKind::kStraggler),
              HasSubstr("entered the only step last, up to 7.51 ms after"));
  for (const StragglerCause& cause : result.crossRank.stragglers.at(0).causes) {
    EXPECT_THAT(cause.name, Not(::testing::AnyOf("aten::mm", "DistributedDataParallel.forward")));
  }
}

TEST(RealCauses, TheLoaderCountsWhileEarlierWorkRuns) {
  TRACEWELD_NEEDS_SHARED();
  const JobResult result = analyzeSharedPath("traces/pairs/dlrm-8rank-v100/dlrm_kineto");
  EXPECT_EQ(result.ranks.at(1).timing.account.loader, 1100 * kUs);
  EXPECT_EQ(result.ranks.at(3).timing.account.loader, 1406 * kUs);
}

TEST(RealCauses, WorkThatWaitsAfterItsLaunchIsNotTheHostsFault) {
  TRACEWELD_NEEDS_SHARED();
  for (const char* path :
       {"device-only/two-ranks", "pairs/megatron-2rank-v100", "models/vllm-decode.json.gz"}) {
    SCOPED_TRACE(path);
    const JobResult result = analyzeSharedPath(concat("traces/", path));
    EXPECT_THAT(
        textOfFinding(result, FindingKind::kDeviceIdle),
        ::testing::AllOf(HasSubstr("already launched"), Not(HasSubstr("waits for the host"))));
    EXPECT_EQ(textOfFinding(result, FindingKind::kDataLoader), "");
  }
}

// Its ProfilerStep#1 takes 9,288.291 us, and ProfilerStep#2, which holds no event, 49.073 us.
TEST(RealSteps, TheRangeThatALastStepCallOpensIsNoStep) {
  TRACEWELD_NEEDS_SHARED();
  const JobResult result = analyzeSharedPath("traces/device-only/amd-mi250.json.gz");
  EXPECT_EQ(result.ranks.at(0).timing.account.count, 1);
  EXPECT_EQ(result.ranks.at(0).timing.account.elapsed, 9'288'291);
  EXPECT_THAT(reportJson(result),
              HasSubstr(R"({"step":2,"duration_us":49.073,"elapsed_us":0,"leftover":true})"));
}

// Steps of 16 operators and 16 kernels, and one more range.
template <class Fill>
RankSummary withLastRange(int steps, const Fill& fill) {
  TraceText trace;
  for (int step = 0; step < steps; ++step) {
    const double start = 1000.0 * (step - steps) + 10'000;
    trace.range(concat("ProfilerStep#", step), start, 990);
    for (int i = 0; i < 16; ++i) {
      const double at = start + (50.0 * i) + 10;
      trace.op("aten::mm", at, 20).kernel("gemm", at + 5, at + 20, 30);
    }
  }
  fill(trace.range(concat("ProfilerStep#", steps), 10'000, 900));
  return summarizeText(trace.json()).timing;
}

void findEndOfData(TraceText& trace) {
  trace.op("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", 10'020, 300);
  for (int i = 0; i < 8; ++i) trace.op("aten::randperm", 10'030 + (20.0 * i), 10);
  trace.slice("cuda_runtime", "cudaDeviceSynchronize", 10'400, 210);
}

TEST(Steps, ALastRangeWithLittleInItIsNoStep) {
  const auto readLoss = [](TraceText& trace) {
    trace.op("aten::item", 10'020, 50).kernel("Memcpy DtoH", 10'030, 10'040, 2);
  };
  EXPECT_EQ(withLastRange(2, readLoss).account.count, 2);
  EXPECT_EQ(withLastRange(1, readLoss).account.count, 2);
  const RankSummary summary = withLastRange(1, findEndOfData);
  EXPECT_EQ(summary.account.count, 1);
  EXPECT_EQ(summary.phases.times[static_cast<std::size_t>(Phase::kDataLoader)].host, 0);
  EXPECT_EQ(summary.costs.operators.size(), 2);
}

TEST(Steps, ALastRangeThatReplaysAGraphOrTrainsIsAStep) {
  const auto replay = [](TraceText& trace) {
    for (int i = 0; i < 16; ++i) trace.kernel("gemm", 10'010 + i, 10'050 + (40.0 * i), 30);
  };
  const auto train = [](TraceText& trace) { trace.range("Optimizer.step#SGD.step", 10'020, 50); };
  EXPECT_EQ(withLastRange(2, replay).account.count, 3);
  EXPECT_EQ(withLastRange(2, train).account.count, 3);
}

TEST(RealCauses, AKernelsFirstLaunchIsNoPause) {
  TRACEWELD_NEEDS_SHARED();
  const JobResult result = analyzeSharedPath("traces/device-only/amd-mi250.json.gz");
  EXPECT_EQ(result.ranks.at(0).timing.pauses.times.count, 0);
  EXPECT_THAT(textOfFinding(result, FindingKind::kDeviceIdle),
              HasSubstr("6.63 ms at a stretch in hipLaunchKernel"));
}

TEST(RealCauses, SavesAndLoadsAreNamed) {
  TRACEWELD_NEEDS_SHARED();
  EXPECT_THAT(
      textOfFinding(analyzeSharedPath("traces/recorded/torch-save"), FindingKind::kHostIdle),
      HasSubstr("saves (torch.save) take 51.7 ms, and loads (torch.load) take 14.2 ms"));
}

// Rank 2's two calls of state_dict_saver.py's save take 61.9 and 57.2 ms, 8.8 ms of it in
// torch.save.
TEST(RealCauses, ASaveIsNotNamedAfterACallWithinIt) {
  TRACEWELD_NEEDS_SHARED();
  EXPECT_THAT(textOfFinding(analyzeSharedPath("traces/recorded/straggler-saves-4rank"),
                            FindingKind::kHostIdle),
              HasSubstr("Checkpoint saves take 119 ms"));
}

TEST(RealCauses, GarbageCollectionComesFirst) {
  TRACEWELD_NEEDS_SHARED();
  const JobResult result = analyzeSharedPath("traces/what-if/garbage-collection");
  EXPECT_EQ(result.crossRank.findings.at(0).kind, FindingKind::kPauses);
  EXPECT_EQ(result.ranks.at(1).timing.pauses.cause, PauseCause::kGarbageCollection);
}

TEST(RealCauses, NoMeanStandsForUnlikeRanks) {
  TRACEWELD_NEEDS_SHARED();
  EXPECT_THAT(textOfFinding(analyzeSharedPath("traces/pairs/megatron-2rank-v100"),
                            FindingKind::kDeviceIdle),
              HasSubstr("(98%) on rank 0, and 16% on rank 1"));
}

TEST(RealCauses, AHeavyStageIsNamedAsOne) {
  TRACEWELD_NEEDS_SHARED();
  const JobResult result = analyzeSharedPath("traces/what-if/pipeline-heavy-stage");
  EXPECT_THAT(textOfFinding(result, FindingKind::kStraggler),
              HasSubstr("Ranks 6, 7 (one pipeline stage)"));
  // Its kernels take about 1.56 s longer than the other stages'.
  EXPECT_NEAR(static_cast<double>(result.crossRank.stragglers.at(0).caused), 1.56e9, 0.1e9);
  // Without the categories, whose finding takes the place of the kernel's.
  EXPECT_THAT(textOfFinding(analyzeRanks(result.ranks), FindingKind::kTopKernel),
              ::testing::AllOf(HasSubstr("down to"), Not(HasSubstr("much the same"))));
}

TEST(TraceCases, EachGpuIsReported) {
  TRACEWELD_NEEDS_SHARED();
  const RankSummary four = analyzeCase("four-gpus.json").ranks.at(0).timing;
  ASSERT_EQ(four.devices.size(), 4);
  for (const DeviceSummary& device : four.devices) {
    EXPECT_NEAR(ratio(device.time.idle, device.time.span), 0.75, 0.01);
  }
  const RankSummary two = analyzeCase("two-gpus-communication.json").ranks.at(0).timing;
  EXPECT_EQ(two.devices.at(1).time.exposedCommunication, 10 * kMillisecond);
  EXPECT_EQ(two.device.value().exposedCommunication, 5 * kMillisecond);
}

TEST(TraceCases, AKernelThatSpellsACollectiveIsOne) {
  TRACEWELD_NEEDS_SHARED();
  EXPECT_EQ(analyzeCase("fused-all-reduce.json").ranks.at(0).timing.device->communication,
            400 * kUs);
  EXPECT_EQ(analyzeCase("symmetric-memory-barrier.json").ranks.at(0).timing.device->communication,
            40 * kMillisecond);
  EXPECT_EQ(communicationRole("small_gather_kernel", {}), CommunicationRole::kNone);
}

TEST(TraceCases, ACoalescedCollectiveCountsAllItsTensors) {
  TRACEWELD_NEEDS_SHARED();
  const JobResult result = analyzeCase("gloo-coalesced");
  std::vector<std::int64_t> sizes;
  for (const CollectiveInstance& one : result.crossRank.windows.at(0).instances) {
    if (one.label.kind == CollectiveKind::kAllReduce) sizes.push_back(one.label.bytes.value_or(0));
  }
  EXPECT_THAT(sizes, ::testing::UnorderedElementsAre(4096, 4096, 12'288, 12'288));
}

TEST(TraceCases, AnImpossibleKernelIsLeftOut) {
  TRACEWELD_NEEDS_SHARED();
  const JobResult endless = analyzeCase("impossible-kernel.json");
  EXPECT_TRUE(reports(endless, Code::kImpossibleKernel));
  EXPECT_EQ(endless.ranks.at(0).timing.device->compute, 5 * kMillisecond);
  const JobResult unset = analyzeCase("kernel-at-time-zero.json");
  EXPECT_TRUE(reports(unset, Code::kImpossibleKernel));
  EXPECT_EQ(unset.ranks.at(0).timing.device->span, 590 * kUs);
  EXPECT_EQ(unset.ranks[0].timing.device->idle, 10 * kUs);
  EXPECT_FALSE(analyzeCase("short-overlaps.json").has(Severity::kWarning));
}

TEST(TraceCases, EachOddFileIsCalledWhatItIs) {
  TRACEWELD_NEEDS_SHARED();
  EXPECT_TRUE(reports(analyzeCase("cupti-counters.json"), Code::kCountersOnly));
  EXPECT_TRUE(reports(analyzeCase("not-pytorch.json"), Code::kNotPytorchTrace));
  EXPECT_TRUE(reports(analyzeCase("graph-replay.json"), Code::kRanInGraph));
  EXPECT_THAT(analyzeCase("ascend.json").ranks.at(0).link.verdict.timing, Not(IsEmpty()));
  EXPECT_EQ(analyzeCase("python-export.json").ranks.at(0).timing.memory.at(0).peak.bytes, 786'432);
  const JobResult merged = analyzeCase("merged-ranks");
  EXPECT_EQ(merged.ranks.size(), 2);
  EXPECT_FALSE(merged.has(Severity::kWarning));
}

TEST(TraceCases, SharesNameOneWhole) {
  TRACEWELD_NEEDS_SHARED();
  const JobResult result = analyzeCase("two-denominators.json");
  ASSERT_GT(result.crossRank.findings.size(), 1);
  for (const Finding& finding : result.crossRank.findings) {
    EXPECT_THAT(finding.text.text(), HasSubstr("of the 1.00 ms step"));
  }
}

// The ranks put in 1,024,000 and 9,216,000 elements of two bytes.
TEST(TraceCases, AnUnevenAllToAllHasOneSizeForItsGroup) {
  TRACEWELD_NEEDS_SHARED();
  const JobResult result = analyzeCase("all-to-allv");
  ASSERT_EQ(result.ranks.size(), 2);
  for (const RankAlignment& rank : result.crossRank.ranks) {
    EXPECT_EQ(rank.sharedSizes.at(0).bytes, 18'432'000);
  }
}

TEST(TraceCases, TheHostsWaitIsFoundWithoutItsStream) {
  TRACEWELD_NEEDS_SHARED();
  for (const char* folder : {"xpu-sync", "cupti-monitor-sync"}) {
    const LinkedRank rank =
        linkText("", readShared(concat("cases/traces/", folder, "/kineto.json")));
    EXPECT_EQ(rank.trace->graph.hostWaits.size(), 1) << folder;
  }
}

}  // namespace
}  // namespace traceweld::testing
