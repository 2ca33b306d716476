#include "core/command/scheduler.h"

#include <gtest/gtest.h>

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "core/model/text.h"
#include "tests/support/traces.h"
#include "tools/cli/posix_files.h"

namespace traceweld {
namespace {

// Runs nothing; work ends in the order in which it began.
class RecordingPlatform final : public Platform {
 public:
  FileSystem& files() override { return files_; }
  Machine machine() override { return {.cores = 3, .memoryBytes = 400}; }
  std::string viewerPage() override { return ""; }
  void startWork(std::uint32_t id, std::string /*request*/) override {
    events += concat("+", id);
    running_.push_back(id);
  }
  WorkOutcome awaitWork() override {
    const std::uint32_t id = running_.front();
    running_.pop_front();
    return {.id = id};
  }

  std::string events;

 private:
  PosixFiles files_;
  std::deque<std::uint32_t> running_;
};

std::string schedule(const std::vector<std::uint64_t>& needs, std::optional<std::uint32_t> jobs) {
  std::vector<Work> works;
  for (const std::uint64_t need : needs)
    works.push_back({.readBytes = 1 << 30, .memoryBytes = need});
  RecordingPlatform platform;
  testing::MemoryFiles inputs;
  TaskRunner runner(inputs);
  Scheduler(platform, {}, runner, jobs).run(works, [&](const WorkOutcome& outcome) {
    platform.events += concat("-", outcome.id);
  });
  return platform.events;
}

TEST(Scheduler, IsBoundedByCoresOrByJobs) {
  EXPECT_EQ(schedule({1, 1, 1, 1}, std::nullopt), "+0+1+2-0+3-1-2-3");
  EXPECT_EQ(schedule({1, 1, 1, 1}, 2), "+0+1-0+2-1+3-2-3");
}

TEST(Scheduler, IsBoundedByMemoryButAlwaysRunsOne) {
  EXPECT_EQ(schedule({1000, 200, 100, 100}, 8), "+0-0+1+2-1+3-2-3");
}

}  // namespace
}  // namespace traceweld
