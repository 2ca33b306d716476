#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/job/protocol.h"
#include "core/job/task.h"
#include "core/result/job_result.h"

namespace traceweld {

// Only pairing needs a rank before its trace is read, so a job without host traces has none.
std::vector<TaskRequest> tailRequests(std::span<const ScanResult> scans);
std::vector<TaskRequest> comparisonRequests(std::span<const FileList> suspects);

// One for each pair, log and Composer trace, in that order.
std::vector<TaskRequest> readingRequests(const Pairing& pairing, const JobOptions& options);

// The request, with what a shell needs to schedule it.
Task describeTask(const TaskRequest& request);

// Their names in the report.
std::vector<std::string> filesOf(const TaskRequest& request);

// The result of a task that gave nothing.
TaskResult failure(const std::vector<std::string>& files, Code code, const Sentence& detail);

// Joins what the tasks found, and does all that crosses ranks. `results` are in the order of
// readingRequests; `complete` says that none is still to come.
JobResult assembleResult(const Pairing& pairing, std::vector<TaskResult> results,
                         const JobOptions& options, bool complete);

}  // namespace traceweld
