#include <cstdint>
#include <iomanip>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>
#include <zipstride/memory.hpp>
#include <zipstride/ndarray.hpp>
#include <zipstride/print.hpp>

#include "support/backend.hpp"

namespace {

using OwnedMatrix = zs::HostArray<int, 2>;
using Ints = std::vector<int>;

static_assert(!std::is_copy_constructible_v<OwnedMatrix> &&
              !std::is_copy_assignable_v<OwnedMatrix>);
static_assert(std::is_nothrow_move_constructible_v<OwnedMatrix> &&
              std::is_nothrow_swappable_v<OwnedMatrix>);
static_assert(std::is_same_v<decltype(std::declval<const OwnedMatrix&>().view()),
                             zs::HostView<const int, 2>>);
static_assert(std::is_same_v<decltype(std::declval<const OwnedMatrix&>()(0, 0)), const int&>);
static_assert(std::is_same_v<decltype(*std::declval<const OwnedMatrix&>().begin()), const int&>);

Ints count_to(int size) {
  Ints values(size);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

template <class T>
std::string text_of(const T& value) {
  std::ostringstream text;
  text << value;
  return text.str();
}

template <class Exec>
class Owning : public BackendTest<Exec> {
 protected:
  using Owner = zs::NdArray<int, 2, typename Exec::space>;

  static void write(Owner& array, const Ints& values) {
    Machine<Exec>::copy(array.data(), values.data(), values.size() * sizeof(int));
  }
  static Ints read(const Owner& array) {
    Ints values(array.size());
    Machine<Exec>::copy(values.data(), array.data(), values.size() * sizeof(int));
    return values;
  }
};
ZIPSTRIDE_BACKEND_SUITE(Owning);

TYPED_TEST(Owning, MovesSwapsAndReturnsItsMemory) {
  using Array = typename TestFixture::Owner;
  TestResource<TypeParam> resource;
  const auto exec = this->exec().with(resource);
  {
    Array a(exec, {2, 3}), b(exec, {std::size_t{500}, 1});
    const int* const first = a.data();
    swap(a, b);
    EXPECT_EQ(a.extent(0), 500);
    EXPECT_GE(resource.held, 506 * sizeof(int));
    a = std::move(b);
    EXPECT_EQ(a.data(), first);
    EXPECT_TRUE(b.empty() && b.data() == nullptr);  // NOLINT(bugprone-use-after-move)
    EXPECT_LT(resource.held, 500 * sizeof(int));
    EXPECT_EQ(resource.calls, 2);
  }
  EXPECT_EQ(resource.held, 0U);
}

TYPED_TEST(Owning, ACloneIsIndependent) {
  typename TestFixture::Owner a(this->exec(), {2, 3});
  this->write(a, count_to(6));
  const auto copy = a.clone(this->exec());
  this->write(a, Ints(6, 9));
  EXPECT_EQ(this->read(copy), count_to(6));
  EXPECT_EQ(text_of(copy), "[[0 1 2]\n [3 4 5]]");
}

TYPED_TEST(Owning, AnEmptyArrayAllocatesNothing) {
  TestResource<TypeParam> resource;
  const typename TestFixture::Owner none(this->exec().with(resource), {0, 3});
  EXPECT_EQ(none.clone(this->exec().with(resource)).extent(1), 3);
  EXPECT_EQ(resource.calls, 0);
  EXPECT_EQ(text_of(none), "[]");
}

TYPED_TEST(Owning, SizesAreCheckedIn64Bits) {
  using Array = typename TestFixture::Owner;
  struct Refusing {
    std::size_t asked = 0;
    void* allocate(std::size_t bytes) { return asked = bytes, nullptr; }
    void deallocate(void* /*block*/, std::size_t /*bytes*/) {}
  } resource;
  const auto exec = this->exec().with(resource);
  EXPECT_THROW(Array(exec, {1L << 31, 1L << 31}), zs::InvalidArgument);
  EXPECT_THROW(Array(exec, {-1, 2}), zs::InvalidArgument);
  EXPECT_EQ(resource.asked, 0U);
  EXPECT_THROW(Array(exec, {70'000, 70'000}), std::bad_alloc);
  EXPECT_GE(resource.asked, 19'600'000'000U);
}

TYPED_TEST(Owning, AlignsWhatTheResourceGives) {
  const TestBuffer<char, TypeParam> buffer(1024);
  zs::BufferResource resource(buffer.data() + 3, 1021);
  const typename TestFixture::Owner a(this->exec().with(resource), {2, 3});
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(a.data()) % 256, 0U);
}

// The expected text is NumPy's.
TYPED_TEST(Owning, ViewsPrintAsInNumPy) {
  const auto buffer = this->upload(count_to(2000));
  const auto text = [&](const auto& view) { return zs::to_string(this->exec(), view); };
  const auto all = buffer.view();
  EXPECT_EQ(text(all.select(0, 7)), "7");
  EXPECT_EQ(text(all.slice(0, 0, 12).reshape({2, 2, 3}).reverse(2)),
            "[[[ 2  1  0]\n  [ 5  4  3]]\n\n [[ 8  7  6]\n  [11 10  9]]]");
  EXPECT_EQ(text(all), "[   0    1    2 ... 1997 1998 1999]");
  EXPECT_EQ(text(all.reshape({1000, 2})),
            "[[   0    1]\n [   2    3]\n [   4    5]\n ...\n [1994 1995]\n [1996 1997]\n"
            " [1998 1999]]");
  EXPECT_EQ(text(all.slice(0, 0, 26)),
            "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n 24 25]");
}

TEST(Printing, FollowsTheStreamAndShowsBytesAsNumbers) {
  const zs::FixedFortranArray<double, zs::Bounds<2>, zs::Bounds<2>> a{1, -2.5, 3, 4.126};
  std::ostringstream text;
  text << std::fixed << std::setprecision(2) << a;
  EXPECT_EQ(text.str(), "[[ 1.00  3.00]\n [-2.50  4.13]]");
  const std::uint8_t bytes[] = {65, 0};
  EXPECT_EQ(text_of(zs::host_view(bytes)), "[65  0]");
  EXPECT_EQ(text_of(zs::Array<std::int8_t, 2>{65, -1}), "[65, -1]");
}

TEST(OwningOnHost, AnyRankAndFortranStyle) {
  zs::HostArray<int, 0> scalar(zs::Host{}, {});
  scalar() = 4;
  EXPECT_EQ(text_of(scalar), "4");
  EXPECT_TRUE((zs::HostArray<int, 0>().clone(zs::Host{}).empty()));

  zs::HostArray<int, zs::dynamic_rank, zs::Style::fortran> a(zs::Host{}, {2, 3}, {0, -1});
  std::iota(a.data(), a.data() + 6, 0);
  const auto copy = a.clone(zs::Host{});
  EXPECT_EQ(copy.at(1, 0), 3);
  EXPECT_EQ(text_of(copy.view()), "[[0 2 4]\n [1 3 5]]");
  EXPECT_THROW(copy.at(0, 2), zs::OutOfRange);
}

#if defined(ZIPSTRIDE_WITH_CUDA)
using OwningOnCuda = CudaTest;

TEST_F(OwningOnCuda, CopiesBetweenMemories) {
  zs::HostArray<int, 2, zs::Style::fortran> start(zs::Host{}, {2, 3}, {5, 7});
  std::iota(start.data(), start.data() + 6, 0);
  const auto pinned = start.to_device(exec()).to_pinned(exec());
  EXPECT_EQ(pinned(6, 9), 5);
  EXPECT_EQ(pinned.view<zs::DeviceSpace>().data(), pinned.data());
  cudaPointerAttributes attributes{};
  cuda_ok(cudaPointerGetAttributes(&attributes, pinned.data()));
  EXPECT_EQ(attributes.type, cudaMemoryTypeHost);

  TestResource<zs::Host> resource;
  const auto end = pinned.to_device(exec()).to_host(exec(), zs::Host{}.with(resource));
  EXPECT_EQ(Ints(end.data(), end.data() + 6), count_to(6));
  EXPECT_EQ(end.view().lbounds(), (zs::Indices<2>{5, 7}));
  EXPECT_EQ(resource.calls, 1);
}

TEST_F(OwningOnCuda, NosyncCopiesAreQueuedOnTheStream) {
  zs::PinnedArray<int, 1> start(zs::Host{}, {100});
  std::iota(start.begin(), start.end(), 0);
  const auto async = exec().nosync();
  const auto end = start.to_device(async).clone(async).to_pinned(async);
  cuda_ok(cudaStreamSynchronize(async.stream()));
  EXPECT_EQ(Ints(end.begin(), end.end()), count_to(100));
}
#endif

}  // namespace
