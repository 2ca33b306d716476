#include "core/readers/host_node.h"

#include "core/readers/collective_fields.h"

namespace traceweld::host_node {
namespace {

static_assert(partOf(kOutputs, kStrides) < kFirstCollectiveField);

bool pickOperands(Field operands, json::Value value, FieldPicker& picker) {
  if (json::firstCharacter(value) != '{') return picker.array(partOf(operands, kValues), value);
  return json::forEachField(value, [&](std::string_view key, json::Value part) {
    if (key == "values") return picker.array(partOf(operands, kValues), part);
    if (key == "shapes") return picker.array(partOf(operands, kShapes), part);
    if (key == "types") return picker.array(partOf(operands, kTypes), part);
    if (key == "strides") return picker.array(partOf(operands, kStrides), part);
    return picker.ignore(part);
  });
}

// A member of a flat node, or an attribute of a nested one.
bool pickScalar(std::string_view key, json::Value value, FieldPicker& picker) {
  if (key == "rf_id") return picker.number(kRecordFunctionId, value);
  if (key == "fw_parent") return picker.number(kForwardParent, value);
  if (key == "seq_id") return picker.number(kSequence, value);
  if (key == "scope") return picker.number(kScope, value);
  if (key == "tid") return picker.number(kThread, value);
  if (key == "fw_tid") return picker.number(kForwardThread, value);
  if (key == "op_schema") return picker.anything(kOpSchema, value);
  // It has two or three values, so it may as well be part of the layout.
  if (key == "kernel_backend") return json::skip(value);
  return pickCollectiveField(key, value, picker);
}

// Its name decides what is picked, so that is part of the layout.
bool pickAttr(json::Value attr, FieldPicker& picker) {
  if (json::firstCharacter(attr) != '{') return json::skip(attr);
  simdjson::ondemand::object object;
  if (attr.get_object().get(object) != simdjson::SUCCESS) return false;
  std::string_view name;
  bool valueCameFirst = false;
  const auto visit = [&](std::string_view key, json::Value value) {
    if (key == "name") return json::readWord(value, name);
    if (key != "value") return json::skip(value);
    if (!name.empty()) return pickScalar(name, value, picker);
    valueCameFirst = true;
    return json::skip(value);
  };
  if (!json::forEachField(object, visit)) return false;
  if (!valueCameFirst || name.empty()) return true;
  return object.reset().error() == simdjson::SUCCESS && json::forEachField(object, visit);
}

bool pickAttrs(json::Value value, FieldPicker& picker) {
  if (json::firstCharacter(value) != '[') return picker.ignore(value);
  picker.markStart(kAttrsStart, value.raw_json_token());
  std::string_view text;
  const auto pickEach = [&](json::Value attrs) {
    return json::forEachItem(attrs, [&](json::Value attr) { return pickAttr(attr, picker); });
  };
  if (!json::capture(value, text, pickEach)) return false;
  picker.markEnd(kAttrsEnd, text);
  return true;
}

// PyTorch writes one number; some tools write a list.
bool pickParent(json::Value value, FieldPicker& picker) {
  if (json::firstCharacter(value) != '[') return picker.number(kParent, value);
  return json::forEachItem(value, [&](json::Value item) {
    return picker.has(kParent) ? picker.ignore(item) : picker.text(kParent, item);
  });
}

}  // namespace

bool pickFields(json::Value record, FieldPicker& picker) {
  return json::forEachField(record, [&](std::string_view key, json::Value value) {
    if (key == "id") return picker.number(kId, value);
    if (key == "name") return picker.text(kName, value);
    if (key == "ctrl_deps" || key == "parent") return pickParent(value, picker);
    if (key == "inputs") return pickOperands(kInputs, value, picker);
    if (key == "outputs") return pickOperands(kOutputs, value, picker);
    if (key == "attrs") return pickAttrs(value, picker);
    if (key == "input_shapes") return picker.array(partOf(kInputs, kShapes), value);
    if (key == "input_types") return picker.array(partOf(kInputs, kTypes), value);
    if (key == "output_shapes") return picker.array(partOf(kOutputs, kShapes), value);
    if (key == "output_types") return picker.array(partOf(kOutputs, kTypes), value);
    if (key == "nodes" && json::firstCharacter(value) == '[') return false;
    if (key == "inclusive_dur") return picker.anything(kDuration, value);
    return pickScalar(key, value, picker);
  });
}

}  // namespace traceweld::host_node
