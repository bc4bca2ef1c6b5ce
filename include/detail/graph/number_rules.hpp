// The built-in reducers, as rules for `fold_runs`. The operation and the integer width are chosen
// at run time, which costs nothing beside the memory traffic and keeps the kernels few.
#pragma once

#include "../reducers/fold.hpp"
#include "jobs.hpp"

namespace zipstride::detail {
inline namespace ZIPSTRIDE_ABI {

template <class Real>
struct RealRule {
  using Partial = Real;
  using Op = Reduction::Op;
  Op op;

  ZIPSTRIDE_HOST_DEVICE Real load(const char* at) const { return load_as<Real>(at); }

  ZIPSTRIDE_HOST_DEVICE Real combine(Real a, Real b) const {
    if (op == Op::sum || op == Op::mean) return a + b;
    if (op == Op::product) return a * b;
    const bool is_nan = b != b;  // NOLINT(misc-redundant-expression)
    return is_nan || (op == Op::min ? b < a : a < b) ? b : a;
  }

  ZIPSTRIDE_HOST_DEVICE void store(char* at, Real result, Index count) const {
    store_as(at, op == Op::mean ? result / static_cast<Real>(count) : result);
  }
};

struct IntegerAccess {
  int width;
  Word sign;

  ZIPSTRIDE_HOST_DEVICE Index get(const char* at) const {
    return Ids{const_cast<char*>(at), 0, width, sign}[0];
  }
  ZIPSTRIDE_HOST_DEVICE void put(char* at, Word value) const {
    Ids{at, 0, width, sign}.set(0, static_cast<Index>(value));
  }
};

struct IntegerRule {
  using Partial = Word;
  using Op = Reduction::Op;
  Op op;
  IntegerAccess access;

  ZIPSTRIDE_HOST_DEVICE Word load(const char* at) const { return access.get(at); }

  ZIPSTRIDE_HOST_DEVICE Word combine(Word a, Word b) const {
    if (op == Op::sum) return a + b;
    if (op == Op::product) return a * b;
    const bool less = access.sign != 0 ? static_cast<Index>(a) < static_cast<Index>(b) : a < b;
    return less == (op == Op::min) ? a : b;
  }

  ZIPSTRIDE_HOST_DEVICE void store(char* at, Word result, Index /*count*/) const {
    access.put(at, result);
  }
};

// The mean always fits the type, so its sum must not wrap.
struct IntegerMeanRule {
  using Partial = __int128_t;
  IntegerAccess access;

  ZIPSTRIDE_HOST_DEVICE Partial load(const char* at) const {
    const Index value = access.get(at);
    return access.sign != 0 ? Partial{value} : Partial{static_cast<Word>(value)};
  }
  ZIPSTRIDE_HOST_DEVICE Partial combine(Partial a, Partial b) const { return a + b; }
  ZIPSTRIDE_HOST_DEVICE void store(char* at, Partial sum, Index count) const {
    access.put(at, static_cast<Word>(sum / count));
  }
};

// Bytes of partial results for one value.
inline Index partial_bytes(const Reduction& reduction) {
  using Op = Reduction::Op;
  if (reduction.op == Op::first || reduction.op == Op::last) return 0;
  if (reduction.op == Op::user || reduction.number == Reduction::Number::real) {
    return reduction.width;
  }
  return reduction.op == Op::mean ? sizeof(IntegerMeanRule::Partial) : sizeof(Word);
}

template <class Backend>
void fold_numbers(const Backend& backend, const FoldTask& task, const Reduction& reduction) {
  const int width = static_cast<int>(reduction.width);
  if (reduction.number == Reduction::Number::real) {
    if (width == sizeof(float)) return fold_runs(backend, task, RealRule<float>{reduction.op});
    return fold_runs(backend, task, RealRule<double>{reduction.op});
  }
  const bool is_signed = reduction.number == Reduction::Number::signed_integer;
  const IntegerAccess access{width, is_signed ? Word{1} << (8 * width - 1) : 0};
  if (reduction.op == Reduction::Op::mean) return fold_runs(backend, task, IntegerMeanRule{access});
  fold_runs(backend, task, IntegerRule{reduction.op, access});
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
