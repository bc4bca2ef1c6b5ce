/// @file
/// A memory resource over a buffer that the caller owns.
#pragma once

#include <cstddef>
#include <new>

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

}  // namespace zipstride
