#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/readers/logs/clock.h"
#include "core/readers/logs/cursor.h"
#include "core/readers/logs/origin.h"

namespace traceweld {

// A known phrase, where it stands in a log.
struct Message {
  std::uint64_t line = 0;
  std::string_view prefix;  // the line before the phrase, without colours
  std::string_view phrase;
  Cursor text;  // the line after the phrase, without colours
  std::optional<Clock> clock;
  Origin origin;
  // Bounded stretches of the raw log around the line. Step lines are looked up here when a save
  // needs one, so that all the others cost nothing.
  std::string_view earlier;
  std::string_view later;

  // The nearest earlier line that holds `part`; empty if there is none.
  std::string_view earlierLineWith(std::string_view part) const {
    const std::size_t at = earlier.rfind(part);
    if (at == std::string_view::npos) return {};
    std::string_view head = earlier.substr(0, at);
    std::string_view tail = earlier.substr(at - takeLastLine(head).size());
    return takeFirstLine(tail);
  }
};

}  // namespace traceweld
