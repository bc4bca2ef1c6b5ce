// What the tour works on, and how it reports.
#pragma once

#include <functional>
#include <map>
#include <regex>
#include <string>
#include <zipstride/zipstride.hpp>

#include "cuda_meter.hpp"

namespace bench {

namespace zs = zipstride;

// Calls f(i) for each i below `size`, in a kernel with a thread for each.
template <class F>
__global__ void for_each_kernel(Index size, F f) {
  if (const Index i = blockIdx.x * Index{256} + threadIdx.x; i < size) f(i);
}
template <class F>
void for_each(Index size, const F& f) {
  for_each_kernel<<<static_cast<unsigned>(size / 256 + 1), 256>>>(size, f);
}

template <class T>
void copy_items(T* to, const T* from, Index count) {
  cuda_ok(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault));
}

template <class T>
zs::DeviceArray<T, 1> array_of(Index size) {
  return {zs::Cuda{}, {size}};
}

// Edges with up to three floats each, of which the first `size` are in use.
template <class Id>
struct TourGraph {
  Index room, size, vertices;
  int payloads;
  zs::DeviceArray<Id, 1> row, col;
  zs::DeviceArray<float, 1> floats;

  TourGraph(Index entries, Index vertex_count, int payload_count)
      : room(entries),
        size(entries),
        vertices(vertex_count),
        payloads(payload_count),
        row(array_of<Id>(room)),
        col(array_of<Id>(room)),
        floats(array_of<float>(room * std::max(payloads, 1))) {}

  float* payload(int p) { return floats.data() + p * room; }
  auto rows() { return zs::device_view(row.data(), size); }
  auto cols() { return zs::device_view(col.data(), size); }
  auto weights() { return zs::device_view(floats.data(), size); }

  std::vector<zs::AnyDeviceView> payload_views() {
    std::vector<zs::AnyDeviceView> views;
    views.reserve(payloads);
    for (int p = 0; p < payloads; ++p) views.emplace_back(zs::device_view(payload(p), size));
    return views;
  }
  auto coo() { return zs::coo(rows(), cols(), {vertices, vertices}, payload_views()); }
  auto csr(zs::DeviceArray<Id, 1>& offsets) {
    return zs::csr(offsets.view(), cols(), payload_views());
  }

  // Takes the generator's edges from number `first` on, with random floats.
  void generate(const Generator& edge_at, Index first = 0) {
    for_each(size, [=, rows = row.data(), cols = col.data()] __device__(Index i) {
      const Edge edge = edge_at(first + i);
      rows[i] = static_cast<Id>(edge.row);
      cols[i] = static_cast<Id>(edge.col);
    });
    for_each(floats.size(), [values = floats.data()] __device__(Index i) {
      values[i] = float(random_at(~i) >> 40) * 0x1p-24F;
    });
  }

  void assign(TourGraph& other) {
    size = other.size;
    copy_items(row.data(), other.row.data(), size);
    copy_items(col.data(), other.col.data(), size);
    for (int p = 0; p < payloads; ++p) copy_items(payload(p), other.payload(p), size);
  }
};

// Measures the calls whose names match, each beside its peer, and prints a line of CSV for each.
class Tour {
 public:
  using Step = std::function<void()>;

  Tour(std::string variant, Index items, std::regex wanted)
      : variant_(std::move(variant)), items_(items), wanted_(std::move(wanted)) {}

  static void print_header() {
    std::puts(
        "call,peer,over_peer,us,dram_bytes_per_item,instructions_per_item,launches,host_waits");
  }

  Step before_first;  // Makes the input, if any call is wanted.

  // A peer is measured when a call first needs it.
  void peer(const std::string& name, Step reset, Step run) {
    peers_[name] = {std::move(reset), std::move(run)};
  }

  void call(const std::string& name, const std::string& peer_name, const Step& reset,
            const Step& run) {
    if (!std::regex_search(variant_ + name, wanted_)) return;
    if (before_first) std::exchange(before_first, nullptr)();
    Peer& other = peers_.at(peer_name);
    if (other.microseconds == 0) other.microseconds = cost_of(other.reset, other.run).microseconds;
    const Cost cost = cost_of(reset, run);
    std::printf("%s%s,%s,%.2f,%.0f", variant_.c_str(), name.c_str(), peer_name.c_str(),
                cost.microseconds / other.microseconds, cost.microseconds);
    if (simulated())
      std::printf(",%.1f,%.1f,%.0f,%.0f", cost.dram_bytes / double(items_),
                  cost.instructions / double(items_), cost.launches, cost.waits);
    std::puts("");
    std::fflush(stdout);
  }

 private:
  struct Peer {
    Step reset, run;
    double microseconds = 0;
  };

  std::string variant_;
  Index items_;
  std::regex wanted_;
  std::map<std::string, Peer> peers_;
};

}  // namespace bench
