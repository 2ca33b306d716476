#include "core/input/json_stream.h"
#include "core/model/hash.h"
#include "core/readers/distributed_info.h"
#include "core/readers/kineto_event.h"
#include "core/readers/kineto_tables.h"
#include "core/readers/restarts.h"
#include "core/readers/trace_readers.h"

namespace traceweld {
namespace {

bool isTime(std::optional<Nanos> time) { return time && *time >= -kMaxTime && *time <= kMaxTime; }

class KinetoReader final : public JsonHandler {
 public:
  KinetoReader(DeviceTrace& trace, StringPool& strings, Diagnostics& diagnostics)
      : trace_(trace), strings_(strings), diagnostics_(diagnostics) {}

  bool isRecordArray(std::string_view key) const override { return key == "traceEvents"; }

  // Flows are passed over: they only repeat what correlations and sequence numbers say.
  bool onRecord(json::Value record) override {
    KinetoEvent event;
    if (!parseKinetoEvent(record, event, strings_)) return false;
    if (event.phase == "X") return addSlice(event);
    if (event.name == "[memory]") {
      if (!isTime(event.start)) return false;
      tables_->addMemoryEvent(event);
    } else if (event.phase == "M" && event.name == "thread_name") {
      tables_->nameThread(event);
    }
    // Old versions of PyTorch end the list with an empty object.
    return !event.phase.empty() || (!event.start && event.name.empty());
  }

  bool onMember(std::string_view key, json::Value value) override {
    if (key == "baseTimeNanoseconds") {
      std::optional<Nanos> base;
      if (!json::readInteger(value, base)) return false;
      if (isTime(base)) trace_.baseTime = base;
      return true;
    }
    std::string_view text;
    if (!(key == "host_name" ? json::readText(value, text) : json::readJson(value, text))) {
      return false;
    }
    if (key == "host_name") trace_.hostName = text;
    if (key == "distributedInfo") readDistributedInfo(text, trace_);
    if (key == "deviceProperties") readDeviceProperties(text, trace_);
    return true;
  }

  void onRestart() override { restarts_.noteHeader(); }

  void onEnd(bool truncated) override {
    tables_->finish(diagnostics_);
    restarts_.keepLongest(diagnostics_);
    trace_.truncated = truncated;
  }

 private:
  bool addSlice(const KinetoEvent& event) {
    if (!isTime(event.start)) return false;
    const std::uint64_t key = mixHash(event.name.size(), static_cast<std::uint64_t>(*event.start));
    restarts_.beforeRecord(key, [&] {
      tables_->finish(diagnostics_);
      tables_.emplace(trace_, strings_);
    });
    tables_->addSlice(event);
    return true;
  }

  DeviceTrace& trace_;
  StringPool& strings_;
  Diagnostics& diagnostics_;
  Restarts<DeviceTrace> restarts_{trace_};
  std::optional<KinetoTables> tables_{std::in_place, trace_, strings_};
};

}  // namespace

std::unique_ptr<ChunkReader> makeKinetoReader(DeviceTrace& trace, StringPool& strings,
                                              Diagnostics& diagnostics) {
  return makeJsonStream(std::make_unique<KinetoReader>(trace, strings, diagnostics), trace.file,
                        diagnostics);
}

}  // namespace traceweld
