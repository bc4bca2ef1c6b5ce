#include "coalescer.hpp"

#include <algorithm>

#include "../io/text/numbers.hpp"
#include "../io/text/text_writer.hpp"

namespace zipstride::tool {
namespace {

template <class Values>
constexpr bool is_column = !std::is_same_v<std::decay_t<Values>, std::monostate>;

std::size_t column_named(const std::vector<io::Heading>& headings, const std::string& name) {
  const auto matches = [&](const io::Heading& heading) {
    return files::looks_like_integer(name)
               ? files::parse_int64(name) == heading.place + 1
               : files::lower_case(heading.name) == files::lower_case(name);
  };
  if (std::count_if(headings.begin() + 2, headings.end(), matches) == 1)
    return std::find_if(headings.begin() + 2, headings.end(), matches) - headings.begin();
  std::string list;
  for (std::size_t i = 2; i < headings.size(); ++i)
    list += concat(i == 2 ? "" : ", ", files::excerpt(headings[i].name), " (",
                   headings[i].place + 1, ")");
  stop("--coalesce names the column ", files::excerpt(name), ", but beside the ids there ",
       list.empty() ? "is none" : "are: " + list);
}

std::string_view cells_of(const io::Graph& batch, Index i) {
  return batch.text.empty() ? "" : files::text_at(batch.text, batch.text_offsets[i]);
}

// 5 and 5.0 agree.
bool agree(const files::Field& a, const files::Field& b) {
  if (a.text == b.text) return true;
  const auto x = files::parse_real(a.text), y = files::parse_real(b.text);
  return x && x == y && !files::is_rounded(a.text, *x) && !files::is_rounded(b.text, *x);
}

}  // namespace

Coalescer::Coalescer(const Options& options, io::Graph& outline, Console& console)
    : reducer_(options.coalesce.value_or(Reducer::first)),
      takes_last_text_(reducer_ == Reducer::last),
      must_agree_(options.duplicates_must_agree),
      outline_(outline) {
  const bool complex = std::holds_alternative<io::Column<std::complex<double>>>(outline.values);
  const std::size_t numbers = complex ? 4 : outline.values.index() != 0 ? 3 : 2;
  std::vector<io::Heading>& headings = outline.headings = files::headings_of(outline);
  if (!options.reading.weight.empty() && outline.format != io::Format::edges)
    column_named(headings, options.reading.weight);
  for (const ColumnReducer& reducer : options.reducers) {
    const std::size_t column = column_named(headings, reducer.column);
    if (column >= numbers) {
      cells_.emplace_back(column - numbers, headings[column].name, reducer.reducer);
    } else if (reducer_ < Reducer::first && reducer_ != reducer.reducer) {
      stop("--coalesce gives the weight, ", files::excerpt(headings[column].name),
           ", two reducers");
    } else {
      reducer_ = reducer.reducer;
    }
  }
  if (complex && (reducer_ == Reducer::min || reducer_ == Reducer::max)) {
    stop("complex values have no minimum or maximum; --coalesce takes sum, mean, first or last");
  }
  if (numbers == 2 && reducer_ < Reducer::first && options.format != io::Format::npy) {
    console.warn(
        "there are no weights to reduce, so duplicates were only dropped; --coalesce count counts "
        "them");
  }
  if (reducer_ == Reducer::count) {  // It takes the place of any values.
    const Index place = files::headings_of(outline, headings.size() + 1).back().place;
    headings.erase(headings.begin() + 2, headings.begin() + static_cast<Index>(numbers));
    headings.insert(headings.begin() + 2, {"count", place});
  }
  weight_ = WeightAccumulator(reducer_);
}

void Coalescer::convert_values(io::Graph& graph) const {
  if (reducer_ == Reducer::count) graph.values = io::Column<Index>(graph.rows.size());
  if (reducer_ != Reducer::mean) return;
  std::optional<io::Column<double>> reals;
  files::visit_values(graph.values, [&](const auto& values) {
    if constexpr (std::is_integral_v<typename std::decay_t<decltype(values)>::value_type>) {
      reals.emplace(values.begin(), values.end());
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (static_cast<__int128_t>((*reals)[i]) != values[i])
          stop("a mean is real, and a real cannot hold the weight ", values[i], " exactly");
      }
    }
  });
  if (reals) graph.values = std::move(*reals);
}

// Compares entry `i` with the first of its duplicates.
template <class Values>
void Coalescer::require_agreement(const io::Graph& batch, [[maybe_unused]] const Values& values,
                                  Index i) {
  const auto refuse_pair = [&](std::string_view a, std::string_view b) {
    stop("--symmetrize found both ", files::excerpt(a), " and ", files::excerpt(b),
         " on one edge; ",
         "--coalesce says how to merge them, and --coalesce first keeps the first");
  };
  if constexpr (is_column<Values>) {
    typename Values::value_type first{};
    weight_.result(first);
    const bool both_nan = std::isnan(std::real(first)) && std::isnan(std::real(values[i]));
    if (first != values[i] && !both_nan) refuse_pair(concat(first), concat(values[i]));
  }
  const std::string_view other = cells_of(batch, i);
  if (other == text_) return;
  files::split_fields(text_, " ", fields_);
  files::split_fields(other, " ", other_fields_);
  if (!std::equal(fields_.begin(), fields_.end(), other_fields_.begin(), other_fields_.end(),
                  agree))
    refuse_pair(text_, other);
}

template <class Values>
void Coalescer::absorb(const io::Graph& batch, [[maybe_unused]] const Values& values, Index begin,
                       Index end, bool outlives_batch) {
  if (begin == end) return;
  if (count_ == 0) {
    row_ = batch.rows[begin];
    col_ = batch.cols[begin];
    weight_.clear();
    for (CellAccumulator& cell : cells_) cell.clear();
  }
  if ((outlives_batch || must_agree_ || !cells_.empty()) && (count_ == 0 || takes_last_text_))
    text_ = cells_of(batch, takes_last_text_ ? end - 1 : begin);
  count_ += end - begin;
  if constexpr (is_column<Values>) {
    for (Index i = begin; i < end && reducer_ != Reducer::count; ++i) weight_.add(values[i]);
  }
  for (Index i = begin; i < end && must_agree_; ++i) require_agreement(batch, values, i);
  for (Index i = begin; i < end && !cells_.empty(); ++i) {
    files::split_fields(files::split_spelling(cells_of(batch, i)).second, " ", fields_);
    for (CellAccumulator& cell : cells_) {
      if (cell.index < fields_.size()) cell.add(fields_[cell.index]);
    }
  }
}

template <class Values>
void Coalescer::close([[maybe_unused]] Values& values, [[maybe_unused]] Index slot) {
  if constexpr (is_column<Values>) {
    if (reducer_ == Reducer::count) {
      values[slot] = static_cast<typename Values::value_type>(count_);
    } else if (!weight_.result(values[slot])) {
      stop("the values at (", row_ + outline_.id_base, ", ", col_ + outline_.id_base,
           ") add up to about ", weight_.approximate_sum(),
           ", which does not fit a 64-bit integer");
    }
  }
  count_ = 0;
}

// Returns where the merged edge's further columns start.
Index Coalescer::append_text(io::Column<char>& text) {
  if (!cells_.empty()) {
    const std::string_view cells = files::split_spelling(text_).second;
    const std::size_t width = files::split_fields(cells, " ", fields_);
    for (CellAccumulator& cell : cells_) {
      fields_.resize(std::max(fields_.size(), cell.index + 1));
      fields_[cell.index] = cell.result();
    }
    while (!fields_.empty() && fields_.back().text.empty()) fields_.pop_back();
    fields_.resize(std::max(fields_.size(), width));
    std::string line = text_.substr(0, text_.size() - cells.size());
    for (const files::Field& field : fields_) {
      if (&field != fields_.data()) line += ' ';
      files::append_field(field, line, field.quoted ? "{" : "");
    }
    text_.swap(line);
  }
  const Index start = length_of(text);
  text.insert(text.end(), text_.begin(), text_.end());
  text.push_back('\n');
  return start;
}

template <class Values>
void Coalescer::merge(io::Graph& batch, Values& values, bool last, const Visit& visit) {
  const Index size = length_of(batch.rows);
  Index *const rows = batch.rows.data(), *const cols = batch.cols.data(),
               *const offsets = batch.text_offsets.data();
  const auto run_end = [=](Index i, Index row, Index col) {
    while (i < size && cols[i] == col && rows[i] == row) ++i;
    return i;
  };
  Index begin = 0;
  if (count_ > 0) {
    absorb(batch, values, 0, begin = run_end(0, row_, col_), true);
    if (begin == size && !last) return;
    io::Graph waited;
    waited.rows = {row_};
    waited.cols = {col_};
    if constexpr (is_column<Values>) waited.values = Values(1);
    close(std::get<Values>(waited.values), 0);
    waited.text_offsets = {append_text(waited.text)};
    visit(waited);
  }

  const bool has_text = !batch.text.empty(), rewrites = has_text && !cells_.empty();
  const bool copies_singles = reducer_ != Reducer::count && !rewrites;
  io::Column<char> text;
  if (rewrites) text.reserve(batch.text.size() + 1);
  Index kept = 0;
  for (Index end = 0; begin < size; begin = end, ++kept) {
    end = run_end(begin + 1, rows[begin], cols[begin]);
    if (end == size && !last) {
      absorb(batch, values, begin, end, true);
      break;
    }
    if (end == begin + 1 && copies_singles) {
      if constexpr (is_column<Values>) values[kept] = values[begin];
    } else {
      absorb(batch, values, begin, end, false);
      close(values, kept);
    }
    rows[kept] = rows[begin];
    cols[kept] = cols[begin];
    if (has_text)
      offsets[kept] = rewrites ? append_text(text) : offsets[takes_last_text_ ? end - 1 : begin];
  }
  files::visit_columns(batch, [&](auto& column) { column.resize(kept); });
  if (rewrites) batch.text = std::move(text);
  visit(batch);
}

void Coalescer::add(io::Graph& batch, bool last, const Visit& visit) {
  convert_values(batch);
  if (!cells_.empty() &&
      batch.text.empty()) {  // A count is written even for cells that are all empty.
    batch.text.assign(1, '\n');
    batch.text_offsets.assign(batch.rows.size(), 0);
  }
  std::visit([&](auto& values) { merge(batch, values, last, visit); }, batch.values);
}

}  // namespace zipstride::tool
