#include "accumulators.hpp"

#include <algorithm>
#include <charconv>

#include "../io/text/cursor.hpp"
#include "../io/text/numbers.hpp"
#include "console.hpp"

namespace zipstride::tool {
namespace {

// ISO 8601 times sort as text, if they agree in what stands between the date and the time, and in
// their zone. Returns those two.
std::optional<std::string> time_form(std::string_view text) {
  if (text.size() < 10 || text[4] != '-' || text[7] != '-' ||
      !files::looks_like_integer(text.substr(0, 4)))
    return std::nullopt;
  return concat(text.substr(10, 1),
                text.substr(std::min(text.find_first_of("Z+-", 11), text.size())));
}

std::string_view without_zone(std::string_view time) {
  return time.substr(0, time.find_first_of("Z+-", 11));
}

}  // namespace

void CellAccumulator::clear() {
  count_ = 0;
  whole_ = 0;
  all_whole_ = true;
  rounded_.clear();
  sum_.clear();
  kept_.clear();
}

bool CellAccumulator::replaces_kept(std::string_view text) const {
  const std::string_view kept = count_ == 0 ? text : files::trim(kept_);
  const auto better = [&](auto a, auto b) {
    return count_ == 0 || (reducer_ == Reducer::min ? a < b : b < a);
  };
  if (const auto a = files::parse_int64(text), b = files::parse_int64(kept); a && b)
    return better(*a, *b);
  if (const auto a = files::parse_weight(text), b = files::parse_weight(kept); a && b)
    return std::isnan(*a) || better(*a, *b);
  if (const auto form = time_form(text); form && form == time_form(kept))
    return better(without_zone(text), without_zone(kept));
  stop("the column ", files::excerpt(name_), " holds ", files::excerpt(text),
       count_ == 0 ? "" : " beside " + files::excerpt(kept),
       ", but min and max need numbers, or ISO 8601 times of one zone");
}

void CellAccumulator::add(const files::Field& cell) {
  const std::string_view text = files::trim(cell.text);
  if (text.empty()) return;
  if (reducer_ < Reducer::first) {
    saw_comma_ = saw_comma_ || text.find(',') != std::string_view::npos;
    saw_grouping_ = saw_grouping_ || files::may_be_grouped(text);
    if (saw_comma_ && saw_grouping_)
      stop("the column ", files::excerpt(name_),
           " mixes decimal commas with points, which may group digits");
  }
  if (reducer_ == Reducer::sum || reducer_ == Reducer::mean) {
    const auto whole = files::parse_int64(text);
    const auto real = whole ? static_cast<double>(*whole) : files::parse_weight(text);
    if (!real)
      stop("the cell ", files::excerpt(text), " of the column ", files::excerpt(name_), " ",
           files::why_not_real(text));
    whole_ += whole.value_or(0);
    all_whole_ = all_whole_ && whole;
    sum_.add(*real);
    if (files::is_rounded(text, *real)) rounded_ = text;
    kept_ = cell.text;
    form_ = cell;
  } else if (reducer_ == Reducer::last ||
             (reducer_ == Reducer::first ? count_ == 0
                                         : reducer_ != Reducer::count && replaces_kept(text))) {
    kept_ = cell.text;
    form_ = cell;
  }
  ++count_;
}

files::Field CellAccumulator::result() {
  const auto spell = [&](auto number) {
    char digits[32];
    kept_.assign(digits, std::to_chars(digits, std::end(digits), number).ptr);
    form_ = {};
  };
  if (reducer_ == Reducer::count) {
    spell(count_);
  } else if (count_ > 1 && reducer_ == Reducer::sum && all_whole_) {
    if (whole_ != static_cast<Index>(whole_))
      stop("a sum in the column ", files::excerpt(name_), " does not fit a 64-bit integer");
    spell(static_cast<Index>(whole_));
  } else if (count_ > 1 && (reducer_ == Reducer::sum || reducer_ == Reducer::mean)) {
    if (!rounded_.empty())
      stop("the column ", files::excerpt(name_), " needs reals, which cannot hold ", rounded_,
           " exactly");
    spell(sum_.total() / (reducer_ == Reducer::mean ? static_cast<double>(count_) : 1));
  }
  form_.text = kept_;
  return form_;
}

}  // namespace zipstride::tool
