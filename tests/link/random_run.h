#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/model/time.h"

namespace traceweld::testing {

struct RunRecipe {
  std::uint32_t seed = 0;
  bool ids = true;               // Kineto has record function ids
  bool details = true;           // both traces have shapes and sequence numbers
  unsigned oneSidedPercent = 0;  // of the operators, which only one trace has
  unsigned extraIterations = 0;  // that only Kineto has, before and after
};

// A made-up pair of traces with repeating layers, a backward thread, streams and syncs.
struct RandomRun {
  std::string host;
  std::string device;
  std::map<std::uint64_t, Nanos> startOfNode;  // of the operators that both traces have
  std::map<Nanos, Nanos> launcherOfKernel;     // from start to start
  std::uint64_t hostOps = 0;
};

RandomRun makeRandomRun(const RunRecipe& recipe);

}  // namespace traceweld::testing
