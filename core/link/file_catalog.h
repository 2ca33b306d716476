#pragma once

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "core/input/scan.h"
#include "core/link/pair_evidence.h"
#include "core/model/diagnostics.h"

namespace traceweld {

// Every file found, with a name of its own, in an order that does not depend on the inputs' order.
std::vector<FoundFile> catalogFiles(std::span<const ScanResult> scans);

// Remembers files, to know their copies however those are packed and named.
class CopyFinder {
 public:
  // The earlier file that this one is a copy of, or null if it is the first.
  const FoundFile* add(const FoundFile& file);

 private:
  std::map<std::pair<std::uint64_t, std::int64_t>, FileList> byHead_;
};

// Takes the copies out of the list, with a note on each.
void dropCopies(FileList& files, CopyFinder& finder, Diagnostics& diagnostics);

// For a diagnostic that no other shares, which thousands of files can have without a search.
void addOwnEntry(Diagnostics& diagnostics, Code code, const FoundFile& file,
                 std::string_view detail = {});

}  // namespace traceweld
