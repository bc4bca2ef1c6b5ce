// The back end, chosen at run time.
#pragma once

#include <string>
#include <zipstride/executor.hpp>

#include "command_line.hpp"

namespace zipstride::tool {

class Device {
 public:
  // Of several GPUs, takes number `ordinal`, counting round.
  explicit Device(const Options& options, int ordinal = 0);

  bool is_cuda() const { return is_cuda_; }
  int threads() const { return threads_; }

  Index free_bytes() const { return free_bytes_; }  // Of a GPU; the host has no limit of its own.
  // Such as "cuda (NVIDIA H100)".
  const std::string& name() const { return name_; }

  // Returns work(exec), for a Host or a Cuda.
  template <class Work>
  auto run(const Work& work) const {
#if defined(ZIPSTRIDE_WITH_CUDA)
    if (is_cuda_) return work(Cuda().scratch_limit(scratch_limit_));
#endif
    return work(Host(threads_).scratch_limit(scratch_limit_));
  }

 private:
  bool is_cuda_ = false;
  int threads_;
  std::size_t scratch_limit_;
  Index free_bytes_ = INT64_MAX;
  std::string name_;
};

}  // namespace zipstride::tool
