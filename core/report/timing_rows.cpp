#include "core/report/timing_rows.h"

#include <algorithm>

#include "core/model/text.h"

namespace traceweld {
namespace {

template <class Enum, std::size_t Size>
std::string_view pick(Enum value, const std::array<std::string_view, Size>& names) {
  return names[std::min(static_cast<std::size_t>(value), Size - 1)];
}

void writeOperator(JsonWriter& json, const CostTables& costs, const OperatorCost& row,
                   std::optional<std::uint32_t> rankId, std::size_t nameBytes) {
  constexpr std::size_t kKernelsShown = 3;
  json.field("name", abbreviate(costs.name(row.name), nameBytes));
  if (row.shapes != 0) json.field("shapes", abbreviate(costs.name(row.shapes), nameBytes));
  json.field("annotation", row.annotation).field("count", row.host.count);
  writeDistribution(json, "host", row.host, rankId.has_value());
  json.field("host_exclusive_us", Micros{row.exclusive}).field("device_us", Micros{row.device});
  json.field("device_inclusive_us", Micros{row.deviceInclusive});
  const std::span<const LaunchCost> launches = costs.launchesOf(row.name);
  const std::size_t shown = row.shapes != 0 ? 0 : std::min(launches.size(), kKernelsShown);
  json.key("kernels").objects(launches.first(shown), [&](const LaunchCost& launch) {
    writeName(json, "name", costs.name(launch.kernelName));
    json.field("count", launch.count).field("device_us", Micros{launch.device});
  });
  writeMoment(json, {rankId.value_or(row.longestRank), row.host.longestAt});
}

}  // namespace

std::string_view nameOf(WorkClass workClass) {
  return pick(workClass, std::to_array<std::string_view>({"compute", "communication", "memory"}));
}

std::string_view nameOf(ActivityKind kind) {
  return pick(kind, std::to_array<std::string_view>(
                        {"host_gap", "host_gap", "operator", "kernel", "device_gap"}));
}

std::string_view nameOf(MatchBasis basis) {
  return pick(basis, std::to_array<std::string_view>({"id", "sequence", "order"}));
}

std::string_view nameOf(UnmatchedReason reason) {
  return pick(reason, std::to_array<std::string_view>({"outside_window", "no_counterpart",
                                                       "ambiguous", "unknown_peer", "absent"}));
}

void writeName(JsonWriter& json, std::string_view key, std::string_view name, bool orNull) {
  constexpr std::size_t kLongestName = 400;
  const std::string cut = abbreviate(name, kLongestName);
  orNull ? json.key(key).textOrNull(cut) : json.key(key).value(cut);
}

std::size_t rowBytes(std::string_view row) {
  constexpr std::size_t kIdBytes = 16;
  const std::size_t id = row.rfind(R"("rank_id":)");
  return row.size() + kIdBytes - (id == std::string_view::npos ? 0 : row.find(',', id) - id);
}

void writeMoment(JsonWriter& json, Moment moment) {
  json.key("longest").object(
      [&] { json.field("rank_id", moment.rankId).field("at_us", Micros{moment.at}); });
}

void writeDistribution(JsonWriter& json, std::string_view key, const Distribution& distribution,
                       bool quantiles) {
  json.key(key).object([&] {
    json.field("total_us", Micros{distribution.total})
        .field("mean_us", Micros{distribution.mean()});
    json.field("median_us", quantiles ? Micros{distribution.median} : Micros{});
    json.field("p95_us", quantiles ? Micros{distribution.p95} : Micros{});
    json.field("max_us", Micros{distribution.longest});
  });
}

void writeCostTables(JsonWriter& json, const CostTables& costs, std::optional<std::uint32_t> rankId,
                     std::size_t bytes) {
  const std::size_t tenth = bytes / 10;
  // Where there is room names are whole, as kernels' can differ only far from their start.
  const std::size_t nameBytes = std::clamp<std::size_t>(bytes / 16, 200, 8192);
  const auto writeOperators = [&](std::string_view key, const auto& rows, std::size_t room) {
    writeTopRows(
        json, key, rows, room,
        [&](JsonWriter& out, const OperatorCost& row) {
          writeOperator(out, costs, row, rankId, nameBytes);
        },
        [](const OperatorCost& row) { return RowWeight{row.host.count, row.weight()}; });
  };
  writeOperators("operators", costs.operators, 4 * tenth);
  if (rankId) writeOperators("operator_shapes", costs.operatorShapes, 2 * tenth);
  writeTopRows(
      json, "kernels", costs.kernels, 3 * tenth,
      [&](JsonWriter& out, const KernelCost& row) {
        out.field("name", abbreviate(costs.name(row.name), nameBytes));
        out.field("class", nameOf(row.workClass)).field("count", row.device.count);
        writeDistribution(out, "device", row.device, rankId.has_value());
        writeMoment(out, {rankId.value_or(row.longestRank), row.device.longestAt});
      },
      [](const KernelCost& row) { return RowWeight{row.device.count, row.weight()}; });
  writeTopRows(
      json, "python_frames", costs.frames, tenth,
      [&](JsonWriter& out, const FrameCost& row) {
        out.field("name", abbreviate(costs.name(row.name), nameBytes));
        out.field("count", row.inclusive.count).field("inclusive_us", Micros{row.inclusive.total});
        out.field("exclusive_us", Micros{row.exclusive});
        writeMoment(out, {rankId.value_or(row.longestRank), row.inclusive.longestAt});
      },
      [](const FrameCost& row) { return RowWeight{row.inclusive.count, row.weight()}; });
}

}  // namespace traceweld
