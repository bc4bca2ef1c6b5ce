// What a radix pass works on: one word of key bits, and the columns that move with it.
#pragma once

#include <cstdint>

#include "../data/key.hpp"
#include "../runtime/scratch.hpp"

namespace zipstride::detail {

// Tables are kernel arguments, so their size is fixed. The planner works around both limits.
inline constexpr int max_fields = 4;
inline constexpr int max_lanes = 8;

// A column of 1, 2, 4 or 8 bytes.
struct Lane {
  char* data;
  Index stride;
  int width;
  bool aligned;

  ZIPSTRIDE_HOST_DEVICE char* at(Index i) const { return data + i * stride; }
};

ZIPSTRIDE_HOST_DEVICE inline Lane lane_of(const Column& column) {
  return {column.data, column.stride, static_cast<int>(column.width),
          column.alignment() >= column.width};
}

// One key column's part of a word: ((value - base) & mask) << shift, where the value is an
// integer's raw bits or a float's ordinal. The mask keeps a broken promise within bounds.
struct Field {
  Lane lane;
  Word base;
  Word mask;
  int shift;
  bool is_float;
};

// Where it costs no bit, the base is rounded down, so that the field is the value's own low bits.
inline Field field_of(const Key& key, int shift) {
  const Word mask = low_mask(key.bits());
  const bool rounds = (key.range.min ^ key.range.max) <= mask;
  const Word base = rounds ? key.range.min & ~mask : key.range.min;
  return {lane_of(key.column), base ^ key.sign, mask, shift, key.is_float};
}

enum class KeyForm {
  fields,  // The word is packed from the fields, and can be unpacked into them.
  word,    // The only field holds the word's low bits, and its base the others.
  lanes,   // A float's bits cannot be had back from its ordinal, so the first lanes are the fields.
};

// One place where the items can lie. Passes always sort words in ascending order.
struct Table {
  Field fields[max_fields];
  Lane lanes[max_lanes];
  int field_count;
  int widest_field;
  int lane_count;
  KeyForm form;
  int bits;
  Word invert;  // For a descending sort, every bit of the word; else 0.
};

// The caller's arrays, and the spare places that passes alternate with.
struct Tables {
  static constexpr int home = 0;
  Table table[3];
  int count;

  // Where a pass puts the items that it takes from table `from`.
  ZIPSTRIDE_HOST_DEVICE int after(int from) const { return from != 1 ? 1 : count == 3 ? 2 : home; }
};

inline int key_width(const Table& table) {
  int bytes = 0;
  for (int i = 0; i < table.field_count; ++i) bytes += table.fields[i].lane.width;
  return bytes;
}

inline Lane take_lane(Arena& arena, Index size, int width) {
  return {arena.take(size * width), width, width, true};
}

inline Table with_packed_keys(Table table, const Lane& words) {
  table.fields[0] = {words, 0, low_mask(table.bits), 0, false};
  table.field_count = 1;
  table.widest_field = 0;
  table.form = KeyForm::word;
  return table;
}

// The spare places take no more than the home's size, unless the key columns' widths add up to
// less than the power of two that holds their word. Keys that pack into half of their size get a
// second packed place, so that their wide form is read once and written once. A packed place holds
// the lowest `stored_bits` of each word.
inline Tables carve_tables(const Table& home, Index size, Arena& arena, int stored_bits) {
  Tables tables{{home, home, home}, 2};
  Table& spare = tables.table[1];
  for (int i = 0; i < home.lane_count; ++i) {
    spare.lanes[i] = take_lane(arena, size, home.lanes[i].width);
  }
  if (home.form == KeyForm::lanes) {
    for (int i = 0; i < home.field_count; ++i) spare.fields[i].lane = spare.lanes[i];
    return tables;
  }

  int word_width = 1;
  while (8 * word_width < stored_bits) word_width *= 2;
  spare = with_packed_keys(spare, take_lane(arena, size, word_width));
  if (key_width(home) >= 2 * word_width) {
    tables.table[tables.count++] = with_packed_keys(home, take_lane(arena, size, word_width));
  }
  return tables;
}

}  // namespace zipstride::detail
