#include "core/readers/host_node.h"

#include "core/readers/collective_fields.h"

namespace traceweld {
namespace {

[[gnu::always_inline]] inline bool readArray(json::Value value, std::string_view& out) {
  return json::firstCharacter(value) == '[' ? json::readJson(value, out) : json::skip(value);
}

bool readValues(json::Value value, HostNode::Values& out) {
  if (json::firstCharacter(value) == '[') return json::readJson(value, out.values);
  return json::forEachField(value, [&](std::string_view key, json::Value part) {
    if (key == "values") return readArray(part, out.values);
    if (key == "shapes") return readArray(part, out.shapes);
    if (key == "types") return readArray(part, out.types);
    if (key == "strides") return readArray(part, out.strides);
    return json::skip(part);
  });
}

// A field of a flat node, or an attribute of a nested one.
bool readScalar(std::string_view key, json::Value value, HostNode& node, StringPool& strings) {
  const auto token = [&] {
    const char first = json::firstCharacter(value);
    return first == '[' || first == '{' ? std::string_view() : value.raw_json_token();
  };
  if (key == "rf_id") {
    node.recordFunctionToken = token();
    return json::readUnsigned(value, node.recordFunctionId);
  }
  if (key == "fw_parent") {
    node.forwardParentToken = token();
    return json::readUnsigned(value, node.forwardParent);
  }
  if (key == "seq_id") {
    node.sequenceToken = token();
    return json::readInteger(value, node.sequence);
  }
  if (key == "scope") return json::readUnsigned(value, node.scope);
  if (key == "tid") return json::readUnsigned(value, node.thread);
  if (key == "fw_tid") return json::readUnsigned(value, node.forwardThread);
  if (key == "op_schema") return json::readJson(value, node.opSchemaJson);
  if (key == "kernel_backend" || key == "kernel_file" || key == "tensor_range") {
    return json::skip(value);
  }
  return readCollectiveField(key, value, node.collective, strings);
}

bool readAttr(json::Value attr, HostNode& node, StringPool& strings) {
  if (json::firstCharacter(attr) != '{') return json::skip(attr);
  simdjson::ondemand::object object;
  if (attr.get_object().get(object) != simdjson::SUCCESS) return false;
  std::string_view name;
  bool valueCameFirst = false;
  const auto visit = [&](std::string_view key, json::Value value) {
    if (key == "name") return json::readWord(value, name);
    if (key != "value") return json::skip(value);
    if (!name.empty()) return readScalar(name, value, node, strings);
    valueCameFirst = true;
    return json::skip(value);
  };
  if (!json::forEachField(object, visit)) return false;
  if (!valueCameFirst || name.empty()) return true;
  return object.reset().error() == simdjson::SUCCESS && json::forEachField(object, visit);
}

bool readAttrs(json::Value value, HostNode& node, StringPool& strings, AttrsCache& cache) {
  if (json::firstCharacter(value) != '[') return json::skip(value);
  simdjson::ondemand::array attrs;
  if (value.get_array().get(attrs) != simdjson::SUCCESS ||
      attrs.raw_json().get(node.attrs) != simdjson::SUCCESS) {
    return false;
  }
  node.attrs = trim(node.attrs);
  if (cache.recognise(node)) return true;
  if (attrs.reset().error() != simdjson::SUCCESS) return false;
  for (auto attr : attrs) {
    if (attr.error() != simdjson::SUCCESS || !readAttr(attr.value_unsafe(), node, strings))
      return false;
  }
  cache.learn(node);
  return true;
}

// PyTorch writes one number; some tools write a list.
bool readParent(json::Value value, HostNode& node) {
  if (json::firstCharacter(value) != '[') return json::readUnsigned(value, node.parentId);
  return json::forEachItem(value, [&](json::Value item) {
    return node.parentId ? json::skip(item) : json::readUnsigned(item, node.parentId);
  });
}

}  // namespace

// Inlined as one function, the parser's position stays in registers.
[[gnu::flatten]] bool parseHostNode(json::Value record, HostNode& node, StringPool& strings,
                                    AttrsCache& cache) {
  return json::forEachField(record, [&](std::string_view key, json::Value value) {
    if (key == "id") return json::readUnsigned(value, node.id);
    if (key == "name") return json::readText(value, node.name);
    if (key == "ctrl_deps" || key == "parent") return readParent(value, node);
    if (key == "inputs") return readValues(value, node.inputs);
    if (key == "outputs") return readValues(value, node.outputs);
    if (key == "attrs") return readAttrs(value, node, strings, cache);
    if (key == "input_shapes") return readArray(value, node.inputs.shapes);
    if (key == "input_types") return readArray(value, node.inputs.types);
    if (key == "output_shapes") return readArray(value, node.outputs.shapes);
    if (key == "output_types") return readArray(value, node.outputs.types);
    if (key == "nodes" && json::firstCharacter(value) == '[') return false;
    if (key == "inclusive_dur") node.timed = true;
    return readScalar(key, value, node, strings);
  });
}

}  // namespace traceweld
