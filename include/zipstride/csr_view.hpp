/// @file
/// A graph or sparse matrix in compressed form, as views of the caller's arrays.
#pragma once

#include "../detail/data/describe.hpp"
#include "../detail/view/neighbors.hpp"

namespace zipstride {
namespace detail {

inline void require_an_offset(Index offsets) {
  if (offsets == 0) fail<InvalidArgument>("csr", "there are no offsets, but n rows need n + 1");
}

}  // namespace detail

/// Views of a matrix whose row `r` has the entries from `offsets[r]` up to `offsets[r + 1]`. Each
/// entry has a column in `indices`, and payloads as in `Coo`. The same type holds a CSC matrix,
/// with rows and columns exchanged.
template <class Offsets, class Ids, class... Payloads>
class Csr {
  static_assert(
      detail::are_views<Offsets, Ids, Payloads...>,
      "zipstride::csr: give views: array.view(), host_view(vector) or device_view(vector)");

 public:
  using space = typename Offsets::space;
  static constexpr int payload_count = sizeof...(Payloads);

  /// No rows, and no offsets either. It is for assigning to; calls refuse it.
  Csr() = default;
  ZIPSTRIDE_DETAIL_REBINDS_BY_NAME(Csr);

  /// The same arrays as `const`.
  template <class OtherOffsets, class... Others,
            std::enable_if_t<
                std::is_convertible_v<Zip<OtherOffsets, Others...>, Zip<Offsets, Ids, Payloads...>>,
                int> = 0>
  ZIPSTRIDE_HOST_DEVICE Csr(const Csr<OtherOffsets, Others...>& other)
      : offsets_(other.offsets_), entries_(other.entries_) {}

  /// @throws InvalidArgument if there are no offsets, or the other lengths differ.
  Csr(const Offsets& offsets, const Ids& indices, const Payloads&... payloads)
      : offsets_(offsets), entries_(indices, payloads...) {
    static_assert(std::is_same_v<space, typename Ids::space>,
                  "zipstride::csr: host and device views cannot be mixed");
    detail::require_an_offset(offsets.size());
  }

  ZIPSTRIDE_HOST_DEVICE Offsets offsets() const { return offsets_; }
  ZIPSTRIDE_HOST_DEVICE Ids indices() const { return entries_.template column<0>(); }
  template <int I>
  ZIPSTRIDE_HOST_DEVICE auto payload() const {
    return entries_.template column<I + 1>();
  }

  ZIPSTRIDE_HOST_DEVICE Index num_rows() const {
    return offsets_.empty() ? 0 : offsets_.size() - 1;
  }

  /// The number of entries.
  ZIPSTRIDE_HOST_DEVICE Index size() const { return entries_.size(); }

  /// The same offsets with the first `count` entries, such as those that a `coo_to_csr` with a
  /// reducer leaves.
  /// @throws InvalidArgument if `count` is negative or above `size()`.
  Csr first(Index count) const {
    if (count < 0 || count > size())
      detail::fail<InvalidArgument>("Csr::first", count, " is not from 0 to ", size());
    return detail::apply_columns(
        entries_, [&](const auto&... views) { return Csr(offsets_, views.slice(0, 0, count)...); });
  }

  /// The number of entries of `row`, which is not checked.
  ZIPSTRIDE_HOST_DEVICE Index degree(Index row) const {
    return static_cast<Index>(offsets_[row + 1]) - static_cast<Index>(offsets_[row]);
  }

  /// The indices of `row`, which is not checked, as a random-access range with `size()`.
  ZIPSTRIDE_HOST_DEVICE auto neighbors(Index row) const {
    return detail::Neighbors(indices(), static_cast<Index>(offsets_[row]),
                             static_cast<Index>(offsets_[row + 1]));
  }

  /// The first entry from `row` to `col`, or -1. The row's indices must ascend.
  ZIPSTRIDE_HOST_DEVICE Index find(Index row, Index col) const {
    if (row < 0 || row >= num_rows()) return -1;
    const auto begin = static_cast<Index>(offsets_[row]),
               end = static_cast<Index>(offsets_[row + 1]);
    const Ids columns = indices();
    const Index at = begin + detail::partition_point(end - begin, [&](Index i) {
                       return static_cast<Index>(columns[begin + i]) < col;
                     });
    return at < end && static_cast<Index>(columns[at]) == col ? at : -1;
  }

 private:
  template <class, class, class...>
  friend class Csr;

  Offsets offsets_;
  Zip<Ids, Payloads...> entries_;
};

/// A `Csr` whose types, and whose number of payloads, are known only at run time.
template <class Space>
class Csr<AnyView<Space>, AnyView<Space>, detail::AnyViews<Space>> {
 public:
  using space = Space;

  Csr() = default;
  ZIPSTRIDE_DETAIL_REBINDS_BY_NAME(Csr);

  /// Each of `payloads` is a view, or a `std::vector` of `AnyView`s.
  /// @throws InvalidArgument if there are no offsets, or the other lengths differ.
  template <class... Payloads>
  Csr(const AnyView<Space>& offsets, const AnyView<Space>& indices, const Payloads&... payloads)
      : offsets_(offsets),
        indices_(indices),
        payloads_(detail::any_views<Space>("csr", indices.extent(0), payloads...)) {
    detail::require_an_offset(offsets.extent(0));
  }

  const AnyView<Space>& offsets() const { return offsets_; }
  const AnyView<Space>& indices() const { return indices_; }
  const std::vector<AnyView<Space>>& payloads() const { return payloads_; }
  Index num_rows() const { return std::max<Index>(offsets_.extent(0) - 1, 0); }
  Index size() const { return indices_.extent(0); }

  /// @throws InvalidArgument if `count` is negative or above `size()`.
  Csr first(Index count) const {
    return {offsets_, indices_.first(count), detail::first_of_each(payloads_, count)};
  }

 private:
  AnyView<Space> offsets_, indices_;
  std::vector<AnyView<Space>> payloads_;
};

namespace detail {

template <class Space>
using AnyCsr = Csr<AnyView<Space>, AnyView<Space>, AnyViews<Space>>;

template <class Space>
inline constexpr bool is_any<AnyCsr<Space>> = true;

}  // namespace detail

/// If any of the arrays is an `AnyView`, or a `std::vector` of them, the result has run-time types.
/// @throws InvalidArgument if there are no offsets, or the other lengths differ.
template <class Offsets, class Ids, class... Payloads>
auto csr(const Offsets& offsets, const Ids& indices, const Payloads&... payloads) {
  if constexpr (detail::is_any<Offsets> || detail::is_any<Ids> ||
                (detail::is_any<Payloads> || ...)) {
    return detail::AnyCsr<typename Offsets::space>(offsets, indices, payloads...);
  } else {
    return Csr<Offsets, Ids, Payloads...>(offsets, indices, payloads...);
  }
}

}  // namespace zipstride
