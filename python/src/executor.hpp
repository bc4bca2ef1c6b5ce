// Runs the jobs of one Python call: on the arrays' device, and without the GIL.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "../../include/detail/runtime/dispatch.hpp"
#include "argument.hpp"

#if defined(ZIPSTRIDE_WITH_CUDA)
#include "../../include/detail/runtime/cuda/runtime.hpp"
#endif

namespace zipstride::detail::python {

// Makes a GPU the current one while it lives.
class CurrentDevice {
 public:
#if defined(ZIPSTRIDE_WITH_CUDA)
  CurrentDevice(int device, const char* call) {
    if (device == host) return;
    previous_ = current_device(call);
    check_cuda(cudaSetDevice(device), call);
    if (previous_ == device) previous_ = host;
  }
  ~CurrentDevice() {
    if (previous_ != host) cudaSetDevice(previous_);
  }
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;

 private:
  int previous_ = host;
#else
  CurrentDevice(int /*device*/, const char* /*call*/) {}
#endif
};

// Takes scratch from a Python function, which returns an Argument of so many bytes.
class PythonResource {
 public:
  explicit PythonResource(nb::object make) : make_(std::move(make)) {}

  void* allocate(std::size_t bytes) {
    const nb::gil_scoped_acquire gil;
    nb::object block = make_(bytes);
    void* const address = nb::cast<const Argument&>(block).view.data;
    blocks_.emplace(address, std::move(block));
    return address;
  }

  void deallocate(void* address, std::size_t /*bytes*/) {
    const nb::gil_scoped_acquire gil;
    blocks_.erase(address);
  }

 private:
  nb::object make_;
  std::map<void*, nb::object> blocks_;
};

class Executor {
 public:
  // Without `allocate`, scratch comes from the back end's own resource.
  Executor(std::string call, int device, std::uintptr_t stream, int threads,
           std::optional<std::size_t> limit, std::optional<nb::object> allocate)
      : call_(std::move(call)), device_(device) {
    context_.call = call_.c_str();
    context_.stream = reinterpret_cast<Stream>(stream);  // NOLINT(performance-no-int-to-ptr)
    context_.threads = threads;
    context_.limit = limit.value_or(no_limit);
    if (allocate) context_.resource = ResourceRef::to(resource_.emplace(std::move(*allocate)));
  }
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  const char* call() const { return context_.call; }
  bool on_device() const { return device_ != host; }

  template <class Job>
  typename Job::Result run(const Job& job) const {
    const nb::gil_scoped_release released;
    const CurrentDevice current(device_, context_.call);
    return dispatch(on_device(), context_, job);
  }

 private:
  std::string call_;
  int device_;
  std::optional<PythonResource> resource_;
  Context context_;
};

}  // namespace zipstride::detail::python
