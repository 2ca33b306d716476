#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/input/json_value.h"
#include "core/model/collective_args.h"
#include "core/model/string_pool.h"
#include "core/readers/attrs_cache.h"

namespace traceweld {

// One node as written, in the flat layout of schema 1.0.1 or the nested one of later schemas.
// Its texts point into the parser's window.
struct HostNode {
  struct Values {
    std::string_view values;
    std::string_view shapes;
    std::string_view types;
    std::string_view strides;
  };

  std::optional<std::uint64_t> id;
  std::optional<std::uint64_t> parentId;
  std::optional<std::uint64_t> recordFunctionId;
  std::optional<std::uint64_t> forwardParent;
  std::optional<std::int64_t> sequence;
  std::optional<std::uint64_t> scope;
  std::optional<std::uint64_t> thread;
  std::optional<std::uint64_t> forwardThread;
  std::string_view name;
  std::string_view opSchemaJson;
  Values inputs;
  Values outputs;
  std::string_view attrs;
  // Where three of the numbers stand within `attrs`.
  std::string_view recordFunctionToken;
  std::string_view forwardParentToken;
  std::string_view sequenceToken;
  std::optional<CollectiveArgs> collective;
  bool timed = false;
};

// False for malformed JSON, and for a trace's header in the place of a node.
[[nodiscard]] bool parseHostNode(json::Value record, HostNode& node, StringPool& strings,
                                 AttrsCache& cache);

}  // namespace traceweld
