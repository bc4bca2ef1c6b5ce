// Splits the first rows at each usual separator, and takes the one that fits best.
#include <algorithm>
#include <tuple>

#include "../text/numbers.hpp"
#include "sample.hpp"

namespace zipstride::detail::files {
namespace {

bool holds(const Field& field, std::string_view marks) {
  return !field.quoted && !field.braced && field.text.find_first_of(marks) != std::string::npos;
}

// How well a separator fits. Each test outranks those after it.
struct Fit {
  bool splits = false;           // Most rows have a source and a target.
  bool named = false;            // The header names them.
  bool quotes = false;           // No quote stands inside a field.
  bool plain = false;            // It is a list of integer ids, or NetworkX's.
  bool untitled = false;         // All rows have one width, with none left out as a title.
  bool even = false;             // All rows but titles have one width.
  bool integers = false;         // Most ids are integers.
  bool explains_commas = false;  // They are decimal commas in the further columns.

  auto rank() const { return std::tie(splits, named, quotes, plain, untitled, even, integers); }
};

// The row has commas, and only in numbers after its ids.
bool has_decimal_commas(const Row& row) {
  bool found = false;
  for (std::size_t i = 0; i < row.fields.size(); ++i) {
    if (!holds(row.fields[i], ",")) continue;
    if (i < 2 || !looks_like_number(row.fields[i].text)) return false;
    found = true;
  }
  return found;
}

Fit fit_of(const Sample& sample, std::string_view promised) {
  const bool is_named_a_table = !promised.empty();
  const auto top = sample.rows.begin() + static_cast<Index>(sample.top), end = sample.rows.end();
  const auto first = top + (sample.named ? 1 : 0);
  const auto all = [&](const auto& test) { return std::all_of(first, end, test); };
  const auto most = [&](const auto& test) {
    return 2 * std::count_if(first, end, test) > end - first;
  };
  const auto has_integers = [&](const Row& row) { return sample.has_integer_ids(row); };
  const auto has_ids = [&](const Row& row) {
    const std::size_t last = std::max(sample.ids[0], sample.ids[1]);
    if ((sample.named && !sample.by_blanks()) || sample.separator == promised)
      return row.width > last;
    if (row.fields.size() <= last || sample.id(row, 1).empty()) return false;
    // Between blanks, a name with another separator in it has quotes.
    return !sample.by_blanks() ||
           (!holds(row.fields[sample.ids[0]], ",;|") && !holds(row.fields[sample.ids[1]], ",;|"));
  };

  Fit fit;
  fit.integers = most(has_integers);
  // Tabs that only indent numbers are blanks like any others.
  const bool indents =
      sample.separator == "\t" && promised != "\t" && sample.margin > 0 && fit.integers;
  fit.even = all([&](const Row& row) { return row.width == top->width; });
  // Between tabs, "1<tab><tab>5" has lost its target. Between blanks it would be an edge.
  const bool aligned = sample.separator == "\t" && first != end && fit.even && has_integers(*first);
  fit.splits = (sample.named && first == end) || ((most(has_ids) || aligned) && !indents);
  if (!fit.splits) return {};
  fit.named = sample.named;
  fit.quotes = all([](const Row& row) {
    return std::none_of(row.fields.begin(), row.fields.end(),
                        [](const Field& field) { return holds(field, "\""); });
  });
  const auto lacks_tabs = [](const Row& row) {
    return row.line.text.find('\t') == std::string::npos;
  };
  const bool is_list = sample.by_blanks() && sample.top == 0 && all(lacks_tabs);
  fit.plain = (fit.integers && all(has_integers) && (is_list || !is_named_a_table)) ||
              (is_list && top->fields.back().braced) || (aligned && !is_named_a_table);
  fit.untitled = fit.even && sample.top == 0;
  fit.explains_commas = sample.separator != "," && fit.even && all(has_decimal_commas);
  return fit;
}

}  // namespace

std::string_view separator_of_name(std::string_view file_name) {
  return ends_with(file_name, ".csv") ? "," : ends_with(file_name, ".tsv") ? "\t" : "";
}

Sample choose_separator(Source& source, Index offset, std::string_view file_name,
                        const ReadRequest& request) {
  const auto sample_at = [&](std::string_view separator) {
    return take_sample(source, offset, std::string(separator), request);
  };
  if (!request.separator.empty()) return sample_at(request.separator);

  const std::string_view promised = separator_of_name(file_name);
  std::vector<std::string_view> best{" "};
  Fit best_fit;
  bool commas_are_decimal = false;
  for (const std::string_view separator : {"\t", ";", "|", "::", " ", ","}) {
    Fit fit = fit_of(sample_at(separator), promised);
    // Only commas may have another meaning in a file that they split evenly.
    if (separator == "\t" && promised == "\t" && fit.untitled) return sample_at(promised);
    if (separator == "," && commas_are_decimal && !fit.named) fit = {};
    commas_are_decimal |= fit.explains_commas;
    if (!fit.splits || fit.rank() < best_fit.rank()) continue;
    if (best_fit.rank() < fit.rank()) best.clear();
    best_fit = fit;
    // Blanks include tabs, so they are no second reading.
    if (separator != " " || best.empty() || best[0] != "\t") best.push_back(separator);
  }
  if (std::count(best.begin(), best.end(), promised) != 0) return sample_at(promised);
  Sample sample = sample_at(best_fit.splits || promised.empty() ? best[0] : promised);
  if (best.size() > 1) {
    refuse_line(sample.rows[0].line.number, "the rows can be split at ", excerpt(best[0]),
                " or at ", excerpt(best[1]), "; ", request.spelled.separator, " chooses");
  }
  return sample;
}

}  // namespace zipstride::detail::files
