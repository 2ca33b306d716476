#pragma once

#include <memory>

#include "core/input/byte_source.h"
#include "core/model/device_trace.h"
#include "core/model/diagnostics.h"
#include "core/model/host_trace.h"
#include "core/model/string_pool.h"

namespace traceweld {

enum class ReadFor : bool { kAnalysis, kExport };

// Both readers name `trace.file` in their diagnostics, so set it first. They bear a file that is
// cut anywhere, so finishing one early reads a file's head.

// Schemas 1.0.1 to 1.1.1, known by the structure of each node.
std::unique_ptr<ChunkReader> makeHostReader(HostTrace& trace, StringPool& strings,
                                            Diagnostics& diagnostics, ReadFor purpose);

// Kineto's JSON from any vendor, and the bare array that PyTorch writes without Kineto.
std::unique_ptr<ChunkReader> makeKinetoReader(DeviceTrace& trace, StringPool& strings,
                                              Diagnostics& diagnostics);

}  // namespace traceweld
