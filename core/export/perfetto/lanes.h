#pragma once

#include <functional>
#include <queue>
#include <string>
#include <utility>
#include <vector>

#include "core/export/perfetto/packets.h"

namespace traceweld {

// One row of slices. On a track, an end closes the innermost open slice, so slices that overlap
// without nesting go to further tracks of the same name.
class Lanes {
 public:
  Lanes(PacketWriter& packets, TrackUuid process, std::string name)
      : packets_(packets), process_(process), name_(std::move(name)) {}

  // Returns the track on which the caller must now begin the slice. Slices come in order of
  // start, longer ones first.
  TrackUuid place(std::string& out, Nanos start, Nanos end);
  // Ends the slices that are still open.
  void finish(std::string& out);

 private:
  struct Lane {
    TrackUuid track = 0;
    std::vector<Nanos> openEnds;  // innermost last
  };
  using Busy = std::pair<Nanos, std::size_t>;  // until when, and which lane

  void endBy(std::string& out, Lane& lane, Nanos time);
  std::size_t findLane(std::string& out, Nanos start, Nanos end);

  PacketWriter& packets_;
  TrackUuid process_;
  std::string name_;
  std::vector<Lane> lanes_;
  std::priority_queue<Busy, std::vector<Busy>, std::greater<>> overflow_;
};

}  // namespace traceweld
