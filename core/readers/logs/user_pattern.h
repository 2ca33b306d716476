#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/readers/logs/formats.h"

// The user's own log format: text with named fields, such as "saved step {iteration} in
// {seconds}s".
namespace traceweld {

// What is wrong with the pattern, for the user; empty if nothing is.
std::string checkLogPattern(std::string_view pattern);

// Leaves out patterns that are wrong.
LogRules userRules(std::span<const std::string> patterns);

}  // namespace traceweld
