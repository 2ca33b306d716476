#pragma once

#include <cstdint>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <string_view>

namespace traceweld {

// Writes Chakra's AttributeProto messages into one field of another message.
class EtAttributes {
 public:
  EtAttributes(protozero::pbf_writer& message, protozero::pbf_tag_type field)
      : message_(message), field_(field) {}

  void addDouble(std::string_view name, double value) { begin(name).add_double(3, value); }
  void addInt32(std::string_view name, std::int32_t value) { begin(name).add_int32(7, value); }
  void addInt64(std::string_view name, std::int64_t value) { begin(name).add_int64(9, value); }
  void addUint64(std::string_view name, std::uint64_t value) { begin(name).add_uint64(13, value); }
  void addBool(std::string_view name, bool value) { begin(name).add_bool(27, value); }
  // The text must be UTF-8.
  void addString(std::string_view name, std::string_view value) {
    begin(name).add_string(29, value.data(), value.size());
  }

 private:
  protozero::pbf_writer begin(std::string_view name) {
    protozero::pbf_writer attribute(message_, field_);
    attribute.add_string(1, name.data(), name.size());
    return attribute;
  }

  protozero::pbf_writer& message_;
  protozero::pbf_tag_type field_;
};

}  // namespace traceweld
