// A graph library's construction code, on zipstride. g++ compiles this file, CUDA calls included.
#include <algorithm>
#include <iostream>
#include <zipstride/coalesce.hpp>
#include <zipstride/csr.hpp>
#include <zipstride/dlpack.hpp>

#include "tinygraph.hpp"

namespace zs = zipstride;

namespace tinygraph {

// Calls f(exec, view) with the executor for the device of `like`, which takes its scratch from the
// library's allocator, and a function that views tensors of any type.
template <class F>
void on_device_of(const Tensor& like, const F& f) {
  const auto with = [&](auto exec) {
    using View = zs::AnyView<typename decltype(exec)::space>;
    f(exec, [](const Tensor& tensor) { return zs::from_dlpack<View>(tensor.dl()); });
  };
#if defined(ZIPSTRIDE_WITH_CUDA)
  if (like.allocator->device == kDLCUDA) return with(zs::Cuda{}.with(*like.allocator));
#endif
  with(zs::Host{}.with(*like.allocator));
}

void COOSort(const COOMatrix& m, bool sort_column) {
  on_device_of(m.row, [&](auto exec, auto view) {
    zs::sort_coo(exec, zs::coo(view(m.row), view(m.col), {m.num_rows, m.num_cols}, view(m.data)),
                 sort_column ? zs::CooOrder::row_col : zs::CooOrder::row);
  });
}

// One sort moves any number of properties, of any types.
void sort_edgelist(const Tensor& source, const Tensor& target, std::int64_t vertices,
                   const std::vector<Tensor>& properties) {
  on_device_of(source, [&](auto exec, auto view) {
    std::vector<decltype(view(source))> columns(properties.size());
    std::transform(properties.begin(), properties.end(), columns.begin(), view);
    zs::sort_coo(exec, zs::coo(view(source), view(target), {vertices, vertices}, columns));
  });
}

CSRMatrix COOToCSR(const COOMatrix& m) {
  CSRMatrix out{m.num_rows, m.num_cols, m.row.like(m.num_rows + 1), m.row.like(m.row.size),
                m.row.like(m.row.size)};
  on_device_of(m.row, [&](auto exec, auto view) {
    zs::coo_to_csr(exec, zs::coo(view(m.row), view(m.col), {m.num_rows, m.num_cols}, view(m.data)),
                   zs::csr(view(out.indptr), view(out.indices), view(out.data)),
                   zs::CsrOrder::input);
  });
  return out;
}

CSRMatrix CSRTranspose(const CSRMatrix& m) {
  CSRMatrix out{m.num_cols, m.num_rows, m.data.like(m.num_cols + 1), m.data.like(m.data.size),
                m.data.like(m.data.size)};
  on_device_of(m.data, [&](auto exec, auto view) {
    zs::transpose(exec, zs::csr(view(m.indptr), view(m.indices), view(m.data)),
                  zs::csr(view(out.indptr), view(out.indices), view(out.data)));
  });
  return out;
}

void coalesce(Tensor& row, Tensor& col, Tensor& edge_attr, std::int64_t num_nodes) {
  on_device_of(row, [&](auto exec, auto view) {
    const auto edges = zs::coo(view(row), view(col), {num_nodes, num_nodes}, view(edge_attr));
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

    const std::vector<Tensor> properties{Tensor::of(allocator, std::vector<double>{0.5, 1.5, 2.5}),
                                         Tensor::of(allocator, std::vector<std::int8_t>{1, 2, 3}),
                                         ids({7, 8, 9})};
    sort_edgelist(ids({2, 0, 1}), ids({0, 0, 0}), 3, properties);
    right &= properties[0].holds(std::vector<double>{1.5, 2.5, 0.5});
    right &= properties[1].holds(std::vector<std::int8_t>{2, 3, 1});
    expect(properties[2], {8, 9, 7});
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
