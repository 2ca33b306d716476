#include "tests/link/random_run.h"

#include <algorithm>
#include <array>
#include <random>
#include <vector>

#include "core/model/text.h"

namespace traceweld::testing {
namespace {

struct Pattern {
  unsigned name;
  unsigned shape;
  bool launches;
  std::vector<Pattern> children;
};

class Writer {
 public:
  explicit Writer(const RunRecipe& recipe) : recipe_(recipe), random_(recipe.seed) {}

  RandomRun write() {
    std::array<std::vector<Pattern>, 2> threads{layers(0), layers(12)};
    for (unsigned i = 0; i <= 2 * recipe_.extraIterations; ++i) {
      observed_ = i == recipe_.extraIterations;
      for (unsigned thread = 0; thread < 2; ++thread) {
        for (const Pattern& pattern : threads[thread]) run(pattern, thread + 1, 1);
      }
    }
    std::shuffle(events_.begin(), events_.end(), random_);
    run_.host =
        concat(R"({"pid":7,"nodes":[)", nodes_,
               R"({"id":1,"parent":1,"name":"[pytorch|profiler|execution_trace|process]"}]})");
    for (const std::string& event : events_)
      run_.device += concat(run_.device.empty() ? "[" : ",", event);
    run_.device += ']';
    return std::move(run_);
  }

 private:
  unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }

  Pattern tree(unsigned firstName, unsigned depth) {
    Pattern pattern{.name = firstName + depth * 100 + below(16),
                    .shape = 1 + below(1000),
                    .launches = below(3) == 0};
    for (unsigned children = depth < 3 ? below(3) : 0; children > 0; --children) {
      pattern.children.push_back(tree(firstName, depth + 1));
    }
    return pattern;
  }

  std::vector<Pattern> layers(unsigned firstName) {
    std::vector<Pattern> all;
    for (int block = 0; block < 3; ++block) {
      std::vector<Pattern> layer;
      for (unsigned ops = 2 + below(6); ops > 0; --ops) layer.push_back(tree(firstName, 0));
      for (unsigned times = 1 + below(6); times > 0; --times)
        all.insert(all.end(), layer.begin(), layer.end());
    }
    return all;
  }

  void slice(std::string_view cat, const std::string& name, unsigned tid, Nanos start, Nanos end,
             const std::string& args) {
    events_.push_back(concat(R"({"ph":"X","pid":7,"cat":")", cat, R"(","name":")", name,
                             R"(","tid":)", tid, R"(,"ts":)", start, R"(,"dur":)", end - start,
                             R"(,"args":{)", args, "}}"));
  }

  void call(const std::string& name, unsigned thread) {
    slice("cuda_runtime", name, thread, now_ + 2, now_ + 4,
          concat("\"correlation\":", ++correlation_));
    now_ += 6;
  }

  // The device's clock may be ahead of the host's or behind it.
  void launch(unsigned thread, Nanos launcher) {
    constexpr std::array<const char*, 4> kSyncs{"cudaEventRecord", "cudaStreamWaitEvent",
                                                "cudaStreamSynchronize", "cudaDeviceSynchronize"};
    call(kSyncs[below(4)], thread);
    call("cudaLaunchKernel", thread);
    const unsigned stream = below(3);
    Nanos start = std::max(streamFree_[stream], now_ + below(60) - 30);
    while (!run_.launcherOfKernel.emplace(start * kMicrosecond, launcher * kMicrosecond).second)
      ++start;
    streamFree_[stream] = start + 1 + below(20);
    slice("kernel", "k", stream, start, streamFree_[stream],
          concat("\"correlation\":", correlation_));
  }

  void run(const Pattern& pattern, unsigned thread, std::uint64_t parent) {
    const bool oneSided = below(100) < recipe_.oneSidedPercent;
    const bool inDevice = !oneSided || below(2) == 0;
    const bool inHost = observed_ && !(oneSided && inDevice);
    const std::uint64_t id = ++lastId_;
    const Nanos start = now_ += 3;
    const std::string name = concat("op", pattern.name);
    const std::string shape = recipe_.details ? concat("[[", pattern.shape, "]]") : "[]";
    const std::string sequence = recipe_.details && pattern.name < 100 ? concat(id) : "-1";
    if (pattern.launches && inDevice) launch(thread, start);
    for (const Pattern& child : pattern.children) run(child, thread, inHost ? id : parent);
    now_ += 3;
    if (inDevice) {
      slice("cpu_op", name, thread, start, now_,
            concat("\"Record function id\":", recipe_.ids ? id : 0, ",\"Input Dims\":", shape,
                   ",\"Sequence number\":", sequence));
    }
    if (!inHost) return;
    ++run_.hostOps;
    nodes_ += concat(R"({"id":)", id, R"(,"parent":)", parent, R"(,"rf_id":)", id, R"(,"tid":)",
                     thread, R"(,"seq_id":)", sequence, R"(,"input_shapes":)", shape,
                     R"(,"name":")", name, "\"},");
    if (inDevice) run_.startOfNode[id] = start * kMicrosecond;
  }

  RunRecipe recipe_;
  std::mt19937 random_;
  RandomRun run_;
  std::string nodes_;
  std::vector<std::string> events_;
  bool observed_ = false;
  std::uint64_t lastId_ = 1;
  std::uint64_t correlation_ = 0;
  Nanos now_ = 100;  // microseconds
  std::array<Nanos, 3> streamFree_{};
};

}  // namespace

RandomRun makeRandomRun(const RunRecipe& recipe) { return Writer(recipe).write(); }

}  // namespace traceweld::testing
