#include "core/timing/rank_summary.h"

#include "core/timing/rank/context.h"

namespace traceweld {

void summarizeTime(RankContext& context, const Diagnostics& diagnostics) {
  summarizeDeviceTime(context);
  summarizeHostTime(context);
  summarizePhases(context);
  summarizeDeviceIdle(context);
  summarizeAccount(context, diagnostics);
  summarizePauses(context);
  summarizeLaunches(context);
  summarizeOperators(context);
  summarizeKernels(context);
  summarizeMemory(context);
  logCollectives(context);
  summarizeActivity(context);
}

void finishSummary(RankContext& context) {
  context.summary.costs.names = context.names.list();
  context.summary.costs.sort();
}

}  // namespace traceweld
