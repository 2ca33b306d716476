// Conversions between C++ and JavaScript values.
#pragma once

#include <emscripten/val.h>

#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace traceweld::wasm {

using emscripten::val;

// Of the module's memory: valid until the next allocation.
inline val viewOf(std::span<const char> bytes) {
  return val(emscripten::typed_memory_view(bytes.size(),
                                           reinterpret_cast<const std::uint8_t*>(bytes.data())));
}

inline val copyOf(std::string_view bytes) { return viewOf(bytes).call<val>("slice"); }

// Sizes and offsets cross as doubles, which hold them exactly up to 8 PB.
inline val numberOf(std::uint64_t size) { return val(static_cast<double>(size)); }

template <class T>
T numberFrom(const val& number) {
  return static_cast<T>(number.as<double>());
}

inline bool isAbsent(const val& value) { return value.isNull() || value.isUndefined(); }

template <class T>
std::optional<T> optionalNumberFrom(const val& number) {
  return isAbsent(number) ? std::nullopt : std::optional(numberFrom<T>(number));
}

inline std::string textFrom(const val& text) {
  return isAbsent(text) ? std::string() : text.as<std::string>();
}

template <class Convert>
auto listFrom(const val& array, const Convert& convert) {
  std::vector<decltype(convert(array))> list;
  const auto length = isAbsent(array) ? 0 : array["length"].as<std::uint32_t>();
  for (std::uint32_t i = 0; i < length; ++i) list.push_back(convert(array[i]));
  return list;
}

template <class Items, class Convert>
val arrayOf(const Items& items, const Convert& convert) {
  val array = val::array();
  for (const auto& item : items) array.call<void>("push", convert(item));
  return array;
}

// Returns an exception as an Error. One that left the module would leak its stack frames.
template <class Body>
val orError(const Body& body) {
  try {
    return body();
  } catch (const std::exception& error) {
    return val::global("Error").new_(std::string(error.what()));
  }
}

}  // namespace traceweld::wasm
