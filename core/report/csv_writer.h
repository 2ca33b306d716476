#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/input/byte_source.h"
#include "core/model/text.h"
#include "core/report/values.h"

namespace traceweld {

// RFC 4180. An unknown value is an empty cell, and text never becomes a spreadsheet's formula.
class CsvWriter {
 public:
  explicit CsvWriter(ByteSink& sink) : sink_(sink) {}

  template <class... Cells>
  void row(const Cells&... cells) {
    ((cell(cells), buffer_ += ','), ...);
    endRow();
  }
  void flush();

 private:
  void cell(std::string_view text);
  void cell(const char* text) { cell(std::string_view(text)); }
  void cell(Micros micros);
  void cell(Seconds seconds);
  void cell(Rounded number);
  template <std::integral T>
  void cell(T number) {
    if constexpr (std::same_as<T, bool>) {
      buffer_ += number ? "true" : "false";
    } else {
      append(buffer_, number);
    }
  }
  template <class T>
  void cell(const std::optional<T>& known) {
    if (known) cell(*known);
  }
  void endRow();

  ByteSink& sink_;
  std::string buffer_;
};

struct CsvTable {
  std::string fileName;  // "operators.csv"
  std::function<void(CsvWriter&)> writeRows;

  void writeTo(ByteSink& sink) const {
    CsvWriter writer(sink);
    writeRows(writer);
    writer.flush();
  }
};

}  // namespace traceweld
