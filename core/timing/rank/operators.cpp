// The operator and kernel tables.
#include "core/timing/rank/context.h"

namespace traceweld {
namespace {

constexpr std::uint32_t kNoRow = UINT32_MAX;

// Gathers each row's durations side by side in one array, and takes their quantiles.
template <class Row, class IdType>
void setQuantiles(std::vector<Row>& rows, Distribution Row::* distribution,
                  const std::vector<std::uint32_t>& rowOf, const Column<IdType, Nanos>& durations) {
  std::vector<std::size_t> next;
  std::size_t total = 0;
  for (const Row& row : rows) {
    next.push_back(total);
    total += static_cast<std::size_t>((row.*distribution).count);
  }
  std::vector<Nanos> gathered(total);
  for (const IdType id : durations.ids()) {
    if (rowOf[id.index()] != kNoRow) gathered[next[rowOf[id.index()]]++] = durations[id];
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto count = static_cast<std::size_t>((rows[i].*distribution).count);
    (rows[i].*distribution).setQuantiles(std::span(gathered).subspan(next[i] - count, count));
  }
}

// The device time that each operator launched, with that of the operators inside it.
std::vector<Nanos> inclusiveDeviceTimes(const RankTrace& trace) {
  const DeviceOps& deviceOps = trace.device.deviceOps;
  if (deviceOps.size() == 0) return {};
  std::vector<Nanos> times(trace.device.ops.size());
  for (const DeviceOpId id : deviceOps.ids()) {
    if (const OpId op = trace.links.launchingOp(id)) {
      addTime(times[op.index()], deviceOps.duration[id]);
    }
  }
  const std::vector<OpId>& order = trace.links.opsByStart;
  // NOLINTNEXTLINE(modernize-loop-convert): the core does without <ranges>.
  for (auto op = order.rbegin(); op != order.rend(); ++op) {
    if (const OpId parent = trace.links.opParent[*op]) {
      addTime(times[parent.index()], times[op->index()]);
    }
  }
  return times;
}

std::vector<OperatorCost> tabulateOperators(RankContext& context,
                                            const std::vector<Nanos>& inclusive, bool byShape) {
  const RankTrace& trace = context.trace;
  const Ops& ops = trace.device.ops;
  std::vector<OperatorCost> rows;
  KeyedRows keyed(rows);
  std::vector<std::uint32_t> rowOf(ops.size(), kNoRow);
  for (const OpId op : ops.ids()) {
    if (context.steps.isLeftOver(ops.start[op])) continue;
    const NameIndex shapes = byShape ? context.names.of(ops.inputShapes[op]) : 0;
    if (byShape && shapes == 0) continue;
    const NameIndex name = context.names.of(ops.name[op]);
    rowOf[op.index()] = keyed.placeOf(pairKey(shapes, name));
    OperatorCost& row = rows[rowOf[op.index()]];
    row.name = name;
    row.shapes = shapes;
    row.annotation = context.roleOf(op) != OpRole::kOperator;
    row.host.add(ops.duration[op], ops.start[op]);
    addTime(row.exclusive, trace.links.opExclusive[op]);
    if (context.isInSteps(ops.start[op]))
      addTime(row.exclusiveInSteps, trace.links.opExclusive[op]);
    if (!inclusive.empty()) addTime(row.deviceInclusive, inclusive[op.index()]);
  }
  if (rows.empty()) return rows;
  for (const Pause& pause : context.pauses) {
    const OpId op = pause.during;
    if (!op || rowOf[op.index()] == kNoRow || !context.isInSteps(ops.start[op])) continue;
    Nanos& time = rows[rowOf[op.index()]].exclusiveInSteps;
    time -= std::min(time, pause.excess());
  }
  for (const DeviceOpId id : trace.device.deviceOps.ids()) {
    const OpId op = trace.links.launchingOp(id);
    if (op && rowOf[op.index()] != kNoRow) {
      addTime(rows[rowOf[op.index()]].device, trace.device.deviceOps.duration[id]);
    }
  }
  setQuantiles(rows, &OperatorCost::host, rowOf, ops.duration);
  return rows;
}

}  // namespace

void summarizeOperators(RankContext& context) {
  const std::vector<Nanos> inclusive = inclusiveDeviceTimes(context.trace);
  context.summary.costs.operators = tabulateOperators(context, inclusive, false);
  context.summary.costs.operatorShapes = tabulateOperators(context, inclusive, true);
}

void summarizeKernels(RankContext& context) {
  const DeviceOps& deviceOps = context.trace.device.deviceOps;
  CostTables& costs = context.summary.costs;
  KeyedRows kernels(costs.kernels);
  KeyedRows launches(costs.launches);
  std::vector<std::uint32_t> rowOf(deviceOps.size());
  for (const DeviceOpId id : deviceOps.ids()) {
    const NameIndex name = context.names.of(deviceOps.name[id]);
    const WorkClass workClass = context.classOf(id);
    rowOf[id.index()] = kernels.placeOf(pairKey(static_cast<std::uint32_t>(workClass), name));
    KernelCost& kernel = costs.kernels[rowOf[id.index()]];
    kernel.name = name;
    kernel.workClass = workClass;
    kernel.device.add(deviceOps.duration[id], deviceOps.start[id]);
    if (context.steps.launchedEarlier[id.index()]) addTime(kernel.earlier, deviceOps.duration[id]);
    if (context.steps.stepOf(id) != kNoStep) addTime(kernel.inSteps, deviceOps.duration[id]);

    const OpId op = context.trace.links.launchingOp(id);
    if (!op) continue;
    const NameIndex operatorName = context.names.of(context.trace.device.ops.name[op]);
    LaunchCost& launch = launches[pairKey(operatorName, name)];
    launch.operatorName = operatorName;
    launch.kernelName = name;
    ++launch.count;
    addTime(launch.device, deviceOps.duration[id]);
  }
  setQuantiles(costs.kernels, &KernelCost::device, rowOf, deviceOps.duration);
}

}  // namespace traceweld
