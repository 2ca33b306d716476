#include "tests/support/packing.h"

#include <zlib.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <numeric>

namespace traceweld::testing {
namespace {

std::string deflateAll(std::string_view bytes, int level, int windowBits) {
  z_stream stream{};
  deflateInit2(&stream, level, Z_DEFLATED, windowBits, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string little(std::uint64_t value, int bytes) {
  std::string text;
  for (int at = 0; at < bytes; ++at, value >>= 8U) text += static_cast<char>(value);
  return text;
}

std::string octal(std::size_t value, int digits) {
  std::array<char, 24> text{};
  std::snprintf(text.data(), text.size(), "%0*zo", digits, value);
  return text.data();
}

}  // namespace

std::string gzipped(std::string_view bytes, int level) { return deflateAll(bytes, level, 31); }

std::string tarOf(const std::vector<PackedFile>& files) {
  std::string tar;
  for (const PackedFile& file : files) {
    std::string header(512, '\0');
    header.replace(0, file.name.size(), file.name);
    header.replace(124, 11, octal(file.bytes.size(), 11));
    header.replace(148, 9, "        0");
    header.replace(257, 5, "ustar");
    const auto add = [](std::size_t sum, char c) { return sum + static_cast<std::uint8_t>(c); };
    header.replace(148, 7,
                   octal(std::accumulate(header.begin(), header.end(), std::size_t{0}, add), 7));
    tar += header + file.bytes;
    tar.resize((tar.size() + 511) / 512 * 512);
  }
  return tar + std::string(1024, '\0');
}

std::string zipOf(const std::vector<PackedFile>& files, bool deflated) {
  std::string zip;
  std::string directory;
  for (const PackedFile& file : files) {
    const std::string data = deflated ? deflateAll(file.bytes, 1, -15) : file.bytes;
    const uLong crc =
        crc32_z(0, reinterpret_cast<const Bytef*>(file.bytes.data()), file.bytes.size());
    const std::string fields = little(20, 2) + little(0, 2) + little(deflated ? 8 : 0, 2) +
                               little(0, 4) + little(crc, 4) + little(data.size(), 4) +
                               little(file.bytes.size(), 4) + little(file.name.size(), 4);
    directory +=
        "PK\1\2" + little(20, 2) + fields + little(0, 10) + little(zip.size(), 4) + file.name;
    zip += "PK\3\4" + fields + file.name + data;
  }
  return zip + directory + "PK\5\6" + little(0, 4) + little(files.size(), 2) +
         little(files.size(), 2) + little(directory.size(), 4) + little(zip.size(), 6);
}

}  // namespace traceweld::testing
