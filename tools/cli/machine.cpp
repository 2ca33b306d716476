#include "tools/cli/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>
#include <thread>

namespace traceweld {
namespace {

std::uint32_t usableCores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

// The tightest limit on the process's control group or any above it, in cgroup v2 or v1.
std::uint64_t controlGroupMemory() {
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool isV2 = line.starts_with("0::");
    if (!isV2 && line.find(":memory:") == std::string::npos) continue;
    const std::string root = isV2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.rfind(':') + 1);;
         group = group.parent_path()) {
      std::ifstream file(root + group.string() + (isV2 ? "/memory.max" : "/memory.limit_in_bytes"));
      if (std::uint64_t limit = 0; file >> limit) least = std::min(least, limit);
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

}  // namespace

Machine describeMachine() {
  const auto installed = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
                         static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  return {.cores = usableCores(),
          .memoryBytes = std::min(installed, controlGroupMemory()),
          .errorIsTerminal = isatty(STDERR_FILENO) == 1};
}

}  // namespace traceweld
