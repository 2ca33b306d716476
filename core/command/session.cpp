#include "core/command/session.h"

#include <algorithm>
#include <utility>

#include "core/command/command.h"
#include "core/command/files.h"
#include "core/model/text.h"
#include "core/report/report.h"

namespace traceweld {
namespace {

// The viewer page has this element once, empty.
constexpr std::string_view kReportSlot =
    R"(<script type="application/json" id="traceweld-report">)";

// With no '<' left, text from the user's files cannot close the page's script element.
std::string withoutAngleBrackets(std::string_view json) {
  std::string escaped;
  for (const char c : json) {
    if (c == '<') {
      escaped += "\\u003c";
    } else {
      escaped += c;
    }
  }
  return escaped;
}

Severity severityOf(const Diagnostic& diagnostic) { return describe(diagnostic.code).severity; }

}  // namespace

Session::Session(Platform& platform, const Arguments& arguments, Console& console)
    : platform_(platform),
      arguments_(arguments),
      console_(console),
      listing_(listInputs(platform.files(), arguments.paths)),
      opener_(platform.files()),
      runner_(opener_),
      scheduler_(platform, listing_.files, runner_,
                 arguments.action == Action::kLink ? 1 : arguments.jobs) {
  for (std::uint32_t input = 0; input < listing_.files.size(); ++input) {
    opener_.add(input, listing_.files[input]);
    inputsByIdentity_.emplace(listing_.files[input].status.identity, input);
  }
  if (arguments.action == Action::kLink) runner_.keepLastRank();
  makeOutputFolder(arguments.csvFolder);
  makeOutputFolder(arguments.exportFolder);
  for (const std::string* path :
       {&arguments.output, &arguments.report, &arguments.html, &arguments.logFile}) {
    checkOutputFile(*path);
  }
}

ScanResult Session::scan(std::uint32_t input) {
  return scanInput(input, listing_.files[input].input, opener_);
}

// What an earlier run wrote into an input folder is no input, and may be replaced.
bool Session::isInput(const std::string& path) {
  const std::optional<PathStatus> status = statusIfPresent(platform_.files(), path);
  if (path == "-" || !status) return false;
  const auto [first, last] = inputsByIdentity_.equal_range(status->identity);
  return std::any_of(first, last, [&](const auto& entry) {
    if (listing_.files[entry.second].input.named) return true;
    const std::vector<FoundFile> found = scan(entry.second).files;
    return std::any_of(found.begin(), found.end(),
                       [](const FoundFile& file) { return file.kind != FileKind::kLinkedTrace; });
  });
}

void Session::checkOutputFile(const std::string& path) {
  if (path.empty() || path == "-") return;
  try {
    platform_.files().status(parentFolder(path));
    if (isInput(path)) throw UsageError(concat(path, " is an input, and will not be overwritten"));
  } catch (const FileError& error) {
    throw CommandError(concat("cannot write ", path, ": ", error.what()));
  }
}

void Session::makeOutputFolder(const std::string& path) {
  try {
    if (!path.empty()) platform_.files().makeFolders(path);
  } catch (const FileError& error) {
    throw CommandError(concat("cannot make the folder ", path, ": ", error.what()));
  }
}

void Session::read(Job& job) {
  for (const ListedFile& file : listing_.files) job.addInput(file.input);
  for (const UnreadablePath& path : listing_.unreadable) job.addUnreadable(path.name, path.reason);

  for (std::vector<Task> tasks = job.takeTasks(); !tasks.empty(); tasks = job.takeTasks()) {
    std::vector<Work> works;
    for (Task& task : tasks) {
      largestTaskMemory_ = std::max(largestTaskMemory_, task.memoryBytes);
      works.push_back({.request = std::move(task.request),
                       .inputs = task.inputs,
                       .readBytes = task.readBytes,
                       .memoryBytes = task.memoryBytes});
    }
    const std::string_view activity = tasks[0].kind == TaskKind::kScan ? "Scanning" : "Reading";
    std::size_t done = 0;
    console_.progress(activity, done, tasks.size());
    scheduler_.run(works, [&](const WorkOutcome& outcome) {
      if (outcome.failure.empty()) {
        job.complete(tasks[outcome.id].id, outcome.result);
      } else {
        job.fail(tasks[outcome.id].id, false, outcome.failure);
      }
      console_.progress(activity, ++done, tasks.size());
    });
  }
}

void Session::fail(std::string_view message) {
  console_.error(message);
  failed_ = true;
}

bool Session::mayWrite(const std::string& path) {
  try {
    checkOutputFile(path);
    return true;
  } catch (const std::runtime_error& refusal) {
    fail(refusal.what());
    return false;
  }
}

void Session::write(const std::string& path, const ContentWriter& writeContent) {
  try {
    if (mayWrite(path)) writeOutput(platform_.files(), path, writeContent);
  } catch (const CommandError& error) {
    fail(error.what());
  }
}

void Session::writeExports(const Job& job, const std::vector<Export>& exports) {
  std::vector<Work> works;
  for (const auto& [plan, path] : exports) {
    if (!mayWrite(path)) continue;
    // An export reads its rank as a task did, and also keeps the operators' arguments.
    works.push_back({.request = job.exportRequest(plan),
                     .outputPath = path,
                     .inputs = plan.inputs(),
                     .readBytes = plan.estimatedBytes,
                     .memoryBytes = 2 * largestTaskMemory_});
  }

  // Kept by place, so that the messages do not depend on which worker ends first.
  std::vector<ExportOutcome> outcomes(works.size());
  std::size_t done = 0;
  console_.progress("Writing", done, works.size());
  scheduler_.run(works, [&](const WorkOutcome& outcome) {
    if (outcome.failure.empty()) {
      outcomes[outcome.id] = unpackExportOutcome(outcome.result);
    } else {
      outcomes[outcome.id].error =
          concat("cannot write ", works[outcome.id].outputPath, ": ", outcome.failure);
    }
    console_.progress("Writing", ++done, works.size());
  });
  for (const ExportOutcome& outcome : outcomes) {
    diagnostics_.append(outcome.diagnostics);
    if (!outcome.error.empty()) fail(outcome.error);
  }
}

void Session::writeViewer(std::string_view report) {
  const std::string page = platform_.viewerPage();
  const std::size_t at = page.find(kReportSlot);
  if (at == std::string::npos) {
    fail("--html needs the page, and this build was made without it: use ./run build");
    return;
  }
  write(arguments_.html, [&](ByteSink& sink) {
    sink.write(std::string_view(page).substr(0, at + kReportSlot.size()));
    sink.write(withoutAngleBrackets(report));
    sink.write(std::string_view(page).substr(at + kReportSlot.size()));
  });
}

void Session::writeReports(const JobResult& result) {
  if (!arguments_.report.empty() || !arguments_.html.empty()) {
    const std::string report = reportJson(result);
    if (!arguments_.report.empty()) {
      write(arguments_.report, [&](ByteSink& sink) { sink.write(report); });
    }
    if (!arguments_.html.empty()) writeViewer(report);
  }
  if (!arguments_.csvFolder.empty()) {
    for (const CsvTable& table : csvTables(result)) {
      write(joinPath(arguments_.csvFolder, table.fileName),
            [&](ByteSink& sink) { table.writeTo(sink); });
    }
  }
  const bool outputIsTaken =
      arguments_.report == "-" || arguments_.html == "-" || arguments_.output == "-";
  if (!outputIsTaken && arguments_.leastSeverityShown == Severity::kNote) {
    write("-", [&](ByteSink& sink) { sink.write(summaryText(result)); });
  }
}

int Session::finish(const JobResult& result) {
  JobResult all{.runs = result.runs, .diagnostics = result.diagnostics};
  all.diagnostics.append(diagnostics_);
  const bool hasError = all.has(Severity::kError);
  const bool hasWarning = all.has(Severity::kWarning);

  std::erase_if(all.diagnostics.entries(), [&](const Diagnostic& diagnostic) {
    return severityOf(diagnostic) > arguments_.leastSeverityShown;
  });
  const std::string warnings = warningsText(all);
  console_.print(warnings);
  if (!arguments_.logFile.empty()) {
    write(arguments_.logFile, [&](ByteSink& sink) { sink.write(warnings); });
  }
  if (failed_ || hasError) return kExitFailure;
  return arguments_.strict && hasWarning ? kExitStrict : kExitDone;
}

}  // namespace traceweld
