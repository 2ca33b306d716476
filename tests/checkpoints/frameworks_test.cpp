// Made-up lines in the wording of the other frameworks.
#include "core/model/text.h"
#include "tests/checkpoints/analyzed.h"

namespace traceweld::testing {
namespace {

using ::testing::ElementsAre;

std::string titan(std::string_view time, std::string_view message) {
  return concat("[rank0]:[titan] 2025-06-25 13:", time, " - root - INFO - ", message, "\n");
}

TEST(Torchtitan, TakesTheStepFromTheLineBeforeAndBoundsTheLastSave) {
  const Analyzed job = analyzeLog(concat(
      titan("00:00,000", "Building 2-D device mesh with ['dp_shard', 'tp'], [4, 2]"),
      titan("00:01,000", "Loading the checkpoint from /o/step-5."),
      titan("00:04,000", "Finished loading the checkpoint in 3.00 seconds."),
      titan("00:05,000", "Training starts at step 6"),
      titan("01:00,000", "\x1b[31mstep: 10  \x1b[32mloss:  4.7\x1b[39m"),
      titan("01:00,000", "validate step: 11  loss:  4.7"),
      titan("01:00,000", "Saving the checkpoint (or staging if async is enabled)."),
      titan("01:02,500",
            "Finished saving the checkpoint (or staging if async is enabled)in 2.50 seconds."),
      titan("02:00,000", "Saving the checkpoint (or staging if async is enabled)."),
      titan("02:04,000",
            "Finished saving the checkpoint (or staging if async is\nenabled) in 4.00 seconds."),
      titan("03:00,000", "Saving the checkpoint (or staging if async is enabled)."),
      titan("03:00,000", "Saving a full checkpoint at last step, step 25."),
      titan("04:32,700", "Training completed")));
  EXPECT_THAT(iterations(job.saves()), ElementsAre(10, -1, 25));
  EXPECT_THAT(seconds(job.saves(), &Checkpoint::blocking), ElementsAre(2.5, 4, 92.7));
  EXPECT_EQ(job.saves().back().blockingBasis, Basis::kUpperBound);
  EXPECT_THAT(iterations(job.loads()), ElementsAre(5));
  EXPECT_EQ(seconds(job.totals().restart), 5);
  EXPECT_EQ(job.result.runs.at(0).worldSize, 8);
}

TEST(Torchtitan, TheWriterProcessGivesTheBackgroundTime) {
  const Analyzed job = analyzeLog(concat(
      titan("20:46,000", "step: 800  loss:  4.7"), titan("20:46,000", "Staging the checkpoint."),
      titan("20:46,020", "Finished staging the checkpoint in 0.02 seconds."),
      "[rank0]:[0] 2025-06-25 13:20:48,000 - root - INFO - Received async checkpoint request with "
      "id=o/step-800\n"
      "[rank0]:INFO:root:Received async checkpoint request with id=o/step-800\n"
      "[rank0]:[0] 2025-06-25 13:21:48,000 - root - INFO - Completed checkpoint save request for "
      "checkpoint_id=x\n"));
  EXPECT_THAT(seconds(job.saves(), &Checkpoint::blocking), ElementsAre(0.02));
  EXPECT_THAT(seconds(job.saves(), &Checkpoint::background), ElementsAre(60));
  EXPECT_EQ(job.saves()[0].rows.size(), 1U);
}

TEST(Torchtitan, ALabelThatEveryNodePrintsNamesNoRank) {
  const Analyzed job = analyzeLog(concat(
      titan("01:00,000", "step: 10  loss:  4.7"), titan("01:00,000", "Saving the checkpoint."),
      titan("01:00,001", "Saving the checkpoint."),
      titan("01:02,000", "Finished saving the checkpoint in 2.00 seconds."),
      titan("01:03,000", "Finished saving the checkpoint in 3.00 seconds.")));
  ASSERT_THAT(seconds(job.saves(), &Checkpoint::max), ElementsAre(3));
  EXPECT_EQ(seconds(job.saves()[0].min), 2);
  EXPECT_FALSE(job.saves()[0].slowestRank);
}

TEST(Torchtitan, StructuredRecordsCountOnlyOnStepsThatSave) {
  const Analyzed job = analyzeLog(R"(
{"rank": 3, "step": 4, "time_us": 1750000000000000, "log_type_name": "checkpoint_save_end", "value": 0.1}
{"rank": 3, "step": 5, "step_tags": ["gc", "checkpoint_save"], "time_us": 1750000010000000, "log_type_name": "checkpoint_save_end", "value": 2500.0}
)");
  ASSERT_THAT(iterations(job.saves()), ElementsAre(5));
  EXPECT_EQ(seconds(job.saves()[0].unixStart()), 1750000007.5);
  EXPECT_EQ(*job.saves()[0].rows[0].rank, 3);
}

TEST(HuggingFace, FirstToLastLineIsALowerBound) {
  const Analyzed job = analyzeLog(
      "Loading checkpoint shards: 100%|##| 4/4 [01:04<00:00,  1.0s/it]\r"
      "Loading checkpoint shards: 100%|##| 4/4 [01:04<00:00,  1.1s/it]\n"
      " 50%|# | 500/1000 [01:02:03<01:02:03,  4.38s/it][INFO|trainer.py:3705] 2024-05-01 "
      "10:00:00,000 >> "
      "Saving model checkpoint to out\\checkpoint-500\r\n"
      "[INFO|m.py:1] 2024-05-01 10:00:07,000 >> Model weights saved in "
      "out\\checkpoint-500\\model.safetensors\r\n"
      "[INFO|t.py:1] 2024-05-01 10:00:07,250 >> Special tokens file saved in "
      "out\\checkpoint-500\\map.json\r\n"
      "[INFO|t.py:1] 2024-05-01 10:30:00,000 >> tokenizer config file saved in "
      "elsewhere\\config.json\r\n"
      "[INFO|trainer.py:3705] 2024-05-01 11:00:00,000 >> Saving model checkpoint to out\r\n"
      "[INFO|c.py:1] 2024-05-01 11:00:01,000 >> Configuration saved in out\\config.json\r\n");
  EXPECT_THAT(iterations(job.saves()), ElementsAre(500, -1));
  EXPECT_THAT(seconds(job.saves(), &Checkpoint::blocking), ElementsAre(7.25, 1));
  EXPECT_EQ(job.totals().blockingBasis, Basis::kLowerBound);
  EXPECT_THAT(seconds(job.loads(), &Checkpoint::max), ElementsAre(64));
}

TEST(DeepSpeed, ExtendsTheSaveOfTheTrainerAroundIt) {
  const Analyzed job = analyzeLog(R"(
[2024-05-01 09:00:00,000] [INFO] [e.py:27:load] [Torch] Loading checkpoint from o/global_step100/a.pt...
[2024-05-01 09:00:04,000] [INFO] [e.py:29:load] [Torch] Loaded checkpoint from o/global_step100/a.pt.
[2024-05-01 09:00:04,000] [INFO] [e.py:27:load] [Torch] Loading checkpoint from o/global_step100/b.pt...
[2024-05-01 09:00:09,000] [INFO] [e.py:29:load] [Torch] Loaded checkpoint from o/global_step100/b.pt.
[INFO|trainer.py:1] 2024-05-01 10:00:00,000 >> Saving model checkpoint to o/checkpoint-500
[INFO|m.py:1] 2024-05-01 10:00:07,000 >> Model weights saved in o/checkpoint-500/model.bin
[2024-05-01 10:00:08,000] [INFO] [l.py:96:log_dist] [Rank 0] [Torch] Checkpoint global_step499 is about to be saved!
[2024-05-01 10:00:08,100] [INFO] [e.py:33:commit] [Torch] Checkpoint global_step499 is ready now!
[2024-05-01 10:00:20,000] [INFO] [e.py:33:commit] [Torch] Checkpoint global_step499 is ready now!
)");
  EXPECT_THAT(iterations(job.saves()), ElementsAre(500));
  EXPECT_THAT(seconds(job.saves(), &Checkpoint::blocking), ElementsAre(20));
  EXPECT_THAT(seconds(job.loads(), &Checkpoint::blocking), ElementsAre(9));
}

TEST(DeepSpeed, VersionsWithoutAStartOrAnEndLineNeverGiveZero) {
  const Analyzed job = analyzeLog(R"(
[2021-08-08 01:00:00,000] [INFO] [Rank 0] Saving model checkpoint: c/global_step1/model.pt
[2021-08-08 01:00:09,000] [INFO] zero checkpoint saved c/global_step1/optim.pt
[2021-08-08 02:00:09,000] [INFO] zero checkpoint saved c/global_step2/optim.pt
[2021-08-08 03:00:00,000] [INFO] [Rank 0] [Torch] Checkpoint global_step3 is begin to save!
[2021-08-08 04:00:00,000] [INFO] [Rank 0] [Torch] Checkpoint global_step4 is begin to save!
)");
  EXPECT_THAT(seconds(job.saves(), &Checkpoint::blocking), ElementsAre(9, -1, -1, -1));
  EXPECT_EQ(job.totals().incompleteSaves, 1);
}

constexpr std::string_view kProfile =
    "FIT Profiler Report\n\n-----\n"
    "|  Action \t|  Mean duration (s)\t|  Num calls \t|  Total time (s) \t|  Percentage % "
    "\t|\n-----\n"
    "|  Total \t|  - \t|  900 \t|  200.0 \t|  100 % \t|\n-----\n"
    "|  [Callback]ModelCheckpoint{'monitor': None}.on_train_epoch_end \t|  1.2 \t|  10 \t|  12.0 "
    "\t|  6.0 \t|\n"
    "|  [Callback]ModelCheckpoint{'monitor': None}.on_save_checkpoint \t|  1e-06 \t|  4 \t|  4e-06 "
    "\t|  2e-06 \t|\n";

TEST(Lightning, HooksBoundTheTotal) {
  const Analyzed job = analyzeLog(kProfile);
  EXPECT_TRUE(job.saves().empty());
  EXPECT_EQ(job.totals().saves, 4);
  EXPECT_EQ(job.totals().blockingBasis, Basis::kUpperBound);
  EXPECT_DOUBLE_EQ(*job.totals().blockingShare, 0.06);
}

TEST(Lightning, TheSaveRowIsNotAddedToTheHooks) {
  const Analyzed job =
      analyzeLog(concat(kProfile, "|  save_checkpoint \t|  2.5 \t|  4 \t|  10.0 \t|  5.0 \t|\n"));
  EXPECT_EQ(seconds(job.totals().blocking), 10);
  EXPECT_EQ(job.totals().table->line, 10U);
}

TEST(Orbax, TheWholeSaveIncludesTheBlockingPart) {
  const Analyzed job = analyzeLog(R"(
I0426 14:00:00.000000 1 a.py:1] Finished restoring checkpoint in 6.00 seconds from /c/0/items.
15:52:07.710 [I] Finished blocking save in 30.00 seconds. Continuing to save asynchronously to /c/100. (1:a.py:548)
15:54:50.698 [I] Finished asynchronous save (blocking + background) in 190.50 seconds to /c/100 (1:a.py:412)
I0426 16:00:00.000000 1 a.py:1] Finished blocking save. Time taken: 2.000000s. Continuing background save to /c/200.
I0426 16:00:09.000000 1 a.py:1] Finished async_save (blocking + background). Time taken: 11.000000s. directory=/c/200
I0426 17:00:00.000000 1 e.py:1] [process=0] [sync] Finished blocking save in 1.55 seconds. Continuing save @ /c/checkpoint_300.
I0426 17:00:00.100000 1 e.py:1] [process=0] [sync] Finished save in 1.60 seconds @ /c/checkpoint_300
)");
  EXPECT_THAT(iterations(job.saves()), ElementsAre(100, 200, 300));
  EXPECT_THAT(seconds(job.saves(), &Checkpoint::blocking), ElementsAre(30, 2, 1.6));
  EXPECT_THAT(seconds(job.saves(), &Checkpoint::background), ElementsAre(160.5, 9, -1));
  EXPECT_THAT(seconds(job.loads(), &Checkpoint::max), ElementsAre(6));
}

TEST(Orbax, PairsTheLinesOfEachProcess) {
  const Analyzed job = analyzeLog(R"(
[process=0] [async] Finished blocking save in 1.00 seconds. Continuing save @ gs://b/5.
[process=1] [async] Finished blocking save in 3.00 seconds. Continuing save @ gs://b/5.
[process=1] [async] Finished save (blocking + background) in 4.00 seconds @ gs://b/5
[process=0] [async] Finished save (blocking + background) in 9.00 seconds @ gs://b/5
)");
  ASSERT_THAT(seconds(job.saves(), &Checkpoint::background), ElementsAre(8));
  EXPECT_EQ(*job.saves()[0].slowestRank, 1);
}

}  // namespace
}  // namespace traceweld::testing
