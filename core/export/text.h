#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/model/device_trace.h"

namespace traceweld {

// As Kineto spells it today: "kernel", "gpu_memcpy", "gpu_memset".
std::string_view categoryName(DeviceOpKind kind);

// For Chakra's unsigned fields, which cannot say "not known".
inline std::uint64_t unsignedOrZero(std::optional<std::int64_t> value) {
  return value && *value > 0 ? static_cast<std::uint64_t>(*value) : 0;
}

// Protobuf parsers refuse a string that is not UTF-8. Returns the text itself if it is, or else
// `scratch` with U+FFFD for each stray byte.
std::string_view asUtf8(std::string_view text, std::string& scratch);

}  // namespace traceweld
