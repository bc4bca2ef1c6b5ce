// The partition with small tiles and the widest digits, which by default only a billion items get.
#define ZIPSTRIDE_DETAIL_TUNING t.thread_items = 4, t.parts_per_tile = 1 << 16, t.group_stripes = 4

#include "support/oracle.hpp"

namespace {

using zs::Index;
using TunedSort = CudaTest;

// Calls the passes directly, which spares the build CUB's kernels.
void partition(const zs::Cuda& exec, const zs::detail::SortJob& job) {
  using namespace zs::detail;
  const CudaBackend backend{context_of(exec, "test")};
  const SortRange range{job, 0, job.keys.size};
  Round round(range, job.keys.ordering_count);
  ASSERT_EQ(LevelPlan(round.buffers().target().bits, range.size, 1, 1).digits[0].bits,
            max_digit_bits);
  const auto sort = [&](Arena& arena) {
    partition_sort(backend, round.buffers(), range.size, arena);
  };
  const Scratch scratch(backend, measure(sort));
  Arena arena = scratch.arena();
  sort(arena);
}

TEST_F(TunedSort, WideDigitsKeepTiesInOrder) {
  constexpr Index size = 40'000;
  for (const int bits : {11, 21, 22, 30}) {
    const auto skewed = [=](Index i, std::uint64_t random) {
      return random >> (64 - bits) >> i % 3 * (bits / 3) << i % 2 & ((1 << bits) - 1);
    };
    const auto rows = generate<int>(size, 1, skewed), cols = generate<int>(size, 2, skewed);
    const Positions order = stable_order(size, {by(rows), by(cols)});
    for (const int payloads : {0, 1}) {
      SCOPED_TRACE(testing::Message() << bits << " bits, " << payloads << " payloads");
      const auto row = upload(rows), col = upload(cols);
      const auto id = upload(numbers(size));
      auto keys = zs::detail::id_keys_of(zs::coo(row.view(), col.view(), {1 << bits, 1 << bits}));
      const zs::detail::Column payload = zs::detail::column_of(id.view());
      partition(exec(), {zs::detail::key_set(keys), {&payload, payloads}, {}});
      EXPECT_TRUE(is_permuted(row, rows, order));
      EXPECT_TRUE(is_permuted(col, cols, order));
      EXPECT_TRUE(id.download() == (payloads == 1 ? order : numbers(size)));
    }
  }
}

}  // namespace
