// Moves blocks of keys and carried columns between a buffer and arrays of words. The column's type
// is decided once per block, so the inner loops are plain enough to vectorise.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../../runtime/host/streaming.hpp"
#include "../../runtime/host/vectors.hpp"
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
        return vectorised(
            [&] { f(decltype(zero){}, std::integral_constant<Index, sizeof zero>{}); });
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

// An edge list's two dense columns of ids are packed in one loop.
template <class T>
bool load_pairs(const SortBuffer& buffer, Index first, Index count, Word* __restrict__ words) {
  const Field &low = buffer.fields[0], &high = buffer.fields[1];
  const auto plain = [](const Field& field) {
    return field.column.width == sizeof(T) && field.column.stride == sizeof(T);
  };
  if (buffer.form != KeyForm::fields || buffer.field_count != 2 || !plain(low) || !plain(high))
    return false;
  const auto part = [first](const Field& field) {
    return [data = field.column.at(first), base = T(field.base), mask = T(field.mask)](Index i) {
      return Word{(load_as<T>(data + i * sizeof(T)) - base) & mask};
    };
  };
  vectorised([=, a = part(low), b = part(high), shift = high.shift, invert = buffer.invert] {
    for (Index i = 0; i < count; ++i) words[i] = (a(i) | b(i) << shift) ^ invert;
  });
  return true;
}

// Packs the words of `count` items. Only the bits in `wanted` need to be right.
inline void load_words(const SortBuffer& buffer, Index first, Index count, Word* words,
                       Word wanted = ~Word{0}) {
  if (buffer.form == KeyForm::word) {
    const Word prefix = buffer.fields[0].base;
    return read_block(buffer.fields[0].column, first, count,
                      [=](Index i, Word low) { words[i] = prefix | low; });
  }
  if (load_pairs<std::uint32_t>(buffer, first, count, words) ||
      load_pairs<Word>(buffer, first, count, words))
    return;
  const Word invert = buffer.invert;
  bool begun = false;
  for (int f = 0; f < buffer.field_count; ++f) {
    const Field& field = buffer.fields[f];
    if ((field.mask << field.shift & wanted) == 0) continue;
    const auto part = [base = field.base, mask = field.mask, shift = field.shift](auto value) {
      using T = decltype(value);
      return Word{static_cast<T>((value - static_cast<T>(base)) & static_cast<T>(mask))} << shift;
    };
    if (field.type.is_real()) {
      read_block(field.column, first, count, [=, type = field.type](Index i, auto bits) {
        if constexpr (sizeof bits >= 2) {
          words[i] = (begun ? words[i] : invert) ^
                     part(float_ordinal(bits, invert != 0, of_width<decltype(bits)>(type)));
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

// The keys from item `first` on.
inline Lookahead keys_ahead(const SortBuffer& buffer, Index first) {
  Lookahead ahead;
  for (int f = 0; f < buffer.field_count; ++f)
    ahead.add(buffer.fields[f].column.at(first), buffer.fields[f].column.stride);
  return ahead;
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
