#include "core/command/console.h"

#include <utility>

#include "core/model/text.h"

namespace traceweld {

void Console::error(std::string_view message) {
  print(concat("traceweld: ", printable(trim(message)), "\n"));
}

void Console::print(std::string_view text) {
  constexpr std::string_view kEraseLine = "\r\x1b[K";
  const bool progressShown = !std::exchange(progressLine_, "").empty();
  try {
    files_.write(kStandardError, concat(progressShown ? kEraseLine : "", text));
  } catch (const FileError&) {  // NOLINT(bugprone-empty-catch)
  }
}

void Console::progress(std::string_view activity, std::size_t done, std::size_t total) {
  if (!isTerminal_) return;
  std::string line = done == total ? "" : concat(activity, ": ", done, " of ", total, " done");
  print(line);
  progressLine_ = std::move(line);
}

}  // namespace traceweld
