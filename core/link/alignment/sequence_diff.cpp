#include "core/link/alignment/sequence_diff.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/model/hash.h"
#include "core/model/id_map.h"
#include "core/model/ids.h"

namespace traceweld::alignment {
namespace {

using Position = Id<struct PositionTag>;

constexpr std::size_t kLookahead = 64;
constexpr std::size_t kMaxExactCells = std::size_t{1} << 14U;

// A sequence read forwards or backwards.
template <bool Forwards>
struct Reading {
  Tokens tokens;

  std::size_t size() const { return tokens.size(); }
  Token operator[](std::size_t i) const { return tokens[Forwards ? i : tokens.size() - 1 - i]; }
  // Where `length` tokens from `i` start in the sequence itself.
  std::size_t origin(std::size_t i, std::size_t length) const {
    return Forwards ? i : tokens.size() - i - length;
  }
  std::uint64_t seedAt(std::size_t i) const {
    return hashTokens(tokens.subspan(origin(i, kSeedLength), kSeedLength));
  }
};

// The nearest place at or after `from` where the sequences agree again. Looks ever further, so
// the cost follows the size of the difference.
template <class Sequence>
std::optional<Run> nextSeed(Sequence host, Sequence device, Run from) {
  const std::size_t hostLeft = host.size() - from.host;
  const std::size_t deviceLeft = device.size() - from.device;
  if (std::min(hostLeft, deviceLeft) < kSeedLength) return std::nullopt;
  // A jump must be worth what can be matched after it, or a short tail would find its twin in
  // the next iteration.
  const std::size_t furthest = 2 * std::min(hostLeft, deviceLeft);
  for (std::size_t reach = 4;; reach = std::min(reach * 4, furthest)) {
    IdMap<Position> seeds(std::min(reach, deviceLeft));
    for (std::size_t skip = 0; skip <= std::min(reach, deviceLeft - kSeedLength); ++skip) {
      seeds.insert(device.seedAt(from.device + skip), Position(skip));
    }
    std::optional<Run> nearest;
    std::size_t distance = reach + 1;
    for (std::size_t skip = 0; skip < distance && skip + kSeedLength <= hostLeft; ++skip) {
      const Position found = seeds.find(host.seedAt(from.host + skip));
      if (!found || skip + found.index() >= distance) continue;
      if (host[from.host + skip] != device[from.device + found.index()]) continue;
      distance = skip + found.index();
      nearest = Run{.host = from.host + skip, .device = from.device + found.index()};
    }
    if (nearest || reach >= furthest) return nearest;
  }
}

template <class Sequence>
std::size_t equalLength(Sequence host, Sequence device, std::size_t hostAt, std::size_t deviceAt) {
  const std::size_t most = std::min(host.size() - hostAt, device.size() - deviceAt);
  std::size_t length = 0;
  while (length < most && host[hostAt + length] == device[deviceAt + length]) ++length;
  return length;
}

struct Path {
  std::vector<Run> runs;  // one after each skipped token; some are empty
  bool reachesEnd = false;
};

// Myers' search for the fewest skipped tokens, cut off at kLookahead of them. Taking the nearest
// match instead would slip into the next of several equal layers.
template <class Sequence>
Path bestPath(Sequence host, Sequence device, Run from) {
  struct Step {
    Run run;
    std::size_t previous;
    std::size_t progress() const { return run.host + run.device + 2 * run.length; }
  };
  // Row d holds d + 1 steps: the furthest after d skips, of which 0 to d are in the host's
  // sequence.
  std::vector<Step> steps{{.run = from, .previous = 0}};
  Path path;
  std::size_t best = 0;
  for (std::size_t skips = 1; skips <= kLookahead && !path.reachesEnd; ++skips) {
    const std::size_t row = steps.size() - skips;
    for (std::size_t inHost = 0; inHost <= skips; ++inHost) {
      const bool skipHost = inHost == skips || (inHost > 0 && steps[row + inHost - 1].progress() >
                                                                  steps[row + inHost].progress());
      const std::size_t previous = row + inHost - (skipHost ? 1 : 0);
      const Run before = steps[previous].run;
      Run run{.host = before.host + before.length + (skipHost ? 1 : 0),
              .device = before.device + before.length + (skipHost ? 0 : 1)};
      run.length = equalLength(host, device, run.host, run.device);
      steps.push_back({.run = run, .previous = previous});
      const bool atEnd =
          run.host + run.length == host.size() || run.device + run.length == device.size();
      if (std::pair(atEnd, steps.back().progress()) >
          std::pair(path.reachesEnd, steps[best].progress())) {
        best = steps.size() - 1;
        path.reachesEnd = atEnd;
      }
    }
  }
  for (; best != 0; best = steps[best].previous) path.runs.push_back(steps[best].run);
  std::reverse(path.runs.begin(), path.runs.end());
  return path;
}

// The far part of a path has seen nothing beyond it, and short runs with nothing solid after them
// may be chance.
void keepReliablePart(Path& path) {
  std::size_t reliable = 0;
  std::size_t matched = 0;
  for (std::size_t i = 0; i < path.runs.size(); ++i) {
    if (!path.reachesEnd && reliable > 0 && i >= kLookahead / 2) break;
    matched += path.runs[i].length;
    if (path.runs[i].length >= kSeedLength || matched > 2 * (i + 1)) {
      if (path.runs[i].length > 0) reliable = i + 1;
    }
  }
  path.runs.resize(reliable);
}

// Matches from one end until either sequence is used up. The runs are in the sequences' order.
template <bool Forwards>
std::vector<Run> walk(Tokens hostTokens, Tokens deviceTokens) {
  const Reading<Forwards> host{hostTokens};
  const Reading<Forwards> device{deviceTokens};
  std::vector<Run> runs;
  Run at;
  const auto take = [&](const Run& run) {
    at = {.host = run.host + run.length, .device = run.device + run.length};
    if (run.length == 0) return;
    runs.push_back({.host = host.origin(run.host, run.length),
                    .device = device.origin(run.device, run.length),
                    .length = run.length});
  };
  take({.length = equalLength(host, device, 0, 0)});
  while (at.host < host.size() && at.device < device.size()) {
    Path path = bestPath(host, device, at);
    keepReliablePart(path);
    for (const Run& run : path.runs) take(run);
    if (!path.runs.empty()) continue;
    std::optional<Run> seed = nextSeed(host, device, at);
    if (!seed) break;
    seed->length = equalLength(host, device, seed->host, seed->device);
    take(*seed);
  }
  if (!Forwards) std::reverse(runs.begin(), runs.end());
  return runs;
}

// Where a difference can slide along a repeating stretch, the two walks put it at opposite ends.
std::vector<Run> agreedByBothWalks(Tokens host, Tokens device) {
  const std::vector<Run> forwards = walk<true>(host, device);
  const std::vector<Run> backwards = walk<false>(host, device);
  std::vector<Run> agreed;
  for (auto a = forwards.begin(), b = backwards.begin();
       a != forwards.end() && b != backwards.end();) {
    const std::size_t first = std::max(a->host, b->host);
    const std::size_t last = std::min(a->host + a->length, b->host + b->length);
    if (first < last && a->device + b->host == b->device + a->host) {
      agreed.push_back(
          {.host = first, .device = a->device + first - a->host, .length = last - first});
    }
    ++(a->host + a->length == last ? a : b);
  }
  return agreed;
}

// Cell (i, j) is the length of the longest common subsequence of the first i and j tokens.
template <class Sequence>
std::vector<std::uint16_t> commonLengths(Sequence host, Sequence device) {
  const std::size_t width = device.size() + 1;
  std::vector<std::uint16_t> cells((host.size() + 1) * width);
  for (std::size_t i = 0; i < host.size(); ++i) {
    for (std::size_t j = 0; j < device.size(); ++j) {
      const std::size_t cell = (i + 1) * width + j + 1;
      cells[cell] = host[i] == device[j] ? cells[cell - width - 1] + 1
                                         : std::max(cells[cell - 1], cells[cell - width]);
    }
  }
  return cells;
}

// The pairs that are in every longest common subsequence.
std::vector<Run> inEveryBestAlignment(Tokens host, Tokens device) {
  const auto before = commonLengths(Reading<true>{host}, Reading<true>{device});
  const auto after = commonLengths(Reading<false>{host}, Reading<false>{device});
  const std::size_t width = device.size() + 1;
  // For each place in the subsequence: the last pair that can take it, and how many can.
  std::vector<Run> places(before.back());
  for (std::size_t i = 0; i < host.size(); ++i) {
    for (std::size_t j = 0; j < device.size(); ++j) {
      const std::size_t place = before[i * width + j];
      const std::size_t rest = after[(host.size() - 1 - i) * width + device.size() - 1 - j];
      if (host[i] != device[j] || place + 1 + rest != places.size()) continue;
      places[place] = {.host = i, .device = j, .length = places[place].length + 1};
    }
  }
  std::erase_if(places, [](const Run& place) { return place.length > 1; });
  return places;
}

}  // namespace

std::uint64_t hashTokens(Tokens tokens) {
  return hashBytes({reinterpret_cast<const char*>(tokens.data()), tokens.size_bytes()});
}

std::vector<Run> extendFrom(Tokens host, Tokens device, std::size_t hostAt, std::size_t deviceAt) {
  std::vector<Run> runs = walk<false>(host.first(hostAt), device.first(deviceAt));
  for (Run run : walk<true>(host.subspan(hostAt), device.subspan(deviceAt))) {
    run.host += hostAt;
    run.device += deviceAt;
    runs.push_back(run);
  }
  return runs;
}

std::vector<Run> certainRuns(Tokens host, Tokens device) {
  if (host.empty() || device.empty()) return {};
  if (std::equal(host.begin(), host.end(), device.begin(), device.end())) {
    return {{.length = host.size()}};
  }
  return host.size() <= kMaxExactCells / device.size() ? inEveryBestAlignment(host, device)
                                                       : agreedByBothWalks(host, device);
}

}  // namespace traceweld::alignment
