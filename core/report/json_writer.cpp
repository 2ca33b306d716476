#include "core/report/json_writer.h"

#include <cmath>

#include "core/model/json_text.h"

namespace traceweld {

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  out_ += ':';
  needsComma_ = false;
  return *this;
}

void JsonWriter::value(std::string_view text) {
  separate();
  appendJsonString(out_, text);
}

void JsonWriter::value(Micros micros) { scaled(micros.time, 3); }

void JsonWriter::value(Seconds seconds) { scaled(seconds.time, 9); }

void JsonWriter::value(Rounded number) {
  const bool known = number.value && std::isfinite(*number.value);
  raw(known ? fixed(*number.value, number.decimals) : "null");
}

void JsonWriter::raw(std::string_view json) {
  separate();
  out_ += json;
}

void JsonWriter::open(char bracket) {
  separate();
  out_ += bracket;
  needsComma_ = false;
}

void JsonWriter::close(char bracket) {
  out_ += bracket;
  needsComma_ = true;
}

void JsonWriter::separate() {
  if (needsComma_) out_ += ',';
  needsComma_ = true;
}

void JsonWriter::scaled(std::optional<Nanos> time, int scale) {
  if (!time) {
    raw("null");
    return;
  }
  separate();
  appendScaled(out_, *time, scale);
}

}  // namespace traceweld
