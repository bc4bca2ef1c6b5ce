// Reduces the duplicates of one edge, which may arrive over several batches.
#pragma once

#include <complex>
#include <string>

#include "../../include/detail/reducers/fold.hpp"
#include "../io/text/fields.hpp"
#include "command_line.hpp"

namespace zipstride::tool {

// Adds in the order of the library's fold: groups from the start, then groups of their sums.
class GroupedSum {
 public:
  void clear() { count_ = 0; }

  void add(double value) {
    for (Index level = 0, before = count_++;; ++level, before /= detail::fold_group) {
      value = sums_[level] = before % detail::fold_group == 0 ? value : sums_[level] + value;
      if ((before + 1) % detail::fold_group != 0) return;
    }
  }

  double total() const {
    double sum = 0;
    bool any = false;
    for (Index level = 0, count = count_; count != 0; ++level, count /= detail::fold_group) {
      if (count % detail::fold_group == 0) continue;
      sum = std::exchange(any, true) ? sums_[level] + sum : sums_[level];
    }
    return sum;
  }

 private:
  double sums_[8] = {};
  Index count_ = 0;
};

// For a column of numbers.
class WeightAccumulator {
 public:
  explicit WeightAccumulator(Reducer reducer) : reducer_(reducer) {}

  void clear() {
    count_ = 0;
    whole_ = 0;
    for (GroupedSum& sum : sums_) sum.clear();
  }

  template <class T>
  void add(const T& value) {
    const bool first = count_++ == 0;
    if constexpr (std::is_integral_v<T>) {
      whole_ = reducer_ == Reducer::sum ? whole_ + value : chosen<__int128_t>(first, whole_, value);
    } else if (reducer_ == Reducer::sum || reducer_ == Reducer::mean) {
      sums_[0].add(std::real(value));
      if constexpr (!std::is_same_v<T, double>) sums_[1].add(value.imag());
    } else {
      kept_ = {chosen(first, kept_.real(), std::real(value)),
               chosen(first, kept_.imag(), std::imag(value))};
    }
  }

  // False if an integer sum does not fit.
  template <class T>
  bool result(T& value) const {
    if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(whole_);
      return value == whole_;
    } else {
      const double divisor = reducer_ == Reducer::mean ? static_cast<double>(count_) : 1;
      const bool adds = reducer_ == Reducer::sum || reducer_ == Reducer::mean;
      const std::complex<double> both =
          adds ? std::complex<double>(sums_[0].total() / divisor, sums_[1].total() / divisor)
               : kept_;
      if constexpr (std::is_same_v<T, double>) {
        value = both.real();
      } else {
        value = both;
      }
      return true;
    }
  }

  double approximate_sum() const { return static_cast<double>(whole_); }

 private:
  template <class T>
  T chosen(bool first, T kept, T next) const {
    if (first || reducer_ == Reducer::last) return next;
    if (reducer_ == Reducer::min) return detail::Extreme<false>{}(kept, next);
    return reducer_ == Reducer::max ? detail::Extreme<true>{}(kept, next) : kept;
  }

  Reducer reducer_;
  Index count_ = 0;
  __int128_t whole_ = 0;
  GroupedSum sums_[2];
  std::complex<double> kept_;
};

// For a column of text. Empty cells do not count, and a chosen cell keeps its spelling.
class CellAccumulator {
 public:
  CellAccumulator(std::size_t cell, std::string name, Reducer reducer)
      : index(cell), name_(std::move(name)), reducer_(reducer) {}

  void clear();
  void add(const files::Field& cell);
  // It holds until the next call.
  files::Field result();

  std::size_t index;  // Among the further columns.

 private:
  bool replaces_kept(std::string_view text) const;

  std::string name_;
  Reducer reducer_;
  Index count_ = 0;
  __int128_t whole_ = 0;
  bool all_whole_ = true, saw_comma_ = false, saw_grouping_ = false;
  GroupedSum sum_;
  std::string kept_, rounded_;
  files::Field form_;
};

}  // namespace zipstride::tool
