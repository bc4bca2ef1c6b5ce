// Runs the work of one Python call: on the arrays' device, and without the GIL.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>
#include <zipstride/sort.hpp>

#include "argument.hpp"

#if defined(ZIPSTRIDE_WITH_CUDA)
#include "../../include/detail/runtime/cuda/runtime.hpp"
#endif

namespace zipstride::detail::python {

// Takes scratch from a Python function, which returns an Argument of so many bytes.
class PythonResource {
 public:
  explicit PythonResource(nb::object make) : make_(std::move(make)) {}

  void* allocate(std::size_t bytes) {
    const nb::gil_scoped_acquire gil;
    nb::object block = make_(bytes);
    void* const address = nb::cast<const Argument&>(block).data;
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

using Extents = std::vector<Index>;

class Executor {
 public:
  // Without `allocate`, scratch comes from the back end's own resource.
  Executor(std::string call, int device, std::uintptr_t stream, int threads,
           std::optional<std::size_t> limit, std::optional<nb::object> allocate)
      : call_(std::move(call)),
        device_(device),
        stream_(stream),
        threads_(threads),
        limit_(limit.value_or(no_limit)) {
    if (allocate) resource_.emplace(std::move(*allocate));
  }
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  const char* call() const { return call_.c_str(); }

  // Returns work(exec), for a Host or a Cuda. Errors carry the name of the Python call.
  template <class Work>
  auto run(const Work& work) const {
    const nb::gil_scoped_release released;
    try {
#if defined(ZIPSTRIDE_WITH_CUDA)
      if (device_ != host) {
        const CurrentDevice current(device_);
        check_cuda(current.status, call());
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const Cuda cuda = Cuda(reinterpret_cast<Stream>(stream_)).scratch_limit(limit_);
        return work(resource_ ? cuda.with(*resource_) : cuda);
      }
#endif
      return work(Host(threads_).scratch_limit(limit_));
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(renamed(error));
    } catch (const OutOfRange& error) {
      throw OutOfRange(renamed(error));
    }
  }

  // The same for work on arrays that the package itself has checked. It is only queued, if their
  // library frees memory in stream order.
  template <class Work>
  void run_trusting(const Work& work) const {
    run([&](const auto& exec) {
      if constexpr (std::is_same_v<decltype(exec), const Cuda&>) {
        if (may_queue) return work(exec.nosync());
      }
      work(exec.unchecked());
    });
  }

  bool may_queue = false;

  // The same as `run` for work on `ids`, each of which must be below its extent. The library knows
  // only rows and columns, so once it has met a bad id, the ids are read again under their own
  // names.
  template <class Work>
  auto run(const Arguments& ids, const Extents& extents, const Work& work) const {
    return run([&](const auto& exec) {
      try {
        return work(exec);
      } catch (const OutOfRange&) {
        for (std::size_t i = 0; i < ids.size(); ++i) {
          const std::string name = ids[i]->name + " id";
          Key key = id_key_of(ids[i]->on(exec), extents.at(i), name.c_str());
          run_job(exec, call(), InspectKeysJob{{{&key, 1}, 1, key.column.size}});
        }
        throw;
      }
    });
  }

 private:
  // The library's messages begin with "zipstride::", the function's name and a colon.
  std::string renamed(const std::exception& error) const {
    std::string message = error.what();
    const std::size_t start = std::string_view("zipstride::").size();
    if (message.rfind("zipstride::", 0) == 0)
      message.replace(start, message.find(": ") - start, call_);
    return message;
  }

  std::string call_;
  int device_;
  [[maybe_unused]] std::uintptr_t stream_;
  int threads_;
  std::size_t limit_;
  mutable std::optional<PythonResource> resource_;
};

}  // namespace zipstride::detail::python
