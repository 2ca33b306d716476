#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/input/byte_source.h"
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

  template <class Archive>
  void serialize(Archive& archive) {
    archive(input, name, kind, storedBytes, estimatedBytes, named);
  }
};

struct ScanResult {
  std::vector<FoundFile> files;
  Diagnostics diagnostics;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(files, diagnostics);
  }
};

// Finds what an input holds, reading as little as it can. Bad input becomes diagnostics.
ScanResult scanInput(std::uint32_t index, const Input& input, InputOpener& opener);

// Pushes the file's content, decompressed and as UTF-8 without a byte-order mark, then finishes
// the reader. A stream that is cut is a diagnostic; a file that cannot be read throws InputError.
void readFile(const FoundFile& file, InputOpener& opener, ChunkReader& reader,
              Diagnostics& diagnostics);

}  // namespace traceweld
