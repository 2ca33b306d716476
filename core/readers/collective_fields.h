#pragma once

#include <optional>
#include <string_view>

#include "core/input/json_value.h"
#include "core/model/collective_args.h"
#include "core/model/string_pool.h"

namespace traceweld {

// Reads a Kineto argument or a host attribute into `args` if it tells of a collective, and
// otherwise skips it. False for malformed JSON.
[[nodiscard]] bool readCollectiveField(std::string_view key, json::Value value,
                                       std::optional<CollectiveArgs>& args, StringPool& strings);

}  // namespace traceweld
