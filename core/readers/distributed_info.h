#pragma once

#include <string_view>
#include <vector>

#include "core/model/collective_args.h"
#include "core/model/device_trace.h"
#include "core/model/string_pool.h"

// The rare, deeply structured values that tell of ranks and collectives. Each function takes one
// value's JSON text and reads what it can.
namespace traceweld {

// Kineto's "distributedInfo".
void readDistributedInfo(std::string_view json, DeviceTrace& trace);

// Kineto's "deviceProperties".
void readDeviceProperties(std::string_view json, DeviceTrace& trace);

// The input values of the host trace's "## process_group:init ##".
std::vector<ProcessGroup> readProcessGroupNode(std::string_view inputValues);

// The input and output values of a "record_param_comms" node.
CollectiveArgs readCommsNode(std::string_view inputValues, std::string_view outputValues,
                             StringPool& strings);

}  // namespace traceweld
