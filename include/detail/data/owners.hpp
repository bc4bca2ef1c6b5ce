// Lets an owning array or a vector stand where a view belongs.
#pragma once

#include <type_traits>
#include <utility>

#include "../../zipstride/any_view.hpp"
#include "../../zipstride/executor.hpp"
#include "../../zipstride/reducers.hpp"
#include "../../zipstride/view.hpp"

namespace zipstride::detail {

template <class T, class = void>
inline constexpr bool gives_view = false;
template <class T>
inline constexpr bool gives_view<T, std::void_t<decltype(std::declval<T&>().view())>> = true;

// An option such as EdgeIds, whose member `view` can be called too.
template <class T, class = void>
inline constexpr bool wraps_view = false;
template <class T>
inline constexpr bool
    wraps_view<T, std::enable_if_t<std::is_member_object_pointer_v<decltype(&T::view)>>> = true;

template <class T, class = void>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool
    is_vector<T, std::void_t<typename T::allocator_type, decltype(std::declval<T&>().data())>> =
        true;

// A list of views or of reducers, which is an argument as it stands.
template <class T>
inline constexpr bool is_list = std::is_same_v<T, std::vector<AnyReducer>>;
template <class Space>
inline constexpr bool is_list<AnyViews<Space>> = true;

template <class T>
inline constexpr bool is_owner = (gives_view<std::decay_t<T>> && !wraps_view<std::decay_t<T>>) ||
                                 (is_vector<std::decay_t<T>> && !is_list<std::decay_t<T>>);

template <class... Arguments>
inline constexpr bool any_owner = (is_owner<Arguments> || ...);

template <class Exec, class... Arguments>
using IfNoOwner = std::enable_if_t<is_executor<Exec> && !any_owner<Arguments...>, int>;
template <class Exec, class... Arguments>
using IfOwner = std::enable_if_t<is_executor<Exec> && any_owner<Arguments...>, int>;

// One view, of a fixed or a run-time type.
template <class T>
using IfArray = std::enable_if_t<
    is_view<T> || std::is_same_v<T, AnyHostView> || std::is_same_v<T, AnyDeviceView>, int>;

// The view of an owner, and anything else as it is.
template <class Argument>
decltype(auto) viewed(Argument&& argument) {
  if constexpr (!is_owner<Argument>) {
    return std::forward<Argument>(argument);
  } else {
    static_assert(std::is_lvalue_reference_v<Argument>,
                  "zipstride: a view of a temporary would dangle; give the array a name");
    if constexpr (gives_view<std::decay_t<Argument>>) {
      auto view = argument.view();  // A Fortran-style one gives a view in turn.
      return std::decay_t<decltype(viewed(view))>(viewed(view));
    } else if constexpr (is_cuda_iterator<decltype(argument.data())>) {
      return device_view(argument);
    } else {
      return host_view(argument);
    }
  }
}

}  // namespace zipstride::detail

// The form of the public function `name` for arguments of which some are owners.
#define ZIPSTRIDE_DETAIL_ACCEPT_OWNERS(name)                                         \
  template <class Exec, class... Arguments, detail::IfOwner<Exec, Arguments...> = 0> \
  auto name(const Exec& exec, Arguments&&... arguments) {                            \
    return name(exec, detail::viewed(std::forward<Arguments>(arguments))...);        \
  }

// The same for one whose first template argument is the accumulator.
#define ZIPSTRIDE_DETAIL_ACCEPT_OWNERS_AND_ACCUMULATOR(name)                               \
  template <class Accumulator = void, class Exec, class... Arguments,                      \
            detail::IfOwner<Exec, Arguments...> = 0>                                       \
  auto name(const Exec& exec, Arguments&&... arguments) {                                  \
    return name<Accumulator>(exec, detail::viewed(std::forward<Arguments>(arguments))...); \
  }
