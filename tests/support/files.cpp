#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "tests/support/traces.h"

namespace traceweld::testing {
namespace {

class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : bytes_(bytes) {}
  std::size_t read(std::uint64_t offset, std::span<char> buffer) override {
    return offset >= bytes_.size() ? 0 : bytes_.copy(buffer.data(), buffer.size(), offset);
  }
  std::uint64_t size() override { return bytes_.size(); }

 private:
  std::string_view bytes_;
};

}  // namespace

std::string sharedPath(std::string_view relative) {
  return std::string(TRACEWELD_SOURCE_DIR) + "/../shared/" + std::string(relative);
}

bool hasShared() { return std::filesystem::exists(sharedPath("traces/expected.json")); }

std::string readBytes(const std::string& path) {
  std::string bytes(std::filesystem::file_size(path), '\0');
  std::ifstream(path, std::ios::binary)
      .read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  return bytes;
}

std::string readShared(std::string_view relative) {
  const std::string path = sharedPath(relative);
  gzFile file = gzopen(path.c_str(), "rb");
  if (file == nullptr) throw std::runtime_error("cannot open " + path);
  std::string text;
  std::string chunk(1 << 18, '\0');
  int bytes = 0;
  while ((bytes = gzread(file, chunk.data(), static_cast<unsigned>(chunk.size()))) > 0) {
    text.append(chunk, 0, static_cast<std::size_t>(bytes));
  }
  gzclose(file);
  return text;
}

void pushInChunks(ChunkReader& reader, std::string_view text, std::size_t chunkBytes) {
  for (std::size_t at = 0; at < text.size(); at += chunkBytes) {
    reader.push(text.substr(at, chunkBytes));
  }
  reader.finish();
}

void MemoryFiles::add(std::string name, std::string bytes, bool named) {
  inputs.push_back({.name = std::move(name), .size = bytes.size(), .named = named});
  contents.push_back(std::move(bytes));
}

void MemoryFiles::addShared(std::string_view relative) {
  const std::filesystem::path root = sharedPath(relative);
  if (!std::filesystem::is_directory(root)) {
    add(root.filename().string(), readBytes(root.string()));
    return;
  }
  std::vector<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    if (entry.is_regular_file()) paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  for (const auto& path : paths) {
    add(path.lexically_relative(root).generic_string(), readBytes(path.string()), false);
  }
}

std::unique_ptr<ByteSource> MemoryFiles::open(std::uint32_t input) {
  return std::make_unique<MemorySource>(contents.at(input));
}

}  // namespace traceweld::testing
