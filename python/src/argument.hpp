// An array that Python passed, and the checks of what it must hold. Errors name the argument.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <optional>
#include <string>
#include <vector>
#include <zipstride/any_view.hpp>

namespace zipstride::detail::python {

namespace nb = nanobind;

// The device of host memory. GPUs are numbered from 0.
inline constexpr int host = -1;

template <class... Parts>
[[noreturn]] void type_error(const Parts&... parts) {
  throw nb::type_error(concat(parts...).c_str());
}

template <class... Parts>
[[noreturn]] void value_error(const Parts&... parts) {
  throw InvalidArgument(concat(parts...));
}

// An AnyView whose space is not settled yet. Its strides count bytes.
struct Elements {
  char* data = nullptr;
  ElementType type;
  Indices<dynamic_rank> extents, strides;

  template <class Exec>
  AnyView<typename Exec::space> on(const Exec& /*exec*/) const {
    return {data, type, extents, strides};
  }
};

// Complex numbers, and whatever else the library cannot compute with, are opaque elements.
struct Argument : Elements {
  nb::object owner;  // The caller's own object.
  nb::ndarray<nb::ro> memory;
  std::string name;
  bool is_complex = false, is_long_double = false;
  std::string opaque_dtype;  // Tells opaque types of one size apart.
  int device = host;

  // `exported` is what DLPack can describe of `array`. With `bytes_of`, a NumPy type code, its last
  // axis holds the bytes of one element. `place` is the device, if the array's library knows it.
  Argument(nb::object array, nb::handle exported, std::string label, std::optional<int> place,
           char bytes_of);

  Index length() const;
  bool holds(ElementType::Kind kind) const { return type.kind == kind; }
  // The largest integer that an element can hold.
  std::uint64_t largest() const;

  // Parts of the array: one index of the first axis, and the first `count` indices of any.
  Argument select(Index index) const;
  Argument first(Index count, int axis) const;

  // Each of these returns the argument, if it is what the name says.
  const Argument& sortable() const;
  const Argument& key() const;
  const Argument& ids() const;
  const Argument& mask() const;
  const Argument& as_long_as(const Argument& other) const;

  // The elements as numbers. A complex one is two along one more axis or, where there is no room
  // for another axis, one in each of two arrays.
  std::vector<Elements> numbers() const;

 private:
  void describe_type(const nb::dlpack::dtype& given);
};

using Arguments = std::vector<const Argument*>;
using Optional = std::optional<const Argument*>;

// `b` must have the dtype of `a`, and its shape apart from the length.
void require_same_items(const Argument& a, const Argument& b);

// Key columns of one length.
template <class Exec>
auto keys_on(const Exec& exec, const Arguments& keys) {
  AnyViews<typename Exec::space> views;
  for (const Argument* key : keys) views.push_back(key->key().as_long_as(*keys[0]).on(exec));
  return views;
}

// Calls f with Wrapper{view} for an output that was asked for, and otherwise with nothing.
template <template <class> class Wrapper, class Exec, class F>
auto with_output(const Exec& exec, Optional output, const F& f) {
  return output ? f(Wrapper<AnyView<typename Exec::space>>{(*output)->ids().on(exec)}) : f();
}

}  // namespace zipstride::detail::python
