// More items than 32 bits can count. This takes 17 GB, so it runs only on request:
//
//   test_sort --gtest_also_run_disabled_tests --gtest_filter='LargeSort*'
#include <algorithm>
#include <array>
#include <cstdint>
#include <zipstride/sort.hpp>

#include "support/backend.hpp"

namespace {

using zs::Index;
using Bytes = std::vector<std::uint8_t>;

template <class Exec>
class LargeSort : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(LargeSort);

// The input repeats one period, so each key's run repeats the values that the period gives it.
TYPED_TEST(LargeSort, DISABLED_KeepsTiesInOrderPastFourBillionItems) {
  constexpr Index period = 1'000'003, periods = 4300, size = period * periods;
  static_assert(size > Index{1} << 32);
  Bytes key_period(period), value_period(period);
  std::array<Bytes, 256> values_of;
  std::uint64_t random = 1;
  for (Index i = 0; i < period; ++i) {
    random = random * 6364136223846793005U + 1442695040888963407U;
    key_period[i] = random >> 56;
    value_period[i] = random >> 48;
    values_of[key_period[i]].push_back(value_period[i]);
  }

  const auto copy = Machine<TypeParam>::copy;
  const TestBuffer<std::uint8_t, TypeParam> keys(size), values(size);
  for (Index first = 0; first < size; first += period) {
    copy(keys.data() + first, key_period.data(), period);
    copy(values.data() + first, value_period.data(), period);
  }
  zs::sort_by_key(this->exec(), keys.view(), values.view());

  Index first = 0;
  for (int key = 0; key < 256; ++key) {
    const Bytes& pattern = values_of[key];
    Bytes run(pattern.size() * periods);
    copy(run.data(), keys.data() + first, run.size());
    ASSERT_TRUE(run == Bytes(run.size(), key)) << "the keys of run " << key;
    copy(run.data(), values.data() + first, run.size());
    for (auto at = run.begin(); at != run.end(); at += Index(pattern.size())) {
      ASSERT_TRUE(std::equal(pattern.begin(), pattern.end(), at)) << "the values of run " << key;
    }
    first += Index(run.size());
  }
}

}  // namespace
