// Small steps that the graph operations share, on either back end.
#pragma once

#include <optional>
#include <vector>

#include "../../zipstride/memory.hpp"
#include "../../zipstride/sort.hpp"
#include "../data/ids.hpp"
#include "../runtime/scratch.hpp"
#include "host/steps.hpp"

#if defined(__CUDACC__)
#include "cuda/steps.cuh"
#endif

namespace zipstride::detail {

// Runs other jobs inside part of an operation's block, so that none of them can fail to allocate
// after the first write.
class NestedScratch {
 public:
  NestedScratch(const Context& context, void* space, std::size_t bytes)
      : buffer_(space, bytes), context_(context) {
    context_.resource = ResourceRef::to(buffer_);
    context_.limit = bytes;
  }

  const Context& context() const { return context_; }

  // For data that has been looked at, and steps that the host need not wait for.
  Context unchecked() const {
    Context copy = context_;
    copy.checked = false;
    return copy;
  }

 private:
  BufferResource buffer_;
  Context context_;
};

// Takes a column of unsigned ids.
inline Ids take_ids(Arena& arena, Index size, int width) {
  return {take_column(arena, size, width).data, width, width};
}

// An array that a call reads or writes, and its name in messages.
struct Region {
  const char* name;
  Column column;
  Index size;
};

using Regions = std::vector<Region>;

inline void add_regions(Regions& regions, const char* name, Span<const Column> columns,
                        Index size) {
  for (const Column& column : columns) regions.push_back({name, column, size});
}

// No output may share memory with itself, with another output or with an input.
inline void require_separate(const char* call, const Regions& inputs, const Regions& outputs) {
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    if (overlaps_itself(output->column, output->size)) {
      fail<InvalidArgument>(call, "the items of ", output->name,
                            " overlap each other; a broadcast view cannot be written");
    }
    const auto check = [&](const Region& other) {
      if (overlap(output->column, output->size, other.column, other.size)) {
        fail<InvalidArgument>(call, output->name, " and ", other.name, " overlap in memory");
      }
    };
    for (const Region& input : inputs) check(input);
    for (auto other = outputs.begin(); other != output; ++other) check(*other);
  }
}

inline bool same_column(const Column& a, const Column& b) {
  return a.data == b.data && a.stride == b.stride && a.width == b.width && a.cells == b.cells &&
         a.cell_stride == b.cell_stride;
}

// Refuses an output whose type cannot hold `value`.
inline void require_fits(const char* call, const char* name, const Ids& ids, Index value) {
  if (ids && value > 0 && static_cast<Word>(value) > ids.largest()) {
    fail<InvalidArgument>(call, "the ", 8 * ids.width, "-bit type of ", name, " cannot hold ",
                          value, "; use a wider one");
  }
}

// What is left of `limit` once `used` bytes are taken.
inline std::size_t limit_after(std::size_t limit, std::size_t used) {
  if (limit == no_limit) return limit;
  return limit > used ? (limit - used) / scratch_alignment * scratch_alignment : 0;
}

// Returns `plan_within(limit)`, an optional plan with a `bytes` member. If there is none, returns
// that of the least limit which has one, with that limit as its bytes.
template <class Planner>
auto plan_or_least(std::size_t limit, const Planner& plan_within) {
  if (const auto plan = plan_within(limit)) return *plan;
  auto least = plan_within(no_limit).value();
  std::size_t low = limit, high = 2 * least.bytes + (1 << 20);
  while (high - low > 1) {
    const std::size_t middle = low + (high - low) / 2;
    (plan_within(middle) ? high : low) = middle;
  }
  least.bytes = high;
  return least;
}

inline namespace ZIPSTRIDE_ABI {

// The scratch that `job` takes under `limit`, or nothing if that is too little.
template <class Space, class Job>
std::optional<std::size_t> scratch_within(const Context& context, std::size_t limit,
                                          const Job& job) {
  const std::size_t bytes = scratch_of<Space>(context, limit, job);
  return bytes <= limit ? std::optional(bytes) : std::nullopt;
}

// In a checked call: checks ids against their shape, narrows the keys' ranges, and says whether
// they are in order. It frees its scratch before the caller takes any.
template <class Backend>
bool inspect_ids(const Backend& backend, const KeySet& keys) {
  if (!backend.context.checked) return false;
  return dispatch<typename Backend::space>(backend.context, InspectKeysJob{keys});
}

template <class T>
ZIPSTRIDE_HOST_DEVICE void add_atomically(T* counter, T amount) {
#if defined(__CUDA_ARCH__)
  atomicAdd(counter, amount);
#else
  __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
#endif
}

// Writes first + i * step.
struct FillIds {
  Ids ids;
  Index first, step;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const { ids.set(i, first + i * step); }
};

struct ConvertIds {
  Ids from, to;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const { to.set(i, from[i]); }
};

template <class Backend>
void copy_ids(const Backend& backend, const Ids& from, const Ids& to, Index size) {
  if (from.width == to.width) return copy_entries(backend, from.column(), to.column(), size);
  backend.for_each(size, ConvertIds{from, to});
}

inline Ids single_index(const Index* at) {
  return {reinterpret_cast<char*>(const_cast<Index*>(at)), 0, sizeof(Index)};
}

template <class Backend>
Index read_id(const Backend& backend, const Ids& ids, Index i) {
  char bytes[sizeof(Word)] = {};
  backend.read(bytes, ids.from(i).data, ids.width);
  return Ids{bytes, 0, ids.width, ids.sign}[0];
}

// A Selection, and the space for scanning it.
struct Selector {
  Selection selection;
  void* scan_space = nullptr;

  template <class Backend>
  static Selector take(const Backend& backend, Arena& arena, Index size) {
    const Selection selection = Selection::take(arena, size);
    return {selection, arena.take(static_cast<Index>(scan_bytes(backend, size)))};
  }

  template <class Backend, class Test>
  void select(const Backend& backend, const Test& test) const {
    mark(backend, selection, test);
    scan_tiles(backend, selection, scan_space);
  }

  // The number selected, or -1 if the call may not wait for it.
  template <class Backend>
  Index count(const Backend& backend) const {
    return backend.context.checked ? read_id(backend, single_index(selection.total()), 0) : -1;
  }

  // Writes the number selected to `to`, in the back end's memory, if that is given.
  template <class Backend>
  void report(const Backend& backend, Index* to) const {
    if (to != nullptr)
      backend.for_each(1, ConvertIds{single_index(selection.total()), single_index(to)});
  }
};

struct FindFirst {
  Selection selection;
  Index* to;
  ZIPSTRIDE_HOST_DEVICE void operator()(Index /*i*/) const { *to = selection.position(0); }
};

// The least i below `size` for which `test(i)` holds, or `size`. For checked calls only. It frees
// its scratch before the caller takes any.
template <class Backend, class Test>
Index find_first(const Backend& backend, Index size, const Test& test) {
  Arena sizing;
  Selector::take(backend, sizing, size);
  if (!admit(backend.context, sizing.request())) return size;
  const Scratch scratch(backend, sizing.request());
  Arena arena = scratch.arena();
  const Selector selector = Selector::take(backend, arena, size);
  selector.select(backend, test);
  if (selector.count(backend) == 0) return size;
  Index* const result = selector.selection.total();
  backend.for_each(1, FindFirst{selector.selection, result});
  return read_id(backend, single_index(result), 0);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
