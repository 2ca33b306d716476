#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/input/byte_source.h"
#include "core/input/layer.h"
#include "core/input/trace_head.h"
#include "core/model/diagnostics.h"

namespace traceweld {

enum class FileKind : std::uint8_t { kHostTrace, kDeviceTrace, kComposerTrace, kLinkedTrace, kLog };

// Tells copies of a file from other files, without reading all of it.
struct Fingerprint {
  std::uint64_t head = 0;  // of the start of the text, however it is packed
  // Each is 0 where it does not come cheaply.
  std::uint64_t tail = 0;  // of the size and the last bytes
  std::uint32_t crc = 0;   // as a gzip trailer or a zip states it

  template <class Archive>
  void serialize(Archive& archive) {
    archive(head, tail, crc);
  }
};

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
  Fingerprint fingerprint;
  TraceHead head;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(input, name, kind, storedBytes, estimatedBytes, named, path, layers, fingerprint, head);
  }
};

// Files that are neither traces nor logs, for one note on them all.
struct Strangers {
  std::uint64_t count = 0;
  std::vector<std::string> firstNames;  // the few that sort first

  void add(const Strangers& more);

  template <class Archive>
  void serialize(Archive& archive) {
    archive(count, firstNames);
  }
};

struct ScanResult {
  std::vector<FoundFile> files;
  Diagnostics diagnostics;
  Strangers strangers;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(files, diagnostics, strangers);
  }
};

// Finds what an input holds, reading as little as it can. Bad input becomes diagnostics.
ScanResult scanInput(std::uint32_t index, const Input& input, InputOpener& opener);

// Pushes the file's content, decompressed and as UTF-8 without a byte-order mark, then finishes
// the reader. A stream that is cut is a diagnostic; a file that cannot be read throws InputError.
void readFile(const FoundFile& file, InputOpener& opener, ChunkReader& reader,
              Diagnostics& diagnostics);

}  // namespace traceweld
