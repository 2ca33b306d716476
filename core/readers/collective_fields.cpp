#include "core/readers/collective_fields.h"

#include <array>

namespace traceweld {
namespace {

using Args = CollectiveArgs;

struct Field {
  std::string_view key;
  StringId Args::* text = nullptr;
  std::optional<std::int64_t> Args::* number = nullptr;
};

// Kineto's spelling, then the host trace's. Neither pointer is set for the one unsigned field.
constexpr auto kFields = std::to_array<Field>({
    {"Collective name", &Args::name},
    {"collective_name", &Args::name},
    {"dtype", &Args::dataType},
    {"Process Group Name", &Args::groupName},
    {"Process Group ID", &Args::groupName},
    {"pg_name", &Args::groupName},
    {"Process Group Description", &Args::groupDescription},
    {"pg_desc", &Args::groupDescription},
    {"Process Group Ranks", &Args::groupRanks},
    {"In split size", &Args::inSplits},
    {"in_split_size", &Args::inSplits},
    {"Out split size", &Args::outSplits},
    {"out_split_size", &Args::outSplits},
    {"Group size", nullptr, &Args::groupSize},
    {"pg_size", nullptr, &Args::groupSize},
    {"In msg nelems", nullptr, &Args::inElements},
    {"in_msg_nelems", nullptr, &Args::inElements},
    {"Out msg nelems", nullptr, &Args::outElements},
    {"out_msg_nelems", nullptr, &Args::outElements},
    {"Global rank start", nullptr, &Args::rankStart},
    {"global_rank_start", nullptr, &Args::rankStart},
    {"Global rank stride", nullptr, &Args::rankStride},
    {"global_rank_stride", nullptr, &Args::rankStride},
    {"Rank", nullptr, &Args::groupRank},
    {"Src Rank", nullptr, &Args::sourceRank},
    {"Dst Rank", nullptr, &Args::destinationRank},
    {"Seq", nullptr, &Args::sequence},
    {"Comms Id"},
});

}  // namespace

bool readCollectiveField(std::string_view key, json::Value value,
                         std::optional<CollectiveArgs>& args, StringPool& strings) {
  for (const Field& field : kFields) {
    if (field.key.size() != key.size() || field.key[0] != key[0] || field.key != key) continue;
    if (!args) args.emplace();
    if (field.number != nullptr) return json::readInteger(value, (*args).*field.number);
    if (field.text == nullptr) return json::readUnsigned(value, args->commsId);
    std::string_view text;
    const bool isList = json::firstCharacter(value) == '[';
    if (!(isList ? json::readJson(value, text) : json::readText(value, text))) return false;
    (*args).*field.text = strings.intern(text);
    return true;
  }
  return json::skip(value);
}

}  // namespace traceweld
