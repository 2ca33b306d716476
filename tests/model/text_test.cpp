#include "core/model/text.h"

#include <gtest/gtest.h>

#include "core/model/json_text.h"

namespace traceweld {
namespace {

TEST(Printable, LetsNoEscapeSequenceThrough) {
  EXPECT_EQ(printable("a\x1b[2Jb\r\n\xc2\x9b\xff 模"), "a?[2Jb???? 模");
}

TEST(Abbreviate, CutsBetweenCharacters) {
  EXPECT_EQ(abbreviate("模型", 4), "模...");
  EXPECT_EQ(abbreviate("模型", 6), "模型");
}

TEST(JsonString, IsValidWhateverTheBytes) {
  std::string out;
  appendJsonString(out, "\"\\\n\x01é\xed\xa0\x80");
  EXPECT_EQ(out, R"("\"\\\n\u0001é)"
                 "\uFFFD\uFFFD\uFFFD\"");
}

TEST(Minify, LeavesStringsAlone) {
  std::string out;
  appendMinified(out, "[ 1,\r\n\t\"a \\\" b\\\\\" , { } ]");
  EXPECT_EQ(out, R"([1,"a \" b\\",{}])");
}

TEST(JsonLiteral, FollowsTheGrammar) {
  for (const char* good : {"0", "-0.5", "1E+9", "null", "true"}) EXPECT_TRUE(isJsonLiteral(good));
  for (const char* bad : {"", "01", "1.", "+1", "-inf", "nan", "1e", "N/A", "nullx"}) {
    EXPECT_FALSE(isJsonLiteral(bad)) << bad;
  }
}

}  // namespace
}  // namespace traceweld
