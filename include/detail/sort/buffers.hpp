// What a radix pass works on: one word of key bits, and the columns that move with it.
#pragma once

#include <cstdint>

#include "../runtime/scratch.hpp"
#include "job.hpp"

namespace zipstride::detail {

// SortBuffers are kernel arguments, so their size is fixed. The planner works around both limits.
inline constexpr int max_fields = 4;
inline constexpr int max_carried = 8;

// One key column's part of a word: ((value - base) & mask) << shift, where the value is an
// integer's raw bits or a float's ordinal. The mask keeps a broken promise within bounds.
struct Field {
  NarrowColumn column;
  Word base;
  Word mask;
  int shift;
  DType type;
};

// Where it costs no bit, the base is rounded down, so that the field is the value's own low bits.
inline Field field_of(const Key& key, int shift) {
  const Word mask = low_mask(key.bits());
  const bool rounds = (key.range.min ^ key.range.max) <= mask;
  const Word base = rounds ? key.range.min & ~mask : key.range.min;
  return {narrow_column(key.column), base ^ key.type.sign(), mask, shift, key.type};
}

enum class KeyForm {
  fields,   // The word is packed from the fields, and can be unpacked into them.
  word,     // The only field holds the word's low bits, and its base the others.
  carried,  // A float's bits cannot be had back from its ordinal, so the first carried columns are
            // the fields.
};

// One place where the items can lie. Passes always sort words in ascending order.
struct SortBuffer {
  Field fields[max_fields];
  NarrowColumn carried[max_carried];
  int field_count;
  int widest_field;
  int carried_count;
  KeyForm form;
  int bits;
  Word invert;  // For a descending sort, every bit of the word; else 0.
};

// Where the items end, the spare places that passes alternate with, and where the items begin if
// the sort is not in place. That input is only read.
struct SortBuffers {
  static constexpr short home = 0, input = 3;
  SortBuffer buffer[4];
  int spares = 0;
  short start = home;
  DigitCounts counted;

  const SortBuffer& source() const { return buffer[start]; }
  const SortBuffer& target() const { return buffer[home]; }

  // Where a pass puts the items that it takes from buffer `from`.
  ZIPSTRIDE_HOST_DEVICE int after(int from) const { return from != 1 ? 1 : spares == 2 ? 2 : home; }
};

// How a range that is not cut into segments is sorted.
enum class Passes {
  fastest,
  frugal,  // In no more than the size of the data and the passes' own tables.
};

inline int key_width(const SortBuffer& buffer) {
  int bytes = 0;
  for (int i = 0; i < buffer.field_count; ++i) bytes += buffer.fields[i].column.width;
  return bytes;
}

inline NarrowColumn take_narrow(Arena& arena, Index size, int width) {
  return {arena.take(size * width), width, width, true};
}

inline SortBuffer with_packed_keys(SortBuffer buffer, const NarrowColumn& words) {
  buffer.fields[0] = {words, 0, low_mask(buffer.bits), 0, {}};
  buffer.field_count = 1;
  buffer.widest_field = 0;
  buffer.form = KeyForm::word;
  return buffer;
}

// The spare places take no more than the home's size, unless the key columns' widths add up to
// less than the power of two that holds their word. Keys that pack into half of their size get a
// second packed place, so that their wide form is read once and written once. A packed place holds
// the lowest `stored_bits` of each word.
inline void carve_spares(SortBuffers& buffers, Index size, Arena& arena, int stored_bits) {
  const SortBuffer& home = buffers.target();
  SortBuffer& spare = buffers.buffer[buffers.spares = 1] = home;
  for (int i = 0; i < home.carried_count; ++i) {
    spare.carried[i] = take_narrow(arena, size, home.carried[i].width);
  }
  if (home.form == KeyForm::carried) {
    for (int i = 0; i < home.field_count; ++i) spare.fields[i].column = spare.carried[i];
    return;
  }

  int word_width = 1;
  while (8 * word_width < stored_bits) word_width *= 2;
  // The arena pads no such column, so two of them fit the bound that one of twice the width set.
  const auto words = static_cast<Index>(align_scratch(size));
  spare = with_packed_keys(spare, take_narrow(arena, words, word_width));
  if (key_width(home) >= 2 * word_width) {
    buffers.buffer[++buffers.spares] =
        with_packed_keys(home, take_narrow(arena, words, word_width));
  }
}

}  // namespace zipstride::detail
