#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "core/readers/logs/log_builder.h"
#include "core/readers/logs/message.h"

namespace traceweld {

// What to do wherever a log holds the phrase. The shortest phrase sets the pace of the whole
// search, so keep each to at least 11 bytes.
struct LogRule {
  std::string_view phrase;
  std::function<void(Message&, LogBuilder&)> read;
};

using LogRules = std::vector<LogRule>;

// One for each file of this folder that knows a framework.
LogRules captureRules();
LogRules dcpRules();
LogRules deepSpeedRules();
LogRules huggingFaceRules();
LogRules lightningRules();
LogRules megatronRules();
LogRules megatronProgressRules();
LogRules megatronTimerRules();
LogRules nemoRules();
LogRules orbaxRules();
LogRules torchtitanRules();

// Our capture package borrows NeMo's wording.
bool isFromCapture(const Message& message);

inline constexpr CheckpointKind kSave = CheckpointKind::kSave;
inline constexpr CheckpointKind kLoad = CheckpointKind::kLoad;

}  // namespace traceweld
