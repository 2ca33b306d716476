#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/input/byte_source.h"
#include "core/link/linker.h"
#include "core/model/rank_trace.h"

#define TRACEWELD_NEEDS_SHARED()          \
  if (!::traceweld::testing::hasShared()) \
  GTEST_SKIP() << "../shared, which holds the real traces and logs, is absent"

namespace traceweld::testing {

bool hasShared();
// "traces/expected.json" to a path.
std::string sharedPath(std::string_view relative);
std::string readBytes(const std::string& path);
// The content of a file in ../shared, decompressed if it is gzip.
std::string readShared(std::string_view relative);

void pushInChunks(ChunkReader& reader, std::string_view text, std::size_t chunkBytes);

struct LinkedRank {
  std::shared_ptr<RankTrace> trace = std::make_shared<RankTrace>();
  LinkSummary summary;
  Diagnostics diagnostics;
};

// Reads, with the text for exports, and links. Either half can be empty.
LinkedRank linkText(std::string_view hostJson, std::string_view deviceJson,
                    const LinkOptions& options = {}, std::size_t chunkBytes = 1 << 16);
// The same for files in ../shared/traces.
LinkedRank linkShared(std::string_view hostFile, std::string_view deviceFile);

// Inputs held in memory.
class MemoryFiles final : public InputOpener {
 public:
  void add(std::string name, std::string bytes, bool named = true);
  // A file, or every file below a folder, of ../shared.
  void addShared(std::string_view relative);
  std::unique_ptr<ByteSource> open(std::uint32_t input) override;

  std::vector<Input> inputs;
  std::vector<std::string> contents;
};

}  // namespace traceweld::testing
