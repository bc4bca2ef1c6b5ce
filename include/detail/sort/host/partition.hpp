// The steps of a stable partition on the host, each on a stretch of a bucket, for one thread.
#pragma once

#include <algorithm>

#include "columns.hpp"
#include "line_writer.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Items whose words agree in all but the lowest `bits`.
struct HostBucket {
  Index first, size;
  Word prefix;  // The bits that they agree in.
  int bits;
  short buffer;
  bool outliers;  // They lay outside a window.

  Index end() const { return first + size; }
  Word last_word() const { return prefix | low_mask(bits); }
};

// The bits of a word from `shift` up, less `low`. If the digit is a window, that is clamped, and so
// its first and last values take all that lies outside.
struct HostDigit {
  int shift;
  Word low, mask;
  bool window;

  Index count() const { return static_cast<Index>(mask + 1); }

  void find(const Word* words, Index size, unsigned* __restrict__ digits) const {
    vectorised([=, *this] {
      if (!window) {
        for (Index i = 0; i < size; ++i)
          digits[i] = static_cast<unsigned>(words[i] >> shift & mask);
        return;
      }
      for (Index i = 0; i < size; ++i)
        digits[i] = static_cast<unsigned>(min_of(max_of(words[i] >> shift, low) - low, mask));
    });
  }

  // A window on the range of a sample, if that spares several bits. One sentinel among small keys,
  // or a float's unused exponents, would otherwise cost whole passes.
  HostDigit narrowed(const SortBuffer& from, const HostBucket& bucket) const {
    constexpr Index samples = 64;
    Word words[samples];
    for (Index i = 0; i < samples; ++i)
      load_words(from, bucket.first + (2 * i + 1) * (bucket.size - 1) / (2 * samples), 1,
                 words + i);
    std::nth_element(words, words + 1, words + samples);
    std::nth_element(words + 2, words + samples - 2, words + samples);
    const Word least = words[1], range = words[samples - 2] - least;
    const int finer = bit_width(range / (mask - mask / 8));
    if (finer + 2 >= shift) return *this;
    const Word margin = (mask - (range >> finer)) / 2, lowest = bucket.prefix >> finer;
    const Word centred = max_of(least >> finer, lowest + margin) - margin;
    return {finer, min_of(centred, (bucket.last_word() >> finer) - mask), mask, true};
  }
};

inline constexpr Index partition_block = 128;  // Items packed at a time.

// Calls f(first, count, words, digits, ahead) for the blocks of [begin, end).
template <class F>
void for_digit_blocks(const SortBuffer& from, Index begin, Index end, const HostDigit& digit,
                      Word wanted, const F& f) {
  constexpr Index block = partition_block;
  Word words[block];
  unsigned digits[block];
  for (Index first = begin; first < end; first += block) {
    const Index count = min_of(end - first, block);
    load_words(from, first, count, words, wanted);
    digit.find(words, count, digits);
    f(first, count, words, digits, keys_ahead(from, min_of(first + 3 * block, end - 1)));
  }
}

// As in ordered input, whose items would all wait for one counter.
inline bool share_digit(const unsigned* digits, Index count) {
  return digits[0] == digits[count - 1] && std::equal(digits + 1, digits + count, digits);
}

inline void count_digits(const SortBuffer& from, Index begin, Index end, const HostDigit& digit,
                         Index* counts) {
  std::fill_n(counts, digit.count(), 0);
  // Mostly the digit lies within the top field, and then nothing need be packed.
  if (const Field& top = from.fields[from.field_count - 1];
      from.form == KeyForm::fields && from.invert == 0 && digit.shift >= top.shift &&
      !digit.window) {
    const int down = digit.shift - top.shift;
    return with_column_type(top.column, [&](auto zero, auto stride) {
      using T = decltype(zero);
      Lookahead ahead;
      ahead.add(top.column.at(min_of(begin + 4 * partition_block, end - 1)), stride);
      ahead.along(end - begin, [=, data = top.column.at(begin), base = T(top.base),
                                bits = top.mask >> down & digit.mask](Index i) {
        ++counts[Word{static_cast<T>(load_as<T>(data + i * stride) - base)} >> down & bits];
      });
    });
  }
  for_digit_blocks(from, begin, end, digit, digit.window ? ~Word{0} : digit.mask << digit.shift,
                   [&](Index /*first*/, Index count, Word* /*words*/, const unsigned* digits,
                       const Lookahead& ahead) {
                     if (share_digit(digits, count)) return void(counts[*digits] += count);
                     ahead.along(count, [=](Index i) { ++counts[digits[i]]; });
                   });
}

// Copies a block whose words have been loaded, to the places from `target` on.
inline void move_block(const SortBuffer& from, const SortBuffer& to, Index first, Index count,
                       Index target, Word* words) {
  const auto same = [](Index i) { return i; };
  const auto word = [words](Index i) { return words[i]; };
  store_words(to, target, count, same, word);
  for (int l = 0; l < to.carried_count; ++l) {
    read_block(from.carried[l], first, count, [words](Index i, Word v) { words[i] = v; });
    write_block(to.carried[l], target, count, same, word);
  }
}

// Copies items to the same places of another buffer.
inline void move_items(const SortBuffer& from, const SortBuffer& to, Index begin, Index end) {
  Word words[partition_block];
  for (Index first = begin; first < end; first += partition_block) {
    const Index count = min_of(end - first, partition_block);
    if (to.form != KeyForm::carried) load_words(from, first, count, words);
    move_block(from, to, first, count, first, words);
  }
}

inline void scatter_items(const SortBuffer& from, const SortBuffer& to, Index begin, Index end,
                          const HostDigit& digit, Index* positions) {
  Index targets[partition_block];
  // Asking for each part's next line ahead of time hides the miss on its first store.
  const auto next_line_of = [at = &targets[0]](const NarrowColumn& column) {
    return [at, data = column.data, stride = column.stride](Index i) {
      __builtin_prefetch(data + at[i] * stride + 64, 1, 2);
      return at[i];
    };
  };
  for_digit_blocks(
      from, begin, end, digit, ~Word{0},
      [&](Index first, Index count, Word* words, const unsigned* digits, const Lookahead& ahead) {
        if (share_digit(digits, count))
          return move_block(from, to, first, count, (positions[*digits] += count) - count, words);
        const auto word = [words](Index i) { return words[i]; };
        ahead.along(
            count, [&targets, positions, digits](Index i) { targets[i] = positions[digits[i]]++; });
        store_words(to, 0, count, next_line_of(to.fields[0].column), word);
        for (int l = 0; l < to.carried_count; ++l) {
          read_block(from.carried[l], first, count, [words](Index i, Word v) { words[i] = v; });
          write_block(to.carried[l], 0, count, next_line_of(to.carried[l]), word);
        }
      });
}

// The bytes of a line for `scatter_lines`, with all of them in `room` bytes, or 0 if it cannot be
// used.
inline Index line_bytes(const SortBuffer& to, const HostDigit& digit, Index room) {
  constexpr Index second_level = 512 << 10;
  if (to.form != KeyForm::word || !LineWriter::suits(to.fields[0].column) ||
      !std::all_of(to.carried, to.carried + to.carried_count, LineWriter::suits))
    return 0;
  const Index lines = digit.count() * (to.carried_count + 1);
  room -= digit.count() * Index{sizeof(Index)};
  Index line = 4 * cache_line;
  while (line > cache_line && lines * line > min_of(room, second_level)) line /= 2;
  return lines * line <= room ? line : 0;
}

inline void scatter_lines(const SortBuffer& from, const SortBuffer& to, Index begin, Index end,
                          const HostDigit& digit, Index* positions, Index line, Word* room) {
  const Index parts = digit.count();
  auto* starts = reinterpret_cast<Index*>(room);
  std::copy_n(positions, parts, starts);
  const auto writer = [&](int l) {  // The key is column -1.
    char* lines = reinterpret_cast<char*>(room + parts) + (l + 1) * parts * line;
    return LineWriter{l < 0 ? to.fields[0].column : to.carried[l], line, lines, starts};
  };
  Index targets[partition_block];
  for_digit_blocks(
      from, begin, end, digit, ~Word{0},
      [&](Index first, Index count, Word* words, const unsigned* digits, const Lookahead& ahead) {
        writer(-1).write(
            count, digits,
            [at = &targets[0], positions](Index i, Index d) { return at[i] = positions[d]++; },
            words, ahead);
        for (int l = 0; l < to.carried_count; ++l) {
          read_block(from.carried[l], first, count, [words](Index i, Word v) { words[i] = v; });
          writer(l).write(count, digits, [at = &targets[0]](Index i, Index) { return at[i]; },
                          words, {});
        }
      });
  for (int l = -1; l < to.carried_count; ++l) writer(l).finish(parts, positions);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
