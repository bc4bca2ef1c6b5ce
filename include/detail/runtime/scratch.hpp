// Scratch memory. An operation takes one block before its first write, and carves it up with the
// same code that measured it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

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

// What to ask of a resource for all that `carve(arena)` takes.
template <class Carve>
std::size_t measure(const Carve& carve) {
  Arena arena;
  carve(arena);
  return arena.request();
}

// The scratch that a job asks for. A job that has more to decide derives its own plan from this.
struct Plan {
  std::size_t bytes = 0;
  std::size_t inspection_bytes = 0;  // For what `inspect` keeps beside its findings.
};

// Holds `bytes`, the least that a job can work in, against the limit. A dry run records them and
// gets false; a nested one does so whether they fit or not.
inline bool admit(const Context& context, std::size_t bytes) {
  if (bytes > context.limit && (context.dry_run == nullptr || !context.nested)) {
    fail<InvalidArgument>(context.call, "the scratch limit is ", context.limit,
                          " bytes, but this call needs at least ", bytes);
  }
  if (context.dry_run != nullptr && bytes > *context.dry_run) *context.dry_run = bytes;
  return context.dry_run == nullptr;
}

// One block from the executor's resource, or else from the back end's default.
class Scratch {
 public:
  template <class Backend>
  Scratch(const Backend& backend, std::size_t bytes)
      : stream(backend.context.stream),
        resource_(backend.context.resource),
        bytes_(bytes),
        is_default_(resource_.allocate == nullptr) {
    if (bytes == 0) return;
    if (is_default_) resource_ = backend.default_resource();
    block_ = resource_.allocate(resource_.object, bytes, stream);
    if (block_ == nullptr) throw std::bad_alloc();
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { release(); }

  void* data() const { return block_; }
  Arena arena() const { return Arena(block_); }

  // The default resource frees in stream order, so it can have the block back while work on it is
  // still queued. A user's resource may not.
  void release_if_default() {
    if (is_default_) release();
  }

  void release() {
    if (block_ != nullptr)
      resource_.deallocate(resource_.object, std::exchange(block_, nullptr), bytes_, stream);
  }

  Stream stream;  // Where it is freed.

 private:
  ResourceRef resource_;
  std::size_t bytes_;
  bool is_default_;
  void* block_ = nullptr;
};

// What is left of `limit` once `used` bytes are taken.
inline std::size_t limit_after(std::size_t limit, std::size_t used) {
  if (limit == no_limit) return limit;
  return limit > used ? (limit - used) / scratch_alignment * scratch_alignment : 0;
}

// How much more `arena` can give within the limit.
inline std::size_t room_in(const Arena& arena, const Context& context) {
  return limit_after(context.limit, arena.used() + scratch_alignment);
}

}  // namespace zipstride::detail
