// Moves blocks of keys and lanes between a table and arrays of words. The column's type is decided
// once per block, so the inner loops are plain enough to vectorise.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../buffers.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Calls f(T{}, stride), where T is the unsigned type of the lane's width, and the stride of a dense
// 4- or 8-byte lane is a compile-time constant.
template <class F>
void with_lane_type(const Lane& lane, const F& f) {
  const auto wide = [&](auto zero) {
    if (lane.stride != sizeof zero) return f(zero, lane.stride);
    f(zero, std::integral_constant<Index, sizeof zero>{});
  };
  switch (lane.width) {
    case 1:
      return f(std::uint8_t{}, lane.stride);
    case 2:
      return f(std::uint16_t{}, lane.stride);
    case 4:
      return wide(std::uint32_t{});
    default:
      return wide(std::uint64_t{});
  }
}

// Calls f(i, value of item first + i) for i in [0, count).
template <class F>
void read_block(const Lane& lane, Index first, Index count, const F& f) {
  with_lane_type(lane, [&](auto zero, auto stride) {
    const char* data = lane.at(first);
    const F visit = f;
    for (Index i = 0, n = count; i < n; ++i) visit(i, load_as<decltype(zero)>(data + i * stride));
  });
}

// Sets item first + position(i) to value(i) for i in [0, count).
template <class Position, class Value>
void write_block(const Lane& lane, Index first, Index count, const Position& position,
                 const Value& value) {
  with_lane_type(lane, [&](auto zero, auto stride) {
    char* data = lane.at(first);
    // Copies, because stores through char* could otherwise change what the functions captured.
    const Position where = position;
    const Value what = value;
    for (Index i = 0, n = count; i < n; ++i) {
      store_as(data + where(i) * stride, static_cast<decltype(zero)>(what(i)));
    }
  });
}

// Packs the words of `count` items. Only the bits in `wanted` need to be right.
inline void load_words(const Table& table, Index first, Index count, Word* words,
                       Word wanted = ~Word{0}) {
  if (table.form == KeyForm::word) {
    const Word prefix = table.fields[0].base;
    return read_block(table.fields[0].lane, first, count,
                      [=](Index i, Word low) { words[i] = prefix | low; });
  }
  const Word invert = table.invert;
  bool begun = false;
  for (int f = 0; f < table.field_count; ++f) {
    const Field& field = table.fields[f];
    if ((field.mask << field.shift & wanted) == 0) continue;
    const auto part = [base = field.base, mask = field.mask, shift = field.shift](auto value) {
      using T = decltype(value);
      return Word{static_cast<T>((value - static_cast<T>(base)) & static_cast<T>(mask))} << shift;
    };
    if (field.is_float) {
      read_block(field.lane, first, count, [=](Index i, auto bits) {
        if constexpr (sizeof bits >= 4) {
          words[i] = (begun ? words[i] : invert) ^ part(float_ordinal(bits, invert != 0));
        }
      });
    } else if (begun) {
      read_block(field.lane, first, count, [=](Index i, auto value) { words[i] ^= part(value); });
    } else {
      read_block(field.lane, first, count,
                 [=](Index i, auto value) { words[i] = invert ^ part(value); });
    }
    begun = true;
  }
}

// Asks for the keys that load_words will want next, so that they arrive during other work.
inline void prefetch_words(const Table& table, Index first, Index count, Word wanted = ~Word{0}) {
  for (int f = 0; f < table.field_count; ++f) {
    const Field& field = table.fields[f];
    if ((field.mask << field.shift & wanted) == 0 || field.lane.stride != field.lane.width)
      continue;
    const char* data = field.lane.at(first);
    for (Index at = 0; at < count * field.lane.width; at += 64) __builtin_prefetch(data + at);
  }
}

// Unpacks word(i) into item first + position(i).
template <class Position, class WordAt>
void store_words(const Table& table, Index first, Index count, const Position& position,
                 const WordAt& word) {
  if (table.form == KeyForm::word) {
    return write_block(table.fields[0].lane, first, count, position, word);
  }
  if (table.form == KeyForm::lanes) return;
  for (int f = 0; f < table.field_count; ++f) {
    const Field& field = table.fields[f];
    write_block(
        field.lane, first, count, position,
        [word, invert = table.invert, base = field.base, mask = field.mask,
         shift = field.shift](Index i) { return ((word(i) ^ invert) >> shift & mask) + base; });
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
