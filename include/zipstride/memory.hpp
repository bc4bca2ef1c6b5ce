/// @file
/// Where scratch comes from: a buffer that the caller owns, or the library's pool.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

#include "../detail/runtime/transfer.hpp"
#include "executor.hpp"

namespace zipstride {

/// Hands out parts of one host or device buffer, which needs no alignment. Space comes back when
/// the newest part is freed, or all of them are. For one thread and one stream at a time.
class BufferResource {
 public:
  BufferResource(void* buffer, std::size_t bytes) noexcept
      : buffer_(static_cast<char*>(buffer)), capacity_(bytes) {}
  BufferResource(const BufferResource&) = delete;
  BufferResource& operator=(const BufferResource&) = delete;

  /// @throws std::bad_alloc if fewer than `bytes` are left.
  void* allocate(std::size_t bytes) {
    if (bytes > capacity_ - top_) throw std::bad_alloc();
    void* part = buffer_ + top_;
    top_ += bytes;
    ++live_;
    return part;
  }

  void deallocate(void* part, std::size_t bytes) noexcept {
    if (static_cast<char*>(part) + bytes == buffer_ + top_) top_ -= bytes;
    if (--live_ == 0) top_ = 0;
  }

 private:
  char* buffer_;
  std::size_t capacity_;
  std::size_t top_ = 0;
  std::size_t live_ = 0;
};

inline namespace ZIPSTRIDE_ABI {

/// Gives the scratch that the library keeps between calls on the current device back to the driver.
/// `Cuda` first waits for its stream; scratch whose work may still be queued stays. `Host` keeps
/// none, so there it does nothing.
template <class Exec, detail::IfExecutor<Exec> = 0>
void release_scratch([[maybe_unused]] const Exec& exec) {
  if constexpr (!std::is_same_v<Exec, Host>) {
    detail::run_job(exec, "release_scratch", detail::ReleaseScratchJob{});
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
