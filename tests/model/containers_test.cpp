#include <gtest/gtest.h>

#include <random>

#include "core/model/id_map.h"
#include "core/model/packed_arrays.h"
#include "core/model/packed_column.h"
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

TEST(IdMap, ForACounterAlsoTakesKeysOutsideItsRange) {
  Column<OpId, std::uint64_t> keys;
  for (const std::uint64_t key : {0, 102, 100, 105}) keys.push(key);
  auto map = IdMap<OpId>::forKeysIn(keys);
  for (const OpId op : keys.ids()) map.insert(keys[op], op);
  EXPECT_EQ(map.insert(100, OpId(9)), OpId(2));
  map.assign(105, OpId(8));
  map.insert(106, OpId(7));
  EXPECT_EQ(map.find(0), OpId(0));
  EXPECT_EQ(map.find(105), OpId(8));
  EXPECT_EQ(map.find(106), OpId(7));
  EXPECT_FALSE(map.find(99) || map.find(101));
  EXPECT_EQ(map.size(), 5);
}

TEST(PackedColumn, GivesBackNumbersOfEverySpread) {
  std::mt19937_64 random(1);
  std::vector<std::int64_t> values;
  for (unsigned bits = 0; bits <= 64; ++bits) {
    const std::uint64_t base = bits % 2 == 0 ? random() : UINT64_MAX;
    for (int row = 0; row < 2048; ++row) {
      values.push_back(static_cast<std::int64_t>(base + (bits == 0 ? 0 : random() >> (64 - bits))));
    }
  }
  values.push_back(INT64_MIN);
  PackedColumn<OpId, std::int64_t> column;
  for (const std::int64_t value : values) column.push(value);
  ASSERT_EQ(column.size(), values.size());
  for (const OpId op : column.ids()) ASSERT_EQ(column[op], values[op.index()]) << op.index();
}

TEST(PackedColumn, TellsNoneFromTheFirstId) {
  const auto idAt = [](std::size_t row) { return row % 3 == 2 ? StringId() : StringId(row % 3); };
  PackedColumn<OpId, StringId> column;
  for (std::size_t row = 0; row < 3000; ++row) column.push(idAt(row));
  for (const OpId op : column.ids()) ASSERT_EQ(column[op], idAt(op.index()));
}

TEST(PackedArrays, GivesBackEachRowMinified) {
  const auto rowAt = [](std::size_t row, std::string_view space) {
    if (row % 5 == 0) return concat('[', space, ']');
    return concat("[[", row, ',', space, R"("word )", row, R"( \"\\"],-1.5E+)", row % 7, ',', space,
                  R"(true,{"é":)", space, R"(null},""])");
  };
  PackedArrays arrays;
  for (std::size_t row = 0; row < 25'000; ++row) arrays.push(rowAt(row, row % 2 == 0 ? "" : "\n "));
  for (std::size_t row = 0; row < 25'000; ++row) {
    TextBuilder text;
    arrays.addTo(text, row);
    ASSERT_EQ(text.text(), rowAt(row, ""));
  }
}

}  // namespace
}  // namespace traceweld
