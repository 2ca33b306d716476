// Chooses a report's run and window, and reads its steps and its logs' figures.
#include "core/compare/side.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

namespace traceweld::comparing {
namespace {

struct Candidate {
  std::int64_t run = 0;
  Maybe window;
};

bool isLaunchOf(const Saved& training, std::int64_t run) {
  const std::span<const Saved> runs = training["runs"].items();
  return std::any_of(runs.begin(), runs.end(),
                     [&](const Saved& launch) { return launch.integer() == Maybe(run); });
}

const Saved* trainingOf(const Saved& report, std::int64_t run) {
  for (const Saved& training : report["trainings"].items()) {
    if (isLaunchOf(training, run)) return &training;
  }
  return nullptr;
}

const Saved& runEntry(const Saved& report, std::int64_t run) {
  for (const Saved& entry : report["runs"].items()) {
    if (entry["id"].integer() == Maybe(run)) return entry;
  }
  return report["no such run"];
}

// Each window with a trace, and each training without one. Its launches count as one.
std::vector<Candidate> candidatesOf(const Saved& report, const SideToCompare& choice) {
  std::vector<Candidate> all;
  const auto isWanted = [&](std::int64_t run) { return choice.run.value_or(run) == run; };
  for (const Saved& timing : report["timing"].items()) {
    const Candidate one{timing["run"].integer().orZero(), timing["window"].integer().orZero()};
    if (isWanted(one.run) && choice.window.value_or(*one.window) == *one.window) all.push_back(one);
  }
  if (choice.window) return all;
  const auto addLogged = [&](std::int64_t run) {
    if (!isWanted(run)) return;
    const Saved* training = trainingOf(report, run);
    const bool isCovered = std::any_of(all.begin(), all.end(), [&](const Candidate& other) {
      return other.run == run || (training != nullptr && isLaunchOf(*training, other.run));
    });
    if (!isCovered) all.push_back({run});
  };
  for (const Saved& training : report["trainings"].items()) {
    for (const Saved& run : training["runs"].items()) addLogged(run.integer().orZero());
  }
  for (const Saved& totals : report["checkpoint_totals"].items()) {
    addLogged(totals["run"].integer().orZero());
  }
  return all;
}

Sentence listCandidates(const Saved& report, const std::vector<Candidate>& all) {
  constexpr std::size_t kMostListed = 8;
  Sentence list;
  for (std::size_t at = 0; at < std::min(all.size(), kMostListed); ++at) {
    const auto& [run, window] = all[at];
    list += Sentence("{}run {}{} ({})", Words{at == 0 ? "" : "; "}, run,
                     window ? Sentence(", window {}", *window) : Sentence(),
                     Quoted{runEntry(report, run)["name"].text(), kMaxNameBytes});
  }
  if (all.size() > kMostListed) list += Sentence("; and {} more", all.size() - kMostListed);
  return list;
}

Candidate choose(const SavedReport& saved, const SideToCompare& choice) {
  const Saved& report = saved.root();
  const std::vector<Candidate> wanted = candidatesOf(report, choice);
  if (wanted.size() == 1) return wanted[0];
  const std::vector<Candidate> all = candidatesOf(report, {});
  const Quoted name{saved.name()};
  if (all.empty()) {
    throw ComparisonError(
        Sentence("{} has nothing to compare: no Kineto trace, and no log of a training.", name));
  }
  throw ComparisonError(
      wanted.empty()
          ? Sentence("{} has no such run or window. It has {}.", name, listCandidates(report, all))
          : Sentence("{} holds several runs or windows, and one must be chosen: {}.", name,
                     listCandidates(report, wanted)),
      true);
}

bool isOfSide(const Saved& entry, const Identity& side) {
  return entry["run"].integer() == Maybe(side.run) && entry["window"].integer() == side.window;
}

struct StepSum {
  double time = 0;
  double ranks = 0;
};
using StepSums = std::map<std::int64_t, StepSum>;

StepSource stepSourceOf(const Saved& rank, bool asFirstRelease) {
  const bool hasSteps = !rank["steps"].items().empty() || rank["steps_omitted"].orZero() > 0;
  const StepSource source = rank["step_time"]["source"].word<StepSource>().value_or(
      hasSteps ? StepSource::kProfiler : StepSource::kNone);
  return asFirstRelease && source != StepSource::kProfiler ? StepSource::kNone : source;
}

SideRank readRank(const Saved& saved, bool asFirstRelease, StepSums& sums) {
  SideRank rank{.saved = &saved, .number = saved["rank"].integer()};
  const Saved& whole = saved["step_time"];
  if (stepSourceOf(saved, asFirstRelease) == StepSource::kNone) {
    const double span =
        std::max(saved["host_time"]["span_us"].orZero(), saved["device_time"]["span_us"].orZero());
    sums[0].time += asFirstRelease ? span : whole["elapsed_us"].orZero();
    sums[0].ranks += 1;
  } else {
    std::span<const Saved> steps = saved["steps"].items();
    if (!steps.empty() && steps.back()["leftover"].isTrue()) steps = steps.first(steps.size() - 1);
    rank.steps = std::max(static_cast<double>(steps.size()) + saved["steps_omitted"].orZero(), 1.0);
    double own = 0;
    bool knowsWaits = !steps.empty();
    for (const Saved& step : steps) {
      const double time = step[asFirstRelease ? "duration_us" : "elapsed_us"].orZero();
      StepSum& sum = sums[step["step"].integer().orZero()];
      sum.time += time;
      sum.ranks += 1;
      own += time - step["wait_us"].orZero();
      knowsWaits = knowsWaits && !step["wait_us"].isNull();
    }
    if (knowsWaits) rank.ownTime = own / static_cast<double>(steps.size());
  }
  if (!asFirstRelease && !whole["wait_us"].isNull()) {
    rank.ownTime = (whole["elapsed_us"].orZero() - whole["wait_us"].orZero()) / rank.steps;
  }
  return rank;
}

// A step is one sample, however many ranks took it: they wait for each other.
void takeSteps(const StepSums& sums, bool asFirstRelease, Side& side) {
  double mostRanks = 0;
  for (const auto& [number, sum] : sums) mostRanks = std::max(mostRanks, sum.ranks);
  double total = 0;
  for (const auto& [number, sum] : sums) {
    if (sum.ranks < mostRanks) continue;
    side.steps.push_back(rounded(sum.time / sum.ranks));
    total += sum.time / sum.ranks;
  }
  if (!side.steps.empty()) side.meanStep = rounded(total / static_cast<double>(side.steps.size()));
  side.identity.stepCount = side.steps.size();
  const Saved& whatIf = *side.whatIf;
  if (asFirstRelease || whatIf.isNull()) return;
  // The critical path's own steps, to which it adds up. A large report may list more of these.
  side.meanStep = whatIf["step_us"].integer();
  const std::span<const Saved> listed = whatIf["steps"].items();
  const double count = whatIf["step_count"].orZero();
  if (listed.size() >= side.steps.size() || static_cast<double>(listed.size()) >= count) {
    side.steps.clear();
    for (const Saved& step : listed) side.steps.push_back(step["step_us"].integer().orZero());
  }
  side.identity.stepCount = static_cast<std::size_t>(std::clamp(count, 0.0, 1e9));
}

void readRanks(bool asFirstRelease, Side& side) {
  StepSums sums;
  std::vector<std::string>& devices = side.identity.deviceNames;
  for (const Saved& rank : (*side.report)["ranks"].items()) {
    const bool hasDevice = !rank["device_time"].isNull();
    if (!isOfSide(rank, side.identity) || (!hasDevice && rank["host_time"].isNull())) continue;
    side.ranks.push_back(readRank(rank, asFirstRelease, sums));
    side.rankSteps += side.ranks.back().steps;
    side.hasDevice = side.hasDevice || hasDevice;
    side.stepSource = std::min(side.stepSource, stepSourceOf(rank, asFirstRelease));
    const std::string_view device = rank["device_name"].text();
    if (hasDevice && !device.empty() && std::count(devices.begin(), devices.end(), device) == 0) {
      devices.insert(std::lower_bound(devices.begin(), devices.end(), device), std::string(device));
    }
  }
  side.identity.ranksTraced = side.ranks.size();
  takeSteps(sums, asFirstRelease, side);
}

// Of figures from several launches, whose basis is the least trusted of theirs.
class BoundedMean {
 public:
  void add(const Saved& total, double count, const Saved& basis) {
    if (total.isNull() || count <= 0) return;
    const std::optional<Basis> own = basis.word<Basis>();
    // A lower and an upper bound add up to no bound at all.
    isMixed_ = isMixed_ || (own > Basis::kDerived && basis_ > Basis::kDerived && own != basis_);
    basis_ = std::max(basis_, own);
    total_ += total.orZero();
    count_ += count;
  }
  BoundedTime mean() const {
    return count_ == 0 || isMixed_ ? BoundedTime() : BoundedTime{rounded(total_ / count_), basis_};
  }

 private:
  double total_ = 0;
  double count_ = 0;
  std::optional<Basis> basis_;
  bool isMixed_ = false;
};

LogFigures readLogs(const Saved& report, std::int64_t run) {
  const Saved* training = trainingOf(report, run);
  BoundedMean stall;
  BoundedMean restart;
  for (const Saved& totals : report["checkpoint_totals"].items()) {
    const std::int64_t launch = totals["run"].integer().orZero();
    if (launch != run && (training == nullptr || !isLaunchOf(*training, launch))) continue;
    stall.add(totals["blocking_s"], totals["timed_saves"].orZero(), totals["blocking_basis"]);
    restart.add(totals["restart_s"], 1, totals["restart_basis"]);
  }
  if (training == nullptr) return {stall.mean(), restart.mean()};
  return {stall.mean(), restart.mean(), (*training)["goodput"].share(),
          (*training)["wall_s"].integer()};
}

}  // namespace

Nanos rounded(double time) {
  constexpr auto kLimit = static_cast<double>(kMaxTime);
  return static_cast<Nanos>(std::round(std::clamp(time, -kLimit, kLimit)));
}

const Saved& Side::entryIn(std::string_view list) const {
  for (const Saved& entry : (*report)[list].items()) {
    if (isOfSide(entry, identity)) return entry;
  }
  return (*report)["no such entry"];
}

bool isOfFirstRelease(const Saved& report) { return !report.has("what_if"); }

Side readSide(const SavedReport& report, const SideToCompare& choice, bool asFirstRelease) {
  const auto [run, window] = choose(report, choice);
  const Saved& entry = runEntry(report.root(), run);
  Side side{.identity = {.name = report.name(),
                         .run = run,
                         .window = window,
                         .runName = std::string(entry["name"].text()),
                         .worldSize = entry["world_size"].integer()},
            .report = &report.root()};
  side.timing = &side.entryIn("timing");
  side.wholeTables = &side.entryIn("whole_tables");
  side.whatIf = &side.entryIn("what_if");
  readRanks(asFirstRelease, side);
  side.logs = readLogs(report.root(), run);
  return side;
}

}  // namespace traceweld::comparing
