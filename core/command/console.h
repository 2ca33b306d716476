#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/command/platform.h"

namespace traceweld {

// Standard error. A failure to write there has nowhere to be reported, and is ignored.
class Console {
 public:
  explicit Console(Platform& platform)
      : files_(platform.files()), isTerminal_(platform.machine().errorIsTerminal) {}

  // The message may hold text from the user's files.
  void error(std::string_view message);
  void print(std::string_view text);
  // A line that rewrites itself and is gone at the end; only on a terminal.
  void progress(std::string_view activity, std::size_t done, std::size_t total);

 private:
  FileSystem& files_;
  bool isTerminal_;
  std::string progressLine_;
};

}  // namespace traceweld
