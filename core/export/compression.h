#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/export/stream.h"

namespace traceweld {

std::unique_ptr<ExportStream> gzipped(std::unique_ptr<ExportStream> content);

struct ZipMember {
  std::string name;
  // Called once the member before is written and freed.
  std::function<std::unique_ptr<ExportStream>()> open;
};

// Written front to back, with no limit on sizes or on the number of members.
std::unique_ptr<ExportStream> zipped(std::vector<ZipMember> members);

}  // namespace traceweld
