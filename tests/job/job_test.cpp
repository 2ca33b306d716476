#include "core/job/job.h"

#include <gmock/gmock.h>

#include "core/model/text.h"
#include "core/report/report.h"
#include "tests/support/packing.h"
#include "tests/support/scanning.h"
#include "tests/support/traces.h"

namespace traceweld {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

std::string hostTrace(int pid) {
  return concat(R"({"schema": "1.0.1", "pid": )", pid, R"(, "nodes": [
      {"id": 2, "name": "aten::add", "rf_id": 1, "parent": 1, "tid": 1},
      {"id": 1, "name": "[pytorch|profiler|execution_trace|process]", "parent": 1}]})");
}

std::string deviceTrace(int pid, int rank) {
  return concat(
      R"({"distributedInfo": {"rank": )", rank, R"(, "world_size": 3}, "traceEvents": [
      {"ph": "X", "cat": "cpu_op", "name": "aten::add", "pid": )",
      pid, R"(, "tid": 1, "ts": 1700000000000000, "dur": 5, "args": {"Record function id": 1}}]})");
}

class JobTest : public ::testing::Test {
 protected:
  void addRanks() {
    for (int rank = 0; rank < 3; ++rank) {
      files.add(concat("host", rank), hostTrace(100 + rank));
      files.add(concat("device", rank), deviceTrace(100 + rank, rank));
    }
    files.add("log",
              "Global Checkpoint Save : Rank: 0 : Iteration: 9 : Start time: 1700000001.000s : "
              "Save duration: 2.500s\n");
  }

  void addInputs(Job& job) const {
    for (const Input& input : files.inputs) job.addInput(input);
  }

  // Returns the files that were read, scans aside.
  std::vector<std::string> finish(Job& job) {
    std::vector<std::string> read;
    TaskRunner runner(files);
    for (std::vector<Task> tasks = job.takeTasks(); !tasks.empty(); tasks = job.takeTasks()) {
      for (const Task& task : tasks) {
        job.complete(task.id, runner.run(task.request));
        if (!findsFiles(task.kind)) read.insert(read.end(), task.files.begin(), task.files.end());
      }
    }
    return read;
  }

  std::string shard(std::uint32_t index, std::uint32_t count, const JobOptions& options = {}) {
    Job job;
    job.setOptions(options);
    job.limitToShard(index, count);
    addInputs(job);
    finish(job);
    return job.saveShard();
  }

  static std::vector<std::string> errors(Job& job) {
    std::vector<std::string> found;
    for (const Diagnostic& entry : job.result().diagnostics.entries()) {
      const CodeInfo& info = describe(entry.code);
      if (info.severity == Severity::kError) found.push_back(concat(info.name, " ", entry.file));
    }
    return found;
  }

  testing::MemoryFiles files;
};

TEST_F(JobTest, TheReportDoesNotDependOnTheOrderOfTheInputs) {
  addRanks();
  Job forwards;
  addInputs(forwards);
  finish(forwards);
  std::reverse(files.inputs.begin(), files.inputs.end());
  std::reverse(files.contents.begin(), files.contents.end());
  Job backwards;
  addInputs(backwards);
  finish(backwards);
  EXPECT_EQ(forwards.result().ranks.size(), 3);
  EXPECT_EQ(reportJson(forwards.result()), reportJson(backwards.result()));
}

TEST_F(JobTest, ReadsAgainOnlyWhatAChangeAffects) {
  addRanks();
  Job job;
  addInputs(job);
  EXPECT_EQ(finish(job).size(), 7);
  job.setOptions({.timing = {.correctClocks = false}, .checkpoints = {.mtbfHours = 4}});
  EXPECT_THAT(finish(job), IsEmpty());
  files.add("late", deviceTrace(900, 0));
  job.addInput(files.inputs.back());
  EXPECT_THAT(finish(job), ElementsAre("late"));
  EXPECT_EQ(job.result().ranks.size(), 4);
}

TEST_F(JobTest, InflatesATraceForItsRankOnlyOnceThereIsAHostTraceToPair) {
  // Two containers gave both ranks one pid, and the names say nothing.
  const auto recording = [](int rank) {
    return testing::Recording{
        .rank = rank, .hostStatesRank = true, .operators = 5000, .operatorPrefix = "nccl:"};
  };
  for (const int rank : {0, 1}) {
    testing::Recording silent = recording(rank);
    silent.rank.reset();
    std::string device = silent.device();
    device.insert(device.rfind('}'),
                  concat(R"(, "distributedInfo": {"rank": )", rank, R"(, "world_size": 16})"));
    files.add(rank == 0 ? "b" : "a", testing::gzipped(device));
  }
  Job job;
  addInputs(job);
  const auto inflateForRanks = [&] {
    int count = 0;
    TaskRunner runner(files);
    for (std::vector<Task> tasks = job.takeTasks(); !tasks.empty(); tasks = job.takeTasks()) {
      for (const Task& task : tasks) {
        job.complete(task.id, runner.run(task.request));
        count += task.kind == TaskKind::kTail ? 1 : 0;
      }
    }
    return count;
  };
  EXPECT_EQ(inflateForRanks(), 0);
  EXPECT_EQ(job.result().ranks.at(1).identity.rank, 1);

  for (const int rank : {0, 1}) {
    files.add(rank == 0 ? "x" : "y", recording(rank).host());
    job.addInput(files.inputs.back());
  }
  EXPECT_EQ(inflateForRanks(), 2);
  std::vector<std::string> pairs;
  for (const RankResult& rank : job.result().ranks) {
    pairs.push_back(concat(rank.files.host.value().name, rank.files.device.value().name));
  }
  EXPECT_THAT(pairs, ElementsAre("xb", "ya"));
}

TEST_F(JobTest, AWorkerThatDiesCostsOnlyItsTask) {
  addRanks();
  Job job;
  addInputs(job);
  TaskRunner runner(files);
  for (std::vector<Task> tasks = job.takeTasks(); !tasks.empty(); tasks = job.takeTasks()) {
    for (const Task& task : tasks) {
      if (task.kind == TaskKind::kRank && task.files[0] == "host1") {
        job.fail(task.id, true, "");
      } else {
        job.complete(task.id, runner.run(task.request));
      }
    }
  }
  EXPECT_EQ(job.result().ranks.size(), 2);
  EXPECT_THAT(errors(job), ElementsAre("out-of-memory device1", "out-of-memory host1"));
}

TEST_F(JobTest, ARefusedPairIsReportedAsTwoHalves) {
  files.add("host", hostTrace(1));
  files.add("device", deviceTrace(2, 0));
  Job job;
  job.setOptions({.pairs = {{.hostFile = "host", .deviceFile = "device"}}});
  addInputs(job);
  finish(job);
  EXPECT_THAT(errors(job), ElementsAre("different-process host"));
  std::vector<LinkMethod> methods;
  for (const RankResult& rank : job.result().ranks) methods.push_back(rank.link.method);
  EXPECT_THAT(methods,
              ::testing::UnorderedElementsAre(LinkMethod::kDeviceOnly, LinkMethod::kHostOnly));
}

TEST_F(JobTest, AnUnusableHalfLeavesTheOther) {
  files.add("host", hostTrace(1));
  files.add("device",
            R"({"schemaVersion": 1, "traceEvents": [{"ph": "M", "name": "x", "pid": 1}]})");
  Job job;
  job.setOptions({.pairs = {{.hostFile = "host", .deviceFile = "device"}}});
  addInputs(job);
  finish(job);
  EXPECT_THAT(errors(job), ElementsAre("no-events device"));
  ASSERT_EQ(job.result().ranks.size(), 1);
  EXPECT_EQ(job.result().ranks[0].link.hostOps, 1);
}

TEST_F(JobTest, TextThatIsNoLogIsNotListedAsOne) {
  addRanks();
  files.add("notes", "milk, eggs\n");
  Job job;
  addInputs(job);
  finish(job);
  ASSERT_EQ(job.result().logs.size(), 1);
  EXPECT_EQ(job.result().logs[0].name, "log");
}

TEST_F(JobTest, FindingNothingIsAnError) {
  files.add("weights.bin", std::string(64, '\1'), false);
  Job job;
  addInputs(job);
  finish(job);
  EXPECT_THAT(errors(job), ElementsAre("nothing-usable "));
}

TEST_F(JobTest, ShardsMergeIntoTheReportOfASingleRun) {
  addRanks();
  Job single;
  addInputs(single);
  finish(single);
  for (const std::uint32_t count : {1U, 3U, 7U}) {
    Job merged;
    for (std::uint32_t index = count; index-- > 0;) merged.addShard("s", shard(index, count));
    merged.checkShardsComplete();
    EXPECT_EQ(reportJson(merged.result()), reportJson(single.result())) << count;
  }
}

TEST_F(JobTest, MergeNamesWhatIsWrongWithAShard) {
  addRanks();
  Job job;
  const std::string first = shard(0, 3);
  job.addShard("first", first);
  const auto refuses = [&](const std::string& bytes, const std::string& message) {
    EXPECT_THAT([&] { job.addShard("other", bytes); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(message)));
  };
  refuses(first, "other repeats shard 0/3 of first");
  refuses(shard(1, 2), "other is one of 2 shards");
  refuses(shard(1, 3, {.link = {.iteration = 1}}), "other files or options");
  refuses(first.substr(0, first.size() - 1), "cut off or damaged");
  refuses("traceweld-shard 0.0.0 1\n", "another release");
  std::string otherBuild = shard(1, 3);
  otherBuild[otherBuild.rfind(' ', otherBuild.find('\n')) - 1] ^= 1;
  refuses(otherBuild, "another release or build");
  refuses("{}", "is not a shard");
  EXPECT_THAT([&] { job.checkShardsComplete(); },
              ThrowsMessage<std::invalid_argument>("shards 1/3, 2/3 are missing"));
}

}  // namespace
}  // namespace traceweld
