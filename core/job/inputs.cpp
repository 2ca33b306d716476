#include "core/job/inputs.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "core/model/sort.h"
#include "core/model/text.h"

namespace traceweld {
namespace {

// An id is "INPUT:PATH", with no number for a path that could not be listed.
constexpr char kIdSeparator = ':';

std::string_view lastPartOf(std::string_view name) { return name.substr(name.rfind('/') + 1); }

// A file can be given in its folder once, and by itself the next time.
bool mayBeOneFile(std::string_view a, std::string_view b) {
  if (a.size() < b.size()) std::swap(a, b);
  return a.ends_with(b) && (a.size() == b.size() || a[a.size() - b.size() - 1] == '/');
}

std::string placeOf(const Input& input) {
  return input.folder.empty() ? input.name : concat(input.folder, '/', input.name);
}

bool opensWith(const FoundFile& file, const FoundFile& start) {
  return start.openings.size() <= file.openings.size() &&
         file.openings[start.openings.size() - 1] == start.openings.back();
}

std::string_view kindName(FileKind kind) {
  constexpr std::array<std::string_view, 5> kNames = {"host", "device", "composer", "linked",
                                                      "log"};
  return kNames[static_cast<std::size_t>(kind)];
}

std::string_view kindName(const OtherFile& file) {
  if (file.reportLayers) return "report";
  return file.role == OtherFile::kArchive ? "archive" : "other";
}

}  // namespace

std::uint32_t JobInputs::add(Input input) {
  entries_.push_back({.input = std::move(input)});
  scans_.emplace_back();
  return static_cast<std::uint32_t>(entries_.size() - 1);
}

void JobInputs::addUnreadable(std::string_view name, std::string_view reason) {
  std::erase_if(unreadable_,
                [&](const Unreadable& path) { return !path.isNew && path.name == name; });
  unreadable_.push_back({std::string(name), std::string(reason)});
}

void JobInputs::drop(std::uint32_t index) {
  entries_[index].isPresent = false;
  scans_[index] = {};
}

void JobInputs::remove(std::string_view id) {
  const std::size_t separator = id.find(kIdSeparator);
  const std::string_view path = id.substr(separator + 1);
  if (separator == 0) {
    std::erase_if(unreadable_, [&](const Unreadable& other) { return other.name == path; });
  }
  const auto index = parseInteger<std::uint32_t>(id.substr(0, separator));
  if (!index || *index >= entries_.size()) return;
  if (path == entries_[*index].input.name) return drop(*index);

  ScanResult& scan = scans_[*index];
  std::set<std::string> names;
  const auto goes = [&](const auto& file) {
    const bool isWithin = file.path.starts_with(path) &&
                          (file.path.size() == path.size() || file.path[path.size()] == '/');
    if (isWithin) names.insert(file.name);
    return isWithin;
  };
  std::erase_if(scan.files, goes);
  std::erase_if(scan.others, goes);
  std::erase_if(scan.diagnostics.entries(),
                [&](const Diagnostic& entry) { return names.contains(entry.file); });
  const bool onlyArchiveIsLeft = scan.files.empty() && scan.others.size() == 1;
  if (onlyArchiveIsLeft && !names.empty()) drop(*index);
}

std::vector<std::uint32_t> JobInputs::present() const {
  std::vector<std::uint32_t> indices;
  for (std::uint32_t index = 0; index < entries_.size(); ++index) {
    if (entries_[index].isPresent) indices.push_back(index);
  }
  return indices;
}

std::vector<std::uint32_t> JobInputs::takeUnscanned() {
  std::vector<std::uint32_t> unscanned;
  for (; taken_ < entries_.size(); ++taken_) unscanned.push_back(taken_);
  if (!unscanned.empty() || std::exchange(challenged_, taken_) == taken_) return unscanned;
  return settled_ == 0 && unreadable_.empty() ? unscanned : challengeEarlierInputs();
}

void JobInputs::findNamesakes() {
  std::map<std::string_view, std::vector<std::pair<std::uint32_t, std::string>>> byLastPart;
  for (std::uint32_t index = settled_; index < entries_.size(); ++index) {
    const Input& input = entries_[index].input;
    byLastPart[lastPartOf(input.name)].emplace_back(index, placeOf(input));
  }
  const auto namesakesOf = [&](std::string_view place) {
    std::vector<std::uint32_t> namesakes;
    const auto alike = byLastPart.find(lastPartOf(place));
    if (alike == byLastPart.end()) return namesakes;
    for (const auto& [index, other] : alike->second) {
      if (mayBeOneFile(place, other)) namesakes.push_back(index);
    }
    return namesakes;
  };
  std::erase_if(unreadable_, [&](const Unreadable& path) {
    return !path.isNew && !namesakesOf(path.name).empty();
  });
  for (Entry& entry : std::span(entries_).first(settled_))
    entry.namesakes = namesakesOf(placeOf(entry.input));
}

std::vector<std::uint32_t> JobInputs::challengeEarlierInputs() {
  findNamesakes();
  // Packed, unpacked, moved or grown, a file opens as it did.
  for (const FileList& group : suspectCopies(scans_)) {
    for (const FoundFile* file : group) {
      const auto goesOn = [&](const FoundFile* other) {
        return isNew(other->input) && opensWith(*other, *file);
      };
      if (isNew(file->input) || std::none_of(group.begin(), group.end(), goesOn)) continue;
      entries_[file->input].isReplacedIfChanged = entries_[file->input].isReplacedIfGone = true;
    }
  }
  std::set<std::string_view> folders;
  for (const Entry& entry : std::span(entries_).subspan(settled_)) {
    if (!entry.input.named && !entry.input.folder.empty()) folders.insert(entry.input.folder);
  }
  std::vector<std::uint32_t> challenged;
  for (std::uint32_t index = 0; index < settled_; ++index) {
    Entry& entry = entries_[index];
    const std::vector<FoundFile>& ours = scans_[index].files;
    if (ours.empty() && !entry.namesakes.empty()) drop(index);
    if (!entry.isPresent) continue;
    for (const std::uint32_t namesake : entry.namesakes) {
      const std::vector<FoundFile>& theirs = scans_[namesake].files;
      entry.isReplacedIfChanged |= theirs.empty() || theirs[0].kind == ours[0].kind ||
                                   placeOf(entries_[namesake].input) == placeOf(entry.input);
    }
    entry.isReplacedIfGone |= folders.contains(entry.input.folder);
    if (entry.isReplacedIfChanged || entry.isReplacedIfGone) challenged.push_back(index);
  }
  return challenged;
}

void JobInputs::setScan(std::uint32_t index, ScanResult scan, std::uint64_t digest) {
  if (isNew(index)) {
    scans_[index] = std::move(scan);
    entries_[index].digest = digest;
    return;
  }
  const Entry& entry = entries_[index];
  const bool isGone = scan.refusal == Code::kUnreadableFile;
  if (digest != entry.digest && (isGone ? entry.isReplacedIfGone : entry.isReplacedIfChanged))
    drop(index);
}

void JobInputs::setLateFacts(const FoundFile& file, const TraceHead& head) {
  const auto startAlike = [](const Layer& a, const Layer& b) { return a.offset == b.offset; };
  for (FoundFile& known : scans_[file.input].files) {
    // An archive can hold one name twice.
    if (!std::equal(known.layers.begin(), known.layers.end(), file.layers.begin(),
                    file.layers.end(), startAlike)) {
      continue;
    }
    known.head = head;
    known.mayEndWithRank = false;
  }
}

void JobInputs::giveUp(std::uint32_t index, Code code, const Sentence& detail) {
  if (!isNew(index)) return;
  const std::string& name = entries_[index].input.name;
  ScanResult& scan = scans_[index] = {};
  scan.diagnostics.add(code, name, detail);
  scan.others.push_back(
      {OtherFile::kRefused, name, name, scan.diagnostics.entries()[0].message().text()});
}

bool JobInputs::isSuperseded(std::uint32_t index, const Copies& copies) const {
  const std::vector<FoundFile>& ours = scans_[index].files;
  const auto supersedes = [&](std::uint32_t namesake) {
    std::map<const FoundFile*, const FoundFile*> theirs;
    for (const FoundFile& file : scans_[namesake].files) theirs[copies.wholeOf(file)] = &file;
    // A mere copy from elsewhere would only cost the file its folder.
    bool addsSomething = entries_[namesake].input.name.size() >= entries_[index].input.name.size();
    for (const FoundFile& file : ours) {
      const auto newer = theirs.find(copies.wholeOf(file));
      if (newer == theirs.end() || !copies.holds(*newer->second, file)) return false;
      addsSomething = addsSomething || !copies.holds(file, *newer->second);
    }
    return addsSomething;
  };
  const std::vector<std::uint32_t>& namesakes = entries_[index].namesakes;
  return entries_[index].isPresent && std::any_of(namesakes.begin(), namesakes.end(), supersedes);
}

bool JobInputs::dropSuperseded(const Copies& copies) {
  std::vector<std::uint32_t> superseded;
  for (std::uint32_t index = 0; index < settled_; ++index) {
    if (isSuperseded(index, copies)) superseded.push_back(index);
  }
  for (const std::uint32_t index : superseded) drop(index);
  return !superseded.empty();
}

void JobInputs::settle() {
  settled_ = taken_;
  for (Entry& entry : entries_) entry = {std::move(entry.input), entry.isPresent, entry.digest};
  for (Unreadable& path : unreadable_) path.isNew = false;
}

std::optional<FoundFile> JobInputs::savedReport(std::string_view id) const {
  for (std::uint32_t index = 0; index < scans_.size(); ++index) {
    for (const OtherFile& other : scans_[index].others) {
      if (!other.reportLayers || concat(index, kIdSeparator, other.path) != id) continue;
      return FoundFile{.input = index, .name = other.name, .layers = *other.reportLayers};
    }
  }
  return std::nullopt;
}

Diagnostics JobInputs::unreadable() const {
  Diagnostics diagnostics;
  for (const Unreadable& path : unreadable_) {
    diagnostics.add(Code::kUnreadableFile, path.name, Sentence("{}", Quoted{path.reason}));
  }
  return diagnostics;
}

std::vector<JobFile> JobInputs::list(const FileCatalog& catalog) const {
  std::vector<JobFile> files;
  for (const FoundFile& file : catalog.files()) {
    files.push_back({concat(file.input, kIdSeparator, file.path), file.name,
                     entries_[file.input].input.folder, kindName(file.kind)});
  }
  for (std::uint32_t index = 0; index < scans_.size(); ++index) {
    for (const OtherFile& other : scans_[index].others) {
      files.push_back({.id = concat(index, kIdSeparator, other.path),
                       .name = other.name,
                       .folder = entries_[index].input.folder,
                       .kind = kindName(other),
                       .reason = other.reason});
    }
  }
  for (const Unreadable& path : unreadable_) {
    files.push_back({.id = concat(kIdSeparator, path.name),
                     .name = path.name,
                     .kind = "other",
                     .reason = concat(describe(Code::kUnreadableFile).message, ' ', path.reason)});
  }
  stableSort(files.begin(), files.end(),
             [](const JobFile& a, const JobFile& b) { return a.name < b.name; });
  return files;
}

}  // namespace traceweld
