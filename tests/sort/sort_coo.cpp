// Edge lists: orders, shapes, layouts, and the distributions that steer the passes.
#include <array>
#include <limits>

#include "support/oracle.hpp"

namespace {

using zs::Index;

template <class Exec>
class SortCoo : public BackendTest<Exec> {
 protected:
  // Sorts with the edge's number as its payload, and again without a payload.
  template <class Id, class Runner>
  void expect_sorted(const Runner& exec, Plan plan, const std::vector<Id>& rows,
                     const std::vector<Id>& cols, Index vertices) {
    const auto size = static_cast<Index>(rows.size());
    const Positions order = stable_order(size, {by(rows), by(cols)});
    const auto ids = generate<int>(size, 0, [](Index i, auto) { return i; });
    for (const bool with_payload : {true, false}) {
      const auto row = this->upload(rows), col = this->upload(cols);
      const auto id = this->upload(ids);
      run_with(
          plan, exec,
          [&](const Runner& e) {
            if (!with_payload)
              return zs::sort_coo(e, zs::coo(row.view(), col.view(), {vertices, vertices}));
            zs::sort_coo(e, zs::coo(row.view(), col.view(), {vertices, vertices}, id.view()));
          },
          /*may_need_no_plan=*/order == numbers(size));
      EXPECT_TRUE(is_permuted(row, rows, order));
      EXPECT_TRUE(is_permuted(col, cols, order));
      EXPECT_TRUE(is_permuted(id, ids, with_payload ? order : numbers(size)));
    }
  }

  // On Cuda, a sort that trims its keys by the shape alone.
  static auto unchecked() {
    if constexpr (std::is_same_v<Exec, zs::Cuda>) {
      return BackendTest<Exec>::exec().nosync();
    } else {
      return BackendTest<Exec>::exec();
    }
  }
};
ZIPSTRIDE_BACKEND_SUITE(SortCoo);

// The shape asks for one spare column of 8-byte words, and the ids that occur for two of 4 bytes.
TYPED_TEST(SortCoo, IdsNarrowerThanTheShapeKeepTheFastestPlanAtAnySize) {
  for (const Index size : {70'001, 70'048}) {
    this->expect_sorted(this->exec(), Plan::fastest, random_below<int>(size, 1 << 16, 1),
                        random_below<int>(size, 1 << 16, 2), 1 << 21);
  }
}

TYPED_TEST(SortCoo, KeepsDuplicatesInInputOrderAtEverySize) {
  for (const Index size : {0, 1, 2, 3, 24, 25, 31, 32, 33, 257, 4095, 4096, 4097, 70'001}) {
    SCOPED_TRACE(size);
    for (const int vertices : {7, 1000}) {
      this->expect_sorted(this->exec(), Plan::fastest, random_below<int>(size, vertices, 1),
                          random_below<int>(size, vertices, 2), vertices);
    }
  }
}

TYPED_TEST(SortCoo, SortsAFewEdgesInEveryOrder) {
  constexpr Index size = 20;
  const auto rows = random_below<short>(size, 3, 1);
  for (const Index last : {4, (1 << 29) - 2, 1 << 29}) {
    const auto cols = generate<Index>(size, 2, [=](Index, auto bits) { return last - bits % 5; });
    const auto check = [&](zs::CooOrder order, const Positions& expected) {
      const auto row = this->upload(rows);
      const auto col = this->upload(cols), id = this->upload(numbers(size));
      zs::sort_coo(this->exec(), zs::coo(row.view(), col.view(), {3, last + 1}, id.view()), order);
      EXPECT_TRUE(is_permuted(row, rows, expected));
      EXPECT_TRUE(is_permuted(col, cols, expected));
      EXPECT_EQ(id.download(), expected);
    };
    check(zs::CooOrder::row_col, stable_order(size, {by(rows), by(cols)}));
    check(zs::CooOrder::col_row, stable_order(size, {by(cols), by(rows)}));
    check(zs::CooOrder::row, stable_order(size, {by(rows)}));
  }
}

TYPED_TEST(SortCoo, SortsEveryDistribution) {
  constexpr Index size = 70'001, vertices = 1 << 18;
  using Id = std::uint64_t (*)(Index, std::uint64_t);
  const Id uniform = [](Index, std::uint64_t bits) { return bits % vertices; };
  const Id same = [](Index, std::uint64_t) { return std::uint64_t{12345}; };
  const Id falling = [](Index i, std::uint64_t) { return std::uint64_t(size - i); };
  const Id rising = [](Index i, std::uint64_t) { return std::uint64_t(i / 3); };
  const Id skewed = [](Index, std::uint64_t bits) {
    return (bits % vertices) >> (bits >> 58) % 19;
  };
  const Id two = [](Index, std::uint64_t bits) { return bits % 2 * (vertices - 1); };
  const Id clustered = [](Index, std::uint64_t bits) { return bits % 5 * 50'000 + (bits >> 60); };
  const std::array<Id, 2> cases[] = {{uniform, uniform}, {same, same},      {same, uniform},
                                     {falling, falling}, {uniform, rising}, {skewed, skewed},
                                     {two, two},         {two, skewed},     {clustered, clustered}};
  for (const auto& ids : cases) {
    SCOPED_TRACE(&ids - cases);
    this->expect_sorted(this->unchecked(), Plan::frugal, generate<int>(size, 3, ids[0]),
                        generate<int>(size, 4, ids[1]), vertices);
  }
}

// The first three digits each take two values, so every bucket is split at each of those levels,
// and has enough stripes at the first two to sum their counts in groups.
TYPED_TEST(SortCoo, KeepsTiesInOrderThroughThreeLevels) {
  constexpr Index size = 150'000, vertices = 1 << 20;
  const auto rows = generate<int>(size, 1, [](Index, auto bits) { return bits & 0x80810; });
  const auto cols = generate<int>(size, 2, [](Index, auto bits) { return bits & 0x10f0f; });
  this->expect_sorted(this->unchecked(), Plan::frugal, rows, cols, vertices);
}

// Within one tile: keys that crowd together at every scale, and runs of equal keys.
TYPED_TEST(SortCoo, SortsCrowdedTiles) {
  for (const int bits : {16, 31}) {
    const Index last = (Index{1} << bits) - 1;
    using Id = std::function<Index(Index, std::uint64_t)>;
    const Id powers = [=](Index, std::uint64_t random) { return last >> random % bits; };
    const Id nested = [=](Index, std::uint64_t random) { return random & last & 0x40100401; };
    const Id runs = [=](Index i, std::uint64_t) { return last - i / 40 % 7 * (last / 7); };
    const Id outlier = [=](Index i, std::uint64_t) { return i == 2048 ? 0 : last; };
    for (const Id& id : {powers, nested, runs, outlier}) {
      for (const Index size : {100, 4096}) {
        this->expect_sorted(this->unchecked(), Plan::fastest, ::generate<int>(size, 1, id),
                            ::generate<int>(size, 2, id), last + 1);
      }
    }
  }
}

// Around these widths only the low 8, 16 or 32 bits of a partitioned word are stored.
TYPED_TEST(SortCoo, SortsWordsJustWiderThanTheirStoredPart) {
  const auto hubs = [](Index vertices) {
    return [=](Index i, std::uint64_t bits) {
      return vertices - 1 - (bits % vertices >> (i % 2 == 0 ? 0 : 9));
    };
  };
  for (const int bits : {7, 8, 11, 12, 16, 17, 19, 20, 21}) {
    SCOPED_TRACE(bits);
    const Index vertices = Index{1} << bits;
    this->expect_sorted(this->exec(), Plan::frugal,
                        generate<int>(TestFixture::enough, 9, hubs(vertices)),
                        generate<int>(TestFixture::enough, 10, hubs(vertices)), vertices);
  }
}

TYPED_TEST(SortCoo, SortsClustersThatStraddleAPowerOfTwo) {
  constexpr int vertices = 1 << 24;
  for (const Index size : {1000, 1001, 3000, 3001, 9001}) {
    for (const int middle : {1 << 12, 1 << 20}) {
      std::vector<int> rows(size);
      rows[0] = vertices - 1;
      const auto near = [=](Index, std::uint64_t bits) { return middle - 2 + bits % 4; };
      this->expect_sorted(this->exec(), Plan::fastest, rows, generate<int>(size, 3, near),
                          vertices);
    }
  }
}

TYPED_TEST(SortCoo, RestoresTheDroppedDigitInADescendingSort) {
  for (const int bits : {33, 40}) {
    const auto keys =
        generate<Index>(TestFixture::enough, bits, [=](Index i, std::uint64_t random) {
          return Index(random >> (64 - bits) >> (i % 2 == 0 ? 0 : 12)) - 5;
        });
    std::vector<Index> expected = keys;
    std::sort(expected.rbegin(), expected.rend());
    const auto sorted = this->upload(keys);
    // Once the keys are trimmed, CUB fits wherever one piece does.
    run_with(Plan::pieces, this->exec(),
             [&](const auto& exec) { zs::sort(exec, sorted.view(), zs::Order::descending); });
    EXPECT_EQ(sorted.download(), expected);
  }
}

TYPED_TEST(SortCoo, SortsWideIdsInEveryPlan) {
  const auto skewed = [](Index vertices) {
    return [=](Index, std::uint64_t bits) { return (bits >> 8) % vertices >> bits % 32; };
  };
  for (const Plan plan : {Plan::fastest, Plan::frugal, Plan::pieces}) {
    for (const Index vertices : {Index{1} << 12, Index{1} << 32, Index{1} << 40}) {
      SCOPED_TRACE(vertices);
      this->expect_sorted(this->exec(), plan, generate<Index>(30'000, 5, skewed(vertices)),
                          generate<Index>(30'000, 6, skewed(vertices)), vertices);
    }
  }
}

TYPED_TEST(SortCoo, SortsAMillionEdgesInLittleMoreThanTheirSize) {
  constexpr Index size = 1 << 20, vertices = 1 << 16;
  const auto hubs = [](Index, std::uint64_t bits) {
    return (bits & bits >> 32) * 40503 % vertices;
  };
  const auto rows = generate<int>(size, 7, hubs), cols = generate<int>(size, 8, hubs);
  std::vector<Index> expected(size);
  for (Index i = 0; i < size; ++i) expected[i] = rows[i] * vertices + cols[i];
  std::sort(expected.data(), expected.data() + size);

  const auto row = this->upload(rows), col = this->upload(cols);
  TestResource<TypeParam> resource;
  zs::sort_coo(this->exec().with(resource), zs::coo(row.view(), col.view(), {vertices, vertices}));
  const auto sorted_rows = row.download(), sorted_cols = col.download();
  std::vector<Index> actual(size);
  for (Index i = 0; i < size; ++i) actual[i] = sorted_rows[i] * vertices + sorted_cols[i];
  EXPECT_TRUE(actual == expected);
  EXPECT_LE(resource.peak, 1.1 * 8 * size);
}

// From 2^20 items the host writes whole cache lines. Each key occurs four times, a fixed number of
// positions apart, so the right order is known without a sort.
TEST(SortCooOnHost, ScattersWideWordsAndPayloadsByTheLine) {
  constexpr Index size = 1 << 20, distinct = size / 4;
  const auto rank_of = [](Index i) { return i * 40503 % distinct; };
  std::vector<Index> keys(size), ids(size), expected_keys(size), expected_ids(size);
  for (Index i = 0; i < size; ++i) {
    const Index place = 4 * rank_of(i) + i / distinct;
    expected_keys[place] = keys[i] = rank_of(i) * rank_of(i) * 1000;
    expected_ids[place] = ids[i] = i;
  }
  zs::sort_by_key(zs::Host{3}, zs::host_view(keys), zs::host_view(ids));
  EXPECT_TRUE(keys == expected_keys);
  EXPECT_TRUE(ids == expected_ids);
}

TYPED_TEST(SortCoo, OrdersByColumnOrByRowAloneAndGivesThePermutation) {
  constexpr Index size = 9000;
  const auto rows = random_below<std::uint16_t>(size, 50, 1);
  const auto cols = random_below<Index>(size, 70, 2);
  const std::pair<zs::CooOrder, Positions> cases[] = {
      {zs::CooOrder::row_col, stable_order(size, {by(rows), by(cols)})},
      {zs::CooOrder::col_row, stable_order(size, {by(cols), by(rows)})},
      {zs::CooOrder::row, stable_order(size, {by(rows)})}};
  for (const auto& [order, expected] : cases) {
    const auto row = this->upload(rows);
    const auto col = this->upload(cols);
    const TestBuffer<Index, TypeParam> permutation(size);
    const auto edges = zs::coo(row.view(), col.view(), {50, 70U});
    zs::sort_coo(this->exec(), edges, order, permutation.view());
    EXPECT_TRUE(is_permuted(row, rows, expected));
    EXPECT_TRUE(is_permuted(col, cols, expected));
    EXPECT_EQ(permutation.download(), expected);

    zs::sort_coo(this->exec(), edges, order, permutation.view());  // Now it returns early.
    EXPECT_EQ(permutation.download(), numbers(size));
  }
}

TYPED_TEST(SortCoo, SortsTheColumnsOfAnEdgeArrayInPlace) {
  const auto pairs = this->upload(std::vector<int>{3, 0, 1, 9, 1, 4});
  const auto e_by_2 = pairs.view(3, 2);
  zs::sort_coo(this->exec(), zs::coo(e_by_2.select(1, 0), e_by_2.select(1, 1), {4, 10}));
  EXPECT_EQ(pairs.download(), (std::vector<int>{1, 4, 1, 9, 3, 0}));

  const auto index = this->upload(std::vector<int>{3, 1, 1, 0, 9, 4});
  const auto two_by_e = index.view(2, 3);
  zs::sort_coo(this->exec(), zs::coo(two_by_e.select(0, 0), two_by_e.select(0, 1), {4, 10}));
  EXPECT_EQ(index.download(), (std::vector<int>{1, 1, 3, 4, 9, 0}));
}

TYPED_TEST(SortCoo, PackedKeysDoNotOverflow) {
  this->expect_sorted(this->unchecked(), Plan::fastest, std::vector<int>{40000, 2},
                      std::vector<int>{1, 3}, 70000);
  this->expect_sorted(this->unchecked(), Plan::fastest, std::vector<Index>{Index{1} << 31, 0},
                      std::vector<Index>{7, 7}, Index{1} << 33);
  constexpr Index most = std::numeric_limits<Index>::max();
  this->expect_sorted(this->unchecked(), Plan::fastest, std::vector<Index>{most - 1, 0, most - 1},
                      std::vector<Index>{most - 1, 5, 0}, most);
  // The shape may be larger than the ids' type can count.
  this->expect_sorted(this->unchecked(), Plan::fastest, std::vector<int>{INT32_MAX, 0},
                      std::vector<int>{0, INT32_MAX}, most);
}

TYPED_TEST(SortCoo, KeepsTheTopBitAtEveryPowerOfTwo) {
  for (int bit = 1; bit < 63; ++bit) {
    const Index top = Index{1} << bit;
    const std::vector<Index> ids{top, 1, 0, top - 1};
    this->expect_sorted(this->exec(), Plan::fastest, ids, ids, top + 1);
    this->expect_sorted(this->unchecked(), Plan::fastest, ids, ids, top + 1);
  }
}

TYPED_TEST(SortCoo, LeavesAKeyOfZeroBitsAlone) {
  const std::vector<int> zeros(100'000);
  this->expect_sorted(this->unchecked(), Plan::fastest, zeros, zeros, 1);
  this->expect_sorted(this->exec(), Plan::fastest, std::vector<int>{}, std::vector<int>{}, 0);
}

}  // namespace
