// The speed limit: simdjson reads a generated pair in windows and puts the fields that a reader
// needs into rows. Nothing is linked, and windows are cut by the generator's indentation, which
// no real reader may do. Prints the counts of host operators and device events.
#include <simdjson.h>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <deque>
#include <fstream>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace {

namespace json = simdjson::ondemand;

constexpr size_t kWindowBytes = 1 << 20;

struct Row {
  uint32_t name = 0, category = 0;
  int64_t start = 0, duration = 0, process = 0, thread = 0;
  int64_t id = 0, parent = 0, recordFunctionId = 0, correlation = 0;
};

// A string where a number may be, such as a pid of "Spans", reads as 0.
int64_t integer(json::value value) {
  int64_t number = 0;
  return value.get_int64().get(number) == simdjson::SUCCESS ? number : 0;
}

int64_t digits(json::value value) {
  int64_t number = 0;
  for (const char c : value.raw_json_token()) {
    if (c >= '0' && c <= '9') number = number * 10 + (c - '0');
  }
  return number;
}

class Reader {
 public:
  std::deque<Row> rows;

  uint32_t intern(std::string_view text) {
    if (const auto found = ids_.find(text); found != ids_.end()) return found->second;
    const std::string& kept = texts_.emplace_back(text);
    return ids_[kept] = static_cast<uint32_t>(texts_.size());
  }

  // Reads the array that begins after `opening`, whose elements end in `closing`.
  bool read(const char* path, std::string_view opening, std::string_view closing) {
    std::ifstream file(path, std::ios::binary);
    std::vector<char> buffer(kWindowBytes + simdjson::SIMDJSON_PADDING);
    size_t held = 0;
    for (bool first = true; file; first = false) {
      file.read(buffer.data() + held, static_cast<std::streamsize>(kWindowBytes - held));
      const std::string_view text(buffer.data(), held + static_cast<size_t>(file.gcount()));
      const size_t begin = first ? text.find(opening) + opening.size() - 1 : 0;
      const size_t last = text.substr(0, text.size() - 1).rfind(closing);
      if (last == std::string_view::npos) return !first && !file;
      const size_t end = last + closing.size();
      if (begin >= end) return false;
      // The comma or newline on either side becomes a bracket.
      buffer[begin] = '[';
      buffer[end] = ']';
      if (!parse(buffer.data() + begin, end + 1 - begin, buffer.size() - begin)) return false;
      held = text.size() - end;
      std::memmove(buffer.data(), buffer.data() + end, held);
    }
    return !rows.empty();
  }

 private:
  bool parse(const char* text, size_t size, size_t capacity) {
    json::document document;
    if (parser_.iterate(text, size, capacity).get(document) != simdjson::SUCCESS) return false;
    for (auto element : document.get_array()) {
      json::object object;
      if (element.get_object().get(object) != simdjson::SUCCESS) return false;
      readFields(object, rows.emplace_back());
    }
    return true;
  }

  void readFields(json::object object, Row& row) {
    for (auto result : object) {
      json::field field = result.value_unsafe();
      const json::raw_json_string key = field.key();
      json::value value = field.value();
      if (key == "name") {
        row.name = intern(value.get_string().value_unsafe());
      } else if (key == "cat") {
        row.category = intern(value.get_string().value_unsafe());
      } else if (key == "ts") {
        row.start = digits(value);
      } else if (key == "dur") {
        row.duration = digits(value);
      } else if (key == "pid") {
        row.process = integer(value);
      } else if (key == "tid") {
        row.thread = integer(value);
      } else if (key == "id") {
        row.id = integer(value);
      } else if (key == "ctrl_deps" || key == "parent") {
        row.parent = integer(value);
      } else if (key == "rf_id") {
        row.recordFunctionId = integer(value);
      } else if (key == "args") {
        readArguments(value, row);
      } else if (key == "attrs") {
        readAttributes(value, row);
      }
    }
  }

  static void readArguments(json::value arguments, Row& row) {
    for (auto result : arguments.get_object()) {
      json::field field = result.value_unsafe();
      const json::raw_json_string key = field.key();
      if (key == "External id") row.id = integer(field.value());
      if (key == "Record function id") row.recordFunctionId = integer(field.value());
      if (key == "correlation") row.correlation = integer(field.value());
    }
  }

  static void readAttributes(json::value attributes, Row& row) {
    for (auto attribute : attributes.get_array()) {
      const auto name = attribute.find_field("name").get_raw_json_string().value_unsafe();
      if (name == "rf_id") {
        row.recordFunctionId = integer(attribute.find_field("value").value_unsafe());
      } else if (name == "tid") {
        row.thread = integer(attribute.find_field("value").value_unsafe());
      }
    }
  }

  json::parser parser_;
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, uint32_t> ids_;
};

}  // namespace

int main(int argc, char** argv) {
  Reader host;
  Reader device;
  if (argc != 3 || !host.read(argv[1], "\"nodes\": [", "\n    }") ||
      !device.read(argv[2], "\"traceEvents\": [", "\n  }")) {
    std::fputs("Usage: bare_pass HOST DEVICE, on an uncompressed generated pair\n", stderr);
    return 1;
  }
  size_t operators = 0;
  for (const Row& row : host.rows) operators += row.recordFunctionId != 0 ? 1 : 0;
  size_t deviceEvents = 0;
  for (const char* name : {"kernel", "gpu_memcpy", "gpu_memset"}) {
    const uint32_t category = device.intern(name);
    for (const Row& row : device.rows) deviceEvents += row.category == category ? 1 : 0;
  }
  std::printf("%zu %zu", operators, deviceEvents);
  return 0;
}
