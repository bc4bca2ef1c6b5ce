#include "entries.hpp"

#include <algorithm>
#include <cmath>

#include "../io/text/chunks.hpp"
#include "console.hpp"

namespace zipstride::tool {
namespace {

using detail::Reduction;

// Calls `action` on the column of values, if they are integers.
template <class Values, class Action>
void visit_integers(Values& values, const Action& action) {
  if (auto* column = std::get_if<io::Column<std::int64_t>>(&values)) return action(*column);
  if (auto* column = std::get_if<io::Column<std::uint64_t>>(&values)) action(*column);
}

io::Column<double> as_doubles(const io::Values& values) {
  io::Column<double> result;
  visit_integers(values, [&](const auto& column) { result.assign(column.begin(), column.end()); });
  return result;
}

// Complex numbers are reduced as two reals.
template <class T>
Reduction reduction_of(Merge merge) {
  using detail::Op;
  constexpr Op ops[] = {Op::sum, Op::min, Op::max, Op::mean, Op::first, Op::last};
  return {ops[static_cast<int>(merge)],
          detail::DType::of<std::conditional_t<std::is_integral_v<T>, T, double>>()};
}

}  // namespace

detail::Key id_key(const detail::Column& ids) {
  return detail::key_of(ids, detail::DType::of<Index>());
}

bool sums_may_overflow(const io::Graph& graph, Index count) {
  bool risky = false;
  visit_integers(graph.values, [&](const auto& values) {
    const double safe = 0x1p62 / static_cast<double>(count + 1);
    risky = std::any_of(values.begin(), values.end(),
                        [&](auto value) { return std::abs(static_cast<double>(value)) > safe; });
  });
  return risky;
}

template <class F>
void Entries::for_each_array(const F& f) {
  f(by_column_ ? graph_.cols : graph_.rows);
  f(by_column_ ? graph_.rows : graph_.cols);
  detail::files::visit_values(graph_.values, f);
  if (guard_sums_) f(estimates_);
  if (has_text_) f(graph_.text_offsets);
}

Entries::Entries(const Device& device, io::Graph& graph, const Options& options, bool guard_sums,
                 std::optional<Index> size)
    : graph_(graph),
      by_column_(options.by_column),
      size_(size.value_or(graph.rows.size())),
      has_text_(!graph.text.empty()),
      guard_sums_(guard_sums),
      staging_(device) {
  const Merge merge = options.merge.value_or(Merge::first);
  if (std::holds_alternative<io::Column<std::complex<double>>>(graph.values) &&
      (merge == Merge::min || merge == Merge::max)) {
    stop("complex values have no minimum or maximum; --coalesce takes sum, mean, first or last");
  }
  if (merge == Merge::mean) {
    visit_integers(graph.values, [&](const auto&) { graph.values = as_doubles(graph.values); });
  }
  if (guard_sums) estimates_ = as_doubles(graph.values);

  detail::files::visit_values(graph.values, [&](const auto& values) {
    reductions_.push_back(reduction_of<typename std::decay_t<decltype(values)>::value_type>(merge));
  });
  if (guard_sums) reductions_.push_back(reduction_of<double>(Merge::sum));
  if (has_text_) {
    reductions_.push_back(reduction_of<Index>(merge == Merge::last ? Merge::last : Merge::first));
  }
  for_each_array([&](auto& array) { columns_.push_back(staging_.put(array, size_)); });
  keys_ = {id_key(columns_[0]), id_key(columns_[1])};
}

void Entries::fetch(detail::Span<const detail::Column> results, Index count) {
  int next = 0;
  for_each_array([&](auto& array) { staging_.fetch(results[next++], array, count); });
  if (guard_sums_) check_sums();
}

// A sum that wrapped is off by a multiple of 2^64, far more than rounding moves the estimate.
void Entries::check_sums() const {
  visit_integers(graph_.values, [&](const auto& sums) {
    for (std::size_t i = 0; i < sums.size(); ++i) {
      if (std::abs(static_cast<double>(sums[i]) - estimates_[i]) < 0x1p63) continue;
      stop("the values at (", graph_.rows[i] + graph_.id_base, ", ",
           graph_.cols[i] + graph_.id_base, ") add up to about ", estimates_[i],
           ", which does not fit a 64-bit integer");
    }
  });
}

}  // namespace zipstride::tool
