#pragma once

#include <algorithm>
#include <vector>

#include "core/analysis/checkpoints/maybe.h"

namespace traceweld {

// The mean of the middle two for an even count; unknown for none.
inline Maybe medianOf(std::vector<std::int64_t> values) {
  if (values.empty()) return {};
  std::sort(values.begin(), values.end());
  const std::int64_t low = values[(values.size() - 1) / 2];
  return low + (values[values.size() / 2] - low) / 2;
}

}  // namespace traceweld
