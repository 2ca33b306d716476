// Runs a command, and writes its wall time in seconds and its peak memory in bytes to descriptor 3.
// Node cannot ask for a child's peak, and a child forked from Node would start with Node's.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

namespace {

constexpr int kResultDescriptor = 3;
constexpr int kCannotRun = 127;
#ifdef __APPLE__
constexpr long long kPeakUnit = 1;
#else
constexpr long long kPeakUnit = 1024;
#endif

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return kCannotRun;
  const auto start = std::chrono::steady_clock::now();
  const pid_t child = fork();
  if (child == 0) {
    close(kResultDescriptor);
    execvp(argv[1], argv + 1);
    std::perror(argv[1]);
    _exit(kCannotRun);
  }
  int status = 0;
  rusage usage{};
  if (child < 0 || wait4(child, &status, 0, &usage) < 0) return kCannotRun;
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  dprintf(kResultDescriptor, "%.6f %lld", seconds.count(), usage.ru_maxrss * kPeakUnit);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
