/// @file
/// Arrays that own their memory.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <type_traits>
#include <utility>

#include "../detail/runtime/scratch.hpp"
#include "../detail/runtime/transfer.hpp"
#include "executor.hpp"
#include "fortran_view.hpp"
#include "view.hpp"

namespace zipstride {

/// Page-locked host memory, which kernels can use too. It names where an `NdArray` lives; views of
/// it are in `HostSpace` or `DeviceSpace`.
struct PinnedSpace {};

/// How an `NdArray` is laid out and indexed.
enum class Style {
  c,        ///< Row-major, from 0. It hands out `View`s.
  fortran,  ///< Column-major, with lower bounds. It hands out `FortranView`s.
};

/// A dense array in `HostSpace`, `DeviceSpace` or `PinnedSpace`. It can be moved and swapped, and
/// is copied only by the members that say so. A `const` array gives `const` elements.
///
/// It returns its memory to the resource that gave it, on the device and stream it was made on, so
/// both must outlive it. Its memory is not scratch, and does not count against `scratch_limit`.
template <class T, int Rank, class Memory, Style style = Style::c>
class NdArray {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
                "zipstride::NdArray: the element type must be trivially copyable and not const");
  static_assert(alignof(T) <= detail::scratch_alignment,
                "zipstride::NdArray: the element type is aligned to more than 256 bytes");

  static constexpr bool on_device = std::is_same_v<Memory, DeviceSpace>;
  static constexpr bool pinned = std::is_same_v<Memory, PinnedSpace>;

  template <class Element, class Space>
  using ViewOf = std::conditional_t<style == Style::c, View<Element, Rank, Space>,
                                    FortranView<Element, Rank, Space>>;

 public:
  using value_type = T;
  /// The space of its views and of the executor that makes it.
  using space = std::conditional_t<pinned, HostSpace, Memory>;
  static constexpr int static_rank = Rank;

  /// Owns nothing, like an array that has been moved from.
  NdArray() = default;

  /// Allocates from the resource of `exec`, and leaves the elements uninitialised. A pinned array
  /// takes a `Host`, whose resource, if it has one, must give pinned memory.
  /// @throws InvalidArgument if an extent is negative or the size in bytes overflows.
  /// @throws std::bad_alloc if the memory is unavailable.
  template <class Exec, detail::IfExecutor<Exec> = 0>
  NdArray(const Exec& exec, const Indices<Rank>& extents) {
    detail::require_space<Exec, NdArray>();
    const Index size = product(detail::valid_extents("NdArray", extents, sizeof(T)));
    view_ = {allocate(detail::context_of(exec, "NdArray"), size), extents};
  }

  /// The same, for `Style::fortran`, with lower bounds other than 1.
  template <class Exec, detail::IfExecutor<Exec> = 0>
  NdArray(const Exec& exec, const Indices<Rank>& extents, const Indices<Rank>& lbounds)
      : NdArray(exec, extents) {
    static_assert(style == Style::fortran, "zipstride::NdArray: lower bounds need Style::fortran");
    view_ = {data(), extents, lbounds};
  }

  NdArray(NdArray&& other) noexcept { swap(other); }
  NdArray& operator=(NdArray&& other) noexcept {
    NdArray(std::move(other)).swap(*this);
    return *this;
  }

  void swap(NdArray& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(view_, other.view_);
    std::swap(stream_, other.stream_);
  }
  friend void swap(NdArray& a, NdArray& b) noexcept { a.swap(b); }

  /// A view of all elements. A pinned array also gives `view<DeviceSpace>()`.
  template <class Space = space>
  ViewOf<T, Space> view() & {
    return view_in<Space>(data());
  }
  template <class Space = space>
  ViewOf<const T, Space> view() const& {
    return view_in<Space>(data());
  }
  template <class Space = space>
  void view() const&& = delete;  // The view would dangle.

  /// Keeps the first `count` indices of axis 0. Frees no memory.
  /// @throws OutOfRange if `count` is negative or above that extent.
  void truncate(Index count) {
    static_assert(style == Style::c, "zipstride::NdArray: only a row-major array can be truncated");
    view_ = view_.slice(0, 0, count);
  }

  T* data() { return view_.data(); }
  const T* data() const { return view_.data(); }
  int rank() const { return view_.rank(); }
  Index extent(int axis) const { return view_.extent(axis); }
  Index stride(int axis) const { return view_.stride(axis); }
  Indices<Rank> extents() const { return view_.extents(); }
  Indices<Rank> strides() const { return view_.strides(); }
  Index size() const { return block_ ? view_.size() : 0; }
  bool empty() const { return size() == 0; }

  /// The stream that a device array was made on.
  CUstream_st* stream() const { return stream_; }

  auto begin() { return view_.begin(); }
  auto end() { return begin() + size(); }
  auto begin() const { return view().begin(); }
  auto end() const { return begin() + size(); }

  /// Element access as in its view, for memory that the host can reach.
  template <class... Integers>
  T& operator()(Integers... index) {
    return host_elements()(index...);
  }
  template <class... Integers>
  const T& operator()(Integers... index) const {
    return host_elements()(index...);
  }
  template <class... Integers>
  T& at(Integers... index) {
    return host_elements().at(index...);
  }
  template <class... Integers>
  const T& at(Integers... index) const {
    return host_elements().at(index...);
  }

  /// A copy in the same kind of memory, from the resource of `exec`.
  template <class Exec, detail::IfExecutor<Exec> = 0>
  [[nodiscard]] NdArray clone(const Exec& exec) const {
    return copy_to<Memory>(exec, exec, "clone");
  }

  /// A copy in other memory, made on the stream of `gpu`. Device memory comes from the resource of
  /// `gpu`, and host or pinned memory from that of `host`. Under `nosync()` the copy is only
  /// queued: keep both arrays alive and untouched until it ends.
  template <class Exec, detail::IfExecutor<Exec> = 0>
  [[nodiscard]] NdArray<T, Rank, DeviceSpace, style> to_device(const Exec& gpu) const {
    return copy_to<DeviceSpace>(gpu, gpu, "to_device");
  }
  template <class Exec, detail::IfExecutor<Exec> = 0>
  [[nodiscard]] NdArray<T, Rank, HostSpace, style> to_host(const Exec& gpu,
                                                           const Host& host = {}) const {
    return copy_to<HostSpace>(gpu, host, "to_host");
  }
  template <class Exec, detail::IfExecutor<Exec> = 0>
  [[nodiscard]] NdArray<T, Rank, PinnedSpace, style> to_pinned(const Exec& gpu,
                                                               const Host& host = {}) const {
    return copy_to<PinnedSpace>(gpu, host, "to_pinned");
  }

 private:
  template <class, int, class, Style>
  friend class NdArray;

  T* allocate(detail::Context context, Index size) {
    // Named through `space`, so that a host array does not ask for the CUDA back end.
    using Gpu = std::conditional_t<pinned, DeviceSpace, space>;
    detail::ArrayMemory memory;
    if constexpr (on_device || pinned) {
      detail::Context asking = detail::queuing(context);
      asking.dry_run = nullptr;  // An array is no scratch, so scratch_bytes allocates it too.
      memory = detail::dispatch<Gpu>(asking, detail::ArrayMemoryJob{pinned});
    }
    if (context.resource.allocate == nullptr) context.resource = memory.default_resource;
    detail::Arena sizing;
    sizing.take<T>(size);
    block_ = std::make_unique<detail::ArrayBlock>(detail::HostBackend{context}, sizing.request(),
                                                  memory);
    stream_ = context.stream;
    if constexpr (on_device) detail::dispatch<Gpu>(context, detail::TransferJob{});
    return block_->arena().template take<T>(size);
  }

  // This array's layout, around any pointer.
  template <class Space, class Element>
  ViewOf<Element, Space> layout_at(Element* first) const {
    if constexpr (style == Style::c) {
      return {first, extents()};
    } else {
      return {first, extents(), view_.lbounds()};
    }
  }

  template <class Space, class Element>
  ViewOf<Element, Space> view_in(Element* first) const {
    static_assert(pinned || std::is_same_v<Space, space>,
                  "zipstride::NdArray: only pinned memory can be viewed in both spaces");
    return layout_at<Space>(first);
  }

  const ViewOf<T, space>& host_elements() const {
    static_assert(!on_device,
                  "zipstride::NdArray: the host cannot read device memory; use to_host");
    return view_;
  }

  template <class To, class Exec, class Owner>
  NdArray<T, Rank, To, style> copy_to(const Exec& exec, const Owner& owner,
                                      const char* call) const {
    using Result = NdArray<T, Rank, To, style>;
    detail::require_space<Owner, Result>();
    static_assert(std::is_same_v<typename Exec::space, DeviceSpace> || !on_device,
                  "zipstride: spaces do not mix: copying a device array takes Cuda");
    Result result;
    if (!block_) return result;
    // The copy waits for the allocation too.
    const detail::Context allocation = detail::queuing(detail::context_of(owner, call));
    result.view_ = layout_at<typename Result::space>(result.allocate(allocation, size()));

    const detail::Context context = detail::context_of(exec, call);
    const std::size_t bytes = context.dry_run == nullptr ? size() * sizeof(T) : 0;
    if constexpr (std::is_same_v<typename Exec::space, DeviceSpace>) {
      detail::dispatch<typename Exec::space>(context,
                                             detail::TransferJob{result.data(), data(), bytes});
    } else if (bytes != 0) {
      std::memcpy(result.data(), data(), bytes);
    }
    return result;
  }

  std::unique_ptr<detail::ArrayBlock> block_;
  ViewOf<T, space> view_;
  CUstream_st* stream_ = nullptr;
};

template <class T, int Rank, Style style = Style::c>
using HostArray = NdArray<T, Rank, HostSpace, style>;

template <class T, int Rank, Style style = Style::c>
using DeviceArray = NdArray<T, Rank, DeviceSpace, style>;

template <class T, int Rank, Style style = Style::c>
using PinnedArray = NdArray<T, Rank, PinnedSpace, style>;

}  // namespace zipstride
