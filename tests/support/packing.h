#pragma once

#include <string>
#include <string_view>
#include <vector>

// Packs files in memory. Archives that real tools wrote are in testdata/archives.
namespace traceweld::testing {

struct PackedFile {
  std::string name;
  std::string bytes;
};

std::string gzipped(std::string_view bytes, int level = 1);
// Names of up to 100 bytes.
std::string tarOf(const std::vector<PackedFile>& files);
std::string zipOf(const std::vector<PackedFile>& files, bool deflated = true);

}  // namespace traceweld::testing
