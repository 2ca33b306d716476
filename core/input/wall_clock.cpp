#include "core/input/wall_clock.h"

#include <ctime>

#include "core/model/text.h"

namespace traceweld {

std::optional<Nanos> parseWallClock(std::string_view clock) {
  if (clock.size() < std::string_view("2024-08-19 11:25:30").size()) return std::nullopt;
  bool valid = true;
  const auto field = [&](std::size_t at, std::size_t digits) {
    const std::optional<int> value = parseInteger<int>(clock.substr(at, digits));
    valid = valid && value >= 0;
    return value.value_or(0);
  };
  std::tm parts{};
  parts.tm_year = field(0, 4) - 1900;
  parts.tm_mon = field(5, 2) - 1;
  parts.tm_mday = field(8, 2);
  parts.tm_hour = field(11, 2);
  parts.tm_min = field(14, 2);
  parts.tm_sec = field(17, 2);
  if (!valid || parts.tm_year < 70) return std::nullopt;
  const std::int64_t seconds = timegm(&parts);
  if (seconds < 0 || seconds > kMaxTime / kSecond) return std::nullopt;
  return seconds * kSecond;
}

std::string describeWallClock(Nanos unixTime) {
  const std::time_t seconds = unixTime / kSecond;
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  const auto two = [](int value) { return concat(value / 10, value % 10); };
  return concat(parts.tm_year + 1900, '-', two(parts.tm_mon + 1), '-', two(parts.tm_mday), ' ',
                two(parts.tm_hour), ':', two(parts.tm_min), ':', two(parts.tm_sec));
}

}  // namespace traceweld
