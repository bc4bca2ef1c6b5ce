// The operators of a random-access iterator, written once.
#pragma once

#include <cstdint>
#include <iterator>

#include "../../zipstride/types.hpp"
#include "../base/config.hpp"

namespace zipstride::detail {

// Where an iterator is: so many steps from the start of its range. Places in different ranges over
// one array compare and subtract by their addresses, as pointers do.
template <class T>
struct Place {
  T* start;
  Index steps;
  Index stride;  // 0 if the steps follow several axes, or lead nowhere. Then only they count.

  // Where only steps count, each stands for one element. Loops then compare a single number.
  ZIPSTRIDE_HOST_DEVICE std::uintptr_t address() const {
    return reinterpret_cast<std::uintptr_t>(start) +
           static_cast<std::uintptr_t>(steps * (stride == 0 ? 1 : stride)) * sizeof(T);
  }

  // A slice with a step of its own is measured in the shorter steps of its parent.
  ZIPSTRIDE_HOST_DEVICE constexpr Index operator-(const Place& other) const {
    if ((start == other.start && stride == other.stride) || stride == 0 || other.stride == 0)
      return steps - other.steps;
    const auto length = [](Index step) { return step < 0 ? -step : step; };
    const Index unit = length(stride) < length(other.stride) ? stride : other.stride;
    const Index elements = static_cast<Index>(address() - other.address()) / Index{sizeof(T)};
    return unit == 1 ? elements : elements / unit;
  }
  ZIPSTRIDE_HOST_DEVICE constexpr bool operator==(const Place& other) const {
    if (__builtin_is_constant_evaluated()) return start == other.start && steps == other.steps;
    return address() == other.address();
  }
};

// `Derived` supplies `*it`, `it += n` and `it.place()`, which is a pointer or like a `Place`. It
// may hide `increment` and `decrement` with faster ones.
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
    return place_of(a) - place_of(b);
  }
  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator==(const Derived& a, const Derived& b) {
    return place_of(a) == place_of(b);
  }
  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator!=(const Derived& a, const Derived& b) {
    return !(a == b);
  }
  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator<(const Derived& a, const Derived& b) {
    return a - b < 0;
  }
  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator>(const Derived& a, const Derived& b) {
    return a - b > 0;
  }
  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator<=(const Derived& a, const Derived& b) {
    return a - b <= 0;
  }
  ZIPSTRIDE_HOST_DEVICE friend constexpr bool operator>=(const Derived& a, const Derived& b) {
    return a - b >= 0;
  }

 private:
  friend Derived;
  IteratorOperators() = default;

  ZIPSTRIDE_HOST_DEVICE static constexpr auto place_of(const Derived& it) { return it.place(); }
  ZIPSTRIDE_HOST_DEVICE constexpr Derived& self() { return static_cast<Derived&>(*this); }
  ZIPSTRIDE_HOST_DEVICE constexpr Derived& increment() { return self() += 1; }
  ZIPSTRIDE_HOST_DEVICE constexpr Derived& decrement() { return self() += -1; }
};

}  // namespace zipstride::detail
