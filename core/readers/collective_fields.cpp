#include "core/readers/collective_fields.h"

#include <algorithm>
#include <array>
#include <optional>

namespace traceweld {
namespace {

using Args = CollectiveArgs;

struct Argument {
  std::array<std::string_view, 3> keys;  // Kineto's spelling, then the host trace's
  StringId Args::* text = nullptr;
  std::optional<std::int64_t> Args::* number = nullptr;
};

// In the order of their fields. Neither pointer is set for the one that is unsigned.
constexpr auto kArguments = std::to_array<Argument>({
    {{"Collective name", "collective_name"}, &Args::name},
    {{"dtype"}, &Args::dataType},
    {{"Process Group Name", "Process Group ID", "pg_name"}, &Args::groupName},
    {{"Process Group Description", "pg_desc"}, &Args::groupDescription},
    {{"Process Group Ranks"}, &Args::groupRanks},
    {{"In split size", "in_split_size"}, &Args::inSplits},
    {{"Out split size", "out_split_size"}, &Args::outSplits},
    {{"Group size", "pg_size"}, nullptr, &Args::groupSize},
    {{"In msg nelems", "in_msg_nelems"}, nullptr, &Args::inElements},
    {{"Out msg nelems", "out_msg_nelems"}, nullptr, &Args::outElements},
    {{"Global rank start", "global_rank_start"}, nullptr, &Args::rankStart},
    {{"Global rank stride", "global_rank_stride"}, nullptr, &Args::rankStride},
    {{"Rank"}, nullptr, &Args::groupRank},
    {{"Src Rank"}, nullptr, &Args::sourceRank},
    {{"Dst Rank"}, nullptr, &Args::destinationRank},
    {{"Seq"}, nullptr, &Args::sequence},
    {{"Comms Id"}},
});
static_assert(kFirstCollectiveField + kArguments.size() <= Blank::kUnused);

}  // namespace

bool pickCollectiveField(std::string_view key, json::Value value, FieldPicker& picker) {
  Field field = kFirstCollectiveField;
  for (const Argument& argument : kArguments) {
    const auto& keys = argument.keys;
    if (!key.empty() && std::find(keys.begin(), keys.end(), key) != keys.end()) {
      return argument.text != nullptr ? picker.anything(field, value) : picker.number(field, value);
    }
    ++field;
  }
  return picker.ignore(value);
}

CollectiveArgs readCollective(const RecordFields& fields, StringPool& strings) {
  CollectiveArgs args;
  Field field = kFirstCollectiveField;
  for (const Argument& argument : kArguments) {
    if (argument.text != nullptr) {
      const std::string_view json = fields.json(field);
      args.*argument.text = strings.intern(json.starts_with('[') ? json : fields.text(field));
    } else if (argument.number != nullptr) {
      args.*argument.number = fields.integer(field);
    } else {
      args.commsId = fields.unsignedInteger(field);
    }
    ++field;
  }
  return args;
}

}  // namespace traceweld
