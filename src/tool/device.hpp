// The back end, chosen at run time.
//
// A file decides its columns and their types at run time too, and its ids may be negative. So the
// tool hands the library jobs of plain columns, as the typed public calls do.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "../../include/detail/data/column.hpp"
#include "../../include/detail/runtime/dispatch.hpp"
#include "command_line.hpp"

namespace zipstride::tool {

class Device {
 public:
  // Of several GPUs, takes number `ordinal`, counting round.
  explicit Device(const Options& options, int ordinal = 0);

  // A copy that runs nothing, and raises `bytes` to the scratch that each job needs.
  Device probe(std::size_t& bytes) const {
    Device copy = *this;
    copy.context_ = detail::probing(context_, bytes);
    return copy;
  }

  bool is_cuda() const { return is_cuda_; }
  const detail::Context& context() const { return context_; }

  Index free_bytes() const { return free_bytes_; }  // Of a GPU; the host has no limit of its own.
  // Such as "cuda (NVIDIA H100)".
  const std::string& name() const { return name_; }

  template <class Job>
  typename Job::Result run(const Job& job) const {
    return detail::dispatch(is_cuda_, context_, job);
  }

 private:
  bool is_cuda_ = false;
  Index free_bytes_ = INT64_MAX;
  detail::Context context_;
  std::string name_;
};

// Puts host arrays where a device can work on them. For the host, that is where they are.
class Staging {
 public:
  explicit Staging(const Device& device) : device_(device) {}

  // The array has `count` items, unless the device is a probe.
  template <class T>
  detail::Column put(io::Column<T>& array, Index count) {
    return put(array.data(), sizeof(T), count);
  }

  // Room for `count` items in the device's memory.
  detail::Column allocate(Index width, Index count);

  // Makes `array` the first `count` items of a column in the device's memory.
  template <class T>
  void fetch(const detail::Column& column, io::Column<T>& array, Index count) const {
    if (static_cast<std::size_t>(count) > array.capacity()) array = io::Column<T>();
    array.resize(count);
    copy(array.data(), column.data, count * sizeof(T));
  }

 private:
  detail::Column put(void* data, Index width, Index count);
  void copy(void* to, const void* from, std::size_t bytes) const;

  const Device& device_;
  std::deque<detail::Scratch> blocks_;
  detail::Arena imagined_;
};

}  // namespace zipstride::tool
