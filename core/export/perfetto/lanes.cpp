#include "core/export/perfetto/lanes.h"

#include <algorithm>

namespace traceweld {
namespace {

// Further lanes hold one slice at a time, so that a heap finds a free one.
constexpr std::size_t kNestingLanes = 8;
// Perfetto drops a slice that lies deeper than 255.
constexpr std::size_t kDeepest = 200;

}  // namespace

TrackUuid Lanes::place(std::string& out, Nanos start, Nanos end) {
  const std::size_t index = findLane(out, start, end);
  if (index == lanes_.size()) lanes_.push_back({.track = packets_.addTrack(out, process_, name_)});
  if (index >= kNestingLanes) overflow_.emplace(end, index);
  lanes_[index].openEnds.push_back(end);
  return lanes_[index].track;
}

std::size_t Lanes::findLane(std::string& out, Nanos start, Nanos end) {
  for (std::size_t index = 0; index < std::min(lanes_.size(), kNestingLanes); ++index) {
    endBy(out, lanes_[index], start);
    const std::vector<Nanos>& open = lanes_[index].openEnds;
    if (open.empty() || (end <= open.back() && open.size() < kDeepest)) return index;
  }
  if (overflow_.empty() || overflow_.top().first > start) return lanes_.size();
  const std::size_t index = overflow_.top().second;
  overflow_.pop();
  endBy(out, lanes_[index], start);
  return index;
}

void Lanes::endBy(std::string& out, Lane& lane, Nanos time) {
  for (; !lane.openEnds.empty() && lane.openEnds.back() <= time; lane.openEnds.pop_back()) {
    packets_.endSlice(out, lane.track, lane.openEnds.back());
  }
}

void Lanes::finish(std::string& out) {
  for (Lane& lane : lanes_) endBy(out, lane, INT64_MAX);
}

}  // namespace traceweld
