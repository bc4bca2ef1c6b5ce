/// @file
/// Executors say where an algorithm runs and where its scratch comes from. They are small values,
/// and may be shared between `.cpp` and `.cu` files.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "../detail/base/config.hpp"
#include "../detail/base/error.hpp"
#include "../detail/runtime/context.hpp"
#include "types.hpp"

namespace zipstride {
namespace detail {

template <class Exec>
class ExecutorBase {
 public:
  /// A copy that takes all scratch from `resource`, which must outlive it. A temporary, or a const
  /// handle whose members are not const, is copied instead, and the executor keeps that copy.
  ///
  /// The resource has one of these pairs of members, and reports failure by throwing or by
  /// returning null. `Cuda` uses a pair with a stream wherever there is one.
  /// - `allocate(stream, bytes[, alignment])`, `deallocate(stream, p, bytes[, alignment])`: CCCL
  ///   and RMM;
  /// - `allocate(bytes, stream)`, `deallocate(p, bytes, stream)`: older RMM resources;
  /// - `allocate_async(bytes[, alignment], stream)`, `deallocate_async(p, bytes[, alignment],
  ///   stream)`: older CCCL, and RMM's references to resources;
  /// - `allocate(n)`, `deallocate(p, n)`: `std::pmr`, Thrust's resources, and allocators.
  ///
  /// Under `nosync()`, scratch is handed back while its work is still queued, so the resource must
  /// not give it to another stream before that work ends.
  template <class Resource>
  [[nodiscard]] Exec with(Resource&& resource) const {
    constexpr bool on_device = std::is_same_v<typename Exec::space, DeviceSpace>;
    Exec copy = static_cast<const Exec&>(*this);
    copy.context_.resource = ResourceRef::to<on_device>(std::forward<Resource>(resource));
    return copy;
  }

  /// A copy that never holds more than `bytes` of scratch. A call that cannot work within the
  /// limit throws `InvalidArgument` and names the least that works.
  [[nodiscard]] Exec scratch_limit(std::size_t bytes) const {
    Exec copy = static_cast<const Exec&>(*this);
    copy.context_.limit = bytes;
    return copy;
  }

  /// A copy for read-only queries on a sorted graph that has been validated once: `find_edges`,
  /// `subgraph`, `top_k`, `aggregate` and the samples. They then read only what the query needs,
  /// but still wait, and return their count. Bad data leaves the result unspecified, and touches no
  /// other memory. All other calls check as ever.
  [[nodiscard]] Exec unchecked() const {
    Exec copy = static_cast<const Exec&>(*this);
    copy.context_.trusting = true;
    return copy;
  }

 private:
  ExecutorBase() = default;
  friend Exec;
  friend ExecutorAccess;
  Context context_;
};

}  // namespace detail

/// Runs on the CPU, with OpenMP threads where the file is compiled with OpenMP.
class Host : public detail::ExecutorBase<Host> {
 public:
  using space = HostSpace;

  /// Uses OpenMP's default thread count.
  Host() {}  // NOLINT(modernize-use-equals-default): keeps Host{} from being an aggregate.

  /// Uses at most `threads` threads; 0 is OpenMP's default.
  explicit Host(int threads) {
    if (threads < 0) {
      detail::fail<InvalidArgument>("Host", "the thread count is ", threads, "; pass 0 or more");
    }
    context_.threads = threads;
  }

  int threads() const noexcept { return context_.threads; }
};

/// Only queues work on its stream, so its calls can be captured in a CUDA graph. It cannot look at
/// the data: a shape is a promise, and a broken one leaves the contents unspecified.
/// Made by `Cuda::nosync()`.
class CudaNosync : public detail::ExecutorBase<CudaNosync> {
 public:
  using space = DeviceSpace;

  CUstream_st* stream() const noexcept { return context_.stream; }
  [[nodiscard]] CudaNosync nosync() const noexcept { return *this; }

 private:
  friend class Cuda;
  explicit CudaNosync(const detail::Context& context) { context_ = detail::queuing(context); }
};

/// Runs on a CUDA stream of the current device. Calls check the data, and are complete on return.
class Cuda : public detail::ExecutorBase<Cuda> {
 public:
  using space = DeviceSpace;

  /// Uses the default stream of the file that makes it, which may be the per-thread one.
  template <bool PerThread = ZIPSTRIDE_DETAIL_PER_THREAD>
  Cuda() {
    use<PerThread>(nullptr);
  }

  template <bool PerThread = ZIPSTRIDE_DETAIL_PER_THREAD>
  explicit Cuda(CUstream_st* stream) {
    use<PerThread>(stream);
  }

  /// From a `cuda::stream_ref`, or anything else whose `get()` gives a stream.
  template <
      class Handle, bool PerThread = ZIPSTRIDE_DETAIL_PER_THREAD,
      std::enable_if_t<std::is_same_v<decltype(std::declval<const Handle&>().get()), CUstream_st*>,
                       int> = 0>
  explicit Cuda(const Handle& stream) {
    use<PerThread>(stream.get());
  }

  CUstream_st* stream() const noexcept { return context_.stream; }

  /// The same stream, resource and limit, without checks of the data and without waiting.
  [[nodiscard]] CudaNosync nosync() const noexcept { return CudaNosync(context_); }

 private:
  // A null stream means something else in each file, so the per-thread one is kept by its own name.
  // The constructors are templates so that the linker keeps both kinds.
  template <bool PerThread>
  void use(CUstream_st* stream) {
    context_.stream = PerThread && stream == nullptr ? detail::per_thread_stream() : stream;
  }
};

namespace detail {

template <class T>
inline constexpr bool is_executor =
    std::is_same_v<T, Host> || std::is_same_v<T, Cuda> || std::is_same_v<T, CudaNosync>;

// Every public algorithm is constrained by this, or it would capture Thrust's own calls by ADL.
template <class Exec>
using IfExecutor = std::enable_if_t<is_executor<Exec>, int>;

// `Ranges` are views, zips or graphs: anything with a `space`.
template <class Exec, class... Ranges>
constexpr void require_space() {
  static_assert((std::is_same_v<typename Exec::space, typename SpaceOf<Ranges>::type> && ...),
                "zipstride: spaces do not mix: Host takes host views, Cuda takes device views");
}

}  // namespace detail

/// An upper bound on the scratch that any call in `calls(exec)` holds at once, from types, sizes,
/// shapes, the limit and, for `Host`, the thread count alone. The calls check their arguments, but
/// read and write no data. A `BufferResource` of this size is enough to run them.
template <class Exec, class Calls, detail::IfExecutor<Exec> = 0>
std::size_t scratch_bytes(const Exec& exec, Calls&& calls) {
  std::size_t bytes = 0;
  Exec probe = exec;
  detail::ExecutorAccess::context(probe).dry_run = &bytes;
  calls(probe);
  return bytes;
}

}  // namespace zipstride
