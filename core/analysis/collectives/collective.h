#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/id_map.h"
#include "core/model/rank_trace.h"

namespace traceweld {

enum class CollectiveKind : std::uint8_t {
  kUnknown,
  kAllReduce,
  kAllGather,
  kReduceScatter,
  kAllToAll,
  kBroadcast,
  kReduce,
  kGather,
  kScatter,
  kBarrier,
  kSend,
  kReceive,
  kSendReceive  // a batch of sends and receives, or an all-to-all whose arguments are missing
};

// "all_reduce", "recv".
std::string_view collectiveKindName(CollectiveKind kind);
// From any spelling: "_allgather_base", "ncclDevKernel_AllReduce_Sum_f32", "gloo:all_reduce".
CollectiveKind parseCollectiveKind(std::string_view name);

// A process group as one rank knows it.
struct CollectiveGroup {
  std::string name;  // empty if not known
  std::string description;
  std::optional<std::int64_t> size;
  std::vector<std::int64_t> members;  // global ranks, in the group's order; empty if not known

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, description, size, members);
  }
};

struct Collective {
  CollectiveKind kind{};
  std::uint32_t group = 0;  // a place in CollectiveFinder::groups()
  std::optional<std::int64_t> inBytes;
  std::optional<std::int64_t> outBytes;
  std::optional<std::int64_t> peer;  // global rank, of a send or a receive
  std::optional<std::int64_t> sequence;
  std::optional<std::uint64_t> commsId;
};

// Says which events of a rank are collectives, from their arguments first and their names second.
// It remembers what it learns of each name and group, so keep one for the whole rank.
class CollectiveFinder {
 public:
  // `patterns` are more kernel names that are communication: parts of a name, with * for any text.
  explicit CollectiveFinder(const RankTrace& trace, std::span<const std::string> patterns = {});

  // Cheaper than find().
  bool isCommunication(DeviceOpId deviceOp);
  // Empty for compute, and for a copy or a compute kernel that a collective's operator launched.
  std::optional<Collective> find(DeviceOpId deviceOp);

  // Whether the operator is a collective that the host itself carries out, as "gloo:all_reduce".
  bool isCommunication(OpId op);
  std::optional<Collective> find(OpId op);

  // Those seen so far. The list grows, so keep places and not references.
  const std::vector<CollectiveGroup>& groups() const { return groups_; }

 private:
  enum class NameClass : std::uint8_t { kNotSeen, kOther, kCompute, kLibrary, kHostCollective };
  using GroupId = Id<struct GroupTag>;

  NameClass classOf(StringId name);
  CollectiveKind kindOf(StringId name);
  bool isOnlyCandidate(DeviceOpId deviceOp, OpId launcher);
  std::optional<CollectiveArgs> argumentsAround(OpId op) const;
  OpId callerOf(OpId hostCollective);
  Collective describe(const CollectiveArgs& args, CollectiveKind kindByName, OpId op);
  std::uint32_t groupOf(const CollectiveArgs& args);

  const RankTrace& trace_;
  std::vector<std::string> patterns_;
  std::vector<NameClass> nameClasses_;
  std::vector<std::uint8_t> nameKinds_;
  std::optional<IdMap<DeviceOpId>> kernelOfOperator_;
  std::optional<IdMap<OpId>> callers_;
  IdMap<GroupId> groupIds_;
  std::vector<CollectiveGroup> groups_;
};

}  // namespace traceweld
