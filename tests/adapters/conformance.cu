// All device code on the adapters is in one file, because parsing CUB is much of its cost.
#include <cmath>

#include "cub_table.cuh"
#include "thrust_table.hpp"

namespace conformance {
namespace {

struct Cuda {
  static auto policy() { return thrust::cuda::par.on(Machine<zs::Cuda>::stream()); }
};

using AlgorithmsOnCuda = CudaTest;

TEST_F(AlgorithmsOnCuda, Thrust) { check<zs::Cuda, ThrustTable<Cuda>, ThrustTable<Host>>(); }

TEST_F(AlgorithmsOnCuda, Cub) { check<zs::Cuda, CubTable, PlainCubTable>(); }

using Ints = std::vector<int>;
using Matrix = zs::DeviceView<int, 2>;

static_assert(std::is_same_v<thrust::iterator_system<Matrix::iterator>::type, thrust::cuda::tag>);

// The table's views are never contiguous, so these take the other path, through raw pointers.
TEST_F(AlgorithmsOnCuda, ContiguousViews) {
  const auto in = upload(Ints{1, 2, 3, 4, 5, 6}), out = upload(Ints(6, 0));
  const Matrix from = in.view(2, 3), to = out.view(2, 3);
  EXPECT_EQ(thrust::reduce(Cuda::policy(), from.begin() + 1, from.end() - 1, 0, Add{}), 14);
  EXPECT_EQ(
      thrust::transform(Cuda::policy(), from.begin() + 2, from.end(), to.begin() + 1, Double{}),
      to.end() - 1);
  EXPECT_EQ(out.download(), (Ints{0, 6, 8, 10, 12, 0}));
  thrust::transform(Cuda::policy(), from.begin(), from.end(), to.begin(), to.begin(), Add{});
  EXPECT_EQ(out.download(), (Ints{1, 8, 11, 14, 17, 6}));
  thrust::transform(Cuda::policy(), from.begin(), from.end(), from.reverse(1).begin(), to.begin(),
                    Add{});
  EXPECT_EQ(out.download(), (Ints{4, 4, 4, 10, 10, 10}));
  thrust::transform(Cuda::policy(), from.begin(), from.end(), to.reverse(0).begin(), Double{});
  EXPECT_EQ(out.download(), (Ints{8, 10, 12, 2, 4, 6}));
}

struct SortLane {
  __device__ void operator()(zs::DeviceView<float, 1> lane) const {
    const auto halves = lane.reshape({2, -1});
    const auto pairs = zs::zip(halves.select(0, 0), halves.select(0, 1));
    thrust::sort(thrust::seq, pairs.begin(), pairs.end(), cuda::std::greater<>{});
  }
};

// With no policy, so the tags alone must send these to the device.
TEST_F(AlgorithmsOnCuda, RowsSortInsideAKernelAndCopyToTheHost) {
  const auto table = upload(std::vector<float>{NAN, 1, 2, 10, 11, 12, 5, 5, 4, 13, 14, 15});
  const auto rows = table.view(2, 6).rows();
  thrust::for_each(rows.begin(), rows.end(), SortLane{});
  const auto tags = table.view(2, 6).slice(1, 3, 6);
  std::vector<float> found(6);
  thrust::copy(tags.begin(), tags.end(), found.begin());
  EXPECT_EQ(found, (std::vector<float>{12, 11, 10, 14, 13, 15}));
}

}  // namespace
}  // namespace conformance
