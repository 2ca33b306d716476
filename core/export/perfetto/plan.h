#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/analysis/cross_rank.h"
#include "core/model/time.h"

namespace traceweld {

struct TimeRange {
  Nanos start = 0;
  Nanos end = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(start, end);
  }
};

// The group that holds the checkpoint tracks. No rank has this pid.
inline constexpr std::int32_t kCheckpointsPid = 1;

// How one rank appears in Perfetto.
struct PerfettoRank {
  std::string title;
  std::int32_t pid = 0;  // unique in the file
  Nanos shift = 0;       // added to its times, gives the shared clock
  // The chosen steps in the rank's own time, ascending and apart. Empty for the whole trace.
  std::vector<TimeRange> ranges;
  std::vector<CollectiveWait> waits;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(title, pid, shift, ranges, waits);
  }
};

struct CheckpointSlice {
  std::string name;
  TimeRange time;  // on the shared clock
  std::optional<std::int64_t> iteration;
  bool complete = true;
  std::string source;  // file and line

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, time, iteration, complete, source);
  }
};

struct CheckpointTrack {
  std::string name;
  std::vector<CheckpointSlice> slices;  // by start, longer ones first

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, slices);
  }
};

}  // namespace traceweld
