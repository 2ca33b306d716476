#include <gtest/gtest.h>

#include <cmath>

#include "core/report/csv_writer.h"
#include "core/report/json_writer.h"

namespace traceweld {
namespace {

TEST(CsvWriter, NeverWritesAFormula) {
  StringSink sink;
  CsvWriter csv(sink);
  csv.row("=SUM(A1)", " +1", "-x", "@a", "\tb", "a;=1", "say \"hi\",\nok");
  csv.flush();
  EXPECT_EQ(sink.text, "'=SUM(A1),' +1,'-x,'@a,\"'\tb\",\"a;=1\",\"say \"\"hi\"\",\nok\"\r\n");
}

TEST(CsvWriter, LeavesNumbersAsNumbersAndUnknownsEmpty) {
  StringSink sink;
  CsvWriter csv(sink);
  csv.row(-3, Micros{-1500}, Seconds{}, std::optional<int>(), Rounded{2.0 / 3, 2}, true);
  csv.flush();
  EXPECT_EQ(sink.text, "-3,-1.5,,,0.67,true\r\n");
}

TEST(JsonWriter, WritesUnknownsAsNull) {
  std::string out;
  JsonWriter json(out);
  json.object([&] {
    json.field("a", Micros{}).field("b", Rounded{NAN}).field("c", std::optional<int>(4));
    json.key("d").objects(std::vector{1, 2}, [&](int n) { json.field("n", n); });
    json.key("e").textOrNull("");
  });
  EXPECT_EQ(out, R"({"a":null,"b":null,"c":4,"d":[{"n":1},{"n":2}],"e":null})");
}

}  // namespace
}  // namespace traceweld
