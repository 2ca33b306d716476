#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/catalog/file_catalog.h"
#include "core/catalog/scan.h"
#include "core/job/job_file.h"

namespace traceweld {

// The inputs of a job and what their scans found, as files come, go and are given again.
//
// A name alone does not make two files one: every job has a rank-0.json, and NeMo has two. So an
// input gives way to a later one only where that loses nothing; docs/inputs.md has the rules.
class JobInputs {
 public:
  std::uint32_t add(Input input);
  void addUnreadable(std::string_view name, std::string_view reason);
  // By a JobFile's id. An archive goes with all that it holds.
  void remove(std::string_view id);

  const Input& operator[](std::uint32_t index) const { return entries_[index].input; }
  // Whether it was added since the last call of settle().
  bool isNew(std::uint32_t index) const { return index >= settled_; }
  // Those that have not been removed or replaced.
  std::vector<std::uint32_t> present() const;

  // The new inputs and, once those are scanned, the earlier ones that they may replace.
  std::vector<std::uint32_t> takeUnscanned();
  // `digest` is equal for equal results.
  void setScan(std::uint32_t index, ScanResult scan, std::uint64_t digest);
  void setLateFacts(const FoundFile& file, const TraceHead& head);
  void giveUp(std::uint32_t index, Code code, const Sentence& detail);
  // Drops the earlier inputs whose text their namesakes hold. Returns whether there were any.
  bool dropSuperseded(const Copies& copies);
  void settle();
  void takePlainTextsAsLogs(bool asLogs) {
    for (ScanResult& scan : scans_) traceweld::takePlainTextsAsLogs(scan, asLogs);
  }

  // By input; empty for one that is gone or not yet scanned.
  std::span<const ScanResult> scans() const { return scans_; }
  std::optional<FoundFile> savedReport(std::string_view id) const;
  Diagnostics unreadable() const;
  // With `used` and the reasons of usable files still to be filled in.
  std::vector<JobFile> list(const FileCatalog& catalog) const;

 private:
  struct Entry {
    Input input;
    bool isPresent = true;
    std::uint64_t digest = 0;
    std::vector<std::uint32_t> namesakes;  // among the new inputs
    // What the new inputs show, should it turn out not to be on disk as it was.
    bool isReplacedIfChanged = false;
    bool isReplacedIfGone = false;
  };
  struct Unreadable {
    std::string name;
    std::string reason;
    bool isNew = true;
  };

  std::vector<std::uint32_t> challengeEarlierInputs();
  void findNamesakes();
  void drop(std::uint32_t index);
  bool isSuperseded(std::uint32_t index, const Copies& copies) const;

  std::vector<Entry> entries_;
  std::vector<ScanResult> scans_;
  std::vector<Unreadable> unreadable_;
  std::uint32_t settled_ = 0;
  std::uint32_t taken_ = 0;
  std::uint32_t challenged_ = 0;
};

}  // namespace traceweld
