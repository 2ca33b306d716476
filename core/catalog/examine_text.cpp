#include <algorithm>
#include <array>

#include "core/catalog/file_names.h"
#include "core/catalog/scan_level.h"
#include "core/catalog/sniff.h"
#include "core/input/limits.h"
#include "core/input/text_decoder.h"
#include "core/input/text_reader.h"
#include "core/model/hash.h"
#include "core/model/text.h"
#include "core/readers/logs/log_reader.h"

namespace traceweld {
namespace {

constexpr std::size_t kHeadBytes = 256 * kKiB;
constexpr std::size_t kTailBytes = 256 * kKiB;
// How far to look for what the head did not tell: in what seems to be a trace, or in any JSON.
constexpr std::size_t kMaxTraceHeadBytes = 16 * kMiB;
constexpr std::size_t kMaxStrangerHeadBytes = kMiB;

std::string_view tailOf(std::string_view text) {
  return text.substr(std::max(text.size(), kTailBytes) - kTailBytes);
}

// The start of a file's text, which grows on demand.
class TextHead {
 public:
  explicit TextHead(ScanLevel& content) : content_(content), decoder_(content.start()) {
    readUpTo(kHeadBytes);
  }

  std::string_view text() const { return text_; }
  bool isWhole() const { return whole_; }

  bool grow(std::size_t limit) {
    if (whole_ || bytesRead_ >= limit) return false;
    readUpTo(bytesRead_ * 4);
    return true;
  }

  // The end of the text. Compressed content is inflated to its end for this.
  std::string tail() {
    std::string tail(tailOf(text_));
    if (whole_) return tail;
    std::uint64_t offset = bytesRead_;
    if (content_.isStored() && content_.size() > offset + kTailBytes) {
      offset = (content_.size() - kTailBytes) / 2 * 2;  // UTF-16 stays in step
      tail.clear();
    }
    for (std::size_t bytes = kTailBytes; bytes == kTailBytes; offset += bytes) {
      const std::string chunk = readAt(content_, offset, kTailBytes);
      bytes = chunk.size();
      tail += decoder_.decode(chunk);
      tail.erase(0, tail.size() - tailOf(tail).size());
    }
    return tail;
  }

 private:
  void readUpTo(std::size_t end) {
    // An archive can hold a great many tiny files.
    const bool isTiny = content_.start().size() < ScanLevel::kStartBytes;
    const std::string bytes =
        isTiny ? std::string(content_.start()) : readAt(content_, bytesRead_, end - bytesRead_);
    bytesRead_ += bytes.size();
    whole_ = bytesRead_ < end;
    text_ += decoder_.decode(bytes);
  }

  ScanLevel& content_;
  TextDecoder decoder_;
  std::string text_;
  std::size_t bytesRead_ = 0;
  bool whole_ = false;
};

TextKind sniffGrowing(TextHead& head, bool named) {
  for (;;) {
    const TextKind kind = sniffText(head.text());
    const bool isUndecided = kind == TextKind::kTracePreamble || kind == TextKind::kOtherJson ||
                             kind == TextKind::kBlank;
    const bool isLikely = named || kind == TextKind::kTracePreamble;
    if (!isUndecided || !head.grow(isLikely ? kMaxTraceHeadBytes : kMaxStrangerHeadBytes)) {
      return kind;
    }
  }
}

void adopt(HeadReading reading, const TextHead& head, FoundFile& file) {
  if (!reading.hasEvents && head.isWhole()) throw InputError(Code::kNoEvents);
  file.head = std::move(reading.head);
  file.head.whole = head.isWhole();
}

// Its first nodes may have no times. PyTorch writes white space, and finish_ts after the nodes.
bool isOurExport(std::string_view text) {
  const std::size_t nodes = text.substr(0, kKiB).find(R"(,"nodes":[)");
  return nodes != std::string_view::npos && text.starts_with(R"({"schema":")") &&
         contains(text.substr(0, nodes), R"(,"finish_ts":)");
}

void examineHost(TextHead& head, FoundFile& file) {
  HeadReading reading = readHostHead(head.text());
  const bool isLinked = reading.alreadyLinked || (!file.named && isOurExport(head.text()));
  file.kind = isLinked ? FileKind::kLinkedTrace : FileKind::kHostTrace;
  adopt(std::move(reading), head, file);
  // Sorted keys put the pid after the nodes.
  if (!file.head.pid && !head.isWhole()) readHostTail(head.tail(), file.head);
}

void examineDevice(TextHead& head, bool isTailCheap, FoundFile& file) {
  HeadReading reading = readDeviceHead(head.text());
  const bool isBareArray = trim(head.text()).starts_with('[');
  const auto lacksFacts = [&] {
    const bool awaitsPid = !reading.head.pid && !(isBareArray && reading.hasEvents);
    return awaitsPid || reading.hasOnlyFrames;
  };
  while (lacksFacts() && head.grow(kMaxTraceHeadBytes)) reading = readDeviceHead(head.text());
  file.kind = FileKind::kDeviceTrace;
  adopt(std::move(reading), head, file);
  if (file.head.rank || head.isWhole()) return;
  // Kineto writes distributedInfo last where it has to rebuild it from the collectives.
  if (isTailCheap) return readDeviceTail(head.tail(), file.head);
  file.mayEndWithRank = contains(head.text(), "nccl") || contains(head.text(), "c10d::");
}

// Some logs tell nothing in their first lines.
bool isNamedLikeLog(std::string_view path) {
  path = withoutRotation(path);
  constexpr std::array<std::string_view, 5> kEndings = {".log", ".out", ".err", "stdout", "stderr"};
  return std::any_of(kEndings.begin(), kEndings.end(),
                     [&](std::string_view ending) { return path.ends_with(ending); });
}

[[noreturn]] void refuseAs(std::string_view what) {
  throw InputError(Code::kNotATrace, Sentence("It is {}.", Words{what}));
}

std::vector<std::uint64_t> hashOpenings(std::string_view text) {
  std::vector<std::uint64_t> hashes;
  std::uint64_t hash = 0;
  for (std::size_t from = 0, to = 1; to <= text.size(); from = to, to *= 2) {
    hash = mixHash(hash, hashBytes(text.substr(from, to - from)));
    hashes.push_back(hash);
  }
  return hashes;
}

}  // namespace

TraceHead readLateFacts(const FoundFile& file, InputOpener& opener) {
  TextReader reader(opener.open(file.input), file.layers);
  std::string tail;
  for (std::string_view chunk = reader.next(); !chunk.empty(); chunk = reader.next()) {
    tail += chunk;
    if (tail.size() > 8 * kTailBytes) tail.erase(0, tail.size() - kTailBytes);
  }
  TraceHead head = file.head;
  readDeviceTail(tailOf(tail), head);
  return head;
}

bool examineText(ScanLevel& content, FoundFile& file) {
  TextHead head(content);
  file.openings = hashOpenings(head.text());
  // A log that was truncated while the job held it open begins with NULs.
  const bool isBlankSoFar =
      !head.text().empty() && head.text().find_first_not_of('\0') == std::string_view::npos;
  if (isBlankSoFar && (head.isWhole() || !isNamedLikeLog(file.path))) refuseAs(kUnknownBinary);
  switch (sniffGrowing(head, file.named)) {
    case TextKind::kBlank:
      throw InputError(Code::kEmptyFile,
                       head.text().empty() ? Sentence() : "It holds only white space.");
    case TextKind::kHostTrace:
      examineHost(head, file);
      break;
    case TextKind::kDeviceTrace:
    case TextKind::kTracePreamble:
      examineDevice(head, content.isStored(), file);
      break;
    case TextKind::kComposerTrace:
      file.kind = FileKind::kComposerTrace;
      break;
    case TextKind::kReport:
      return false;
    case TextKind::kOtherJson:
      file.kind = FileKind::kLog;
      if (isConsoleExport(head.text())) break;
      refuseAs("JSON with neither a host trace's \"nodes\" nor a Kineto trace's \"traceEvents\"");
    case TextKind::kMarkup:
      refuseAs("an HTML or XML document");
    case TextKind::kLines:
      file.isPlainText = !file.named && !isNamedLikeLog(file.path) &&
                         !isConsoleExport(head.text()) &&
                         !looksLikeLog(head.text(), content.estimatedBytes());
      file.kind = FileKind::kLog;
      break;
  }
  file.estimatedBytes = content.estimatedBytes();
  file.storedBytes = content.storedBytes();
  return true;
}

}  // namespace traceweld
