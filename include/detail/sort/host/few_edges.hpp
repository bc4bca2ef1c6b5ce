// Sorts a handful of edges in their own types. Describing the columns to the engine, and checking
// them in general, would take several times as long.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "../../../zipstride/indices.hpp"
#include "../../base/bits.hpp"

namespace zipstride::detail {

class FewEdges {
 public:
  // Orders by `major`, and with `by_minor` then by `minor`. Returns false, with nothing written,
  // for anything but a few valid edges in dense, separate columns.
  template <class Major, class Minor, class... Payloads>
  static bool sort(const Indices<2>& shape, bool by_minor, const Major& major, const Minor& minor,
                   const Payloads&... payloads) {
    if constexpr (!(is_narrow<Payloads> && ...)) {
      return false;
    } else {
      const Index size = major.size();
      if (size > most || (shape[0] | shape[1]) >> id_bits != 0 ||
          !dense_and_apart(major, minor, payloads...)) {
        return false;
      }
      Word words[most];  // Each ends in its edge's position, so no two are equal.
      for (Index i = 0; i < size; ++i) {
        const Word high = id_at(major, i), low = id_at(minor, i);
        if (high >= Word(shape[0]) || low >= Word(shape[1])) return false;
        words[i] = (high << id_bits | (by_minor ? low : 0)) << position_bits | i;
      }
      int ranks[most];
      for (Index i = 0; i < size; ++i) {
        int rank = 0;
        for (Index j = 0; j < size; ++j) rank += words[j] < words[i];
        ranks[i] = rank;
      }
      move(major, ranks), move(minor, ranks), (move(payloads, ranks), ...);
      return true;
    }
  }

 private:
  static constexpr int position_bits = 5, id_bits = 29;
  static constexpr Index most = 24;

  template <class View>
  static constexpr Index width = sizeof(typename View::value_type);
  template <class View>
  static constexpr bool is_narrow = View::static_rank == 1 && width<View> <= 16;

  // Columns may be misaligned, so they are reached as bytes.
  template <class View>
  static char* at(const View& view, Index i) {
    return reinterpret_cast<char*>(view.data()) + i * width<View>;
  }

  template <class View>
  static Word id_at(const View& ids, Index i) {
    return static_cast<Word>(load_as<typename View::value_type>(at(ids, i)));
  }

  template <class First, class... Rest>
  static bool dense_and_apart(const First& first, const Rest&... rest) {
    if constexpr (sizeof...(rest) == 0) {
      return first.stride(0) == 1;
    } else {
      const auto before = [](const auto& a, const auto& b) {
        return reinterpret_cast<std::uintptr_t>(a.data()) + a.size() * sizeof(*a.data()) <=
               reinterpret_cast<std::uintptr_t>(b.data());
      };
      return first.stride(0) == 1 && ((before(first, rest) || before(rest, first)) && ...) &&
             dense_and_apart(rest...);
    }
  }

  template <class View>
  static void move(const View& view, const int* ranks) {
    char sorted[most][width<View>];
    const Index size = view.size();
    for (Index i = 0; i < size; ++i) std::memcpy(sorted[ranks[i]], at(view, i), width<View>);
    if (size != 0) std::memcpy(at(view, 0), sorted, size * width<View>);
  }
};

}  // namespace zipstride::detail
