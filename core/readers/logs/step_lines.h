#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "core/readers/logs/message.h"

namespace traceweld {

// Looks back for step lines. No text is searched twice for one phrase, however many saves ask.
class StepLines {
 public:
  using Test = bool (*)(std::string_view line);

  // The nearest line before the message that holds `phrase`, which is a literal, and passes the
  // test; without colours. Empty if there is none within sight.
  std::string_view latest(const Message& message, std::string_view phrase, Test accepts = nullptr);
  // What came before the message is another job's.
  void forget(const Message& message);

 private:
  struct Search {
    std::uint64_t offset = 0;  // searched up to here
    std::string line;
  };

  std::map<std::string_view, Search> searches_;
  std::uint64_t jobOffset_ = 0;
};

}  // namespace traceweld
