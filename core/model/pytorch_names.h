#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/model/text.h"

// Names to which PyTorch's profilers give a meaning.
namespace traceweld {

inline constexpr std::string_view kStepPrefix = "ProfilerStep#";

inline std::optional<std::int64_t> stepNumber(std::string_view name) {
  if (!name.starts_with(kStepPrefix)) return std::nullopt;
  return parseInteger<std::int64_t>(name.substr(kStepPrefix.size()));
}

// The process node and the thread nodes. Older files say "execution_graph" in their names.
inline bool isScaffolding(std::string_view name) { return name.starts_with("[pytorch|profiler|"); }

// Written when the recording starts. It is no operator, so Kineto seldom has it.
inline constexpr std::string_view kProcessGroupNodeName = "## process_group:init ##";

}  // namespace traceweld
