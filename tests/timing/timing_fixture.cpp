#include "tests/timing/timing_fixture.h"

#include <algorithm>
#include <random>

#include "core/catalog/runs.h"
#include "core/model/text.h"
#include "core/timing/rank/context.h"
#include "tests/support/traces.h"

namespace traceweld::testing {

TraceText::TraceText(int rank, int worldSize, std::string_view groups)
    : text_(concat(R"({"schemaVersion":1,"distributedInfo":{"rank":)", rank, R"(,"world_size":)",
                   worldSize, R"(,"pg_config":)", groups, R"(},"traceEvents":[)")) {}

void TraceText::event(std::string_view members) {
  append(text_, concat(text_.back() == '[' ? "{" : ",{", members, '}'));
}

TraceText& TraceText::slice(std::string_view category, std::string_view name, double start,
                            double duration, std::string_view args, int thread) {
  const bool onDevice = category == "kernel" || category.starts_with("gpu_");
  event(concat(R"("ph":"X","cat":")", category, R"(","name":")", name, R"(","pid":)",
               onDevice ? 0 : 99, R"(,"tid":)", thread, R"(,"ts":)", fixed(start, 3), R"(,"dur":)",
               fixed(duration, 3), R"(,"args":{)", args, '}'));
  return *this;
}

TraceText& TraceText::op(std::string_view name, double start, double duration,
                         std::string_view args, int thread) {
  return slice("cpu_op", name, start, duration, args, thread);
}

TraceText& TraceText::range(std::string_view name, double start, double duration,
                            std::string_view args, int thread) {
  return slice("user_annotation", name, start, duration, args, thread);
}

TraceText& TraceText::kernel(std::string_view name, double launch, double start, double duration,
                             int stream, std::string_view args, std::string_view category) {
  const std::string correlation = concat(R"("correlation":)", ++correlation_);
  slice("cuda_runtime", "cudaLaunchKernel", launch, 1, correlation);
  return slice(
      category, name, start, duration,
      concat(correlation, R"(,"device":0,"stream":)", stream, args.empty() ? "" : ",", args),
      stream);
}

TraceText& TraceText::memory(double time, std::string_view args) {
  event(concat(R"("ph":"i","cat":"cpu_instant_event","name":"[memory]","pid":99,"tid":1,"ts":)",
               fixed(time, 3), R"(,"args":{)", args, '}'));
  return *this;
}

std::string collectiveArgs(std::string_view name, std::string_view group,
                           const std::vector<int>& members, int floats) {
  std::string ranks;
  for (const int member : members) append(ranks, concat(ranks.empty() ? "" : ", ", member));
  return concat(R"("Collective name":")", name, R"(","dtype":"Float","In msg nelems":)", floats,
                R"(,"Out msg nelems":)", floats, R"(,"Group size":)", members.size(),
                R"(,"Process Group Name":")", group, R"(","Process Group Ranks":"[)", ranks, "]\"");
}

namespace {

RankResult summarize(const RankTrace& trace, const TimingOptions& options) {
  RankResult result;
  result.identity = identify(trace, {});
  RankContext context(trace, options, result.timing);
  summarizeTime(context, result.diagnostics);
  finishSummary(context);
  return result;
}

class Simulator {
 public:
  explicit Simulator(const Simulation& plan) : plan_(plan), random_(plan.seed) {
    const int size = plan.tensorParallel * plan.dataParallel;
    for (int rank = 0; rank < size; ++rank) ranks_.push_back({.trace = TraceText(rank, size)});
  }

  void step(int number) {
    for (Rank& rank : ranks_) rank.stepStart = rank.now;
    for (Rank& rank : ranks_) rank.slowness = plan_.stepNoise > 0 ? drawSlowness() : 1;
    const int width = plan_.tensorParallel;
    for (int layer = 0; layer < plan_.layers; ++layer) {
      for (int rank = 0; rank < std::ssize(ranks_); ++rank) compute(rank);
      for (int i = 0; i < plan_.dataParallel; ++i) {
        reduce(concat("tp", i), i * width, 1, width, 1000, (number * plan_.layers) + layer);
      }
    }
    for (int i = 0; i < width; ++i)
      reduce(concat("dp", i), i, width, plan_.dataParallel, 50'000, number);
    for (int i = 0; plan_.markSteps && i < std::ssize(ranks_); ++i) {
      Rank& rank = at(i);
      rank.trace.range(concat("ProfilerStep#", number), rank.stepStart + plan_.clockError(i),
                       rank.now - rank.stepStart - 1);
    }
  }

  std::vector<TraceText> traces() const {
    std::vector<TraceText> all;
    all.reserve(ranks_.size());
    for (const Rank& rank : ranks_) all.push_back(rank.trace);
    return all;
  }

 private:
  struct Rank {
    TraceText trace;
    double now = 1e6;
    double stepStart = 0;
    double slowness = 1;
    int collectives = 0;
  };

  Rank& at(int rank) { return ranks_[static_cast<std::size_t>(rank)]; }
  // From -1 to 1. The standard's distributions differ between libraries.
  double noise() { return (static_cast<double>(random_() % 2001) / 1000) - 1; }

  // Three uniform values add up to nearly a normal one, whose square has a long tail.
  double drawSlowness() {
    const double normal = noise() + noise() + noise();
    return std::max(0.1, 1 + (plan_.stepNoise * (plan_.skewed ? normal * normal / 1.4 : normal)));
  }

  void launch(int rank, std::string_view name, double duration, int stream, std::string_view args) {
    const double start = at(rank).now + plan_.clockError(rank);
    at(rank).trace.kernel(name, start + 1, start + 5, duration - 5, stream, args);
  }

  void compute(int rank) {
    const bool slow = std::count(plan_.slowRanks.begin(), plan_.slowRanks.end(), rank) > 0;
    const double duration =
        1000 * (at(rank).slowness + (plan_.jitter * noise()) + (slow ? plan_.slowdown : 0));
    launch(rank, "gemm", duration, 7, "");
    at(rank).now += duration;
  }

  void reduce(const std::string& group, int first, int stride, int size, int floats, int number) {
    if (size == 1) return;
    std::vector<int> members;
    double last = 0;
    for (int i = 0; i < size; ++i) {
      members.push_back(first + (i * stride));
      last = std::max(last, at(members.back()).now);
    }
    std::string args = collectiveArgs("allreduce", group, members, floats);
    if (plan_.numbered) append(args, concat(R"(,"Seq":)", number));
    for (const int rank : members) {
      const double end = last + 50 + (floats / 500.0) + (2 * noise());
      if (plan_.records(rank, at(rank).collectives++)) {
        launch(rank, "ncclDevKernel_Generic", end - at(rank).now, 20 + stride, args);
      }
      at(rank).now = end;
    }
  }

  const Simulation& plan_;
  std::mt19937 random_;
  std::vector<Rank> ranks_;
};

}  // namespace

RankResult summarizeText(const std::string& json, const TimingOptions& options) {
  return summarize(*linkText("", json).trace, options);
}

RankResult summarizeShared(std::string_view deviceFile) {
  return summarize(*linkShared("", deviceFile).trace, {});
}

JobResult analyzeRanks(std::vector<RankResult> ranks, const TimingOptions& options) {
  JobResult result;
  result.runs.push_back({.name = "test", .worldSize = ranks.front().identity.worldSize});
  result.ranks = std::move(ranks);
  for (std::uint32_t id = 0; id < result.ranks.size(); ++id) result.ranks[id].id = id;
  result.crossRank = analyzeAcrossRanks(result.runs, result.ranks, options, result.diagnostics);
  return result;
}

JobResult analyzeTexts(const std::vector<TraceText>& traces, const TimingOptions& options) {
  std::vector<RankResult> ranks;
  ranks.reserve(traces.size());
  for (const TraceText& trace : traces) ranks.push_back(summarizeText(trace.json(), options));
  return analyzeRanks(std::move(ranks), options);
}

std::vector<std::int64_t> stragglerRanks(const JobResult& result) {
  std::vector<std::int64_t> ranks;
  ranks.reserve(result.crossRank.stragglers.size());
  for (const Straggler& straggler : result.crossRank.stragglers) {
    ranks.push_back(result.ranks[straggler.rankId].identity.rank.value_or(-1));
  }
  return ranks;
}

std::vector<TraceText> Simulation::run() const {
  Simulator simulator(*this);
  for (int step = 0; step < steps; ++step) simulator.step(step);
  return simulator.traces();
}

}  // namespace traceweld::testing
