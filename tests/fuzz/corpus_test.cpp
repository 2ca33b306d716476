#include <gtest/gtest.h>

#include <filesystem>

#include "core/model/text.h"
#include "tests/fuzz/targets.h"
#include "tests/support/traces.h"

namespace traceweld::testing {
namespace {

// Each file whole, and cut in a few places.
void replay(std::string_view folder, void (*check)(std::string_view)) {
  int files = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(concat(TRACEWELD_SOURCE_DIR, '/', folder))) {
    const std::string bytes = readBytes(entry.path().string());
    for (std::size_t eighths = 1; eighths <= 8; ++eighths) {
      EXPECT_NO_THROW(check(bytes.substr(0, bytes.size() * eighths / 8)))
          << entry.path() << ", " << eighths << "/8";
    }
    ++files;
  }
  EXPECT_GT(files, 0);
}

TEST(FuzzCorpus, Traces) { replay("tests/fuzz/corpus/traces", fuzz::checkTraces); }

TEST(FuzzCorpus, Archives) {
  replay("tests/fuzz/corpus/archive", fuzz::checkArchive);
  replay("testdata/archives", fuzz::checkArchive);
}

TEST(FuzzCorpus, Logs) { replay("tests/fuzz/corpus/log", fuzz::checkLog); }

}  // namespace
}  // namespace traceweld::testing
