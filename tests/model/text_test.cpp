#include "core/model/text.h"

#include <gtest/gtest.h>

#include "core/model/find_text.h"
#include "core/model/json_text.h"
#include "core/model/text_builder.h"

namespace traceweld {
namespace {

TEST(FindText, AgreesWithTheStandardLibrary) {
  const std::string_view text =
      "abcabdabcabcab\xFFxyzabcabdxyzxyzabcabdabcabcabxyz-abcabdabcabcab.";
  for (std::size_t start = 0; start < text.size(); ++start) {
    for (const std::size_t length : {0, 1, 2, 5, 20}) {
      for (const std::size_t from : {0, 7, 40, 99}) {
        const std::string_view part = text.substr(start, length);
        ASSERT_EQ(findText(text, part, from), text.find(part, from)) << part << " from " << from;
      }
    }
  }
  EXPECT_EQ(findText(text, "axcab"), std::string_view::npos);
}

TEST(TextBuilder, JoinsPartsOfEveryLength) {
  const std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  TextBuilder built;
  std::string expected;
  for (std::size_t length = 0; length <= letters.size(); ++length) {
    built.add(letters.substr(0, length)).add('|');
    expected.append(letters, 0, length).push_back('|');
  }
  EXPECT_EQ(built.text(), expected);
}

TEST(TextBuilder, WritesNumbers) {
  TextBuilder built;
  built.addUnsigned(UINT64_MAX).add(' ').addSigned(INT64_MIN);
  for (const std::int64_t number : {0, 7, 50, 1500, 2000, -12'034})
    built.add(' ').addThousandths(number);
  EXPECT_EQ(built.text(), "18446744073709551615 -9223372036854775808 0 0.007 0.05 1.5 2 -12.034");
}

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
