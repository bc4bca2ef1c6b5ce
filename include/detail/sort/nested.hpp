// A sort as one step of another job, inside that job's one block of scratch. So it cannot fail to
// allocate after the first write.
#pragma once

#include "../../zipstride/memory.hpp"
#include "../runtime/dispatch.hpp"
#include "job.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "engine.hpp"
#endif

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// A copy whose jobs take their scratch from `buffer`, which has `bytes`.
inline Context with_scratch(Context context, BufferResource& buffer, std::size_t bytes) {
  context.resource = ResourceRef::to(buffer);
  context.limit = bytes;
  context.nested = true;
  return context;
}

class NestedSort {
 public:
  enum class Keys {
    trusted,    // Their ranges are as the outer job has inspected them, or as was promised.
    inspected,  // The sort looks at them itself, if the call is a checked one.
  };

  NestedSort() = default;

  // Takes what the fastest plan needs that keeps `arena` within the limit, or else the smallest.
  // Steps that come before or after the sort can carve from a copy of `arena` as it is now.
  template <class Backend, class Job>
  NestedSort(const Backend& backend, const Job& job, Arena& arena, Keys keys = Keys::trusted)
      : keys_(keys) {
    const std::size_t room = room_in(arena, backend.context);
    const auto needed = [&] {
      return scratch_of<typename Backend::space>(context_for(backend), room, job);
    };
    bytes_ = needed();
    if (bytes_ > room && !arena.measures()) {  // The outer job was admitted for the full ranges.
      job.keys.widen();
      bytes_ = needed();
    }
    space_ = arena.take(static_cast<Index>(bytes_));
  }

  // Takes all that the limit leaves, for sorts that the caller knows to fit.
  template <class Backend>
  static NestedSort in_all_room(const Backend& backend, Arena& arena) {
    NestedSort all;
    all.bytes_ = room_in(arena, backend.context);
    all.space_ = arena.take(static_cast<Index>(all.bytes_));
    return all;
  }

  // Runs the job that the space was taken for, or another that fits it.
  template <class Backend, class Job>
  void run(const Backend& backend, const Job& job) const {
    BufferResource buffer(space_, bytes_);
    dispatch<typename Backend::space>(with_scratch(context_for(backend), buffer, bytes_), job);
  }

 private:
  template <class Backend>
  Context context_for(const Backend& backend) const {
    return keys_ == Keys::inspected ? backend.context : queuing(backend.context);
  }

  Keys keys_ = Keys::trusted;
  void* space_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
