#include "core/model/rank_trace.h"

namespace traceweld {
namespace {

void merge(std::optional<CollectiveArgs>& into, const CollectiveArgs& more) {
  if (into) {
    into->fillGapsFrom(more);
  } else {
    into = more;
  }
}

}  // namespace

std::optional<CollectiveArgs> RankTrace::collectiveArgs(OpId op) const {
  std::optional<CollectiveArgs> args;
  if (const CollectiveId own = device.ops.collective[op]) args = device.collectives[own];
  const NodeId node = links.opNode[op];
  if (node && host.nodes.collective[node]) {
    merge(args, host.collectives[host.nodes.collective[node]]);
  }
  return args;
}

std::optional<CollectiveArgs> RankTrace::collectiveArgs(DeviceOpId deviceOp) const {
  std::optional<CollectiveArgs> args;
  if (const CollectiveId own = device.deviceOps.collective[deviceOp]) {
    args = device.collectives[own];
  }
  if (const OpId op = links.launchingOp(deviceOp)) {
    if (const std::optional<CollectiveArgs> inherited = collectiveArgs(op)) merge(args, *inherited);
  }
  return args;
}

}  // namespace traceweld
