// Gathers and sorts whose arguments are parts of each other.
#include <numeric>
#include <zipstride/gather.hpp>
#include <zipstride/sort.hpp>

#include "support/backend.hpp"

namespace {

template <class Exec>
class OwnColumns : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(OwnColumns);

using Numbers = std::vector<int>;

TYPED_TEST(OwnColumns, GatherRelabelsInPlace) {
  Numbers given(this->enough), expected;
  for (std::size_t i = 0; i < given.size(); ++i)
    expected.push_back(2 - (given[i] = int(i * i % 3)));
  const auto labels = this->upload(Numbers{2, 1, 0}), ids = this->upload(given);
  EXPECT_THROW(zs::gather(this->exec(), labels.view(), ids.view(), ids.view().reverse(0)),
               zs::InvalidArgument);
  zs::gather(this->exec(), labels.view(), ids.view(), ids.view());
  EXPECT_EQ(ids.download(), expected);
}

TYPED_TEST(OwnColumns, GatherTakesZipsAndChecksAllColumnsFirst) {
  const auto a = this->upload(Numbers{10, 11, 12}), ids = this->upload(Numbers{2, 0}),
             a_out = this->upload(Numbers(2));
  const auto b = this->upload(std::vector<double>{0, 1, 2, 3, 4, 5}),
             b_out = this->upload(std::vector<double>(4));
  const auto in = zs::zip(a.view(), b.view(3, 2));
  EXPECT_THROW(zs::gather(this->exec(), in, ids.view(), zs::zip(a_out.view(), b_out.view(2, 1))),
               zs::InvalidArgument);
  EXPECT_THROW(zs::gather(this->exec(), in, ids.view(), zs::zip(ids.view(), b_out.view(2, 2))),
               zs::InvalidArgument);
  EXPECT_EQ(a_out.download(), Numbers(2));
  zs::gather(this->exec(), in, ids.view(), zs::zip(a_out.view(), b_out.view(2, 2)));
  EXPECT_EQ(a_out.download(), (Numbers{12, 10}));
  EXPECT_EQ(b_out.download(), (std::vector<double>{4, 5, 0, 1}));
}

TYPED_TEST(OwnColumns, ATableSortsByThem) {
  constexpr int rows = 3001, width = 4;
  for (const bool by_columns : {false, true}) {
    for (int key = 0; key < width; ++key) {
      Numbers cells(rows * width);
      for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = int(i * 7919 % 10007 % 23);
      const auto read = [&](const Numbers& all) {
        std::vector<Numbers> lines(rows);
        for (int i = 0; i < rows * width; ++i)
          lines[i / width].push_back(all[by_columns ? i % width * rows + i / width : i]);
        return lines;
      };
      const int second = (key + 3) % width;
      std::vector<Numbers> expected = read(cells);
      std::stable_sort(expected.begin(), expected.end(), [&](const Numbers& a, const Numbers& b) {
        return std::pair(a[key], a[second]) < std::pair(b[key], b[second]);
      });
      const auto memory = this->upload(cells);
      const auto table =
          by_columns ? memory.view(width, rows).permute({1, 0}) : memory.view(rows, width);
      zs::sort_by_key(this->exec(), zs::zip(table.select(1, key), table.select(1, second)), table);
      EXPECT_EQ(read(memory.download()), expected);
    }
  }
}

}  // namespace
