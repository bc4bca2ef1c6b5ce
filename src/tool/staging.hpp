// Puts host arrays where an executor can work on them. For the host, that is where they are.
#pragma once

#include <deque>
#include <optional>
#include <vector>
#include <zipstride/ndarray.hpp>
#include <zipstride/sort_coo.hpp>

#include "../io/file/reading.hpp"
#include "device.hpp"

namespace zipstride::tool {

// Of one entry, without its text.
inline Index entry_bytes(const io::Graph& graph) {
  Index bytes = 0;
  files::visit_columns(graph, [&](const auto& column) { bytes += sizeof column[0]; });
  return bytes;
}

template <class Exec>
class Staging {
 public:
  using View = AnyView<typename Exec::space>;
  using Views = std::vector<View>;

  explicit Staging(const Exec& exec) : exec_(exec) {}

  // Room for `count` items in the executor's memory.
  View allocate(ElementType type, Index count) {
    return {blocks_.emplace_back(exec_, count * type.bytes).data(), type, {count}, {type.bytes}};
  }

  template <class T>
  View put(io::Column<T>& array) {
    if constexpr (std::is_same_v<Exec, Host>) {
      return host_view(array);
    } else {
      const View column = allocate(ElementType::of<T>(), length_of(array));
      copy(const_cast<void*>(column.data()), array.data(), array.size() * sizeof(T));
      return column;
    }
  }

  // The rows, the columns, and then any values and offsets of text.
  Views put(io::Graph& graph) {
    Views columns;
    files::visit_columns(graph, [&](auto& array) { columns.push_back(put(array)); });
    return columns;
  }

  // Makes `array` the first `count` items of `column`.
  template <class T>
  void fetch(const View& column, io::Column<T>& array, Index count) const {
    if (static_cast<std::size_t>(count) > array.capacity()) array = io::Column<T>();
    array.resize(count);
    copy(array.data(), column.data(), count * sizeof(T));
  }

  void fetch(const Views& columns, io::Graph& graph, Index count) const {
    auto next = columns.begin();
    files::visit_columns(graph, [&](auto& array) { fetch(*next++, array, count); });
  }

 private:
  void copy(void* to, const void* from, std::size_t bytes) const {
    if (to == from || bytes == 0) return;
    if constexpr (std::is_same_v<Exec, Host>) {
      std::memcpy(to, from, bytes);
    } else {
      detail::run_job(exec_, "sort", detail::TransferJob{to, from, bytes});
    }
  }

  Exec exec_;
  std::deque<NdArray<char, 1, typename Exec::space>> blocks_;
};

// The ids among a graph's columns, the one to sort by first.
template <class Views>
Views ids_in(const Views& columns, bool by_column = false) {
  return {columns[by_column ? 1 : 0], columns[by_column ? 0 : 1]};
}

template <class Views>
Views payloads_in(const Views& columns) {
  return {columns.begin() + 2, columns.end()};
}

// As a Coo, for the calls that take one. A file's ids may be negative, which no shape allows.
template <class Views>
auto edges_in(const Views& columns, bool by_column = false) {
  const Views ids = ids_in(columns, by_column);
  return coo(ids[0], ids[1], {INT64_MAX, INT64_MAX}, payloads_in(columns));
}

}  // namespace zipstride::tool
