// A graph library's construction code, on zipstride. g++ compiles this file, CUDA calls included.
#include <iostream>
#include <zipstride/coalesce.hpp>
#include <zipstride/csr.hpp>
#include <zipstride/dlpack.hpp>

#include "tinygraph.hpp"

namespace zs = zipstride;

namespace tinygraph {

template <class T, class Exec>
auto view(const Exec& /*exec*/, const Tensor& tensor) {
  return zs::from_dlpack<zs::View<T, 1, typename Exec::space>>(tensor.dl());
}

// Calls f(exec, ids) with the executor for the device of `like`, which takes its scratch from the
// library's allocator, and a function that views tensors of the same id type.
template <class F>
void dispatch(const Tensor& like, const F& f) {
  const auto on = [&](const auto& exec) {
    if (like.dtype.bits == 32) {
      return f(exec, [&](const Tensor& ids) { return view<std::int32_t>(exec, ids); });
    }
    f(exec, [&](const Tensor& ids) { return view<std::int64_t>(exec, ids); });
  };
#if defined(ZIPSTRIDE_WITH_CUDA)
  if (like.allocator->device == kDLCUDA) return on(zs::Cuda{}.with(*like.allocator));
#endif
  on(zs::Host{}.with(*like.allocator));
}

void COOSort(const COOMatrix& m, bool sort_column) {
  dispatch(m.row, [&](auto exec, auto ids) {
    zs::sort_coo(exec, zs::coo(ids(m.row), ids(m.col), {m.num_rows, m.num_cols}, ids(m.data)),
                 sort_column ? zs::CooOrder::row_col : zs::CooOrder::row);
  });
}

CSRMatrix COOToCSR(const COOMatrix& m) {
  CSRMatrix out{m.num_rows, m.num_cols, m.row.like(m.num_rows + 1), m.row.like(m.row.size),
                m.row.like(m.row.size)};
  dispatch(m.row, [&](auto exec, auto ids) {
    zs::coo_to_csr(exec, zs::coo(ids(m.row), ids(m.col), {m.num_rows, m.num_cols}, ids(m.data)),
                   zs::csr(ids(out.indptr), ids(out.indices), ids(out.data)), zs::CsrOrder::input);
  });
  return out;
}

CSRMatrix CSRTranspose(const CSRMatrix& m) {
  CSRMatrix out{m.num_cols, m.num_rows, m.data.like(m.num_cols + 1), m.data.like(m.data.size),
                m.data.like(m.data.size)};
  dispatch(m.data, [&](auto exec, auto ids) {
    zs::transpose(exec, zs::csr(ids(m.indptr), ids(m.indices), ids(m.data)),
                  zs::csr(ids(out.indptr), ids(out.indices), ids(out.data)));
  });
  return out;
}

void coalesce(Tensor& row, Tensor& col, Tensor& edge_attr, std::int64_t num_nodes) {
  dispatch(row, [&](auto exec, auto ids) {
    auto edges = zs::coo(ids(row), ids(col), {num_nodes, num_nodes}, view<float>(exec, edge_attr));
    row.size = col.size = edge_attr.size = zs::coalesce(exec, edges, zs::Sum{});
  });
}

}  // namespace tinygraph

namespace {

template <class Id>
bool works(DLDeviceType device) {
  using tinygraph::Tensor;
  tinygraph::Allocator allocator{device};
  bool right = true;
  {
    const auto ids = [&](const std::vector<Id>& values) { return Tensor::of(allocator, values); };
    const auto expect = [&](const Tensor& t, const std::vector<Id>& v) { right &= t.holds(v); };
    tinygraph::COOMatrix coo{3, 3, ids({2, 0, 0, 2}), ids({0, 2, 1, 0}), ids({0, 1, 2, 3})};

    const tinygraph::CSRMatrix csr = COOToCSR(coo), transposed = CSRTranspose(csr);
    expect(csr.indptr, {0, 2, 2, 4});
    expect(csr.indices, {2, 1, 0, 0});
    expect(transposed.indptr, {0, 2, 3, 4});
    expect(transposed.data, {0, 3, 2, 1});

    COOSort(coo, true);
    expect(coo.data, {2, 1, 0, 3});

    Tensor weight = Tensor::of(allocator, std::vector<float>{1, 2, 3, 4});
    coalesce(coo.row, coo.col, weight, 3);
    expect(coo.col, {1, 2, 0});
    right &= weight.holds(std::vector<float>{1, 2, 7});
  }
  std::cout << (device == kDLCPU ? "host" : "GPU") << ", int" << 8 * sizeof(Id) << ": "
            << (right ? "right" : "wrong") << '\n';
  return right && allocator.bytes_in_use == 0;
}

}  // namespace

int main() try {
  if (!works<std::int32_t>(kDLCPU) || !works<std::int64_t>(kDLCPU)) return 1;
#if defined(ZIPSTRIDE_WITH_CUDA)
  if (int gpus = 0; cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) return 77;
  if (!works<std::int32_t>(kDLCUDA) || !works<std::int64_t>(kDLCUDA)) return 1;
#endif
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
