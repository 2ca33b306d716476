#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/catalog/trace_head.h"
#include "core/input/byte_source.h"
#include "core/input/packing/layer.h"
#include "core/input/spare_core.h"
#include "core/model/diagnostics.h"

namespace traceweld {

enum class FileKind : std::uint8_t { kHostTrace, kDeviceTrace, kComposerTrace, kLinkedTrace, kLog };

// A usable file, alone or within archives: all that is needed to pair it and to open it again.
struct FoundFile {
  std::uint32_t input = 0;
  std::string name;  // for the report
  FileKind kind{};
  std::uint64_t storedBytes = 0;     // what reading it takes from the input, for progress
  std::uint64_t estimatedBytes = 0;  // once decompressed, for scheduling
  bool named = false;                // given itself, not found in a folder or archive
  std::string path;                  // the input's name, then the name within each archive
  std::vector<Layer> layers;         // outermost first
  // Hashes of the text's first 1, 2, 4, ... bytes, as far as its head goes. A file can be a copy
  // or the beginning of another only if its hashes are the first of the other's.
  std::vector<std::uint64_t> openings;
  TraceHead head;
  bool mayEndWithRank = false;  // and is compressed, so its end is left to readLateFacts()
  bool isPlainText =
      false;  // nothing in it looks like a log, so it is one only to a user's pattern
};

// Any other file of an input, or the input itself.
struct OtherFile {
  enum Role : std::uint8_t {
    kArchive,
    kStranger,  // neither a trace nor a log; one note counts them all
    kRefused,   // has a diagnostic of its own
  };

  Role role{};
  std::string name;
  std::string path;
  std::string reason;                              // why it is of no use
  std::optional<std::vector<Layer>> reportLayers;  // the way to it, if it is a saved report
  std::optional<FoundFile> plainText;
};

inline constexpr std::string_view kPlainTextReason = "It is text without log lines.";

struct ScanResult {
  std::vector<FoundFile> files;
  std::vector<OtherFile> others;  // up to kMaxListedOthers
  std::uint64_t unlistedStrangers = 0;
  Diagnostics diagnostics;
  std::optional<Code> refusal;  // what ended the scan, if it did not reach the end
};

// Moves plain texts from `others` to `files`, or back.
void takePlainTextsAsLogs(ScanResult& scan, bool asLogs);

// Finds what an input holds, reading as little as it can. Bad input becomes diagnostics.
ScanResult scanInput(std::uint32_t index, const Input& input, InputOpener& opener);

// The file's head, with what follows its events. Inflates all of it; throws InputError.
TraceHead readLateFacts(const FoundFile& file, InputOpener& opener);

// Pushes the file's content, decompressed and as UTF-8 without a byte-order mark, then finishes
// the reader. A stream that is cut is a diagnostic; a file that cannot be read throws InputError.
void readFile(const FoundFile& file, InputOpener& opener, ChunkReader& reader,
              Diagnostics& diagnostics, SpareCore spare = {});

}  // namespace traceweld
