// Moves blocks of keys and carried columns between a buffer and arrays of words. The column's type
// is decided once per block, so the inner loops are plain enough to vectorise.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../buffers.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Calls f(T{}, stride), where T is the unsigned type of the column's width, and the stride of a
// dense 4- or 8-byte column is a compile-time constant.
template <class F>
void with_column_type(const NarrowColumn& column, const F& f) {
  visit_width(column.width, [&](auto type) {
    const typename decltype(type)::type zero = 0;
    if constexpr (sizeof zero >= 4) {
      if (column.stride == sizeof zero)
        return f(zero, std::integral_constant<Index, sizeof zero>{});
    }
    f(zero, column.stride);
  });
}

// Calls f(i, value of item first + i) for i in [0, count).
template <class F>
void read_block(const NarrowColumn& column, Index first, Index count, const F& f) {
  with_column_type(column, [&](auto zero, auto stride) {
    const char* data = column.at(first);
    const F visit = f;
    for (Index i = 0, n = count; i < n; ++i) visit(i, load_as<decltype(zero)>(data + i * stride));
  });
}

// Sets item first + position(i) to value(i) for i in [0, count).
template <class Position, class Value>
void write_block(const NarrowColumn& column, Index first, Index count, const Position& position,
                 const Value& value) {
  with_column_type(column, [&](auto zero, auto stride) {
    char* data = column.at(first);
    // Copies, because stores through char* could otherwise change what the functions captured.
    const Position where = position;
    const Value what = value;
    for (Index i = 0, n = count; i < n; ++i) {
      store_as(data + where(i) * stride, static_cast<decltype(zero)>(what(i)));
    }
  });
}

// Packs the words of `count` items. Only the bits in `wanted` need to be right.
inline void load_words(const SortBuffer& buffer, Index first, Index count, Word* words,
                       Word wanted = ~Word{0}) {
  if (buffer.form == KeyForm::word) {
    const Word prefix = buffer.fields[0].base;
    return read_block(buffer.fields[0].column, first, count,
                      [=](Index i, Word low) { words[i] = prefix | low; });
  }
  const Word invert = buffer.invert;
  bool begun = false;
  for (int f = 0; f < buffer.field_count; ++f) {
    const Field& field = buffer.fields[f];
    if ((field.mask << field.shift & wanted) == 0) continue;
    const auto part = [base = field.base, mask = field.mask, shift = field.shift](auto value) {
      using T = decltype(value);
      return Word{static_cast<T>((value - static_cast<T>(base)) & static_cast<T>(mask))} << shift;
    };
    if (field.is_float) {
      read_block(field.column, first, count, [=](Index i, auto bits) {
        if constexpr (sizeof bits >= 4) {
          words[i] = (begun ? words[i] : invert) ^ part(float_ordinal(bits, invert != 0));
        }
      });
    } else if (begun) {
      read_block(field.column, first, count, [=](Index i, auto value) { words[i] ^= part(value); });
    } else {
      read_block(field.column, first, count,
                 [=](Index i, auto value) { words[i] = invert ^ part(value); });
    }
    begun = true;
  }
}

// Asks for the keys that load_words will want next, so that they arrive during other work.
inline void prefetch_words(const SortBuffer& buffer, Index first, Index count,
                           Word wanted = ~Word{0}) {
  for (int f = 0; f < buffer.field_count; ++f) {
    const Field& field = buffer.fields[f];
    if ((field.mask << field.shift & wanted) == 0 || field.column.stride != field.column.width)
      continue;
    const char* data = field.column.at(first);
    for (Index at = 0; at < count * field.column.width; at += 64) __builtin_prefetch(data + at);
  }
}

// Unpacks word(i) into item first + position(i).
template <class Position, class WordAt>
void store_words(const SortBuffer& buffer, Index first, Index count, const Position& position,
                 const WordAt& word) {
  if (buffer.form == KeyForm::word) {
    return write_block(buffer.fields[0].column, first, count, position, word);
  }
  if (buffer.form == KeyForm::carried) return;
  for (int f = 0; f < buffer.field_count; ++f) {
    const Field& field = buffer.fields[f];
    write_block(
        field.column, first, count, position,
        [word, invert = buffer.invert, base = field.base, mask = field.mask,
         shift = field.shift](Index i) { return ((word(i) ^ invert) >> shift & mask) + base; });
  }
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
