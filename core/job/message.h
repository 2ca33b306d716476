#pragma once

#include <cereal/archives/portable_binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>
#include <string>
#include <string_view>

namespace traceweld {

template <class Message>
std::string encodeMessage(const Message& message) {
  std::ostringstream stream;
  cereal::PortableBinaryOutputArchive{stream}(message);
  return std::move(stream).str();
}

template <class Message>
Message decodeMessage(std::string_view bytes) {
  std::istringstream stream{std::string(bytes)};
  Message message;
  cereal::PortableBinaryInputArchive{stream}(message);
  return message;
}

}  // namespace traceweld
