#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace traceweld::testing {

// Runs each test in an empty folder of its own.
class InScratchFolder : public ::testing::Test {
 protected:
  InScratchFolder() {
    std::filesystem::create_directory(folder_);
    std::filesystem::current_path(folder_);
  }
  ~InScratchFolder() override {
    std::filesystem::current_path(before_);
    std::filesystem::remove_all(folder_);
  }

  void put(const std::string& name, const std::string& content) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    std::ofstream(name, std::ios::binary) << content;
  }

  std::vector<std::string> names() const {
    std::vector<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
      found.push_back(entry.path().filename().string());
    }
    std::sort(found.begin(), found.end());
    return found;
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("traceweld-test-" + std::to_string(getpid()));
};

}  // namespace traceweld::testing
