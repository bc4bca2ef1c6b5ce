// The operators of a random-access iterator, written once.
#pragma once

#include <iterator>

#include "../../zipstride/types.hpp"
#include "../base/config.hpp"

namespace zipstride::detail {

// `Derived` supplies `*it`, `it += n` and `it.position()`, a number or pointer that orders the
// iterators of one range. Where that is a number, it hides `same_data` with a test that tells
// ranges apart. It may hide `increment` and `decrement` with faster ones.
template <class Derived, class Value, class Reference, class Pointer = void>
class IteratorOperators {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = Value;
  using difference_type = Index;
  using reference = Reference;
  using pointer = Pointer;

  ZIPSTRIDE_HOST_DEVICE constexpr Reference operator[](Index n) const {
    return *(static_cast<const Derived&>(*this) + n);
  }
  ZIPSTRIDE_HOST_DEVICE constexpr Derived& operator-=(Index n) { return self() += -n; }
  ZIPSTRIDE_HOST_DEVICE constexpr Derived& operator++() { return self().increment(); }
  ZIPSTRIDE_HOST_DEVICE constexpr Derived& operator--() { return self().decrement(); }
  ZIPSTRIDE_HOST_DEVICE constexpr Derived operator++(int) {
    Derived before = self();
    ++self();
    return before;
  }
  ZIPSTRIDE_HOST_DEVICE constexpr Derived operator--(int) {
    Derived before = self();
    --self();
    return before;
  }

  ZIPSTRIDE_HOST_DEVICE friend constexpr Derived operator+(Derived it, Index n) { return it += n; }
  ZIPSTRIDE_HOST_DEVICE friend constexpr Derived operator+(Index n, Derived it) { return it += n; }
  ZIPSTRIDE_HOST_DEVICE friend constexpr Derived operator-(Derived it, Index n) { return it -= n; }
  ZIPSTRIDE_HOST_DEVICE friend constexpr Index operator-(const Derived& a, const Derived& b) {
    return place(a) - place(b);
  }
  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator==(const Derived& a, const Derived& b) {
    return place(a) == place(b) && related(a, b);
  }
  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator!=(const Derived& a, const Derived& b) {
    return !(a == b);
  }
  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator<(const Derived& a, const Derived& b) {
    return place(a) < place(b);
  }
  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator>(const Derived& a, const Derived& b) {
    return place(a) > place(b);
  }
  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator<=(const Derived& a, const Derived& b) {
    return place(a) <= place(b);
  }
  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator>=(const Derived& a, const Derived& b) {
    return place(a) >= place(b);
  }

 private:
  friend Derived;
  IteratorOperators() = default;

  ZIPSTRIDE_HOST_DEVICE static constexpr auto place(const Derived& it) { return it.position(); }
  ZIPSTRIDE_HOST_DEVICE static constexpr bool related(const Derived& a, const Derived& b) {
    return a.same_data(b);
  }
  ZIPSTRIDE_HOST_DEVICE constexpr bool same_data(const Derived& /*other*/) const { return true; }
  ZIPSTRIDE_HOST_DEVICE constexpr Derived& self() { return static_cast<Derived&>(*this); }
  ZIPSTRIDE_HOST_DEVICE constexpr Derived& increment() { return self() += 1; }
  ZIPSTRIDE_HOST_DEVICE constexpr Derived& decrement() { return self() += -1; }
};

}  // namespace zipstride::detail
