// Draws entries of some rows without replacement. Every random number is a hash of the seed and of
// what it is for, so no thread depends on another.
#pragma once

#include "take.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

// Place `i` of a random permutation of more than 64 numbers: a Feistel network on their bits, run
// again until the result is one of them.
ZIPSTRIDE_HOST_DEVICE inline Index permuted(Word key, Index size, Index i) {
  const int bits = bit_width(size - 1), low_bits = bits / 2, rounds = 2 + 16 / low_bits;
  Word low = i & low_mask(low_bits), high = i >> low_bits;
  do {
    for (Word round = 0; round < static_cast<Word>(rounds); ++round) {
      low ^= random_word(key, high << 5 | 2 * round) & low_mask(low_bits);
      high ^= random_word(key, low << 5 | (2 * round + 1)) & low_mask(bits - low_bits);
    }
    i = static_cast<Index>(high << low_bits | low);
  } while (i >= size);
  return i;
}

struct Sampler {
  // Up to this fanout a thread takes a row, and above it a draw.
  static constexpr Index few = 64;

  RowStarts shares;
  Word seed;
  Ids rows, positions;

  ZIPSTRIDE_HOST_DEVICE void operator()(Index work) const {
    const Index* const starts = shares.starts;
    const Index query = shares.most <= few ? work : partition_point(shares.count, [&](Index q) {
      return starts[q + 1] <= work;
    });
    const Index row = shares.rows[query], first = starts[query];
    const RowSpan span = shares.spans(row);
    const Index size = span.size(), count = min_of(size, shares.most);
    const Word key = random_word(seed, query);
    const auto draw = [&](Index t, Index entry) {
      rows.set(first + t, row);
      positions.set(first + t, span.begin + entry);
    };
    if (shares.most > few)
      return draw(work - first, count == size ? work - first : permuted(key, size, work - first));

    Index drawn[few];
    for (Index t = 0; t < count; ++t) {  // Floyd's algorithm.
      const Index last = size - count + t;
      const auto entry =
          static_cast<Index>(static_cast<__uint128_t>(random_word(key, t)) * (last + 1) >> 64);
      bool taken = count == size;
      for (Index earlier = 0; earlier < t; ++earlier) taken |= drawn[earlier] == entry;
      draw(t, drawn[t] = taken ? last : entry);
    }
  }
};

struct HasBadOffsets {
  RowSpans spans;
  Ids rows;

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const {
    const Index begin = spans.offsets[rows[i]], end = spans.offsets[rows[i] + 1];
    return begin < 0 || end < begin || end > spans.entries;
  }
};

struct IsOutside {
  Ids ids;
  Index extent;

  ZIPSTRIDE_HOST_DEVICE bool operator()(Index i) const { return ids[i] < 0 || ids[i] >= extent; }
};

// It checks only what it reads, so that its work follows the sample.
template <class Backend>
Index execute(const Backend& backend, const SampleJob& job) {
  const Context& context = backend.context;
  const Entries& matrix = job.matrix;
  const EntriesOut& out = job.out;
  const Index queries = job.rows.column.size;
  if (job.fanout < 0)
    fail<InvalidArgument>(context.call, "the fanout is ", job.fanout, ", below 0");
  require_output(context.call, matrix, out, {{"the rows", job.rows.column, queries}});
  Key rows = as_ids(job.rows, matrix.row.extent, "row");
  require_ids_fit(context.call, rows, matrix.col, out);
  const Index bound = saturated_product(queries, min_of(job.fanout, matrix.size));
  if (!context.checked) require_room(context, out, bound);
  inspect_ids(backend, {{&rows, 1}, 1, queries});

  Sampler sampler{{{matrix.offsets, matrix.size}, ids_of(rows), queries, job.fanout},
                  random_word(job.seed, 0),
                  ids_of(out.row),
                  {}};
  Ids cols = ids_of(out.col);
  Selection bad;
  const Index room = min_of(bound, room_of(out));
  const CarvedScratch scratch(backend, [&](Arena& arena) {
    sampler.shares.take(backend, arena);
    sampler.positions = take_positions(arena, matrix, room);
    if (!context.checked) return;
    // The ids wait in scratch until they have been checked.
    sampler.rows = take_ids(arena, room, id_width(rows.extent));
    cols = take_ids(arena, room, matrix.col.type.width);
    cols.sign = matrix.col.type.sign();
    bad = take_selection(backend, arena, max_of(room, queries));
  });
  if (!scratch) return 0;

  bad.size = queries;
  if (context.checked &&
      find_first(backend, bad, HasBadOffsets{sampler.shares.spans, ids_of(rows)}) < queries) {
    fail<InvalidArgument>(context.call, "the offsets must ascend from 0 to the number of entries, ",
                          matrix.size);
  }
  const Index count = sampler.shares.fill(backend, bound);
  require_room(context, out, count);
  if (out.col.type.width == 0) return count;
  const Index* const total = sampler.shares.total();
  if (job.fanout <= Sampler::few) {
    backend.for_each(queries, sampler, max_of<Index>(job.fanout, 1) * 4);
  } else {
    backend.for_each_counted({total, count}, sampler);
  }
  if (context.checked) {
    backend.for_each(count, TakeId{sampler.positions, ids_of(matrix.col), cols, {}});
    bad.size = count;
    if (const Index at = find_first(backend, bad, IsOutside{cols, matrix.col.extent}); at < count) {
      fail<OutOfRange>(context.call, "entry ", read_id(backend, sampler.positions, at),
                       " has column ", read_id(backend, cols, at), ", but the shape has ",
                       matrix.col.extent, " columns, numbered from 0");
    }
    copy_ids(backend, sampler.rows, ids_of(out.row), count);
    copy_ids(backend, cols, ids_of(out.col), count);
  }
  take_entries(backend, matrix, sampler.positions, total, count, context.checked ? Ids{} : cols,
               out);
  return count;
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
