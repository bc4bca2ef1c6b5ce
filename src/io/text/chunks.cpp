#include "chunks.hpp"

#include <algorithm>
#include <cstring>

#include "lines.hpp"

namespace zipstride::detail::files {
namespace {

// Small enough to balance threads and to stay in their caches. Fuzzers need tiny ones to reach the
// seams.
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
constexpr Index chunk_bytes = 48, least_chunk_bytes = 16;
#else
constexpr Index chunk_bytes = 1 << 17, least_chunk_bytes = 1 << 13;
#endif

bool starts_line(std::string_view text, Index at) {
  return is_line_end(text[at - 1]) && (text[at - 1] != '\r' || text[at] != '\n');
}

// Without its last line, which may go on. One that is over the limit is left for the parser.
std::string_view whole_lines(std::string_view text) {
  Index size = length_of(text) - 1;
  while (size > 0 && !starts_line(text, size)) --size;
  return size == 0 && length_of(text) > max_line_bytes + 2 ? text : text.substr(0, size);
}

// One member's walk over its range of the text.
class RangeParser {
 public:
  RangeParser(const TextBody& body, Collector& collector)
      : body_(body), collector_(collector), threads_(collector.request.threads) {}

  // Parses the records that start from `begin` and before `stop`.
  void run(Index begin, Index stop) {
    collector_.restart(body_.kind);
    body_.restart();
    end = begin;
    lines = 0;
    notes = {};
    failure = nullptr;
    parsed_count_ = 0;
    io::Column<char> window;
    for (Index size = collector_.request.window_bytes; end < stop && !failure;) {
      const Index held = length_of(window);
      window.resize(std::max(size, held + 1));
      window.resize(held + body_.source.read_with(threads_, end + held, window.data() + held,
                                                  length_of(window) - held));
      const bool ended = length_of(window) < std::max(size, held + 1);
      const Index used =
          parse_window(ended ? bytes_of(window) : whole_lines(bytes_of(window)), ended, stop - end);
      end += used;
      if (failure) return;
      make_room(stop == INT64_MAX
                    ? body_.source.share(end)
                    : static_cast<double>(end - begin) / static_cast<double>(stop - begin));
      if (ended) break;
      if (used == 0) size *= 2;
      window.erase(window.begin(), window.begin() + used);
    }
    parallel_for(shares(), threads_, [&](Index share) { copy_share(share); });
    note_largest();
  }

  Index end = 0, lines = 0;  // Of the chunks that were accepted.
  Notes notes;
  std::exception_ptr failure;  // Its line counts from the end of those.

 private:
  void parse(Chunk& chunk) const {
    const Index room = std::max<Index>(chunk.stop, 0) / 4 + 1;  // No entry is shorter than "1 1\n".
    if (chunk.part.values.index() != static_cast<std::size_t>(body_.kind))
      chunk.part.values = make_values(body_.kind);
    visit_columns(chunk.part, [&](auto& column) {
      column.clear();
      if (static_cast<Index>(column.capacity()) < room) column.reserve(room + room / 8);
      column.resize(room);
    });
    chunk.further_text.clear();
    chunk.further_offsets.clear();
    chunk.names.clear();
    chunk.notes = {};
    chunk.failure = nullptr;
    try {
      body_.parse(chunk);
    } catch (...) {
      chunk.failure = std::current_exception();
    }
  }

  // Returns how many bytes it took.
  Index parse_window(std::string_view text, bool ended, Index stop) {
    stop = std::min(stop, length_of(text));
    const Index size =
        std::clamp(stop / 4 / thread_count(threads_), least_chunk_bytes, chunk_bytes);
    count_ = 0;
    for (Index begin = 0, next = 0; begin < stop; begin = next, ++count_) {
      next = std::min(begin + size, stop);
      while (next < stop && next - begin <= size + max_line_bytes && !starts_line(text, next))
        ++next;
      if (count_ == length_of(chunks_)) chunks_.emplace_back();
      chunks_[count_].text = text.substr(begin);
      chunks_[count_].stop = next - begin;
      chunks_[count_].ends_input = ended;
    }
    // Copying waits for fresh pages, so the window before is copied beside the parsing.
    parallel_for(shares() + count_, threads_, [&](Index task) {
      task < shares() ? copy_share(task) : parse(chunks_[task - shares()]);
    });
    note_largest();

    Index used = 0;
    for (Index c = 0; c < count_ && !failure; ++c) {
      Chunk& chunk = chunks_[c];
      if (const Index begin = chunk.text.data() - text.data(); begin != used) {
        if (used < begin) {  // A record goes on in the next window.
          count_ = c;
          break;
        }
        chunk.text = text.substr(used);
        chunk.stop -= used - begin;
        parse(chunk);
      }
      failure = chunk.failure;
      if (failure) break;
      body_.accept(chunk);
      notes.add(chunk.notes, lines);
      lines += chunk.lines;
      used += chunk.used;
    }
    return used;
  }

  // Gives each parsed chunk its place in the graph.
  void make_room(double share) {
    chunks_.swap(parsed_);
    parsed_count_ = count_;
    Index entries = 0, characters = 0;
    for (Index c = 0; c < count_; ++c) {
      parsed_[c].slot = std::exchange(entries, entries + parsed_[c].entries);
      parsed_[c].text_start =
          std::exchange(characters, characters + length_of(parsed_[c].further_text));
    }
    first_slot_ = collector_.grow(entries, characters, share);
    first_character_ = length_of(collector_.reading.graph.text) - characters;
  }

  // Threads that first touch one huge page together would each clear it. So a task copies one of
  // three columns, for a long stretch of chunks.
  Index shares() const {
    return 3 * std::min<Index>(ceil_div(thread_count(threads_), 8), parsed_count_);
  }

  void copy_share(Index share) {
    io::Graph& graph = collector_.reading.graph;
    for (Index c = share_begin(parsed_count_, share / 3, shares() / 3);
         c < share_begin(parsed_count_, share / 3 + 1, shares() / 3); ++c) {
      Chunk& chunk = parsed_[c];
      const Index slot = first_slot_ + chunk.slot, start = first_character_ + chunk.text_start,
                  count = chunk.entries;
      const auto copy_ids = [=](const Index* from, Index* to) {
        Index largest = -1;
        for (Index i = 0; i < count; ++i) largest = std::max(largest, to[i] = from[i]);
        return largest;
      };
      if (share % 3 == 0)
        chunk.largest[0] = copy_ids(chunk.part.rows.data(), graph.rows.data() + slot);
      if (share % 3 == 1)
        chunk.largest[1] = copy_ids(chunk.part.cols.data(), graph.cols.data() + slot);
      if (share % 3 != 2) continue;
      visit_values(graph.values, [&](auto& values) {
        std::copy_n(std::get<std::decay_t<decltype(values)>>(chunk.part.values).begin(), count,
                    values.begin() + slot);
      });
      if (graph.text.empty()) continue;
      std::copy(chunk.further_text.begin(), chunk.further_text.end(), graph.text.begin() + start);
      for (Index i = 0; i < count; ++i)
        graph.text_offsets[slot + i] =
            chunk.further_text.empty() ? 0 : start + chunk.further_offsets[i];
    }
  }

  void note_largest() {
    Index* const largest = collector_.reading.largest;
    for (Index c = 0; c < parsed_count_; ++c) {
      for (const int k : {0, 1}) largest[k] = std::max(largest[k], parsed_[c].largest[k]);
    }
  }

  const TextBody& body_;
  Collector& collector_;
  int threads_;
  std::vector<Chunk> chunks_, parsed_;  // Of this window, and of the one before.
  Index count_ = 0, parsed_count_ = 0;
  Index first_slot_ = 0, first_character_ = 0;
};

// The first line that starts at `offset` or later. If that is hard to say, the member before this
// one will refuse the line.
Index next_line_start(Source& source, Index offset) {
  Lines lines(source, offset - 1);
  try {
    lines.next();
  } catch (const io::FileError&) {
    return offset;
  }
  return lines.offset();
}

// Throws on every member what the `failure` of one of them calls for.
[[noreturn]] void fail_together(const Team& team, const std::exception_ptr& failure,
                                Index lines_before) {
  NeedsWider wider;
  try {
    if (failure) std::rethrow_exception(failure);
  } catch (const NeedsWider& found) {
    wider = {found.kind, found.line + lines_before, found.cause};
  } catch (const io::FileError& error) {
    const std::string_view text = error.what();
    refuse_line(error.line() + lines_before, text.substr(text.find(": ") + 2));
  }
  wider.kind = static_cast<ValueKind>(team.max(static_cast<Index>(wider.kind)));
  throw wider;  // NOLINT(misc-throw-by-value-catch-by-reference)
}

}  // namespace

void Notes::add(const Notes& later, Index lines_before) {
  if (grouped_line == 0 && later.grouped_line != 0) {
    grouped_line = later.grouped_line + lines_before;
    grouped = later.grouped;
  }
  decimal_commas += later.decimal_commas;
  triangles.above += later.triangles.above;
  triangles.below += later.triangles.below;
  triangles.imbalance += later.triangles.imbalance;
  width = std::max(width, later.width);
  left_cells |= later.left_cells;
  if (length_of(comments) <= max_comment_bytes) comments += later.comments;
}

void mirror_chunk(Symmetry symmetry, Chunk& chunk) {
  if (symmetry == Symmetry::general) return;
  visit_columns(chunk.part, [&](auto& column) { column.resize(chunk.entries); });
  chunk.notes.triangles = mirror_entries(symmetry, chunk.part);
  chunk.entries = length_of(chunk.part.rows);
}

Notes parse_text(const TextBody& body, Collector& collector) {
  const Team& team = collector.request.team;
  Index begin = body.offset, stop = INT64_MAX;
  if (team.size > 1) {
    const Index size = body.source.size() - body.offset;
    stop = body.offset + team.share_begin(size, team.rank + 1);
    begin += team.share_begin(size, team.rank);
    if (begin > body.offset) begin = next_line_start(body.source, begin);
  }
  RangeParser parser(body, collector);
  parser.run(begin, stop);

  for (int member = 0; member < team.size; ++member) {
    if (member > 0) {
      const Index right = team.gather(parser.end)[member - 1];
      if (member == team.rank && begin != right) parser.run(right, stop);
    }
    if (!team.any(member == team.rank && parser.failure)) continue;
    const Index before = body.first_line - 1 + team.sum_before(parser.lines) + parser.lines;
    fail_together(team, member == team.rank ? parser.failure : nullptr, before);
  }
  Notes notes;
  notes.add(parser.notes, body.first_line - 1 + team.sum_before(parser.lines));
  for (Index* count : {&notes.decimal_commas, &notes.triangles.above, &notes.triangles.below})
    *count = team.sum(*count);
  Word& imbalance = notes.triangles.imbalance;
  for (const Index part : team.gather(static_cast<Index>(std::exchange(imbalance, 0))))
    imbalance += static_cast<Word>(part);
  notes.width = team.max(notes.width);
  notes.left_cells = team.any(notes.left_cells);
  if (team.sum_before(notes.grouped_line) != 0) notes.grouped_line = 0;
  for (const std::string& part :
       team.exchange(std::vector(team.size, std::exchange(notes.comments, {}))))
    notes.comments += part;
  return notes;
}

}  // namespace zipstride::detail::files
