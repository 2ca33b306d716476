#include <gmock/gmock.h>

#include "core/graph/pauses.h"
#include "core/graph/rank_steps.h"
#include "tests/support/timeline.h"

namespace traceweld::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;
using Spans = std::vector<std::pair<Nanos, Nanos>>;

class StepsAndPauses : public Timeline {
 protected:
  void range(std::string_view name, int start, int end) {
    slice("user_annotation", name, 1, start, end);
  }
  Spans bounds() {
    Spans all;
    for (const StepBounds& step : findSteps(*link().trace).steps)
      all.emplace_back(step.start / kMicrosecond, step.end / kMicrosecond);
    return all;
  }
  // Six steps of 100 ms, each with two operators that are 10 us apart, or 50 ms in the slow ones.
  void loop(std::initializer_list<int> slowSteps) {
    for (int step = 0; step < 6; ++step) {
      const int start = step * 100'000;
      const int gap = std::count(slowSteps.begin(), slowSteps.end(), step) > 0 ? 50'000 : 10;
      range(concat("ProfilerStep#", step), start, start + 100'000);
      for (const int at : {10, 30, 50}) op("aten::sum", start + at, start + at + 10);
      op("aten::mm", start + 60 + gap, start + 99'990);
    }
  }
  Spans pauses() {
    const RankTrace& trace = *link().trace;
    Spans all;
    for (const Pause& pause : findPauses(trace, findSteps(trace)))
      all.emplace_back(pause.start / kMicrosecond, pause.excess() / kMicrosecond);
    return all;
  }
};

TEST_F(StepsAndPauses, AStepEndsWithItsWorkAndStartsAfterEarlierWork) {
  range("ProfilerStep#1", 100, 200);
  range("ProfilerStep#2", 200, 300);
  range("ProfilerStep#3", 300, 900);
  kernel("earlier", 7, 90, 150, 1);
  launch("a", 110, 7, 150, 400);
  launch("b", 210, 7, 400, 650);
  launch("c", 310, 7, 650, 700);
  EXPECT_THAT(bounds(), ElementsAre(Pair(150, 400), Pair(400, 650), Pair(650, 900)));
  const RankSteps steps = findSteps(*link().trace);
  EXPECT_THAT(steps.launchedBy, ElementsAre(kNoStep, 0, 1, 2));
  EXPECT_THAT(steps.launchedEarlier, ElementsAre(true, false, false, false));
}

TEST_F(StepsAndPauses, ATraceWithNoMarkIsOneStep) {
  op("aten::mm", 10, 20);
  launch("a", 12, 7, 30, 70);
  EXPECT_THAT(bounds(), ElementsAre(Pair(10, 70)));
}

TEST_F(StepsAndPauses, AServersNestedRangesAreOneStep) {
  for (const int start : {0, 100}) {
    range("execute_context_0(0)_generation_32(32)", start, start + 80);
    range("step[DECODE bs=32]", start + 5, start + 70);
  }
  EXPECT_THAT(bounds(), ElementsAre(Pair(0, 80), Pair(80, 180)));
}

TEST_F(StepsAndPauses, TheOptimizersAfterOneBackwardPassEndOneStep) {
  for (const int start : {0, 100}) {
    op("autograd::engine::evaluate_function: MmBackward0", start, start + 40, 2);
    range("Optimizer.step#Adam.step", start + 50, start + 60);
    range("Optimizer.step#Adam.step", start + 70, start + 90);
  }
  EXPECT_THAT(bounds(), ElementsAre(Pair(0, 90), Pair(90, 190)));
}

TEST_F(StepsAndPauses, AnUnusualSilenceIsAPause) {
  loop({1, 4});
  EXPECT_THAT(pauses(), ElementsAre(Pair(100'060, 49'990), Pair(400'060, 49'990)));
}

TEST_F(StepsAndPauses, WhatEveryStepDoesIsNoPause) {
  loop({0, 1, 2, 3, 4, 5});
  EXPECT_THAT(pauses(), IsEmpty());
}

TEST_F(StepsAndPauses, WaitingOrSleepingIsNoPause) {
  loop({1, 2, 4});
  slice("user_annotation", "gloo:all_reduce", 2, 100'050, 150'000);
  launch("gemm", 200'052, 7, 200'070, 250'040);
  slice("python_function", "<built-in function sleep>", 1, 400'065, 450'050);
  EXPECT_THAT(pauses(), IsEmpty());
}

// gc.collect() is called on rank r in the steps whose number is r modulo 3, of steps 4 to 12.
TEST(RealPauses, EachGarbageCollectionIsFoundOnItsOwnRank) {
  TRACEWELD_NEEDS_SHARED();
  for (int rank = 0; rank < 3; ++rank) {
    const LinkedRank linked =
        linkShared("", concat("what-if/garbage-collection/rank-", rank, ".json.gz"));
    const RankSteps steps = findSteps(*linked.trace);
    std::vector<std::int64_t> found;
    for (const Pause& pause : findPauses(*linked.trace, steps)) {
      if (pause.length > 10 * kMillisecond)
        found.push_back(steps.steps.at(steps.stepAt(pause.start)).number % 3);
    }
    EXPECT_THAT(found, ElementsAre(rank, rank, rank));
  }
}

}  // namespace
}  // namespace traceweld::testing
