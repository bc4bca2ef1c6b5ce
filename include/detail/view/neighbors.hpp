// One row of a CSR's indices, as a range that steps like a pointer.
#pragma once

#include "../../zipstride/view.hpp"

namespace zipstride::detail {

template <class T, class Space>
class NeighborIterator
    : public IteratorOperators<NeighborIterator<T, Space>, std::remove_cv_t<T>, T&, T*> {
 public:
  NeighborIterator() = default;
  ZIPSTRIDE_HOST_DEVICE NeighborIterator(T* at, Index stride) : at_(at), stride_(stride) {}

  ZIPSTRIDE_HOST_DEVICE T& operator*() const { return *at_; }
  ZIPSTRIDE_HOST_DEVICE NeighborIterator& operator+=(Index n) {
    at_ += n * stride_;
    return *this;
  }

  // So that subtracting `indices().begin()` gives an entry's position.
  ZIPSTRIDE_HOST_DEVICE operator ViewIterator<T, 1, Space>() const {
    return View<T, 1, Space>(at_, {1}, {stride_}).begin();
  }

  ZIPSTRIDE_HOST_DEVICE auto place() const { return Address{at_, stride_}; }

 private:
  struct Address {
    T* at;
    Index stride;

    ZIPSTRIDE_HOST_DEVICE Index operator-(const Address& other) const {
      return stride == 1 ? at - other.at : (at - other.at) / stride;
    }
    ZIPSTRIDE_HOST_DEVICE bool operator==(const Address& other) const { return at == other.at; }
  };

  T* at_ = nullptr;
  Index stride_ = 1;
};

template <class T, class Space>
class Neighbors {
 public:
  using iterator = NeighborIterator<T, Space>;

  // Steps of no length could not reach the end, so indices must not be broadcast.
  ZIPSTRIDE_HOST_DEVICE Neighbors(const View<T, 1, Space>& indices, Index first, Index last)
      : start_(indices.data(), indices.stride(0) != 0 ? indices.stride(0) : 1),
        first_(first),
        last_(last) {
    ZIPSTRIDE_DETAIL_CHECK(indices.stride(0) != 0 || indices.size() < 2, InvalidArgument,
                           "neighbors", "the indices are broadcast; copy them first");
  }

  ZIPSTRIDE_HOST_DEVICE iterator begin() const { return start_ + first_; }
  ZIPSTRIDE_HOST_DEVICE iterator end() const { return start_ + last_; }
  ZIPSTRIDE_HOST_DEVICE Index size() const { return last_ - first_; }
  ZIPSTRIDE_HOST_DEVICE bool empty() const { return last_ == first_; }
  ZIPSTRIDE_HOST_DEVICE T& operator[](Index i) const { return begin()[i]; }

 private:
  iterator start_;
  Index first_, last_;
};

}  // namespace zipstride::detail
