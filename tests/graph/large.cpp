// More entries than 32 bits can count. These take gigabytes, so they run only on request:
//
//   test_graph --gtest_also_run_disabled_tests --gtest_filter='LargeGraph*'
#include <zipstride/coalesce.hpp>
#include <zipstride/csr.hpp>

#include "edges.hpp"

namespace {

constexpr Index many_entries = (Index{1} << 31) + 6;

template <class Exec>
class LargeGraph : public BackendTest<Exec> {
 protected:
  template <class T>
  static TestBuffer<T, Exec> filled(T value) {
    TestBuffer<T, Exec> buffer(many_entries);
    Machine<Exec>::copy(buffer.data(), &value, sizeof value);
    for (Index done = 1; done < many_entries; done *= 2) {
      Machine<Exec>::copy(buffer.data() + done, buffer.data(),
                          std::min(done, many_entries - done) * sizeof value);
    }
    return buffer;
  }
};
ZIPSTRIDE_BACKEND_SUITE(LargeGraph);

TYPED_TEST(LargeGraph, DISABLED_CoalesceCountsEveryDuplicate) {
  const auto row = this->filled(std::uint8_t{0}), col = this->filled(std::uint8_t{0});
  const auto ones = this->filled(std::uint32_t{1});
  const auto edges = zs::coo(row.view(), col.view(), {1, 1}, ones.view());
  EXPECT_EQ(zs::coalesce(this->exec(), edges), 1);
  EXPECT_EQ(download(ones.view().slice(0, 0, 1))[0], 2'147'483'654U);
}

TYPED_TEST(LargeGraph, DISABLED_OffsetsAreWiderThanTheIds) {
  const auto zero = this->upload(Ints{0});
  const auto ids = zero.view().broadcast({many_entries});
  const TestBuffer<Index, TypeParam> offsets(2);
  const TestBuffer<std::uint8_t, TypeParam> indices(many_entries);
  zs::coo_to_csr(this->exec(), zs::coo(ids, ids, {1, 1}), zs::csr(offsets.view(), indices.view()));
  EXPECT_EQ(offsets.download(), (Longs{0, many_entries}));
}

}  // namespace
