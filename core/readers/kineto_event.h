#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/input/json_value.h"
#include "core/model/collective_args.h"
#include "core/model/string_pool.h"
#include "core/model/time.h"

namespace traceweld {

enum class Category : std::uint8_t {
  kOperator,
  kAnnotation,
  kPythonFrame,
  kCall,
  kKernel,
  kCopy,
  kMemset,
  kMtiaEvent,
  kSync,
  kWholeTrace,
  kOther
};

Category categoryOf(std::string_view cat);

// One trace event as written. Its texts point into the parser's window.
struct KinetoEvent {
  // A pid or tid: 7 and "7" are the same, and "Spans" has only text.
  struct Label {
    std::optional<std::int64_t> number;
    std::string_view text;
  };

  struct Args {
    std::optional<std::uint64_t> externalId;
    std::optional<std::uint64_t> recordFunctionId;
    std::optional<std::uint64_t> correlation;
    std::optional<std::int64_t> sequence;
    std::optional<std::uint64_t> forwardThread;
    std::optional<std::int64_t> device;
    std::optional<std::int64_t> stream;
    std::optional<std::int64_t> bytes;
    std::string_view inputShapes;
    std::string_view inputTypes;
    std::string_view name;  // of a thread
    std::optional<std::int64_t> waitsOnStream;
    std::optional<std::uint64_t> eventCorrelation;
    std::optional<std::int64_t> totalAllocated;
    std::optional<std::int64_t> totalReserved;
    std::optional<std::int64_t> deviceType;
    std::optional<CollectiveArgs> collective;
  };

  std::string_view phase;
  std::string_view category;
  std::string_view name;
  Label pid;
  Label tid;
  std::optional<Nanos> start;
  std::optional<Nanos> duration;
  Args args;
};

// False for malformed JSON, and for a trace's header in the place of an event.
[[nodiscard]] bool parseKinetoEvent(json::Value record, KinetoEvent& event, StringPool& strings);

}  // namespace traceweld
