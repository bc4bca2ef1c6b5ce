// The value types and views inside kernels. Each check runs on the host too, from the same source.
#include <thrust/device_vector.h>
#include <thrust/universal_vector.h>

#include <cstdint>
#include <vector>
#include <zipstride/fixed_array.hpp>
#include <zipstride/fortran_view.hpp>
#include <zipstride/mdspan.hpp>
#include <zipstride/pair.hpp>
#include <zipstride/zip.hpp>

#include "support/backend.hpp"

namespace {

using Ints = std::vector<int>;

template <class Body>
__global__ void run_once(Body body, zs::DeviceView<int, 1> memory) {
  body(memory);
}

class InKernel : public CudaTest {
 protected:
  template <class Body>
  void expect(const Body& body, Ints memory, const Ints& expected) {
    const auto buffer = upload(memory);
    run_once<<<1, 1, 0, exec().stream()>>>(body, buffer.view());
    EXPECT_EQ(buffer.download(), expected) << "on the device";
    body(zs::host_view(memory));
    EXPECT_EQ(memory, expected) << "on the host";
  }
};

struct UseArrays {
  zs::Array<int, 3> given;
  zs::Array<int, 0> none;

  template <class View>
  __host__ __device__ void operator()(View io) const {
    zs::Array<int, 3> a{}, b{};
    a.assign(given.rbegin(), given.rend());
    b.assign(io.begin(), io.begin() + 2);
    swap(a, b);
    const auto [x, y, z] = b;
    io[0] = 100 * x + 10 * y + z;
    io[1] = *a.rbegin() + a.at(1) + int{b < a};
    zs::Array<int, 0> empty = none;
    empty.fill(1);
    io[2] = int{empty == none && empty.rbegin() == empty.rend()};
  }
};

TEST_F(InKernel, Arrays) { expect(UseArrays{{1, 2, 3}, {}}, {7, 8, 9}, {321, 9, 1}); }

struct TransposeFixed {
  template <class View>
  __host__ __device__ void operator()(View io) const {
    zs::FixedArray<int, 2, 3> c{};
    zs::FixedFortranArray<int, zs::Bounds<-1, 0>, zs::Bounds<4, 6>> fortran{};
    for (int i = 0; i < 6; ++i) c.data()[i] = fortran.data()[i] = io[i];
    const auto ct = zs::transpose(c);
    const auto ft = zs::transpose(fortran);
    for (int i = 0; i < 6; ++i) io[i] = 10 * ct.at(i / 2, i % 2) + ft.at(4 + i % 3, i / 3 - 1);
  }
};

TEST_F(InKernel, NonSquareTransposes) {
  expect(TransposeFixed{}, {1, 2, 3, 4, 5, 6}, {11, 43, 25, 52, 34, 66});
}

struct UseViews {
  template <class View>
  __host__ __device__ void operator()(View io) const {
    using Space = typename View::space;
    const auto m = io.reshape({2, -1});
    const zs::View<const int, zs::dynamic_rank, Space> t = m.permute({1, 0}).reverse(0);
    int digits = 0;
    for (const int value : t) digits = 10 * digits + value;
    const zs::Array<int, 6> results{
        digits,
        t.at(0, 1) * 10 + t[2],
        m.rows()[1].slice(0, 0, 3, 2).broadcast({2, 2})(1, 1) * 10 + m.lanes(0)[1][1],
        zs::array_cast<zs::Array<int, 2>>(m.flat(), {3})[1][0] * 10 + m.span(1)[0],
        zs::FortranView<int, 2, Space>(io.data(), {2, 3}).at(1, 3),
        zs::from_mdspan<Space>(zs::to_mdspan(m))(1, 1) * 10 +
            zs::zip(m.select(0, 0), m.select(0, 1)).template column<1>()[2]};
    for (int i = 0; i < 6; ++i) io[i] = results[i];
  }
};

TEST_F(InKernel, Views) { expect(UseViews{}, {1, 2, 3, 4, 5, 6}, {362514, 62, 65, 34, 5, 56}); }

struct UsePairs {
  template <class View>
  __host__ __device__ void operator()(View io) const {
    const auto item = [&](int i) { return zs::PairRef<int>(&io[i], &io[i + 3]); };
    swap(item(0), item(1));
    zs::Pair held = item(2);
    item(2) = {int{item(1) < item(0)}, int{held == item(2)}};
    swap(item(0), held);
  }
};

TEST_F(InKernel, PairsSwapAndCompare) {
  expect(UsePairs{}, {1, 2, 3, 7, 8, 9}, {3, 1, 1, 9, 7, 1});
}

struct ReadPastTheEnd {
  __device__ void operator()(zs::DeviceView<int, 1> io) const { io[0] = io.slice(0, 0, 1).at(1); }
};

// A trap spoils the CUDA context, so it happens in a process of its own.
TEST_F(InKernel, AFailedCheckTraps) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto trap = [] {
    const auto buffer = upload(Ints{1, 2});
    run_once<<<1, 1>>>(ReadPastTheEnd{}, buffer.view());
    std::_Exit(cudaDeviceSynchronize() == cudaSuccess ? 0 : 3);
  };
  EXPECT_EXIT(trap(), ::testing::ExitedWithCode(3), "");
}

TEST_F(InKernel, ThrustVectorsGiveViews) {
  thrust::device_vector<int> device(6);
  const zs::DeviceView<int, 2> matrix = zs::device_view(device, 2, 3);
  EXPECT_EQ(matrix.data(), device.data().get());
  const zs::DeviceView<const int, 1> part = zs::device_view(std::as_const(device).data() + 1, 2);
  EXPECT_EQ(part.data(), matrix.data() + 1);
  thrust::universal_vector<int> managed;
  managed.reserve(1);
  EXPECT_EQ(zs::host_view(managed).data(), zs::device_view(managed).data());
}

}  // namespace
