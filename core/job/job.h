#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/export/export.h"
#include "core/input/byte_source.h"
#include "core/job/options.h"
#include "core/job/task.h"
#include "core/report/job_result.h"

namespace traceweld {

// The coordinator's side of an analysis. It reads nothing itself:
//
//   for (auto tasks = job.takeTasks(); !tasks.empty(); tasks = job.takeTasks())
//     for (const Task& task : tasks) job.complete(task.id, runner.run(task.request));
//   reportJson(job.result());
//
// Inputs and options can change once every task is back. Only what they affect is read again.
class Job {
 public:
  Job();
  ~Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  // Returns the number by which the InputOpener will be asked for it.
  std::uint32_t addInput(Input input);
  // For a path that the shell could not even list.
  void addUnreadable(std::string_view name, std::string_view reason);
  // Throws std::invalid_argument, with a message for the user.
  void setOptions(JobOptions options);

  // The tasks that can run now, in any order and at once, largest first. Empty while it waits
  // for tasks that are out, and when all is done.
  std::vector<Task> takeTasks();
  void complete(std::uint32_t task, std::string_view result);
  // The worker died; the task's files get a diagnostic.
  void fail(std::uint32_t task, bool outOfMemory, std::string_view reason);
  // The user gave up on it; what is read so far stays.
  void cancel(std::uint32_t task);

  // Of the tasks that are back so far. Valid until the next call that is not const.
  const JobResult& result();

  // The plan is from planExportFiles or planDownload. Returns bytes for TaskRunner::openExport.
  std::string exportRequest(const ExportPlan& plan) const;

  // Shards: every input is scanned, but only this share of the rest is read.
  void limitToShard(std::uint32_t index, std::uint32_t count);
  std::string saveShard() const;
  // For a job without inputs. Both throw std::invalid_argument, with a message for the user.
  void addShard(std::string_view name, std::string_view bytes);
  void checkShardsComplete() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace traceweld
