#pragma once

#include <vector>

#include "core/model/rank_trace.h"

namespace traceweld {

// Kineto rewrites some names and the host trace does not. This gives each host name as the
// Kineto trace spells it.
class OperatorNames {
 public:
  // Also restores a host name such as C:\new, whose raw backslash was read as an escape.
  explicit OperatorNames(RankTrace& trace);

  // None if no Kineto operator has the name.
  StringId inKineto(StringId hostName) const {
    return hostName ? kinetoName_[hostName.index()] : StringId();
  }

  bool agree(StringId hostName, StringId kinetoName) const {
    return hostName == kinetoName || (kinetoName && inKineto(hostName) == kinetoName);
  }

 private:
  std::vector<StringId> kinetoName_;
};

}  // namespace traceweld
