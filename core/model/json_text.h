#pragma once

#include <string>
#include <string_view>

namespace traceweld {

// Appends the text in quotes. Bytes that are not UTF-8 become U+FFFD, so the result is valid.
void appendJsonString(std::string& out, std::string_view text);

// A number, null, true or false.
bool isJsonLiteral(std::string_view token);

// Length of the valid escape whose backslash starts the text, or 0.
std::size_t jsonEscapeLength(std::string_view text);

// Appends valid JSON without the white space between its tokens.
void appendMinified(std::string& out, std::string_view json);

}  // namespace traceweld
