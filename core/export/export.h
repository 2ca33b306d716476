#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/input/byte_source.h"
#include "core/link/pairing.h"
#include "core/model/diagnostics.h"
#include "core/model/rank_trace.h"
#include "core/report/job_result.h"

namespace traceweld {

enum class ExportFormat : std::uint8_t { kJson, kEt, kPerfetto };

struct ExportOptions {
  std::vector<std::uint32_t> ids;  // of the report's ranks; empty for all
  ExportFormat format{};
  bool gzip = false;
  // Perfetto only.
  std::vector<std::int64_t> steps;  // empty for all
  bool pythonFrames = true;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(ids, format, gzip, steps, pythonFrames);
  }
};

// One file to write, with all that another worker needs to write it.
struct ExportPlan {
  std::string fileName;  // safe as a name on disk
  std::uint64_t estimatedBytes = 0;
  ExportOptions options;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(fileName, estimatedBytes, options);
  }
};

// Both throw std::invalid_argument, with a message for the user, if it cannot be exported.
// The files for a folder.
std::vector<ExportPlan> planExportFiles(const JobResult& result, const ExportOptions& options);
// One download: the only file, or a zip of all.
ExportPlan planDownload(const JobResult& result, const ExportOptions& options);

// An export is pulled piece by piece, so that a slow consumer holds it back.
class ExportStream {
 public:
  virtual ~ExportStream() = default;
  // Appends about a megabyte at most. False once the last piece is appended. Throws InputError.
  virtual bool next(std::string& out) = 0;
};

// Reads and links a rank again, with the text that exports need.
using RankLoader = std::function<std::shared_ptr<const RankTrace>(const TracePair&)>;

// `diagnostics` gets what the export had to leave out, and must outlive the stream.
std::unique_ptr<ExportStream> openExport(ExportPlan plan, RankLoader loader,
                                         Diagnostics& diagnostics);

// A linked trace, ours or Chakra's, as a .et file.
std::unique_ptr<ExportStream> openConversion(const FoundFile& linked, InputOpener& opener,
                                             Diagnostics& diagnostics);

}  // namespace traceweld
