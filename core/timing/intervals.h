#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/model/time.h"

namespace traceweld {

// The length of a union of intervals that arrive in order of start.
class Coverage {
 public:
  void add(Nanos start, Nanos end) {
    if (end <= reach_) return;
    length_ += end - std::max(start, reach_);
    reach_ = end;
  }
  Nanos length() const { return length_; }
  Nanos reach() const { return reach_; }

 private:
  Nanos length_ = 0;
  Nanos reach_ = INT64_MIN;
};

// A union of intervals that arrive in order of start, kept so that parts can be measured.
class IntervalSet {
 public:
  void add(Nanos start, Nanos end) {
    if (!parts_.empty() && start <= parts_.back().end) {
      parts_.back().end = std::max(parts_.back().end, end);
    } else {
      parts_.push_back({.start = start, .end = end, .lengthBefore = length()});
    }
  }

  Nanos length() const {
    if (parts_.empty()) return 0;
    return parts_.back().lengthBefore + (parts_.back().end - parts_.back().start);
  }

  // Pass the same cursor for times that never decrease, and each call is a few steps.
  Nanos lengthUntil(Nanos time, std::size_t& cursor) const;
  Nanos lengthWithin(Nanos start, Nanos end) const;
  Nanos lengthOutside(const IntervalSet& other, Nanos start, Nanos end) const;
  IntervalSet unitedWith(const IntervalSet& other) const;

 private:
  struct Part {
    Nanos start;
    Nanos end;
    Nanos lengthBefore;
  };
  std::vector<Part> parts_;
};

}  // namespace traceweld
