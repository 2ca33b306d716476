#pragma once

#include <cstdint>
#include <vector>

#include "core/model/device_trace.h"
#include "core/model/diagnostics.h"
#include "core/model/id_map.h"
#include "core/readers/kineto_event.h"
#include "core/readers/minified_text_cache.h"

namespace traceweld {

// Sorts events into the tables of a DeviceTrace.
class KinetoTables {
 public:
  KinetoTables(DeviceTrace& trace, StringPool& strings) : trace_(trace), strings_(strings) {}

  // The event's start is set.
  void addSlice(const KinetoEvent& event);
  void addMemoryEvent(const KinetoEvent& event);
  void nameThread(const KinetoEvent& event);
  // Settles what only the whole file can tell.
  void finish(Diagnostics& diagnostics);

 private:
  template <class IdType>
  IdType push(Slices<IdType>& table, const KinetoEvent& event, bool isWork);
  template <class IdType>
  IdType pushOnThread(ThreadSlices<IdType>& table, const KinetoEvent& event, bool isWork = true);
  void addOp(const KinetoEvent& event, OpKind kind);
  void addCall(const KinetoEvent& event);
  void addDeviceOp(const KinetoEvent& event, DeviceOpKind kind);
  void addMtiaEvent(const KinetoEvent& event);
  void addMarker(const KinetoEvent& event);
  void addSync(const KinetoEvent& event);
  CollectiveId addCollective(const KinetoEvent& event);
  ThreadId threadOf(const KinetoEvent& event);
  StreamId streamOf(const KinetoEvent& event);

  DeviceTrace& trace_;
  StringPool& strings_;
  MinifiedTextCache texts_{strings_};
  IdMap<ThreadId> threads_;
  IdMap<StringId> threadNames_;
  std::vector<std::uint64_t> threadKeys_;
  IdMap<StreamId> streams_;
  // Rows whose correlation column holds an External id, which counts only if all of them do.
  std::vector<CallId> callsWithoutCorrelation_;
  std::vector<DeviceOpId> deviceOpsWithoutCorrelation_;
  bool sawWork_ = false;
  std::uint64_t impossibleDurations_ = 0;
  StringId firstImpossible_;
};

}  // namespace traceweld
