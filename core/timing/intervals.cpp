#include "core/timing/intervals.h"

namespace traceweld {

Nanos IntervalSet::lengthUntil(Nanos time, std::size_t& cursor) const {
  // The cursor is the first part that ends after `time`. Doubling steps bound a long jump.
  for (std::size_t step = 1; cursor < parts_.size() && parts_[cursor].end <= time;) {
    const bool far = step < parts_.size() - cursor && parts_[cursor + step].end <= time;
    cursor += far ? step : 1;
    step = far ? step * 2 : 1;
  }
  if (cursor == parts_.size()) return length();
  const Part& part = parts_[cursor];
  return part.lengthBefore + std::max<Nanos>(0, time - part.start);
}

Nanos IntervalSet::lengthWithin(Nanos start, Nanos end) const {
  std::size_t cursor = 0;
  const Nanos before = lengthUntil(start, cursor);
  return lengthUntil(end, cursor) - before;
}

Nanos IntervalSet::lengthOutside(const IntervalSet& other, Nanos start, Nanos end) const {
  Nanos outside = 0;
  std::size_t cursor = 0;
  for (const Part& part : parts_) {
    const Nanos from = std::max(part.start, start);
    const Nanos to = std::min(part.end, end);
    if (from >= to) continue;
    const Nanos coveredBefore = other.lengthUntil(from, cursor);
    outside += (to - from) - (other.lengthUntil(to, cursor) - coveredBefore);
  }
  return outside;
}

IntervalSet IntervalSet::unitedWith(const IntervalSet& other) const {
  IntervalSet united;
  united.parts_.reserve(parts_.size() + other.parts_.size());
  auto theirs = other.parts_.begin();
  for (const Part& part : parts_) {
    for (; theirs != other.parts_.end() && theirs->start < part.start; ++theirs) {
      united.add(theirs->start, theirs->end);
    }
    united.add(part.start, part.end);
  }
  for (; theirs != other.parts_.end(); ++theirs) united.add(theirs->start, theirs->end);
  return united;
}

}  // namespace traceweld
