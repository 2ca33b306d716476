#include "tests/export/samples.h"

#include <algorithm>
#include <protozero/pbf_reader.hpp>
#include <stdexcept>

#include "core/model/text.h"

namespace traceweld::testing {
namespace {

std::string hostNode(int id, std::string_view name, int parent, int recordFunction, int thread) {
  return concat(
      R"({"id":)", id, R"(,"name":")", name, R"(","ctrl_deps":)", parent,
      R"j(,"inputs":{"values":[[9,9,0,6,4,"cpu"]],"shapes":[[2,3]],"types":["Tensor(float)"]})j"
      R"(,"outputs":{"values":[],"shapes":[],"types":[]},"attrs":[)"
      R"({"name":"rf_id","type":"uint64","value":)",
      recordFunction, R"(},{"name":"tid","type":"uint64","value":)", thread,
      R"(},{"name":"op_schema","type":"string","value":"a \"b\""}]})");
}

std::string slice(std::string_view category, std::string_view name, int pid, int tid, int start,
                  int duration, std::string_view args) {
  return concat(R"({"ph":"X","cat":")", category, R"(","name":")", name, R"(","pid":)", pid,
                R"(,"tid":)", tid, R"(,"ts":)", start, R"(,"dur":)", duration, R"(,"args":{)", args,
                "}}");
}

void readAttribute(protozero::pbf_reader message, DecodedNode& node) {
  std::string name;
  while (message.next()) {
    if (message.tag() == 1) {
      name = message.get_string();
    } else if (message.tag() == 29) {
      node.attributes[name] = message.get_string();
    } else if (message.wire_type() == protozero::pbf_wire_type::varint) {
      node.attributes[name] = concat(message.get_int64());
    } else {
      message.skip();
    }
  }
}

DecodedNode readNode(protozero::pbf_reader message) {
  DecodedNode node;
  while (message.next()) {
    switch (message.tag()) {
      case 1:
        node.id = message.get_uint64();
        break;
      case 2:
        node.name = message.get_string();
        break;
      case 3:
        node.type = message.get_enum();
        break;
      case 4:
      case 5:
        for (const std::uint64_t id : message.get_packed_uint64()) node.dependencies.push_back(id);
        break;
      case 6:
        node.start = message.get_int64();
        break;
      case 7:
        node.duration = message.get_int64();
        break;
      case 10:
        readAttribute(message.get_message(), node);
        break;
      default:
        message.skip();
    }
  }
  return node;
}

}  // namespace

std::string drain(ExportStream& stream) {
  std::string bytes;
  while (stream.next(bytes)) {
  }
  return bytes;
}

SampleRank& SampleRank::op(int id, std::string_view name, int parent, int start, int duration,
                           std::string_view args) {
  const int thread = threadOf_[id] = threadOf_.at(parent);
  nodes_ = concat(hostNode(id, name, parent, id, thread), nodes_.empty() ? "" : ",", nodes_);
  return event(slice("cpu_op", name, 100, 99 + thread, start, duration,
                     concat(R"("Record function id":)", id, args)));
}

SampleRank& SampleRank::kernel(std::string_view name, int launch, int stream, int start,
                               int duration, std::string_view args) {
  call("cudaLaunchKernel", launch, 1);
  return event(
      slice("kernel", name, 0, stream, start, duration,
            concat(R"("device":0,"stream":)", stream, R"(,"correlation":)", correlation_, args)));
}

SampleRank& SampleRank::call(std::string_view name, int start, int duration) {
  return event(slice("cuda_runtime", name, 100, 100, start, duration,
                     concat(R"("correlation":)", ++correlation_)));
}

SampleRank& SampleRank::event(std::string_view json) {
  events_ += concat(events_.empty() ? "" : ",", json);
  return *this;
}

std::string SampleRank::hostJson(bool withRoots) const {
  const std::string prefix = "[pytorch|profiler|execution_trace|";
  const std::string roots = concat(',', hostNode(kMainThread, prefix + "thread]", 1, 0, 1), ',',
                                   hostNode(kSecondThread, prefix + "thread]", 1, 0, 2), ',',
                                   hostNode(1, prefix + "process]", 1, 0, 0));
  return concat(R"({"schema":"1.0.4-chakra.0.0.4","pid":100,"time":"2024-01-02 03:04:05",)"
                R"("start_ts":5,"nodes":[)",
                nodes_, withRoots ? roots : "", "]}");
}

std::string SampleRank::deviceJson(int rank) const {
  return concat(R"({"distributedInfo":{"rank":)", rank, R"(,"world_size":4},"traceEvents":[)",
                events_, "]}");
}

std::string exportRank(const LinkedRank& rank, ExportFormat format, Diagnostics& diagnostics) {
  ExportPlan plan{.options = {.format = format}};
  plan.files.push_back(
      {.ranks = {{.rank = rank.trace->device.rank, .perfetto = {.pid = 100}}}, .knownGroups = {7}});
  return drain(*openExport(plan, [&](const TracePair&) { return rank.trace; }, diagnostics));
}

DecodedEt::DecodedEt(std::string_view bytes) {
  const char* at = bytes.data();
  const char* end = at + bytes.size();
  for (bool isMetadata = true; at < end; isMetadata = false) {
    const std::size_t size = protozero::decode_varint(&at, end);
    if (!isMetadata) nodes.push_back(readNode({at, size}));
    at += size;
  }
}

const DecodedNode& DecodedEt::named(std::string_view name) const {
  const auto node = std::find_if(nodes.begin(), nodes.end(),
                                 [&](const DecodedNode& each) { return each.name == name; });
  if (node == nodes.end()) throw std::runtime_error(concat("no node is named ", name));
  return *node;
}

std::map<std::uint64_t, std::int64_t> DecodedEt::schedule() const {
  std::map<std::uint64_t, std::int64_t> ends;
  for (const DecodedNode& node : nodes) {
    std::int64_t start = 0;
    for (const std::uint64_t id : node.dependencies) start = std::max(start, ends.at(id));
    if (!ends.emplace(node.id, start + node.duration).second) {
      throw std::runtime_error(concat("two nodes have id ", node.id));
    }
  }
  return ends;
}

std::int64_t DecodedEt::scheduledLength() const {
  std::int64_t length = 0;
  for (const auto& [id, end] : schedule()) length = std::max(length, end);
  return length;
}

}  // namespace traceweld::testing
