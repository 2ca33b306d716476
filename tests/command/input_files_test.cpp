#include "core/command/input_files.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "core/model/diagnostics.h"
#include "tests/command/scratch.h"
#include "tools/cli/posix_files.h"

namespace traceweld {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// Tests may run as root, whom no permission stops.
class FilesWithLockedFolder : public PosixFiles {
 public:
  std::vector<std::string> list(const std::string& folder) override {
    if (folder.ends_with("locked")) throw FileError("EACCES");
    return PosixFiles::list(folder);
  }
};

class InputFiles : public testing::InScratchFolder {
 protected:
  std::vector<std::string> list(const std::vector<std::string>& paths) {
    listing = listInputs(files, paths);
    std::vector<std::string> found;
    for (const ListedFile& file : listing.files) found.push_back(file.input.name);
    return found;
  }

  std::string readFirst() {
    ListedFileOpener opener(files);
    opener.add(0, listing.files.at(0));
    std::string bytes(100, '\0');
    bytes.resize(opener.open(0)->read(0, bytes));
    return bytes;
  }

  FilesWithLockedFolder files;
  Listing listing;
};

TEST_F(InputFiles, NamesAreSortedAndRelativeToWhatWasGiven) {
  for (const char* name : {"job/b", "job/a/z", "job/a/y", "job/C", "logs/out.log"}) put(name, "x");
  EXPECT_THAT(list({"job/", "logs/out.log"}), ElementsAre("C", "a/y", "a/z", "b", "out.log"));
  EXPECT_FALSE(listing.files.front().input.named);
  EXPECT_TRUE(listing.files.back().input.named);
}

TEST_F(InputFiles, AFolderSurvivesLoopsPipesAndDanglingLinks) {
  put("job/a/trace", "x");
  put("elsewhere/log", "x");
  std::filesystem::create_symlink("..", "job/a/up");
  std::filesystem::create_symlink("self", "job/self");
  std::filesystem::create_symlink("gone", "job/dangling");
  std::filesystem::create_symlink("../elsewhere", "job/linked");
  ASSERT_EQ(mkfifo("job/pipe", 0600), 0);
  EXPECT_THAT(list({"job"}), ElementsAre("a/trace", "linked/log"));
  EXPECT_THAT(listing.unreadable, IsEmpty());
}

TEST_F(InputFiles, WhatCannotBeListedIsNamedWithItsCause) {
  put("job/locked/trace", "x");
  put("job/open", "x");
  EXPECT_THAT(list({"job", "absent", "/dev/zero"}), ElementsAre("open"));
  std::vector<std::string> problems;
  for (const auto& [name, reason] : listing.unreadable) problems.push_back(name + ": " + reason);
  EXPECT_THAT(problems, ElementsAre("locked: permission denied", "absent: no such file or folder",
                                    "zero: it is neither a file nor a folder"));
}

TEST_F(InputFiles, ANamedPipeCanBeReadTwice) {
  ASSERT_EQ(mkfifo("pipe", 0600), 0);
  std::thread writer([] { std::ofstream("pipe") << "piped"; });
  list({"pipe"});
  writer.join();
  EXPECT_EQ(readFirst() + readFirst(), "pipedpiped");
}

TEST_F(InputFiles, AGrowingFileIsReadAsListedAndAShrunkOneIsRefused) {
  put("log", "first");
  list({"log"});
  std::ofstream("log", std::ios::app) << " second";
  EXPECT_EQ(readFirst(), "first");
  put("log", "cut");
  EXPECT_THAT([&] { readFirst(); }, ::testing::Throws<InputError>(::testing::Property(
                                        &InputError::code, Code::kFileChanged)));
}

}  // namespace
}  // namespace traceweld
