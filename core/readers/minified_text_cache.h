#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/model/json_text.h"
#include "core/model/string_pool.h"

namespace traceweld {

// Interns JSON text minified. Shapes, types and attributes repeat, and finding a text is several
// times as fast as minifying it.
class MinifiedTextCache {
 public:
  explicit MinifiedTextCache(StringPool& pool) : pool_(pool) {}

  StringId intern(std::string_view json) {
    if (json.empty()) return {};
    if (cachedBytes_ > kMaxCachedBytes) {
      seen_ = {};
      minified_.clear();
      cachedBytes_ = 0;
    }
    const StringId seen = seen_.intern(json);
    if (seen.index() == minified_.size()) {
      cachedBytes_ += json.size();
      minified_.push_back(pool_.intern(minify(json)));
    }
    return minified_[seen.index()];
  }

 private:
  static constexpr std::size_t kMaxCachedBytes = std::size_t{2} * 1024 * 1024;

  std::string_view minify(std::string_view json) {
    scratch_.clear();
    appendMinified(scratch_, json);
    return scratch_;
  }

  StringPool& pool_;
  StringPool seen_;
  std::vector<StringId> minified_;
  std::size_t cachedBytes_ = 0;
  std::string scratch_;
};

}  // namespace traceweld
