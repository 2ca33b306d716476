#include <gmock/gmock.h>

#include "core/input/text_decoder.h"
#include "core/model/text.h"
#include "tests/support/packing.h"
#include "tests/support/scanning.h"

namespace traceweld::testing {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

ScanResult scan(std::string bytes, bool named = false, std::string name = "file") {
  MemoryFiles files;
  files.add(std::move(name), std::move(bytes), named);
  return scanAll(files).front();
}

std::optional<FileKind> kindOf(std::string bytes) {
  const ScanResult result = scan(std::move(bytes));
  return result.files.empty() ? std::nullopt : std::optional(result.files.front().kind);
}

std::string utf16(std::string_view ascii, bool bigEndian) {
  std::string wide;
  for (const char c : ascii) wide += bigEndian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

TEST(Scan, KnowsEachKindInAnyEncoding) {
  const std::vector<std::pair<std::string, FileKind>> samples = {
      {Recording{}.host(), FileKind::kHostTrace},
      {Recording{}.device(), FileKind::kDeviceTrace},
      {"// rank 0\n" + Recording{}.device(), FileKind::kDeviceTrace},
      {R"([{"name": "aten::mm", "ph": "X", "ts": 1, "dur": 2, "pid": "CPU functions", "tid": 1}])",
       FileKind::kDeviceTrace},
      {R"([{"name": "event/fit", "ph": "B", "ts": 1, "pid": 0, "tid": 7})",
       FileKind::kComposerTrace},
      {R"({"nodes": [{"id": 2, "name": "a", "ctrl_deps": 1, "ts": 5, "inclusive_dur": 1}]})",
       FileKind::kLinkedTrace},
      {"[NeMo I 2025-01-01 12:00:00 train:1] started\n", FileKind::kLog},
      {"{'loss': 2.5, 'epoch': 0.1}\n", FileKind::kLog},
      {"{\"time\": 1, \"step\": 1}\n{\"time\": 2, \"step\": 2}\n", FileKind::kLog},
      {"{\"lr\": 0.1}\n\x1b[32m12:00:00\x1b[0m started \xE9\n", FileKind::kLog},
  };
  for (const auto& [text, kind] : samples) {
    SCOPED_TRACE(text);
    EXPECT_EQ(kindOf(text), kind);
    EXPECT_EQ(kindOf(gzipped("\xEF\xBB\xBF\r\n" + text)), kind);
    EXPECT_EQ(kindOf("\xFF\xFE" + utf16(text, false)), kind);
    EXPECT_EQ(kindOf(utf16(text, true)), kind);
  }
}

TEST(Scan, CountsStrangersInAFolderAndRefusesThemByName) {
  const std::vector<std::pair<std::string, std::string>> samples = {
      {R"({"nodes": [{"id": 1}], "edges": []})", "JSON with neither"},
      {R"([{"kind": "save", "iteration": 0}])", "JSON with neither"},
      {R"({"format": "traceweld-report/1", "ranks": []})", "a TraceWeld report"},
      {"<!doctype html><title>12:00:00</title>", "HTML"},
      {"\x10\0\0\0\0\0\0\0{\"w\": {}}"s, "safetensors"},
      {"\x80\x04\x95 pickled", "pickle"},
      {"\x7F"
       "ELF\2\1\1",
       "binary data"},
      {std::string(5000, '\0'), "binary data"},
      {tarOf({{"notes.txt", "nothing"}}), "holds no usable trace or log"},
  };
  for (const auto& [bytes, cause] : samples) {
    SCOPED_TRACE(cause);
    EXPECT_EQ(scan(bytes).others.back().role, OtherFile::kStranger);
    EXPECT_THAT(listed(scan(bytes).diagnostics), IsEmpty());
    const Diagnostics named = scan(bytes, true).diagnostics;
    ASSERT_THAT(listed(named), ElementsAre("not-a-trace file"));
    EXPECT_THAT(named.entries()[0].example.text(), HasSubstr(cause));
  }
}

TEST(Scan, TakesTextInAFolderForALogOnlyIfItSeemsOne) {
  EXPECT_EQ(kindOf("def save_checkpoint(path):\n    pass\n"), std::nullopt);
  EXPECT_EQ(kindOf("run,rank,iteration,file\n0,0,1,12:00:00\n"), std::nullopt);
  EXPECT_EQ(scan("saved in 3 s\n", false, "slurm-7.out").files.size(), 1);
  EXPECT_EQ(scan("saved in 3 s\n", true).files.size(), 1);
}

TEST(Scan, ReportsAnEmptyFileAsLoudlyAsItMatters) {
  EXPECT_THAT(listed(scan("", true).diagnostics), ElementsAre("empty-file file"));
  EXPECT_THAT(listed(scan(gzipped(" \n"), true).diagnostics), ElementsAre("empty-file file"));
  EXPECT_THAT(listed(scan(R"({"traceEvents": []})", true).diagnostics),
              ElementsAre("no-events file"));
  const Diagnostics inFolder = scan("", false, "rank-0.json.gz").diagnostics;
  ASSERT_THAT(listed(inFolder), ElementsAre("file-skipped rank-0.json.gz"));
  EXPECT_EQ(inFolder.entries()[0].example.text(), "The file is empty.");
  EXPECT_EQ(scan("", false, "job.err").others.at(0).role, OtherFile::kStranger);
}

TEST(Scan, MakesOneNoteOfAllStrangers) {
  MemoryFiles files;
  files.add("z.bin", "\1\2\3", false);
  files.add("host/._rank-0.json", Recording{}.host(), false);
  files.add("more.zip", zipOf({{"__MACOSX/._a", "x"}, {"b.txt", "x"}, {"c.txt", "x"}}), false);
  const Diagnostics diagnostics = pairAll(files).diagnostics;
  ASSERT_THAT(listed(diagnostics), ElementsAre("other-files-skipped"));
  EXPECT_EQ(diagnostics.entries()[0].count, 5);
  EXPECT_EQ(diagnostics.entries()[0].example.text(),
            "Skipped: host/._rank-0.json, more.zip/__MACOSX/._a, more.zip/b.txt and 2 more.");
}

TEST(Scan, FindsAPidThatFollowsTheNodes) {
  std::string host = Recording{.pid = 77, .operators = 5000}.host();
  const std::string pid = "\"pid\": 77, ";
  host.erase(host.find(pid), pid.size());
  host.insert(host.find("\"finish_ts\""), pid);
  EXPECT_EQ(scan(host).files.at(0).head.pid, 77);
  EXPECT_EQ(scan(gzipped(host)).files.at(0).head.pid, 77);
}

TEST(Scan, FindsARankThatFollowsTheEvents) {
  std::string device = Recording{.operators = 5000, .operatorPrefix = "nccl:"}.device();
  device.insert(device.rfind('}'), R"(, "distributedInfo": {"rank": 3, "world_size": 4})");
  EXPECT_EQ(scan(device).files.at(0).head.rank, 3);
  MemoryFiles files;
  files.add("packed", gzipped(device));
  const FoundFile packed = scanAll(files).at(0).files.at(0);
  EXPECT_TRUE(packed.mayEndWithRank);
  EXPECT_EQ(readLateFacts(packed, files).worldSize, 4);
}

TEST(Scan, LooksPastALongPreambleAndPythonFrames) {
  std::string device = Recording{.firstId = 500}.device();
  std::string frames;
  while (frames.size() < 400'000) {
    frames +=
        R"({"ph": "X", "cat": "python_function", "name": "f", "pid": 100, "tid": 1, "ts": 1, "dur": 1},)";
  }
  device.insert(device.find('[') + 1, frames);
  device.insert(1, R"("deviceProperties": [], "config": ")" + std::string(700'000, 'x') + "\", ");
  EXPECT_EQ(scan(device).files.at(0).head.firstId, 500);
}

TEST(TextDecoder, DecodesUtf16CutAnywhere) {
  // "a", e acute, the euro sign, a smiling face, then half a pair and "b".
  const std::string bytes =
      "\xFF\xFE"
      "a\0\xE9\0\xAC\x20\x3D\xD8\x00\xDE\x3D\xD8"
      "b\0"s;
  for (std::size_t cut = 0; cut <= bytes.size(); ++cut) {
    TextDecoder decoder(bytes);
    std::string text(decoder.decode(std::string_view(bytes).substr(0, cut)));
    text += decoder.decode(std::string_view(bytes).substr(cut));
    EXPECT_EQ(text, "a\u00E9\u20AC\U0001F600\uFFFDb") << cut;
  }
}

}  // namespace
}  // namespace traceweld::testing
