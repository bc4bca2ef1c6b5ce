// The body of a copy between two types of numbers.
#pragma once

#include <type_traits>

#include "copy.hpp"
#include "transform.hpp"

namespace zipstride::detail::nd {
inline namespace ZIPSTRIDE_ABI {

// Calls f(TypeTag<To>) for the target's type. Integers of one width all take the same bits.
ZIPSTRIDE_EXEC_CHECK_DISABLE
template <class F>
ZIPSTRIDE_HOST_DEVICE void visit_target(DType type, bool is_bool, const F& f) {
  if (is_bool) return f(TypeTag<bool>{});
  if (!type.is_real()) return visit_width(type.width, f);
  visit_real(type, f);
}

struct Unchanged {
  template <class T>
  ZIPSTRIDE_HOST_DEVICE T operator()(const T& value) const {
    return value;
  }
};

template <class Backend, IfHost<Backend> = 0>
void convert_elements(const Backend& backend, const ConvertJob& job, const Elements<2>& elements) {
  void (*convert_line)(const ElementLine<2>&) = nullptr;
  visit(job.from, [&](auto from) {
    visit_target(job.to, job.to_bool, [&](auto to) {
      using From = typename decltype(from)::type;
      using To = typename decltype(to)::type;
      convert_line = [](const ElementLine<2>& line) {
        write_elements<sizeof(To), From>(line, WriteResult<To, Unchanged>{},
                                         std::index_sequence<0>{});
      };
    });
  });
  for_lines(backend, elements, convert_line);
}

#if defined(__CUDACC__)
// One kernel serves all the sources of one width.
struct WriteConverted {
  DType from, to;
  bool to_bool;

  template <class Bits>
  __device__ void operator()(char* at, Bits bits) const {
    visit(of_width<Bits>(from), [&](auto source) {
      using From = typename decltype(source)::type;
      if constexpr (sizeof(From) == sizeof(Bits)) {
        visit_target(to, to_bool, [&](auto target) {
          store_as(at, convert<typename decltype(target)::type>(bit_cast<From>(bits)));
        });
      }
    });
  }
};

template <class Backend, IfCuda<Backend> = 0>
void convert_elements(const Backend& backend, const ConvertJob& job, const Elements<2>& elements) {
  visit_width(job.from.width, [&](auto bits) {
    for_elements<typename decltype(bits)::type>(backend, elements,
                                                WriteConverted{job.from, job.to, job.to_bool});
  });
}
#endif

inline void check(const Context& context, const ConvertJob& job) {
  if (!job.from.is_known() || !job.to.is_known())
    fail<InvalidArgument>(context.call, "only integers and floats are converted");
  check(context, job.copy);
}

template <class Backend>
void run(const Backend& backend, const ConvertJob& job, const Plan& /*plan*/, Arena& arena) {
  move_elements(backend, job.copy, false, arena, [&](const Strided& from, const Strided& to) {
    convert_elements(backend, job, Elements<2>({to, from}));
  });
}

template <class Backend>
Plan plan(const Backend& backend, const ConvertJob& job) {
  return {measure([&](Arena& arena) { run(backend, job, {}, arena); })};
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail::nd
