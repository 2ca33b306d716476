#pragma once

#include <optional>
#include <string>

#include "core/command/arguments.h"

namespace traceweld {

// Of one command, or the overview.
std::string helpText(std::optional<Action> topic);
std::string versionText();

}  // namespace traceweld
