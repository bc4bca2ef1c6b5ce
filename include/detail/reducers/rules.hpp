// How reductions, scans and coalescing read, combine and write values.
//
// A Rule has a `Partial` type, and hands a function object to each of
//
//   with_reader:   Partial(const char* at)
//   with_operator: Partial(Partial earlier, Partial later)
//   with_writer:   void(char* at, Partial, Index count)
//
// The built-in rules choose all three at run time, once for a batch of values. So six of them serve
// every pair of number types, and can be precompiled. No rule needs an identity.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "../../zipstride/reducers.hpp"
#include "../../zipstride/types.hpp"
#include "../base/bits.hpp"
#include "../data/dtype.hpp"
#include "../data/key.hpp"

namespace zipstride::detail {

// Integers are added and multiplied as unsigned ones, which wrap around.
template <class P>
using Wrapping =
    std::conditional_t<std::is_same_v<P, std::int32_t>, std::uint32_t,
                       std::conditional_t<std::is_same_v<P, std::int64_t>, std::uint64_t, P>>;

struct Add {
  template <class P, class U = Wrapping<P>>
  ZIPSTRIDE_HOST_DEVICE P operator()(P a, P b) const {
    return static_cast<P>(static_cast<U>(a) + static_cast<U>(b));
  }
};

struct Multiply {
  template <class P, class U = Wrapping<P>>
  ZIPSTRIDE_HOST_DEVICE P operator()(P a, P b) const {
    return static_cast<P>(static_cast<U>(a) * static_cast<U>(b));
  }
};

// NaN wins.
template <bool Greatest>
struct Extreme {
  template <class P>
  ZIPSTRIDE_HOST_DEVICE P operator()(P a, P b) const {
    const P better = (Greatest ? a < b : b < a) ? b : a;
    if constexpr (std::is_floating_point_v<P>) {
      return b != b ? b : better;  // NOLINT(misc-redundant-expression)
    } else {
      return better;
    }
  }
};

template <class T, class P>
struct ReadAs {
  static constexpr Index width = sizeof(T);
  ZIPSTRIDE_EXEC_CHECK_DISABLE
  ZIPSTRIDE_HOST_DEVICE P operator()(const char* at) const { return convert<P>(load_as<T>(at)); }
};

template <class T>
struct WriteAs {
  static constexpr Index width = sizeof(T);
  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class P>
  ZIPSTRIDE_HOST_DEVICE void operator()(char* at, const P& value, Index /*count*/) const {
    store_as(at, convert<T>(value));
  }
};

// For integers: flipping the sign bit lets an unsigned value be compared as a signed one.
template <class T, class P>
struct ReadFlipped {
  static constexpr Index width = sizeof(T);
  P flip;
  ZIPSTRIDE_HOST_DEVICE P operator()(const char* at) const { return ReadAs<T, P>{}(at) ^ flip; }
};

template <class T, class P>
struct WriteFlipped {
  static constexpr Index width = sizeof(T);
  P flip;
  ZIPSTRIDE_HOST_DEVICE void operator()(char* at, P value, Index /*count*/) const {
    store_as(at, static_cast<T>(value ^ flip));
  }
};

template <class P>
ZIPSTRIDE_HOST_DEVICE P mean_of(P sum, Index count) {
  return sum / static_cast<P>(count);
}

// This division is long, so kernels share one copy of it.
template <>
inline ZIPSTRIDE_HOST_DEVICE __attribute__((noinline)) __int128_t mean_of(__int128_t sum,
                                                                          Index count) {
  return sum / count;
}

template <class T>
struct WriteMean {
  static constexpr Index width = sizeof(T);
  template <class P>
  ZIPSTRIDE_HOST_DEVICE void operator()(char* at, P sum, Index count) const {
    store_as(at, static_cast<T>(mean_of(sum, count)));
  }
};

// One writer for all cases of 16-bit floats keeps the kernels small.
struct WriteShort {
  static constexpr Index width = 2;
  bool brain, mean;

  template <class P>
  ZIPSTRIDE_HOST_DEVICE void operator()(char* at, P value, Index count) const {
    if (mean) value = mean_of(value, count);
    store_as(at, brain ? ShortFloat<true>(value).bits : ShortFloat<false>(value).bits);
  }
};

// Passes `make(type)` to `f`, unless that is void. It is not a lambda, because nvcc would not let
// one call an `f` that only the host has.
template <class Make, class F>
struct PassOn {
  const Make& make;
  const F& f;

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class Type>
  ZIPSTRIDE_HOST_DEVICE void operator()([[maybe_unused]] Type type) const {
    if constexpr (!std::is_void_v<decltype(make(type))>) f(make(type));
  }
};

template <class Make, class F>
ZIPSTRIDE_HOST_DEVICE PassOn<Make, F> pass_on(const F& f, const Make& make) {
  return {make, f};
}

// P is float, double, int32_t or int64_t. Reals are written as reals and integers as integers.
template <class P>
struct NumberRule {
  using Partial = P;
  static constexpr bool built_in = true, real = std::is_floating_point_v<P>;

  Op op;
  DType in, out;
  P flip = 0;

  // The same rule, reading what it writes.
  ZIPSTRIDE_HOST_DEVICE NumberRule on_output() const { return {op, out, out, flip}; }

  ZIPSTRIDE_HOST_DEVICE bool adds() const { return op == Op::sum || op == Op::mean; }

  // Whether the input's bits are partial results as they are.
  ZIPSTRIDE_HOST_DEVICE bool reads_bits() const {
    return in.width == sizeof(P) && in.is_real() == real && flip == 0;
  }

  // Whether the output's bits are a result as it is.
  ZIPSTRIDE_HOST_DEVICE bool writes_bits() const {
    return op != Op::mean && on_output().reads_bits();
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void with_reader(const F& f) const {
    visit(in, pass_on(f, [&](auto type) {
            using T = typename decltype(type)::type;
            if constexpr (real) {
              return ReadAs<T, P>{};
            } else if constexpr (std::is_integral_v<T>) {
              return ReadFlipped<T, P>{flip};
            }
          }));
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void with_operator(const F& f) const {
    if (adds()) return f(Add{});
    if (op == Op::max) return f(Extreme<true>{});
    if (op == Op::min) return f(Extreme<false>{});
    f(Multiply{});
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void with_writer(const F& f) const {
    if constexpr (real) {
      if (out.width == 2) return f(WriteShort{out.is_brain(), op == Op::mean});
      if (op != Op::mean) return out.width == 4 ? f(WriteAs<float>{}) : f(WriteAs<double>{});
      return out.width == 4 ? f(WriteMean<float>{}) : f(WriteMean<double>{});
    } else {
      visit_width(out.width, pass_on(f, [&](auto type) {
                    return WriteFlipped<typename decltype(type)::type, P>{flip};
                  }));
    }
  }
};

// The mean of integers always fits their type, so its sum must not wrap.
struct IntegerMeanRule {
  using Partial = __int128_t;
  static constexpr bool built_in = true;

  DType in, out;

  ZIPSTRIDE_HOST_DEVICE IntegerMeanRule on_output() const { return {out, out}; }
  static bool reads_bits() { return false; }
  static bool writes_bits() { return false; }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void with_reader(const F& f) const {
    visit(in, pass_on(f, [&](auto type) {
            using T = typename decltype(type)::type;
            if constexpr (std::is_integral_v<T>) return ReadAs<T, Partial>{};
          }));
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void with_operator(const F& f) const {
    f(Add{});
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void with_writer(const F& f) const {
    visit_width(out.width,
                pass_on(f, [&](auto type) { return WriteMean<typename decltype(type)::type>{}; }));
  }
};

// The lowest rank wins, and of equal ranks the first position.
struct alignas(16) Candidate {
  Word rank;
  Index position;
  ZIPSTRIDE_HOST_DEVICE operator Index() const { return position; }
};

struct Better {
  ZIPSTRIDE_HOST_DEVICE Candidate operator()(const Candidate& a, const Candidate& b) const {
    return b.rank < a.rank || (b.rank == a.rank && b.position < a.position) ? b : a;
  }
};

template <class T>
struct ReadCandidate {
  static constexpr Index width = sizeof(T);
  bool greatest;

  ZIPSTRIDE_HOST_DEVICE Candidate operator()(const char* at) const {
    Word ordinal = 0;
    if constexpr (is_real_number<T>) {
      // NaN must come first here, as it does in a sort in the other direction.
      using Bits =
          std::conditional_t<sizeof(T) == 8, Word,
                             std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint16_t>>;
      ordinal = float_ordinal(load_as<Bits>(at), !greatest, DType::of<T>());
    } else {
      ordinal = static_cast<Word>(Index(load_as<T>(at))) ^ Word { std::is_signed_v<T> } << 63;
    }
    return {greatest ? ~ordinal : ordinal, 0};
  }
};

// Finds where the least or the greatest value is.
struct PositionRule {
  using Partial = Candidate;
  static constexpr bool built_in = true;

  bool greatest;
  DType in, out;

  static bool reads_bits() { return false; }
  static bool writes_bits() { return false; }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void with_reader(const F& f) const {
    visit(in, pass_on(f, [&](auto type) {
            return ReadCandidate<typename decltype(type)::type>{greatest};
          }));
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void with_operator(const F& f) const {
    f(Better{});
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void with_writer(const F& f) const {
    visit_width(out.width,
                pass_on(f, [&](auto type) { return WriteAs<typename decltype(type)::type>{}; }));
  }
};

template <class In, class P, class Out, class Operator>
struct OperatorRule {
  using Partial = P;
  static constexpr bool built_in = false;

  Operator op;

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  ZIPSTRIDE_HOST_DEVICE OperatorRule<Out, P, Out, Operator> on_output() const { return {op}; }
  static bool reads_bits() { return std::is_same_v<In, P>; }
  static bool writes_bits() { return std::is_same_v<Out, P>; }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  ZIPSTRIDE_HOST_DEVICE P operator()(const P& a, const P& b) const {
    return static_cast<P>(op(a, b));
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void with_reader(const F& f) const {
    f(ReadAs<In, P>{});
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void with_operator(const F& f) const {
    f(*this);
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void with_writer(const F& f) const {
    f(WriteAs<Out>{});
  }
};

// A rule in one step of an operation, whose input or output may be partial results in scratch.
template <class Rule>
struct RuleStage {
  using Partial = typename Rule::Partial;
  static constexpr bool has_positions = std::is_same_v<Rule, PositionRule>;

  Rule rule;
  bool reads_partials = false, writes_partials = false;

  ZIPSTRIDE_HOST_DEVICE RuleStage to_partials() const { return {rule, reads_partials, true}; }
  ZIPSTRIDE_HOST_DEVICE RuleStage from_partials() const { return {rule, true, writes_partials}; }
  bool reads_bits() const { return reads_partials || rule.reads_bits(); }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void with_reader(const F& f) const {
    return reads_partials ? f(ReadAs<Partial, Partial>{}) : rule.with_reader(f);
  }

  ZIPSTRIDE_EXEC_CHECK_DISABLE
  template <class F>
  ZIPSTRIDE_HOST_DEVICE void with_writer(const F& f) const {
    return writes_partials ? f(WriteAs<Partial>{}) : rule.with_writer(f);
  }

  // Tells a value that has just been read where it was.
  ZIPSTRIDE_HOST_DEVICE Partial placed(Partial value, [[maybe_unused]] Index position) const {
    if constexpr (has_positions) value.position = reads_partials ? value.position : position;
    return value;
  }
};

// Partial results pass through shared memory, and values travel as kernel arguments.
inline constexpr std::size_t largest_value = 128;

// The result for no values at all, in the output's type. It has no width if there is none.
struct EmptyResult {
  alignas(16) char bytes[largest_value] = {};
  int width = 0;

  template <class T>
  static EmptyResult of(const T& value) {
    EmptyResult result;
    std::memcpy(result.bytes, &value, sizeof value);
    result.width = sizeof value;
    return result;
  }

  ZIPSTRIDE_HOST_DEVICE void write(char* at) const {
    for (int i = 0; i < width; ++i) at[i] = bytes[i];
  }
};

// What checks need to know of a reducer.
struct ReducerFacts {
  EmptyResult if_empty;
  Word largest_position = ~Word{0};  // That the output can hold.
};

}  // namespace zipstride::detail
