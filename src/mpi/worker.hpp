// The work that a rank does on its own, on either back end.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "../../include/detail/primitives/offsets.hpp"
#include "../../include/detail/sort/nested.hpp"
#include "router.hpp"

namespace zipstride::detail::ranks {

class Worker {
 public:
  // Aligned scratch that counts against the limit while it lives.
  class Block {
   public:
    Block(Worker& worker, std::size_t bytes)
        : worker_(worker),
          request_(bytes == 0 ? 0 : bytes + scratch_alignment),
          scratch_(HostBackend{worker.admitting(request_)}, request_) {
      worker_.held_ += request_;
    }
    ~Block() { worker_.held_ -= request_; }

    template <class T = char>
    T* data() const {
      return scratch_.arena().take<T>(0);
    }

   private:
    Worker& worker_;
    std::size_t request_;
    Scratch scratch_;
  };

  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  virtual ~Worker() = default;

  // The caller's context, with what is left of its limit.
  Context context() const {
    Context rest = context_;
    rest.limit = limit_after(context_.limit, held_);
    return rest;
  }

  template <class Job>
  typename Job::Result run(const Context& context, const Job& job) const {
#if defined(ZIPSTRIDE_WITH_CUDA)
    if (on_device_) return dispatch<DeviceSpace>(context, job);
#endif
    return dispatch<HostSpace>(context, job);
  }

  // The same in the `bytes` of scratch at `space`.
  template <class Job>
  void run_in(void* space, std::size_t bytes, const Context& context, const Job& job) const {
    BufferResource buffer(space, bytes);
    run(with_scratch(context, buffer, bytes), job);
  }

  template <class Job>
  std::size_t scratch_for(const Context& context, const Job& job) const {
    std::size_t bytes = 0;
    run(probing(context, bytes), job);
    return bytes;
  }

  // These are only queued. Either side of a copy may be host memory.
  virtual void copy(void* to, const void* from, std::size_t bytes) const = 0;
  virtual void for_each(Index size, const TakeSample& step) const = 0;
  virtual void for_each(Index size, const LowerIds& step) const = 0;
  virtual void wait() const = 0;

  // Maps fresh memory now. During the exchange, every rank would wait for each one's page faults.
  virtual void touch(char* data, Index bytes) const = 0;

  // How many of the slice's entries each bucket gets.
  virtual std::vector<Index> count(const Router& router) = 0;

  // The most entries that should be partitioned at once.
  virtual Index best_block(Index entry_bytes, int buckets) const = 0;

  // Copies the slice's entries from `from` to the dense columns `to`, stably and bucket by bucket,
  // and returns the buckets' sizes. `space` has `partition_bytes` for that many entries or more.
  virtual std::vector<Index> partition(const Router& router, Span<const Column> from,
                                       Span<const Column> to, Block& space,
                                       std::size_t space_bytes) = 0;
  virtual std::size_t partition_bytes(Index size, int buckets, Span<const Column> from,
                                      Span<const Column> to) const = 0;

  // Memory that MPI can take, to pass data through, or null if it can take any of the back end's.
  virtual std::unique_ptr<Scratch> staging(std::size_t bytes) const = 0;

 protected:
  Worker(const Context& context, const ResourceRef& default_resource, bool on_device)
      : context_(context), on_device_(on_device) {
    if (context_.resource.allocate == nullptr) context_.resource = default_resource;
  }

 private:
  const Context& admitting(std::size_t bytes) const {
    admit(context_, held_ + bytes);
    return context_;
  }

  Context context_;
  bool on_device_;
  std::size_t held_ = 0;
};

std::unique_ptr<Worker> host_worker(const Context& context);
std::unique_ptr<Worker> cuda_worker(const Context& context, bool mpi_takes_device_memory);

}  // namespace zipstride::detail::ranks
