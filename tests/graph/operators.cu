// A user's own device code: the parts of a graph operation that are not precompiled.
#include <zipstride/coalesce.hpp>
#include <zipstride/csr.hpp>
#include <zipstride/filter.hpp>

#include "edges.hpp"

namespace user {

// Composing maps x -> a * x + b is associative, but depends on the order.
struct Affine {
  unsigned a, b;
};

struct Compose {
  __host__ __device__ Affine operator()(Affine f, Affine g) const {
    return {g.a * f.a, g.a * f.b + g.b};
  }
};

using UserCode = CudaTest;

TEST_F(UserCode, AnOperatorCombinesInInputOrder) {
  const EdgeList list = random_edges(9000, 5, 5);
  std::vector<Affine> maps;
  maps.reserve(list.size());
  for (unsigned i = 0; i < list.size(); ++i) maps.push_back({2 * i + 1, i});
  const Uploaded<zs::Cuda> edges(list);
  const auto map = upload(maps);
  zs::coalesce(exec(), edges.with(map.view()), Compose{});

  const std::vector<Affine> results = map.download();
  const Affine* result = results.data();
  for (const auto& [edge, run] : list.runs()) {
    Affine expected{1, 0};
    for (const Index i : run) expected = Compose{}(expected, maps[i]);
    EXPECT_TRUE(result->a == expected.a && result->b == expected.b);
    ++result;
  }
}

// A test's body is a private member, which cannot hold a device lambda.
Index remove_odd(const zs::Cuda& gpu, const Uploaded<zs::Cuda>& edges) {
  return zs::remove_edges_if(gpu, edges.coo(),
                             [] __device__(int, int, Index id) { return id % 2 == 1; });
}

TEST_F(UserCode, APredicateMayBeADeviceLambda) {
  const Uploaded<zs::Cuda> edges(random_edges(5, 3, 3));
  EXPECT_EQ(remove_odd(exec(), edges), 3);
  EXPECT_EQ(head(edges.id.download(), 3), (Longs{0, 2, 4}));
}

template <class Matrix>
Index remove_known(const zs::Cuda& gpu, const Uploaded<zs::Cuda>& edges, const Matrix& known) {
  return zs::remove_edges_if(
      gpu, edges.coo(), [known] __device__(int u, int v, Index) { return known.find(u, v) >= 0; });
}

TEST_F(UserCode, FindWorksInDeviceCode) {
  const auto offsets = upload(Ints{0, 2, 3}), indices = upload(Ints{0, 2, 1});
  const Uploaded<zs::Cuda> edges({{0, 0, 1, 1, 2}, {1, 2, 1, 2, 0}, 3, 3});
  EXPECT_EQ(remove_known(exec(), edges, zs::csr(offsets.view(), indices.view())), 3);
  EXPECT_EQ(head(edges.id.download(), 3), (Longs{0, 3, 4}));
}

}  // namespace user
