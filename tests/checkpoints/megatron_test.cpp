// Made-up lines in Megatron's wording.
#include "core/model/text.h"
#include "tests/checkpoints/analyzed.h"

namespace traceweld::testing {
namespace {

using ::testing::ElementsAre;

std::string step(int iteration) {
  return concat(" iteration ", iteration, "/ 900 | elapsed time per iteration (ms): 1000.0 |\n");
}
std::string saving(int iteration) {
  return concat("saving checkpoint at iteration ", iteration, " to /c\n");
}
std::string saved(int iteration) {
  return concat("  successfully saved checkpoint from iteration ", iteration,
                " to /c [ t 1/1, p 1/1 ]\n");
}
std::string timer(std::string_view figures) {
  return concat("    save-checkpoint .......: ", figures, "\n");
}

TEST(Megatron, ReadsEveryTimerLayout) {
  const Analyzed job = analyzeLog(concat(
      saving(10), saved(10), timer("(1000.50, 2000.00)"), saving(20), saved(20), timer("3000.00"),
      saving(30), saved(30), "time (ms) | save-checkpoint: 4000.00\n", saving(40), saved(40),
      "7: times across ranks (ms):\n7:   save-checkpoint:\n7:      rank  0: 500.00\n"
      "3: noise\n7:      rank  1: 5000.00\n7:      rank  2: 700.00\n7:   evaluate:\n7:      rank  "
      "3: 9000.00\n",
      "  save-checkpoint ....... 1000\n"));
  EXPECT_THAT(seconds(job.saves(), &Checkpoint::max), ElementsAre(2, 3, 4, 5));
  EXPECT_THAT(seconds(job.saves(), &Checkpoint::min), ElementsAre(1.0005, -1, -1, 0.5));
  const Checkpoint last = job.saves().back();
  EXPECT_EQ(*last.slowestRank, 1);
  EXPECT_EQ(seconds(last.median), 0.7);
  ASSERT_EQ(last.rows.size(), 3U);
  EXPECT_EQ(last.rows[1].line, 16U);
  EXPECT_EQ(job.totals().incompleteSaves, 0);
}

TEST(Megatron, PairsTimersThatComeEarlyOrLate) {
  const Analyzed job = analyzeLog(concat(step(10), timer("(1000, 1000)"), saving(10), saved(10),
                                         saving(20), saved(20), saving(30), saved(30), step(20),
                                         timer("(2000, 2000)"), step(30), timer("(3000, 3000)")));
  EXPECT_THAT(iterations(job.saves()), ElementsAre(10, 20, 30));
  EXPECT_THAT(seconds(job.saves(), &Checkpoint::max), ElementsAre(1, 2, 3));
  EXPECT_EQ(job.totals().wallBasis, WallBasis::kIterations);
  EXPECT_EQ(seconds(job.totals().wall), 36);
}

TEST(Megatron, JoinsTheFilesOfTheFirstAndTheLastNode) {
  Analyzed job;
  job.log("node0.log",
          concat(" loading checkpoint from /c at iteration 5\n"
                 "  successfully loaded checkpoint from /c [ t 0, p 0 ] at iteration 5\n",
                 saving(10), saved(10)));
  job.log("node3.log",
          concat("    load-checkpoint ....: (700, 800)\n", step(10), timer("(1000, 2000)")));
  ASSERT_THAT(seconds(job.run().saves(), &Checkpoint::max), ElementsAre(2));
  EXPECT_THAT(seconds(job.loads(), &Checkpoint::max), ElementsAre(0.8));
  EXPECT_EQ(job.text(job.saves()[0].rows.at(0).file), "node3.log");
}

TEST(Megatron, AnAsyncTimerIsTheBlockingPart) {
  const Analyzed job = analyzeLog(concat(
      "[2026-02-01 10:00:00.000000] ", saving(10),
      "  [2026-02-01 10:00:01.900000] scheduled an async checkpoint save at iteration 10 to /c\n",
      timer("(2000, 2000)"), step(12), "  [2026-02-01 10:00:32.000000]", saved(10)));
  EXPECT_THAT(seconds(job.saves(), &Checkpoint::blocking), ElementsAre(2));
  EXPECT_THAT(seconds(job.saves(), &Checkpoint::background), ElementsAre(30));
}

TEST(Megatron, TwoAsyncSavesOfOneIterationStayTwo) {
  const std::string scheduled = "  scheduled an async checkpoint save at iteration 10 to /c\n";
  const Analyzed job = analyzeLog(concat(step(10), saving(10), scheduled, timer("(1000, 1000)"),
                                         saving(10), scheduled, saved(10), saved(10)));
  EXPECT_THAT(seconds(job.saves(), &Checkpoint::max), ElementsAre(1, -1));
  EXPECT_EQ(job.totals().incompleteSaves, 0);
}

TEST(Megatron, ALoadTimerAloneIsNoLoad) {
  const Analyzed job = analyzeLog("    load-checkpoint ....: (1863.00, 1863.10)\n");
  EXPECT_TRUE(job.result.runs.empty());
  EXPECT_TRUE(job.warning(Code::kLoadUnconfirmed));
}

TEST(Megatron, ProgressFileTimesTheBackgroundOfEachJob) {
  const Analyzed job = analyzeLog(
      "2025-01-01 10:00:00\tJob ID: 7\t# GPUs: 64\tStarting job\n"
      "2025-01-01 11:00:00\tJob ID: 7\t# GPUs: 64\tSaving async checkpoint\tIteration: 100\tJob "
      "throughput: 1.0\n"
      "2025-01-01 11:00:45\tJob ID: 7\t# GPUs: 64\tSaved async checkpoint\tIteration: 100\n"
      "2025-01-02 10:00:00\tJob ID: 8\t# GPUs: 32\tStarting job\n"
      "2025-01-02 11:00:00\tJob ID: 8\t# GPUs: 32\tSaved checkpoint\tIteration: 200\tJob "
      "throughput: 1.0\n");
  EXPECT_THAT(seconds(job.saves(), &Checkpoint::background), ElementsAre(45, -1));
  EXPECT_THAT(seconds(job.saves(), &Checkpoint::blocking), ElementsAre(-1, -1));
  ASSERT_EQ(job.result.runs.size(), 2U);
  EXPECT_EQ(job.result.runs[1].worldSize, 32);
}

}  // namespace
}  // namespace traceweld::testing
