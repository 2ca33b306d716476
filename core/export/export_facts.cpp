#include "core/export/export_facts.h"

#include "core/export/et/groups.h"

namespace traceweld {

ExportFacts gatherExportFacts(const RankTrace& trace) {
  ExportFacts facts{.hostNodes = trace.host.nodes.size(),
                    .operators = trace.device.ops.size(),
                    .calls = trace.device.calls.size(),
                    .deviceOps = trace.device.deviceOps.size(),
                    .frames = trace.device.frames.size(),
                    .markers = trace.device.markers.size(),
                    .memoryEvents = trace.device.memory.size(),
                    .groups = groupsOf(trace)};
  for (const StringId text : IdRange<StringId>(trace.strings.size())) {
    facts.textBytes += trace.strings[text].size();
  }
  return facts;
}

}  // namespace traceweld
