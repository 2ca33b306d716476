#include "core/export/compression.h"

#include <zlib.h>

#include "core/model/text.h"
#include "tests/export/samples.h"

namespace traceweld::testing {
namespace {

std::string inflated(std::string_view packed, int windowBits) {
  std::string plain(4 << 20, '\0');
  z_stream zlib{.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data())),
                .avail_in = static_cast<uInt>(packed.size()),
                .next_out = reinterpret_cast<Bytef*>(plain.data()),
                .avail_out = static_cast<uInt>(plain.size())};
  inflateInit2(&zlib, windowBits);
  EXPECT_EQ(inflate(&zlib, Z_FINISH), Z_STREAM_END);
  EXPECT_EQ(zlib.avail_in, 0U);
  plain.resize(zlib.total_out);
  inflateEnd(&zlib);
  return plain;
}

std::string severalPieces() {
  std::string text;
  for (std::uint32_t i = 0; text.size() < 3 * ExportStream::kPieceBytes; ++i) {
    append(text, i * 2654435761U);
  }
  return text;
}

std::size_t number(std::string_view bytes, std::size_t at, std::size_t width) {
  std::size_t value = 0;
  while (width-- > 0) value = value * 256 + static_cast<unsigned char>(bytes.at(at + width));
  return value;
}

TEST(Gzip, RoundTripsWithoutADateOrPlatform) {
  for (const std::string& text : {std::string(), severalPieces()}) {
    const std::string packed = drain(*gzipped(textStream(text)));
    EXPECT_EQ(inflated(packed, MAX_WBITS + 16), text);
    EXPECT_EQ(number(packed, 4, 4), 0U);
    EXPECT_EQ(number(packed, 9, 1), 255U);
  }
}

// The offsets are those of PKWARE's APPNOTE.
TEST(Zip, DirectoryLeadsToEachMember) {
  const std::vector<std::string> texts{severalPieces(), "", "short"};
  std::vector<ZipMember> members;
  for (const std::string& text : texts) {
    members.push_back({concat("f", members.size()), [&] { return textStream(text); }});
  }
  const std::string zip = drain(*zipped(members));
  const std::size_t end = zip.size() - 22;
  ASSERT_EQ(number(zip, end, 4), 0x06054b50U);
  EXPECT_EQ(number(zip, end + 10, 2), 3U);
  std::size_t entry = number(zip, end + 16, 4);
  for (std::size_t i = 0; i < texts.size(); ++i, entry += 46 + 2) {
    EXPECT_EQ(zip.substr(entry + 46, 2), concat("f", i));
    const std::size_t local = number(zip, entry + 42, 4);
    ASSERT_EQ(number(zip, local, 4), 0x04034b50U);
    const std::size_t packedBytes = number(zip, entry + 20, 4);
    EXPECT_EQ(inflated(zip.substr(local + 32, packedBytes), -MAX_WBITS), texts[i]);
    EXPECT_EQ(number(zip, entry + 16, 4),
              crc32_z(0, reinterpret_cast<const Bytef*>(texts[i].data()), texts[i].size()));
    EXPECT_EQ(number(zip, entry + 24, 4), texts[i].size());
    EXPECT_EQ(zip.substr(local + 32 + packedBytes + 4, 12), zip.substr(entry + 16, 12));
  }
  EXPECT_EQ(entry, end);
}

}  // namespace
}  // namespace traceweld::testing
