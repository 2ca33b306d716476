#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "core/input/json_stream.h"
#include "core/readers/distributed_info.h"
#include "core/readers/host_node.h"
#include "core/readers/minified_text_cache.h"
#include "core/readers/restarts.h"
#include "core/readers/trace_readers.h"

namespace traceweld {
namespace {

// A GPU job has its tensors in nearly every node, so not all need be searched.
constexpr std::size_t kGpuSampling = 7;

// Copies the node's attrs with marks in the place of the numbers that differ from node to node.
void markAttrs(const HostNode& node, std::string& pattern) {
  std::array<std::pair<std::string_view, char>, 3> marks{
      {{node.recordFunctionToken, HostText::kRecordFunctionMark},
       {node.forwardParentToken, HostText::kForwardParentMark},
       {node.sequenceToken, HostText::kSequenceMark}}};
  const std::less<> before;
  std::sort(marks.begin(), marks.end(),
            [&](const auto& a, const auto& b) { return before(a.first.data(), b.first.data()); });
  const char* copied = node.attrs.data();
  const char* const end = copied + node.attrs.size();
  for (const auto& [token, mark] : marks) {
    if (token.empty() || before(token.data(), copied) || !before(token.data(), end)) continue;
    pattern.append(copied, static_cast<std::size_t>(token.data() - copied));
    pattern += mark;
    copied = token.data() + token.size();
  }
  pattern.append(copied, static_cast<std::size_t>(end - copied));
}

void attrsOfFlatNode(const HostNode& node, std::string& pattern) {
  const auto add = [&](std::string_view name, std::string_view type, const auto& value) {
    pattern += pattern.empty() ? R"([{"name":")" : R"(},{"name":")";
    pattern.append(name).append(R"(","type":")").append(type).append(R"(","value":)");
    append(pattern, value);
  };
  add("rf_id", "uint64", HostText::kRecordFunctionMark);
  add("fw_parent", "uint64", HostText::kForwardParentMark);
  add("seq_id", "int64", HostText::kSequenceMark);
  add("scope", "uint64", node.scope.value_or(0));
  add("tid", "uint64", node.thread.value_or(0));
  add("fw_tid", "uint64", node.forwardThread.value_or(0));
  add("op_schema", "string", node.opSchemaJson.starts_with('"') ? node.opSchemaJson : R"("")");
  pattern += "}]";
}

class HostReader final : public JsonHandler {
 public:
  HostReader(HostTrace& trace, StringPool& strings, Diagnostics& diagnostics, ReadFor purpose)
      : trace_(trace), strings_(strings), diagnostics_(diagnostics), purpose_(purpose) {}

  bool isRecordArray(std::string_view key) const override { return key == "nodes"; }

  bool looksLikeRecord(std::string_view minified) const override {
    return contains(minified, "\"id\":") &&
           (contains(minified, "\"ctrl_deps\":") || contains(minified, "\"parent\":"));
  }

  bool onRecord(json::Value record) override {
    HostNode node;
    if (!parseHostNode(record, node, strings_, attrs_) || !node.id) return false;
    restarts_.beforeRecord(*node.id, [&] { texts_.emplace(trace_.text.strings); });
    add(node);
    if (purpose_ == ReadFor::kExport) addText(node);
    return true;
  }

  bool onMember(std::string_view key, json::Value value) override {
    if (key == "pid") return json::readInteger(value, trace_.pid);
    if (key == "start_ts") return json::readInteger(value, trace_.startTs);
    if (key == "finish_ts") return json::readInteger(value, trace_.finishTs);
    std::string_view text;
    if (!json::readText(value, text)) return false;
    if (key == "schema") trace_.schema = text;
    if (key == "time") trace_.time = text;
    return true;
  }

  void onRestart() override { restarts_.noteHeader(); }

  void onEnd(bool truncated) override {
    restarts_.keepLongest(diagnostics_);
    trace_.truncated = truncated;
  }

 private:
  void add(HostNode& node) {
    HostNodes& nodes = trace_.nodes;
    nodes.id.push(*node.id);
    nodes.parentId.push(node.parentId.value_or(0));
    nodes.name.push(strings_.intern(node.name));
    nodes.recordFunctionId.push(node.recordFunctionId.value_or(0));
    nodes.sequence.push(node.sequence.value_or(-1));
    nodes.thread.push(static_cast<std::uint32_t>(node.thread.value_or(0)));
    nodes.shapeHash.push(shapeHash(node.inputs.shapes));
    nodes.collective.push(addCollective(node));
    if (node.name == kProcessGroupNodeName && trace_.groups.empty()) {
      trace_.groups = readProcessGroupNode(node.inputs.values);
    }
    if (!trace_.usesGpu && nodes.size() % kGpuSampling == 0) {
      trace_.usesGpu = contains(node.inputs.values, "\"cuda:");
    }
    trace_.alreadyLinked = trace_.alreadyLinked || node.timed;
  }

  CollectiveId addCollective(HostNode& node) {
    if (node.name == "record_param_comms") {
      if (!node.collective) node.collective.emplace();
      node.collective->fillGapsFrom(
          readCommsNode(node.inputs.values, node.outputs.values, strings_));
    }
    if (!node.collective || !node.collective->name) return {};
    return trace_.collectives.push(*node.collective);
  }

  void addText(const HostNode& node) {
    HostText& text = trace_.text;
    text.inputs.push(keep(node.inputs));
    text.outputs.push(keep(node.outputs));
    text.forwardParent.push(node.forwardParent.value_or(0));
    pattern_.clear();
    if (node.attrs.starts_with('[')) {
      markAttrs(node, pattern_);
    } else {
      attrsOfFlatNode(node, pattern_);
    }
    text.attrsPattern.push(texts_->intern(pattern_));
  }

  ValuesText keep(const HostNode::Values& parts) {
    const auto internArray = [&](std::string_view json) {
      return texts_->intern(json.empty() ? "[]" : json);
    };
    // Values hold tensor ids, so only the shortest repeat.
    const bool repeats = parts.values.size() <= 4;
    return {.values = repeats ? internArray(parts.values) : texts_->store(parts.values),
            .shapes = internArray(parts.shapes),
            .types = internArray(parts.types),
            .strides = texts_->intern(parts.strides)};
  }

  HostTrace& trace_;
  StringPool& strings_;
  Diagnostics& diagnostics_;
  ReadFor purpose_;
  Restarts<HostTrace> restarts_{trace_};
  std::optional<MinifiedTextCache> texts_{std::in_place, trace_.text.strings};
  std::string pattern_;
  AttrsCache attrs_;
};

}  // namespace

std::unique_ptr<ChunkReader> makeHostReader(HostTrace& trace, StringPool& strings,
                                            Diagnostics& diagnostics, ReadFor purpose) {
  return makeJsonStream(std::make_unique<HostReader>(trace, strings, diagnostics, purpose),
                        trace.file, diagnostics);
}

}  // namespace traceweld
