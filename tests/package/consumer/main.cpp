// Prints the report of the files and folders given, through the installed library.
#include <cstdio>
#include <string>
#include <vector>

#include "core/command/input_files.h"
#include "core/job/job.h"
#include "core/report/report.h"
#include "tools/cli/posix_files.h"

int main(int argc, char** argv) {
  using namespace traceweld;
  PosixFiles files;
  const Listing listing = listInputs(files, std::vector<std::string>(argv + 1, argv + argc));
  ListedFileOpener opener(files);
  Job job;
  for (const ListedFile& file : listing.files) opener.add(job.addInput(file.input), file);

  TaskRunner runner(opener);
  for (auto tasks = job.takeTasks(); !tasks.empty(); tasks = job.takeTasks()) {
    for (const Task& task : tasks) job.complete(task.id, runner.run(task.request));
  }
  std::puts(reportJson(job.result()).c_str());
}
