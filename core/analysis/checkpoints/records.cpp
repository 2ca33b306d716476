#include "core/analysis/checkpoints/records.h"

#include <array>

namespace traceweld {

std::string_view kindName(CheckpointKind kind) {
  return kind == CheckpointKind::kSave ? "save" : "load";
}

std::string_view basisName(Basis basis) {
  static constexpr std::array kNames{"stated", "derived", "lower_bound", "upper_bound"};
  return kNames[static_cast<std::size_t>(basis)];
}

std::string_view sourceName(CheckpointSource source) {
  static constexpr std::array kNames{"pattern",           "capture", "nemo",        "megatron",
                                     "torchtitan",        "orbax",   "huggingface", "deepspeed",
                                     "megatron_progress", "dcp",     "composer",    "trace"};
  return kNames[static_cast<std::size_t>(source)];
}

}  // namespace traceweld
