#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/model/string_pool.h"
#include "core/timing/keyed_rows.h"

namespace traceweld {

// A summary's names for the texts of a trace, without what differs between ranks or steps.
class TraceNames {
 public:
  explicit TraceNames(const StringPool& strings) : strings_(strings), indexes_(strings.size()) {}

  NameIndex of(StringId text) {
    if (!text) return 0;
    NameIndex& index = indexes_[text.index()];
    if (index == 0) index = addWithoutParticulars(strings_[text]);
    return index;
  }
  // For a name from another list.
  NameIndex add(std::string_view name) { return table_.add(name); }
  std::vector<std::string> list() const { return table_.list(); }

 private:
  NameIndex addWithoutParticulars(std::string_view name);

  const StringPool& strings_;
  NameTable table_;
  std::vector<NameIndex> indexes_;
};

}  // namespace traceweld
