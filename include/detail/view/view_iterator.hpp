// Iterators over the elements, rows and lanes of a view. Each holds a copy of the layout, so it
// outlives the view it came from and can be passed to a kernel.
#pragma once

#include <type_traits>

#include "iterator_operators.hpp"
#include "layout.hpp"
#include "thrust_internals.hpp"
#include "unwrap.hpp"

namespace zipstride::detail {

template <class T, int Rank>
ZIPSTRIDE_HOST_DEVICE constexpr Place<T> place_in(T* data, const MergedAxes<Rank>& axes,
                                                  Index position) {
  return {data, position,
          Rank == 1 || (Rank == dynamic_rank && axes.is_line) ? axes.strides[0] : 0};
}

// A `Tag` only brings its namespace into argument-dependent lookup.
template <class T, int Rank, class Space, class Tag = void>
class ViewIterator
    : public IteratorOperators<ViewIterator<T, Rank, Space, Tag>, std::remove_cv_t<T>, T&, T*>,
      public unwrap::MaybeContiguous {
  static constexpr bool one_axis = MergedAxes<Rank>::capacity == 1;

 public:
  ViewIterator() = default;

  ZIPSTRIDE_HOST_DEVICE constexpr ViewIterator(T* data, const MergedAxes<Rank>& axes,
                                               Index position)
      : data_(data), axes_(axes) {
    if (position != 0) *this += position;
  }

  template <class U, class OtherTag,
            std::enable_if_t<std::is_same_v<const U, T> || std::is_same_v<U, T>, int> = 0>
  ZIPSTRIDE_HOST_DEVICE constexpr ViewIterator(const ViewIterator<U, Rank, Space, OtherTag>& other)
      : ViewIterator(other.data(), other.axes(), other.position()) {}

  ZIPSTRIDE_HOST_DEVICE constexpr T& operator*() const {
    return data_[one_axis ? position_ * axes_.strides[0] : offset_];
  }
  ZIPSTRIDE_HOST_DEVICE constexpr T* operator->() const { return &**this; }
  ZIPSTRIDE_HOST_DEVICE constexpr T& operator[](Index n) const {
    return data_[axes_.offset(position_ + n)];
  }

  ZIPSTRIDE_HOST_DEVICE constexpr ViewIterator& operator+=(Index n) {
    position_ += n;
    if constexpr (!one_axis) {
      offset_ = axes_.offset(position_);
      inner_ = axes_.inner_index(position_);
    }
    return *this;
  }

  // Single steps divide only when they leave the innermost axis.
  ZIPSTRIDE_HOST_DEVICE constexpr ViewIterator& increment() {
    return !one_axis && inner_ + 1 < axes_.extents[0] ? step(1) : *this += 1;
  }
  ZIPSTRIDE_HOST_DEVICE constexpr ViewIterator& decrement() {
    return !one_axis && inner_ > 0 ? step(-1) : *this += -1;
  }

  ZIPSTRIDE_HOST_DEVICE constexpr Place<T> place() const {
    return place_in(data_, axes_, position_);
  }
  ZIPSTRIDE_HOST_DEVICE constexpr Index position() const { return position_; }
  ZIPSTRIDE_HOST_DEVICE constexpr T* data() const { return data_; }
  ZIPSTRIDE_HOST_DEVICE constexpr const MergedAxes<Rank>& axes() const { return axes_; }

 private:
  ZIPSTRIDE_HOST_DEVICE constexpr ViewIterator& step(Index n) {
    position_ += n;
    offset_ += n * axes_.strides[0];
    inner_ += n;
    return *this;
  }

  T* data_ = nullptr;
  MergedAxes<Rank> axes_;
  Index position_ = 0;
  Index offset_ = 0;  // Not a pointer: at the end of a strided view it lies outside the array.
  Index inner_ = 0;   // The index along the innermost merged axis.
};

// Yields copies of one view, moved to each element of an outer layout in turn. They are `const`, so
// that an algorithm which assigns or swaps them, and would move no element, does not compile.
template <class Part, int OuterRank>
class PartIterator : public IteratorOperators<PartIterator<Part, OuterRank>, Part, const Part> {
 public:
  PartIterator() = default;

  ZIPSTRIDE_HOST_DEVICE constexpr PartIterator(const Part& first, const MergedAxes<OuterRank>& axes)
      : first_(first), axes_(axes) {}

  // NOLINTNEXTLINE(readability-const-return-type)
  ZIPSTRIDE_HOST_DEVICE constexpr const Part operator*() const {
    return first_.shifted(axes_.offset(position_));
  }
  ZIPSTRIDE_HOST_DEVICE constexpr PartIterator& operator+=(Index n) {
    position_ += n;
    return *this;
  }
  ZIPSTRIDE_HOST_DEVICE constexpr auto place() const {
    return place_in(first_.data(), axes_, position_);
  }

 private:
  Part first_;
  MergedAxes<OuterRank> axes_;
  Index position_ = 0;
};

template <class Part, int OuterRank>
class PartRange {
 public:
  using iterator = PartIterator<Part, OuterRank>;

  ZIPSTRIDE_HOST_DEVICE constexpr PartRange(const Part& first, const Indices<OuterRank>& extents,
                                            const Indices<OuterRank>& strides)
      : begin_(first, {extents, strides}), size_(product(extents)) {}

  ZIPSTRIDE_HOST_DEVICE constexpr iterator begin() const { return begin_; }
  ZIPSTRIDE_HOST_DEVICE constexpr iterator end() const { return begin_ + size_; }
  ZIPSTRIDE_HOST_DEVICE constexpr Index size() const { return size_; }
  ZIPSTRIDE_HOST_DEVICE constexpr bool empty() const { return size_ == 0; }
  ZIPSTRIDE_HOST_DEVICE constexpr Part operator[](Index i) const { return begin_[i]; }

 private:
  iterator begin_;
  Index size_;
};

}  // namespace zipstride::detail

THRUST_NAMESPACE_BEGIN

template <class T, int Rank, class Space, class Tag>
struct iterator_system<zipstride::detail::ViewIterator<T, Rank, Space, Tag>>
    : zipstride::detail::SystemOf<Space> {};

template <class Part, int OuterRank>
struct iterator_system<zipstride::detail::PartIterator<Part, OuterRank>>
    : zipstride::detail::SystemOf<typename Part::space> {};

THRUST_NAMESPACE_END
