#include "core/readers/logs/job_clocks.h"

#include <algorithm>

#include "core/readers/logs/cursor.h"

namespace traceweld {
namespace {

constexpr std::size_t kStampsKept = 16;
// A stamp further than this from every checkpoint line is some other date.
constexpr Nanos kLongestSilence = kSecond * 3600 * 24 * 7;

Maybe lastMoment(const CheckpointRow& row) {
  return row.start ? Maybe(*row.start + *total(row.blocking.orZero(), row.background)) : Maybe();
}

template <class TakeLine>
std::vector<Clock> stampsIn(std::string_view text, std::size_t most, const TakeLine& takeLine) {
  std::vector<Clock> stamps;
  while (!text.empty() && stamps.size() < most) {
    if (const std::optional<Clock> stamp = stampOfLine(takeLine(text))) stamps.push_back(*stamp);
  }
  return stamps;
}

// The kind that the saves are stamped in.
std::optional<ClockKind> kindOfRows(const LoggedJob& job) {
  std::optional<ClockKind> kind;
  for (const CheckpointRow& row : job.rows) {
    if (row.start) kind = std::min(kind.value_or(row.clock), row.clock);
  }
  return kind;
}

}  // namespace

void JobClocks::setZone(Nanos offset) {
  zone_ = offset;
  firstZone_ = firstZone_.orElse(offset);
}

Clock JobClocks::placed(Clock clock) const {
  if (clock.kind != ClockKind::kLocal || !zone_) return clock;
  return {clock.time - *zone_, ClockKind::kUnix};
}

void JobClocks::noteTrainingStart(Clock clock) {
  if (!trainingStart_) trainingStart_ = clock;
  note(clock);
}

void JobClocks::noteTrainingEnd(Clock clock) {
  trainingEnd_ = clock;
  note(clock);
}

void JobClocks::note(Clock clock) {
  // The first few and the latest are enough.
  if (moments_.size() == kStampsKept) moments_.pop_back();
  moments_.push_back(placed(clock));
}

bool JobClocks::noteHead(std::string_view text) {
  head_ = stampsIn(text, kStampsKept, takeFirstLine);
  return !head_.empty();
}

bool JobClocks::noteTail(std::string_view text) {
  tail_ = stampsIn(text, kStampsKept, takeLastLine);
  for (Clock& stamp : tail_) stamp = placed(stamp);
  return !tail_.empty();
}

JobClocks JobClocks::handOver(const LoggedJob& job, std::string_view between,
                              std::optional<Clock> next) {
  JobClocks following;
  following.zone_ = following.firstZone_ = zone_;
  const std::vector<Clock> stamps = stampsIn(between, SIZE_MAX, takeLastLine);
  if (!next && !stamps.empty()) next = stamps.front();
  if (!next) return following;
  const Clock until = placed(*next);
  Maybe since;
  for (const CheckpointRow& row : job.rows) {
    if (row.clock == until.kind) since = highest(since, lastMoment(row));
  }
  for (const Clock& moment : moments_) {
    if (placed(moment).kind == until.kind) since = highest(since, placed(moment).time);
  }
  if (!since || *since >= until.time) return following;

  std::vector<Nanos> times{*since, until.time};
  for (const Clock& found : stamps) {
    const Clock stamp = placed(found);
    if (stamp.kind == until.kind && stamp.time > *since && stamp.time < until.time) {
      times.push_back(stamp.time);
    }
  }
  std::sort(times.begin(), times.end());
  std::size_t gap = 1;
  for (std::size_t i = 2; i < times.size(); ++i) {
    if (times[i] - times[i - 1] > times[gap] - times[gap - 1]) gap = i;
  }
  note({times[gap - 1], until.kind});
  following.note({times[gap], until.kind});
  return following;
}

void JobClocks::finish(LoggedJob& job) {
  zone_ = firstZone_;
  for (CheckpointRow& row : job.rows) {
    if (!row.start) continue;
    const Clock start = placed({*row.start, row.clock});
    row.start = start.time;
    row.clock = start.kind;
  }
  const std::vector<Clock>& others = moments_.empty() ? head_ : moments_;
  job.clock = kindOfRows(job).value_or(others.empty() ? ClockKind::kLocal : placed(others[0]).kind);
  const auto timeOf = [&](const std::optional<Clock>& clock) {
    return clock && placed(*clock).kind == job.clock ? Maybe(placed(*clock).time) : Maybe();
  };
  const auto cover = [&](Maybe time) {
    job.first = lowest(job.first, time);
    job.last = highest(job.last, time);
  };
  for (const CheckpointRow& row : job.rows) {
    if (row.clock != job.clock) continue;
    cover(row.start);
    cover(lastMoment(row));
  }
  for (const Clock& moment : moments_) cover(timeOf(moment));
  // The head of a log can reach into its next job, so it only ever moves the start.
  for (const Clock& stamp : head_) {
    const Maybe time = timeOf(stamp);
    if (!job.first || (time < job.first && time > *job.first - kLongestSilence)) cover(time);
  }
  for (const Clock& stamp : tail_) {
    const Maybe time = timeOf(stamp);
    if (job.last && time > job.last && time < *job.last + kLongestSilence) cover(time);
  }
  job.trainingStart = timeOf(trainingStart_);
  job.trainingEnd = timeOf(trainingEnd_);
  // Such a clock starts over at midnight.
  if (job.clock == ClockKind::kTimeOfDay) job.clockCoversSaves = false;
}

}  // namespace traceweld
