// What the host must learn of the data before a call may write. Any number of checks leave their
// answers in one small array, so that the host waits once for them all.
#pragma once

#include <utility>

#include "../base/bits.hpp"
#include "scratch.hpp"

namespace zipstride::detail {

inline constexpr Word not_found = ~Word{0};

inline namespace ZIPSTRIDE_ABI {

// Lowers a word that many threads may lower. Reading it first spares most of them the atomic: the
// read may be stale, but the word only falls.
ZIPSTRIDE_HOST_DEVICE inline void lower_to(Word* target, Word value) {
#if defined(__CUDA_ARCH__)
  if (value < *static_cast<volatile Word*>(target))
    atomicMin(reinterpret_cast<unsigned long long*>(target), value);
#else
  Word seen = __atomic_load_n(target, __ATOMIC_RELAXED);
  while (value < seen && !__atomic_compare_exchange_n(target, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
#endif
}

template <class Test>
struct NoteFirst {
  Test test;
  Word* first;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index i) const {
    if (test(i)) lower_to(first, i);
  }
};

// Checks take slots and queue their kernels. After `read`, each looks its answers up.
template <class Backend>
class Findings {
 public:
  static constexpr int capacity = 64;
  static constexpr bool on_device = Backend::has_own_memory;
  static constexpr std::size_t bytes = on_device ? capacity * sizeof(Word) : 0;

  // `arena` gives `bytes`. Checks that need more scratch take it from there too.
  Findings(const Backend& on, Arena& arena)
      : backend(on), spare(arena), slots_(on_device ? arena.take<Word>(capacity) : known_) {
    if (!arena.measures()) backend.fill_bytes(slots_, 0xff, sizeof known_);
  }
  Findings(const Findings&) = delete;
  Findings& operator=(const Findings&) = delete;

  // Slots in the back end's memory, each of which holds `not_found`.
  Word* take(int count = 1) { return slots_ + std::exchange(used_, used_ + count); }

  // A slot for the least i below `size` for which `test(i)` holds.
  template <class Test>
  const Word* find_first(Index size, const Test& test) {
    Word* const slot = take();
    backend.for_each(size, NoteFirst<Test>{test, slot});
    return slot;
  }

  // A slot for a count that the back end has made.
  const Word* fetch(const Index* count) {
    Word* const slot = take();
    backend.copy_bytes(slot, count, sizeof *count);
    return slot;
  }

  // Waits for all that is queued.
  void read() {
    if (on_device && used_ != 0) backend.read(known_, slots_, used_ * sizeof(Word));
  }

  Word operator[](const Word* slot) const { return known_[slot - slots_]; }

  // Whether a check that may not have run has found something.
  bool has(const Word* slot) const { return slot != nullptr && (*this)[slot] != not_found; }

  const Backend& backend;
  Arena& spare;

 private:
  Word known_[capacity];
  Word* slots_;
  int used_ = 0;
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
