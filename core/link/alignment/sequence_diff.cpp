#include "core/link/alignment/sequence_diff.h"

#include <algorithm>
#include <optional>

#include "core/model/hash.h"
#include "core/model/id_map.h"
#include "core/model/ids.h"

namespace traceweld::alignment {
namespace {

using Position = Id<struct PositionTag>;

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

// Matches greedily from one end. The runs are in the order of the sequences.
template <bool Forwards>
std::vector<Run> walk(Tokens hostTokens, Tokens deviceTokens) {
  const Reading<Forwards> host{hostTokens};
  const Reading<Forwards> device{deviceTokens};
  std::vector<Run> runs;
  for (std::optional<Run> at = Run{}; at;) {
    const std::size_t most = std::min(host.size() - at->host, device.size() - at->device);
    std::size_t length = 0;
    while (length < most && host[at->host + length] == device[at->device + length]) ++length;
    if (length > 0) {
      runs.push_back({.host = host.origin(at->host, length),
                      .device = device.origin(at->device, length),
                      .length = length});
    }
    at = nextSeed(host, device, {.host = at->host + length, .device = at->device + length});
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
