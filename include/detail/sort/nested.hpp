// A sort as one step of another operation, inside that operation's one block of scratch. So it
// cannot fail to allocate after the first write.
#pragma once

#include <optional>

#include "../../zipstride/memory.hpp"
#include "../runtime/dispatch.hpp"
#include "job.hpp"

#if !defined(ZIPSTRIDE_COMPILED)
#include "engine.hpp"
#endif

namespace zipstride::detail {

class NestedScratch {
 public:
  NestedScratch(const Context& context, void* space, std::size_t bytes)
      : buffer_(space, bytes), context_(context) {
    context_.resource = ResourceRef::to(buffer_);
    context_.limit = bytes;
  }

  const Context& context() const { return context_; }

  // For data that has been inspected, and steps that the host need not wait for.
  Context unchecked() const {
    Context copy = context_;
    copy.checked = false;
    return copy;
  }

 private:
  BufferResource buffer_;
  Context context_;
};

// Returns `plan_within(limit)`, an optional plan with a `bytes` member. If there is none, returns
// that of the least limit which has one, with that limit as its bytes.
template <class Planner>
auto plan_or_least(std::size_t limit, const Planner& plan_within) {
  if (const auto plan = plan_within(limit)) return *plan;
  auto least = plan_within(no_limit).value();  // NOLINT(bugprone-unchecked-optional-access)
  std::size_t low = limit, high = 2 * least.bytes + (1 << 20);
  while (high - low > 1) {
    const std::size_t middle = low + (high - low) / 2;
    (plan_within(middle) ? high : low) = middle;
  }
  least.bytes = high;
  return least;
}

struct NestedPlan {
  std::size_t bytes, sort_bytes;
};

inline namespace ZIPSTRIDE_ABI {

// In a checked call: checks ids against their shape, narrows the keys' ranges, and says whether
// they are in order. It frees its scratch before the caller takes any.
template <class Backend>
bool inspect_ids(const Backend& backend, const KeySet& keys) {
  if (!backend.context.checked) return false;
  return dispatch<typename Backend::space>(backend.context, InspectKeysJob{keys});
}

// `before(arena)` carves what lives through the sort, and returns the sort. `after(arena, limit)`
// carves what then takes over the sort's space.
template <class Backend, class Before, class After = void (*)(Arena&, std::size_t)>
NestedPlan plan_nested(
    const Backend& backend, const Before& before, const After& after = [](Arena&, std::size_t) {}) {
  return plan_or_least(backend.context.limit, [&](std::size_t limit) -> std::optional<NestedPlan> {
    Arena arena;
    const auto sort = before(arena);
    const std::size_t room = limit_after(limit, arena.used() + scratch_alignment);
    const std::size_t sort_bytes = scratch_of<typename Backend::space>(backend.context, room, sort);
    Arena later = arena;
    after(later, limit);
    arena.take(static_cast<Index>(sort_bytes));
    arena.cover(later);
    if (sort_bytes > room || arena.request() > limit) return std::nullopt;
    return NestedPlan{arena.request(), sort_bytes};
  });
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
