#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/string_pool.h"

namespace traceweld {

struct HostNode;

// A node's attrs are over half of a host trace, and but for three numbers they repeat. Comparing
// them with attrs that were parsed before is several times as fast as parsing them. The layout is
// learnt from the file, and any other text is simply not recognised.
class AttrsCache {
 public:
  // Fills in what `node.attrs` says. False, with the node untouched, for text that is new.
  bool recognise(HostNode& node) const;
  // The node's attrs were parsed and found valid.
  void learn(const HostNode& node);

 private:
  // What stands before each of the three numbers. What follows the last is the tail.
  struct Layout {
    std::array<std::string, 3> leads;
    bool operator==(const Layout&) const = default;
  };

  Layout layout_;
  StringPool tails_;
  std::vector<std::optional<std::uint64_t>> threads_;  // by tail
  std::size_t bytes_ = 0;
};

}  // namespace traceweld
