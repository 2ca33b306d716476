#include "core/link/time_order.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "core/model/column.h"

namespace traceweld {
namespace {

TEST(SortedBy, AgreesWithAStableSortForKeysOfEverySpread) {
  std::mt19937_64 random(1);
  for (unsigned shift = 0; shift < 64; ++shift) {
    Column<OpId, std::int64_t> keys;
    std::vector<OpId> expected;
    for (int row = 0; row < 300; ++row) {
      expected.push_back(keys.push(static_cast<std::int64_t>(random()) >> shift));
    }
    std::stable_sort(expected.begin(), expected.end(),
                     [&](OpId a, OpId b) { return keys[a] < keys[b]; });
    ASSERT_EQ(sortedBy(keys), expected) << shift;
  }
}

}  // namespace
}  // namespace traceweld
