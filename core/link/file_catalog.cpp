#include "core/link/file_catalog.h"

#include <algorithm>
#include <set>
#include <string>
#include <tuple>

#include "core/link/file_names.h"
#include "core/model/text.h"

namespace traceweld {
namespace {

auto sortKey(const FoundFile& file) {
  return std::tie(file.name, file.path, file.kind, file.head.rank, file.head.startTime,
                  file.head.pid, file.fingerprint.head, file.fingerprint.tail, file.fingerprint.crc,
                  file.estimatedBytes, file.named);
}

// Files of one name are told apart by their archives, or else by a number.
void makeNamesUnique(std::vector<FoundFile>& files) {
  std::map<std::string, std::size_t> uses;
  for (const FoundFile& file : files) ++uses[file.name];
  std::set<std::string> wanted;
  for (FoundFile& file : files) {
    if (uses[file.name] > 1) file.name = file.path;
    wanted.insert(file.name);
  }
  std::map<std::string, std::size_t> lastNumber;
  for (FoundFile& file : files) {
    std::size_t& number = lastNumber[file.name];
    if (++number == 1) continue;
    while (!wanted.insert(concat(file.name, " (", number, ')')).second) ++number;
    file.name += concat(" (", number, ')');
  }
}

bool mayBeEqual(const Fingerprint& a, const Fingerprint& b) {
  return (a.tail == b.tail || a.tail == 0 || b.tail == 0) &&
         (a.crc == b.crc || a.crc == 0 || b.crc == 0);
}

}  // namespace

std::vector<FoundFile> catalogFiles(std::span<const ScanResult> scans) {
  std::vector<const FoundFile*> sorted;
  for (const ScanResult& scan : scans) {
    for (const FoundFile& file : scan.files) sorted.push_back(&file);
  }
  std::stable_sort(sorted.begin(), sorted.end(), [](const FoundFile* a, const FoundFile* b) {
    return sortKey(*a) < sortKey(*b);
  });
  std::vector<FoundFile> files;
  for (const FoundFile* file : sorted) files.push_back(*file);
  makeNamesUnique(files);
  return files;
}

const FoundFile* CopyFinder::add(const FoundFile& file) {
  // Thousands of logs may open alike; comparing a few of them finds a file given twice.
  constexpr std::size_t kMaxCompared = 256;
  // Ranks can write equal logs, and a trace's rank can stand after the part that is hashed.
  const auto rank = file.kind == FileKind::kLog ? rankInName(file.path) : file.head.rank;
  FileList& alike = byHead_[{file.fingerprint.head, rank.value_or(-1)}];
  for (const FoundFile* earlier : alike) {
    if (mayBeEqual(earlier->fingerprint, file.fingerprint)) return earlier;
  }
  if (alike.size() < kMaxCompared) alike.push_back(&file);
  return nullptr;
}

void dropCopies(FileList& files, CopyFinder& finder, Diagnostics& diagnostics) {
  FileList kept;
  for (const FoundFile* file : files) {
    if (const FoundFile* original = finder.add(*file)) {
      addOwnEntry(diagnostics, Code::kDuplicateFile, *file, concat("It is ", original->name, '.'));
    } else {
      kept.push_back(file);
    }
  }
  files = std::move(kept);
}

void addOwnEntry(Diagnostics& diagnostics, Code code, const FoundFile& file,
                 std::string_view detail) {
  Diagnostics entry;
  entry.add(code, file.name, detail);
  diagnostics.append(entry);
}

}  // namespace traceweld
