#include "core/report/csv_writer.h"

#include <cmath>

namespace traceweld {
namespace {

constexpr std::size_t kFlushBytes = std::size_t{256} * 1024;

bool startsLikeFormula(std::string_view text) {
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  text = trim(text);
  return !text.empty() && contains("=+-@", text.substr(0, 1));
}

}  // namespace

void CsvWriter::cell(std::string_view text) {
  // Semicolons and tabs are quoted too: where they separate cells, a formula could follow one.
  const bool quoted = text.find_first_of(",;\"\t\r\n") != std::string_view::npos;
  if (quoted) buffer_ += '"';
  if (startsLikeFormula(text)) buffer_ += '\'';
  for (const char c : text) {
    if (c == '"') buffer_ += '"';
    buffer_ += c;
  }
  if (quoted) buffer_ += '"';
}

void CsvWriter::cell(Micros micros) {
  if (micros.time) appendScaled(buffer_, *micros.time, 3);
}

void CsvWriter::cell(Seconds seconds) {
  if (seconds.time) appendScaled(buffer_, *seconds.time, 9);
}

void CsvWriter::cell(Rounded number) {
  if (number.value && std::isfinite(*number.value)) {
    buffer_ += fixed(*number.value, number.decimals);
  }
}

void CsvWriter::endRow() {
  buffer_.back() = '\r';
  buffer_ += '\n';
  if (buffer_.size() >= kFlushBytes) flush();
}

void CsvWriter::flush() {
  sink_.write(buffer_);
  buffer_.clear();
}

}  // namespace traceweld
