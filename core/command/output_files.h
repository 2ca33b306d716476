#pragma once

#include <functional>
#include <string>

#include "core/command/platform.h"
#include "core/export/export.h"
#include "core/input/byte_source.h"

namespace traceweld {

using ContentWriter = std::function<void(ByteSink&)>;

// Writes PATH.partial and renames it, so that PATH is never half written. "-" is standard output;
// a device or pipe is written directly. Throws CommandError.
void writeOutput(FileSystem& files, const std::string& path, const ContentWriter& writeContent);

void copyStream(ExportStream& stream, ByteSink& sink);

}  // namespace traceweld
