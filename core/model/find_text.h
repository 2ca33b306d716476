#pragma once

#include <cstddef>
#include <string_view>

namespace traceweld {

// As std::string_view::find, for long texts. That stops wherever the first character stands, which
// in JSON can be every few bytes.
std::size_t findText(std::string_view text, std::string_view part, std::size_t from = 0);

}  // namespace traceweld
