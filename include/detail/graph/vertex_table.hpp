// A hash table from vertices to their first position in a list. Its size follows the list, however
// many vertices the graph has, and what it holds does not depend on the order of the insertions.
#pragma once

#include "../primitives/copy.hpp"
#include "../runtime/findings.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

class VertexTable {
 public:
  VertexTable() = default;

  // For up to `count` positions of `list`, which holds up to `distinct` ids below `extent`.
  VertexTable(Arena& arena, const Ids& list, Index count, Index distinct, Index extent)
      : list_(list),
        slot_bits_(max_of(bit_width(distinct + distinct / 2), 1)),
        position_bits_(max_of(bit_width(count), 1)),
        whole_ids_(bit_width(extent) + position_bits_ <= 64),
        slots_(arena.take<Word>(Index{1} << slot_bits_)) {}

  ZIPSTRIDE_HOST_DEVICE explicit operator bool() const { return slot_bits_ != 0; }

  template <class Backend>
  void clear(const Backend& backend) const {
    backend.fill_bytes(slots_, 0xff, sizeof(Word) << slot_bits_);
  }

  // `id` is at `position` of the list. Returns its slot.
  ZIPSTRIDE_HOST_DEVICE Word insert(Index id, Index position) const {
    const Word entry = Word(id) << position_bits_ | position;
    for (Word slot = first_slot(id);; slot = next_slot(slot)) {
      const Word held = claim(slots_ + slot, entry);
      if (held == not_found) return slot;
      if (!is_for(held, id)) continue;
      if (entry < held) lower_to(slots_ + slot, entry);
      return slot;
    }
  }

  const Word* slot_at(Word slot) const { return slots_ + slot; }
  ZIPSTRIDE_HOST_DEVICE Word first_slot(Index id) const {
    return Word(id) * 0x9e3779b97f4a7c15 >> (64 - slot_bits_);
  }

  // An entry is a position, below as many bits of its id as fit.
  ZIPSTRIDE_HOST_DEVICE Word entry_in(Word slot) const { return slots_[slot]; }
  ZIPSTRIDE_HOST_DEVICE Index position_in(Word entry) const {
    return static_cast<Index>(entry & low_mask(position_bits_));
  }
  ZIPSTRIDE_HOST_DEVICE Index id_in(Word entry) const {
    return static_cast<Index>(entry >> position_bits_);
  }

  // Once all insertions are done: the first position of `id`, or -1.
  ZIPSTRIDE_HOST_DEVICE Index find(Index id) const {
    for (Word slot = first_slot(id); slots_[slot] != not_found; slot = next_slot(slot)) {
      if (is_for(slots_[slot], id)) return position_in(slots_[slot]);
    }
    return -1;
  }

 private:
  ZIPSTRIDE_HOST_DEVICE Word next_slot(Word slot) const {
    return (slot + 1) & low_mask(slot_bits_);
  }

  ZIPSTRIDE_HOST_DEVICE bool is_for(Word entry, Index id) const {
    return (entry ^ Word(id) << position_bits_) >> position_bits_ == 0 &&
           (whole_ids_ || list_[position_in(entry)] == id);
  }

  // Fills a slot if it is empty, and returns what it held.
  ZIPSTRIDE_HOST_DEVICE static Word claim(Word* slot, Word entry) {
#if defined(__CUDA_ARCH__)
    const Word held = *static_cast<volatile Word*>(slot);
    return held != not_found
               ? held
               : atomicCAS(reinterpret_cast<unsigned long long*>(slot), not_found, entry);
#else
    Word held = __atomic_load_n(slot, __ATOMIC_RELAXED);
    if (held == not_found)
      __atomic_compare_exchange_n(slot, &held, entry, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return held;
#endif
  }

  Ids list_;
  int slot_bits_ = 0, position_bits_ = 0;
  bool whole_ids_ = false;
  Word* slots_ = nullptr;
};

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
