/// @file
/// Sparse tensors in coordinate form, with 1 to 8 modes.
#pragma once

#include <array>
#include <tuple>
#include <type_traits>

#include "coalesce.hpp"
#include "indices.hpp"

namespace zipstride {

/// One view of coordinates for each mode, a shape, and payloads as in `Coo`. The coordinates have
/// one integer type; together they may need any number of bits.
template <class Ids, class... Payloads>
class CooTensor {
 public:
  using space = typename Ids::space;
  static constexpr int payload_count = sizeof...(Payloads);

  ZIPSTRIDE_DETAIL_REBINDS_BY_NAME(CooTensor);

  /// `coordinates` is a `zip` of one view per mode, or a rank-2 view with one row per mode.
  /// @throws InvalidArgument if the shape has no or other modes, lengths differ, or an extent is
  ///   negative.
  template <class Coordinates>
  CooTensor(const Coordinates& coordinates, const Indices<dynamic_rank>& shape,
            const Payloads&... payloads)
      : shape_(shape), payloads_(payloads...) {
    static_assert(std::is_integral_v<typename Ids::value_type>,
                  "zipstride::coo_tensor: coordinates are integers");
    if constexpr (detail::is_zip<Coordinates>) {
      require_modes(Coordinates::column_count);
      coordinates_ =
          detail::apply_columns(coordinates, [](const auto&... views) { return Modes{views...}; });
    } else {
      static_assert(Coordinates::static_rank == 2,
                    "zipstride::coo_tensor: give a zip of coordinates, or a modes x entries view");
      require_modes(coordinates.extent(0));
      for (int mode = 0; mode < modes(); ++mode) coordinates_[mode] = coordinates.select(0, mode);
    }
    zipstride::zip(coordinates_[0], payloads...);  // Checks lengths and spaces.
  }

  int modes() const { return shape_.rank(); }
  Indices<dynamic_rank> shape() const { return shape_; }

  /// The number of entries.
  Index size() const { return coordinates_[0].size(); }

  /// @pre `mode` is from 0 to `modes() - 1`.
  Ids coordinates(int mode) const { return coordinates_[mode]; }

  template <int I>
  auto payload() const {
    return std::get<I>(payloads_);
  }

  /// The same arrays, with mode `order[m]` as mode `m`. Nothing moves: `sort_coo` on the result
  /// puts the entries in the new order.
  /// @throws InvalidArgument if `order` is not a permutation of the modes.
  [[nodiscard]] CooTensor permute(const Indices<dynamic_rank>& order) const {
    CooTensor result = *this;
    unsigned seen = 0;
    for (int mode = 0; mode < order.rank(); ++mode) {
      if (order.rank() != modes() || order[mode] < 0 || order[mode] >= modes()) break;
      seen |= 1U << order[mode];
      result.coordinates_[mode] = coordinates_[order[mode]];
      result.shape_[mode] = shape_[order[mode]];
    }
    if (seen + 1 != 1U << modes()) {
      detail::fail<InvalidArgument>("CooTensor::permute", order, " is not a permutation of ",
                                    modes(), " modes");
    }
    return result;
  }

 private:
  using Modes = std::array<Ids, max_rank>;

  void require_modes(Index given) const {
    if (given != modes() || given == 0) {
      detail::fail<InvalidArgument>("coo_tensor", "there are coordinates for ", given,
                                    " modes, and the shape is ", shape_,
                                    "; both need the same number, from 1 to 8");
    }
    detail::require_extents("coo_tensor", shape_);
  }

  Modes coordinates_;
  Indices<dynamic_rank> shape_;
  std::tuple<Payloads...> payloads_;
};

/// From one view of coordinates per mode.
template <class Ids, class... More, class... Payloads>
CooTensor<Ids, Payloads...> coo_tensor(const Zip<Ids, More...>& coordinates,
                                       const Indices<dynamic_rank>& shape,
                                       const Payloads&... payloads) {
  static_assert(sizeof...(More) < max_rank && (std::is_same_v<Ids, More> && ...),
                "zipstride::coo_tensor: give up to 8 views of coordinates, all of one type");
  return {coordinates, shape, payloads...};
}

/// From a modes x entries array, such as the indices of a sparse PyTorch tensor.
template <class Id, class Space, class... Payloads>
CooTensor<View<Id, 1, Space>, Payloads...> coo_tensor(const View<Id, 2, Space>& coordinates,
                                                      const Indices<dynamic_rank>& shape,
                                                      const Payloads&... payloads) {
  return {coordinates, shape, payloads...};
}

namespace detail {

// The keys lie in `storage`.
template <class... Views>
KeySet tensor_keys(const CooTensor<Views...>& tensor, std::array<Key, max_rank>& storage) {
  constexpr const char* names[max_rank] = {
      "mode-0 coordinate", "mode-1 coordinate", "mode-2 coordinate", "mode-3 coordinate",
      "mode-4 coordinate", "mode-5 coordinate", "mode-6 coordinate", "mode-7 coordinate"};
  require_writable(tensor.coordinates(0));
  for (int mode = 0; mode < tensor.modes(); ++mode) {
    storage[mode] = id_key_of(tensor.coordinates(mode), tensor.shape()[mode], names[mode]);
  }
  return {{storage.data(), tensor.modes()}, tensor.modes(), tensor.size()};
}

}  // namespace detail

inline namespace ZIPSTRIDE_ABI {

/// Sorts the entries in place, lexicographically from mode 0. Otherwise like `sort_coo` on a `Coo`.
template <class Exec, class... Views, detail::IfExecutor<Exec> = 0>
void sort_coo(const Exec& exec, const CooTensor<Views...>& tensor) {
  detail::require_space<Exec, CooTensor<Views...>>();
  detail::require_writable_payloads(tensor);
  std::array<detail::Key, max_rank> keys;
  const auto payloads = detail::payload_columns(tensor);
  detail::run_job(exec, "sort_coo",
                  detail::SortJob{detail::tensor_keys(tensor, keys), detail::span_of(payloads)});
}

/// Sorts the entries in place and merges duplicates, like `coalesce` on a `Coo`.
template <class Exec, class... Views, class Reducer = Sum, class... Outputs,
          detail::IfExecutor<Exec> = 0>
detail::CountResult<Exec> coalesce(const Exec& exec, const CooTensor<Views...>& tensor,
                                   const Reducer& reducer = {}, const Outputs&... outputs) {
  detail::require_space<Exec, CooTensor<Views...>>();
  detail::require_writable_payloads(tensor);
  std::array<detail::Key, max_rank> keys;
  const auto payloads = detail::payload_columns(tensor);
  return detail::run_coalesce(exec, "coalesce",
                              {detail::tensor_keys(tensor, keys), detail::span_of(payloads)},
                              tensor, reducer, outputs...);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride
