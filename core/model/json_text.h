#pragma once

#include <string>
#include <string_view>

namespace traceweld {

// Appends the text in quotes. Bytes that are not UTF-8 become U+FFFD, so the result is valid.
void appendJsonString(std::string& out, std::string_view text);

// Appends valid JSON without the white space between its tokens.
void appendMinified(std::string& out, std::string_view json);

}  // namespace traceweld
