#include <gtest/gtest.h>

#include "core/model/id_map.h"
#include "core/model/string_pool.h"
#include "core/model/text.h"

namespace traceweld {
namespace {

TEST(StringPool, KeepsEachTextOnceAndInPlaceAsItGrows) {
  StringPool pool;
  const std::string_view first = pool[pool.intern("first")];
  const std::string huge(1 << 20, 'x');
  EXPECT_EQ(pool[pool.intern(huge)], huge);
  for (int round = 0; round < 2; ++round) {
    for (std::size_t i = 0; i < 50'000; ++i) ASSERT_EQ(pool.intern(concat("op", i)).index(), i + 2);
  }
  EXPECT_EQ(first, "first");
  EXPECT_FALSE(pool.intern(""));
  EXPECT_FALSE(pool.find("op50000"));
}

TEST(IdMap, KeepsTheFirstRowUnlessAssigned) {
  IdMap<OpId> map;
  for (std::uint64_t i = 0; i < 10'000; ++i) map.insert(i << 32U, OpId(i));
  EXPECT_EQ(map.insert(std::uint64_t{7} << 32U, OpId(1)), OpId(7));
  map.assign(0, OpId(5));
  EXPECT_EQ(map.find(0), OpId(5));
  EXPECT_EQ(map.find(std::uint64_t{9'999} << 32U), OpId(9'999));
  EXPECT_FALSE(map.find(1));
}

}  // namespace
}  // namespace traceweld
