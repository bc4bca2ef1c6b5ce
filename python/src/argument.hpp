// An array that Python passed, and the parts of a job that it can be. Errors name the argument.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <optional>
#include <string>
#include <vector>

#include "../../include/detail/base/error.hpp"
#include "../../include/detail/data/ids.hpp"
#include "../../include/detail/data/strided.hpp"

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

struct Argument {
  enum class Kind { integer, real, boolean, complex, opaque };

  nb::object owner;  // The caller's own object.
  nb::ndarray<nb::ro> memory;
  std::string name;
  std::string id_name;  // What a job calls one element.
  Strided view;
  Kind kind = Kind::opaque;
  DType type;  // Of an element or, if that is complex, of each of its parts.
  int device = host;

  // `exported` is what DLPack can describe of `array`. If `as_bytes`, its last axis holds the bytes
  // of one element.
  Argument(nb::object array, nb::handle exported, std::string label, bool as_bytes);

  Index length() const;
  // Parts of the view: one index of the first axis, and the first `count` indices of any.
  Argument select(Index index) const;
  Argument first(Index count, int axis) const;

  void require_length_of(const Argument& other) const;
  void require_key_type() const;
  // The largest integer that an element can hold.
  Word largest() const;
  Key key() const;
  // An input of ids below `extent`.
  Key id_key(Index extent) const;
  Ids ids() const;
  // Bools or integers.
  Ids mask() const;
  // The view, in which a complex element is two numbers along one more axis.
  Strided numbers() const;

 private:
  void describe_type(const nb::dlpack::dtype& given);
  void rename(std::string label);
};

using Arguments = std::vector<const Argument*>;
using Optional = std::optional<const Argument*>;

inline Ids optional_ids(Optional argument) { return argument ? (*argument)->ids() : Ids{}; }

// `b` must have the dtype of `a`, and its shape apart from the length.
void require_same_items(const Argument& a, const Argument& b);

// Key columns of one length, which a job may write their ranges to.
struct Keys {
  std::vector<Key> columns;
  Index size;

  explicit Keys(const Arguments& keys);
  // As ids, each below its extent.
  Keys(const Arguments& ids, const std::vector<Index>& extents);

  KeySet set(bool descending = false) {
    return {span_of(columns), static_cast<int>(columns.size()), size, descending};
  }
};

}  // namespace zipstride::detail::python
