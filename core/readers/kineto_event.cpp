#include "core/readers/kineto_event.h"

#include "core/readers/collective_fields.h"

namespace traceweld {
namespace {

bool readLabel(json::Value value, KinetoEvent::Label& label) {
  if (json::firstCharacter(value) != '"') return json::readInteger(value, label.number);
  if (!json::readText(value, label.text)) return false;
  label.number = parseInteger<std::int64_t>(label.text);
  return true;
}

// Those that most events have and nothing needs, so that they are not looked up any further.
bool isUnused(std::string_view key) {
  return key == "Ev Idx" || key == "Concrete Inputs" || key == "Input Strides" ||
         key == "Python id" || key == "Python parent id" || key == "cbid" || key == "cid" ||
         key == "queued" || key == "context" || key == "grid" || key == "block" ||
         key == "registers per thread" || key == "shared memory" || key == "blocks per SM" ||
         key == "warps per SM" || key == "est. achieved occupancy %";
}

bool readArg(std::string_view key, json::Value value, KinetoEvent::Args& args,
             StringPool& strings) {
  if (key == "External id") return json::readUnsigned(value, args.externalId);
  if (key == "Record function id") return json::readUnsigned(value, args.recordFunctionId);
  if (key == "correlation") return json::readUnsigned(value, args.correlation);
  if (key == "Sequence number") return json::readInteger(value, args.sequence);
  if (key == "Fwd thread id") return json::readUnsigned(value, args.forwardThread);
  if (key == "Input Dims") return json::readJson(value, args.inputShapes);
  if (key == "Input type") return json::readJson(value, args.inputTypes);
  if (key == "device") return json::readInteger(value, args.device);
  if (key == "stream") return json::readInteger(value, args.stream);
  if (isUnused(key)) return json::skip(value);

  if (key == "bytes" || key == "Bytes" || key == "size")
    return json::readInteger(value, args.bytes);
  if (key == "Total Allocated") return json::readInteger(value, args.totalAllocated);
  if (key == "Total Reserved") return json::readInteger(value, args.totalReserved);
  if (key == "Device Type") return json::readInteger(value, args.deviceType);
  if (key == "Device Id") return json::readInteger(value, args.device);
  if (key == "external id") return json::readUnsigned(value, args.externalId);
  if (key == "Input dims") return json::readJson(value, args.inputShapes);
  if (key == "name") return json::readText(value, args.name);
  if (key == "wait_on_stream") return json::readInteger(value, args.waitsOnStream);
  if (key == "wait_on_cuda_event_record_corr_id") {
    return json::readUnsigned(value, args.eventCorrelation);
  }
  return readCollectiveField(key, value, args.collective, strings);
}

}  // namespace

Category categoryOf(std::string_view cat) {
  // A PyTorch built without Kineto writes no category.
  if (cat == "cpu_op" || cat == "Operator" || cat.empty()) return Category::kOperator;
  if (cat == "python_function") return Category::kPythonFrame;
  if (cat == "kernel" || cat == "Kernel") return Category::kKernel;
  if (cat.ends_with("_runtime") || cat.ends_with("_driver") || cat == "Runtime" ||
      cat == "hpu_op") {
    return Category::kCall;
  }
  if (cat == "user_annotation") return Category::kAnnotation;
  if (cat == "gpu_memcpy" || cat == "Memcpy") return Category::kCopy;
  if (cat == "gpu_memset" || cat == "Memset") return Category::kMemset;
  if (cat == "mtia_ccp_events") return Category::kMtiaEvent;
  if (cat == "cuda_sync") return Category::kSync;
  return cat == "Trace" ? Category::kWholeTrace : Category::kOther;
}

// Inlined as one function, the parser's position stays in registers.
[[gnu::flatten]] bool parseKinetoEvent(json::Value record, KinetoEvent& event,
                                       StringPool& strings) {
  return json::forEachField(record, [&](std::string_view key, json::Value value) {
    if (key == "ph") return json::readWord(value, event.phase);
    if (key == "cat") return json::readWord(value, event.category);
    if (key == "name") return json::readText(value, event.name);
    if (key == "pid") return readLabel(value, event.pid);
    if (key == "tid") return readLabel(value, event.tid);
    if (key == "ts") return json::readMicros(value, event.start);
    if (key == "dur") return json::readMicros(value, event.duration);
    if (key == "args") {
      return json::forEachField(value, [&](std::string_view name, json::Value arg) {
        return readArg(name, arg, event.args, strings);
      });
    }
    if (key == "traceEvents" && json::firstCharacter(value) == '[') return false;
    return json::skip(value);
  });
}

}  // namespace traceweld
