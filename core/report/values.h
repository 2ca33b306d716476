#pragma once

#include <optional>

#include "core/model/time.h"

// How a number is shown, for the JSON and CSV writers. An empty one is unknown.
namespace traceweld {

struct Micros {
  std::optional<Nanos> time;
};

struct Seconds {
  std::optional<Nanos> time;
};

struct Rounded {
  std::optional<double> value;
  int decimals = 3;
};

}  // namespace traceweld
