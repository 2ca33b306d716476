#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/input/byte_source.h"
#include "core/model/diagnostics.h"
#include "core/model/time.h"
#include "core/model/trace_identity.h"

namespace traceweld {

struct ComposerSpan {
  std::string name;
  Nanos unixStart = 0;
  std::optional<Nanos> duration;  // empty if it never ended
  std::optional<std::int64_t> batch;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, unixStart, duration, batch);
  }
};

// What one file of Composer's profiler says of one rank.
struct ComposerSummary {
  TraceIdentity identity;                     // the file is its deviceFile
  std::vector<ComposerSpan> checkpointSpans;  // "event/load" and every ".../*_checkpoint" span

  template <class Archive>
  void serialize(Archive& archive) {
    archive(identity, checkpointSpans);
  }
};

// A merged trace holds several ranks.
std::unique_ptr<ChunkReader> makeComposerReader(std::string file,
                                                std::vector<ComposerSummary>& ranks,
                                                Diagnostics& diagnostics);

}  // namespace traceweld
