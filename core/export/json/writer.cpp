#include "core/export/json/writer.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/analysis/collectives/collective.h"
#include "core/export/json/layout.h"
#include "core/export/text.h"
#include "core/model/json_text.h"
#include "core/model/text.h"

namespace traceweld {
namespace {

class LinkedJsonStream final : public ExportStream {
 public:
  LinkedJsonStream(std::shared_ptr<const RankTrace> trace, std::span<const std::string> patterns,
                   Diagnostics& diagnostics)
      : trace_(std::move(trace)),
        layout_(*trace_, diagnostics),
        collectives_(*trace_, patterns),
        quotedIds_(trace_->strings.size()) {}

  bool next(std::string& out) override {
    const std::size_t limit = out.size() + kPieceBytes;
    if (!std::exchange(begun_, true)) appendHeader(out);
    const Links& links = trace_->links;
    for (; hostAt_ < links.nodesById.size(); ++hostAt_) {
      if (out.size() >= limit) return true;
      appendHostNode(out, links.nodesById[hostAt_]);
    }
    for (; deviceAt_ < links.deviceOpsByStart.size(); ++deviceAt_) {
      if (out.size() >= limit) return true;
      appendDeviceNode(out, links.deviceOpsByStart[deviceAt_]);
    }
    out += "\n]}\n";
    return false;
  }

 private:
  // The converter needs all five members, and the numbers unsigned.
  void appendHeader(std::string& out) {
    const HostTrace& host = trace_->host;
    out += concat(R"({"schema":")", acceptedSchema(host.schema), R"(","pid":)",
                  unsignedOrZero(host.pid), R"(,"time":)");
    appendJsonString(out, host.time);
    out += concat(R"(,"start_ts":)", unsignedOrZero(host.startTs), R"(,"finish_ts":)",
                  unsignedOrZero(host.finishTs ? host.finishTs : host.startTs), R"(,"nodes":[)");
    if (!layout_.addedRoot) return;
    appendAddedNode(out, layout_.addedRoot, "process");
    appendAddedNode(out, layout_.addedThread, "thread");
  }

  void appendAddedNode(std::string& out, std::optional<std::uint64_t> id, std::string_view kind) {
    if (!id) return;
    const std::string name = concat("\"[pytorch|profiler|execution_trace|", kind, "]\"");
    beginNode(out, *id, name, layout_.rootId);
    out += R"(,"inputs":{"values":[],"shapes":[],"types":[]})"
           R"(,"outputs":{"values":[],"shapes":[],"types":[]},"attrs":[)"
           R"({"name":"rf_id","type":"uint64","value":0},)"
           R"({"name":"fw_parent","type":"uint64","value":0},)"
           R"({"name":"seq_id","type":"int64","value":-1},)"
           R"({"name":"scope","type":"uint64","value":7},)"
           R"({"name":"tid","type":"uint64","value":0},)"
           R"({"name":"fw_tid","type":"uint64","value":0},)"
           R"({"name":"op_schema","type":"string","value":""}]})";
  }

  void appendHostNode(std::string& out, NodeId node) {
    const std::uint64_t id = trace_->host.nodes.id[node];
    beginNode(out, id, quoted(trace_->host.nodes.name[node]), layout_.parentId(node));
    appendOperands(out, node);
    if (const OpId op = trace_->links.nodeOp[node]) {
      const Ops& ops = trace_->device.ops;
      appendTimes(out, ops.start[op], ops.duration[op], trace_->links.nodeExclusive[node]);
    }
    const std::vector<LinkedLayout::Edge>& edges = layout_.threadEdges;
    if (threadEdgeAt_ < edges.size() && edges[threadEdgeAt_].first == id) {
      out += R"(,"inter_thread_dep":)";
      append(out, edges[threadEdgeAt_++].second);
    }
    endNode(out, id);
    if (hostAt_ == 0 && !layout_.addedRoot) appendAddedNode(out, layout_.addedThread, "thread");
  }

  void appendDeviceNode(std::string& out, DeviceOpId op) {
    const NodeId launcher = trace_->links.launchingNode(op);
    if (!launcher) return;
    const DeviceOps& ops = trace_->device.deviceOps;
    beginNode(out, layout_.deviceId(op), quoted(ops.name[op]), trace_->host.nodes.id[launcher]);
    appendOperands(out, launcher);
    appendTimes(out, ops.start[op], ops.duration[op], ops.duration[op]);
    out += R"(,"cat":")";
    out += categoryName(ops.kind[op]);
    out += R"(","ph":"X","stream":)";
    append(out, trace_->device.streams[ops.stream[op]].number);
    if (const std::optional<Collective> collective = collectives_.find(op)) {
      const std::string& group = collectives_.groups()[collective->group].name;
      if (!group.empty()) appendJsonString(out += R"(,"pg_name":)", group);
    }
    endNode(out, layout_.deviceId(op));
  }

  void beginNode(std::string& out, std::uint64_t id, std::string_view quotedName,
                 std::uint64_t parent) {
    if (std::exchange(anyNode_, true)) out += ',';
    out += "\n{\"id\":";
    append(out, id);
    out += R"(,"name":)";
    out += quotedName;
    out += R"(,"ctrl_deps":)";
    append(out, parent);
  }

  // Nodes come in order of id, as the edges do.
  void endNode(std::string& out, std::uint64_t id) {
    const std::vector<LinkedLayout::Edge>& edges = layout_.syncEdges;
    const std::size_t first = syncEdgeAt_;
    for (; syncEdgeAt_ < edges.size() && edges[syncEdgeAt_].first == id; ++syncEdgeAt_) {
      out += syncEdgeAt_ == first ? R"(,"sync_dep":[)" : ",";
      append(out, edges[syncEdgeAt_].second);
    }
    if (syncEdgeAt_ > first) out += ']';
    out += '}';
  }

  void appendOperands(std::string& out, NodeId node) const {
    out += R"(,"inputs":{"values":)";
    appendValues(out, trace_->host.text.inputs[node]);
    out += R"(},"outputs":{"values":)";
    appendValues(out, trace_->host.text.outputs[node]);
    out += R"(},"attrs":)";
    trace_->host.appendAttrs(out, node);
  }

  void appendValues(std::string& out, const ValuesText& text) const {
    const StringPool& strings = trace_->host.text.strings;
    out += arrayText(strings, text.values);
    out += R"(,"shapes":)";
    out += arrayText(strings, text.shapes);
    out += R"(,"types":)";
    out += arrayText(strings, text.types);
    if (!text.strides) return;
    out += R"(,"strides":)";
    out += strings[text.strides];
  }

  static void appendTimes(std::string& out, Nanos start, Nanos inclusive, Nanos exclusive) {
    appendScaled(out += R"(,"ts":)", start, 3);
    appendScaled(out += R"(,"inclusive_dur":)", inclusive, 3);
    appendScaled(out += R"(,"exclusive_dur":)", exclusive, 3);
  }

  // Each distinct name is escaped once.
  std::string_view quoted(StringId name) {
    if (!name) return R"("")";
    StringId& known = quotedIds_[name];
    if (!known) {
      std::string text;
      appendJsonString(text, trace_->strings[name]);
      known = quotedNames_.store(text);
    }
    return quotedNames_[known];
  }

  std::shared_ptr<const RankTrace> trace_;
  LinkedLayout layout_;
  CollectiveFinder collectives_;
  Column<StringId, StringId> quotedIds_;
  StringPool quotedNames_;
  bool begun_ = false;
  bool anyNode_ = false;
  std::size_t hostAt_ = 0;
  std::size_t deviceAt_ = 0;
  std::size_t threadEdgeAt_ = 0;
  std::size_t syncEdgeAt_ = 0;
};

}  // namespace

std::unique_ptr<ExportStream> openLinkedJson(std::shared_ptr<const RankTrace> trace,
                                             std::span<const std::string> collectivePatterns,
                                             Diagnostics& diagnostics) {
  return std::make_unique<LinkedJsonStream>(std::move(trace), collectivePatterns, diagnostics);
}

}  // namespace traceweld
