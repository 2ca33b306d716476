#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/model/text.h"
#include "core/report/values.h"

namespace traceweld {

// Appends minified JSON to a string, which the caller may drain at any time.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  JsonWriter& key(std::string_view name);

  void value(std::string_view text);
  void value(const char* text) { value(std::string_view(text)); }
  void value(std::nullptr_t) { raw("null"); }
  void value(Micros micros);
  void value(Seconds seconds);
  void value(Rounded number);
  template <std::integral T>
  void value(T number) {
    if constexpr (std::same_as<T, bool>) {
      raw(number ? "true" : "false");
    } else {
      separate();
      append(out_, number);
    }
  }
  template <class T>
  void value(const std::optional<T>& known) {
    known ? value(*known) : value(nullptr);
  }
  void textOrNull(std::string_view text) { text.empty() ? value(nullptr) : value(text); }
  void raw(std::string_view json);

  template <class T>
  JsonWriter& field(std::string_view name, const T& content) {
    key(name).value(content);
    return *this;
  }

  template <class Body>
  void object(const Body& writeMembers) {
    open('{');
    writeMembers();
    close('}');
  }
  template <class Body>
  void array(const Body& writeItems) {
    open('[');
    writeItems();
    close(']');
  }
  // An array with one object for each row.
  template <class Rows, class Body>
  void objects(const Rows& rows, const Body& writeMembers) {
    array([&] {
      for (const auto& row : rows) object([&] { writeMembers(row); });
    });
  }
  template <class Items>
  void values(const Items& items) {
    array([&] {
      for (const auto& item : items) value(item);
    });
  }

 private:
  void open(char bracket);
  void close(char bracket);
  void separate();
  void scaled(std::optional<Nanos> time, int scale);

  std::string& out_;
  bool needsComma_ = false;
};

}  // namespace traceweld
