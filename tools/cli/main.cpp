#include <csignal>
#include <string>
#include <string_view>
#include <vector>

#include "core/command/command.h"
#include "tools/cli/heap.h"
#include "tools/cli/interruptible_files.h"
#include "tools/cli/machine.h"
#include "tools/cli/native_platform.h"

namespace {

constexpr unsigned char kViewerPage[] = {
#include "viewer_page.inc"
};

}  // namespace

int main(int argc, char** argv) {
  traceweld::tuneHeap();
  // A closed pipe or a size limit becomes an error message, and the other outputs are written.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  traceweld::FileSystem& files = traceweld::InterruptibleFiles::ofThisProcess();
  const std::string_view page(reinterpret_cast<const char*>(kViewerPage), sizeof(kViewerPage) - 1);
  traceweld::NativePlatform platform(files, traceweld::describeMachine(), page);
  return traceweld::runCommand(platform, std::vector<std::string>(argv + 1, argv + argc));
}
