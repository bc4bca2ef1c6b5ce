// Scratch memory. An operation takes one block before its first write, and carves it up with the
// same code that measured it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>

#include "../../zipstride/types.hpp"
#include "../base/error.hpp"
#include "context.hpp"

namespace zipstride::detail {

constexpr std::size_t align_scratch(std::size_t bytes) {
  return (bytes + scratch_alignment - 1) / scratch_alignment * scratch_alignment;
}

// Carves aligned arrays from a block. Without a block it only adds up their sizes.
class Arena {
 public:
  Arena() = default;
  explicit Arena(void* block) : base_(static_cast<char*>(block)), measures_(false) {
    const auto address = reinterpret_cast<std::uintptr_t>(block);
    base_ += align_scratch(address) - address;
  }

  template <class T = char>
  T* take(Index count) {
    char* part = base_ == nullptr ? nullptr : base_ + used_;
    used_ += align_scratch(static_cast<std::size_t>(count) * sizeof(T));
    return reinterpret_cast<T*>(part);
  }

  bool measures() const { return measures_; }
  std::size_t used() const { return used_; }

  // Steps that run one after another each carve from a copy of one arena, which then covers them.
  void cover(const Arena& copy) { used_ = copy.used_ > used_ ? copy.used_ : used_; }

  // What to ask of a resource, which may return any address.
  std::size_t request() const { return used_ == 0 ? 0 : used_ + scratch_alignment; }

 private:
  char* base_ = nullptr;
  bool measures_ = true;
  std::size_t used_ = 0;
};

// Holds `bytes`, the least that a step can work in, against the limit. A dry run only records them,
// whether they fit or not, and gets false.
inline bool admit(const Context& context, std::size_t bytes) {
  if (context.dry_run != nullptr) {
    if (bytes > *context.dry_run) *context.dry_run = bytes;
    return false;
  }
  if (bytes <= context.limit) return true;
  fail<InvalidArgument>(context.call, "the scratch limit is ", context.limit,
                        " bytes, but this call needs at least ", bytes);
}

// One block from the executor's resource, or else from the back end's default.
class Scratch {
 public:
  template <class Backend>
  Scratch(const Backend& backend, std::size_t bytes)
      : resource_(backend.context.resource), stream_(backend.context.stream), bytes_(bytes) {
    if (bytes == 0) return;
    if (resource_.allocate == nullptr) resource_ = backend.default_resource();
    block_ = resource_.allocate(resource_.object, bytes, stream_);
    if (block_ == nullptr) throw std::bad_alloc();
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (block_ != nullptr) resource_.deallocate(resource_.object, block_, bytes_, stream_);
  }

  void* data() const { return block_; }
  Arena arena() const { return Arena(block_); }

 private:
  ResourceRef resource_;
  Stream stream_;
  std::size_t bytes_;
  void* block_ = nullptr;
};

// Calls `carve(arena)` to measure, and again on a block of that size, which the result holds. After
// a dry run there is none.
class CarvedScratch {
 public:
  template <class Backend, class Carve>
  CarvedScratch(const Backend& backend, const Carve& carve) {
    Arena arena;
    carve(arena);
    if (!admit(backend.context, arena.request())) return;
    arena = block_.emplace(backend, arena.request()).arena();
    carve(arena);
  }

  explicit operator bool() const { return block_.has_value(); }

 private:
  std::optional<Scratch> block_;
};

// What is left of `limit` once `used` bytes are taken.
inline std::size_t limit_after(std::size_t limit, std::size_t used) {
  if (limit == no_limit) return limit;
  return limit > used ? (limit - used) / scratch_alignment * scratch_alignment : 0;
}

}  // namespace zipstride::detail
