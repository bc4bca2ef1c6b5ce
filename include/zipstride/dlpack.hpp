/// @file
/// Views of DLPack tensors, and tensors of views, without a copy.
///
/// It needs `<dlpack/dlpack.h>`, version 0.6 or later, or PyTorch's `<ATen/dlpack.h>`, so
/// `zipstride.hpp` leaves it out. Elements are `bool`, integers, `float`, `double`, `std::complex`,
/// `__half` and `__nv_bfloat16`.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "../detail/interop/dlpack_tensor.hpp"
#include "ndarray.hpp"
#include "view.hpp"

namespace zipstride {

/// A view of `tensor`, whose memory must outlive it. `Result` is a `HostView` or a `DeviceView`,
/// or an `AnyHostView` or `AnyDeviceView` for whatever it holds; pinned and managed memory suit
/// both. With `device`, a tensor on another GPU is refused.
///
/// @throws InvalidArgument if the tensor has another memory space, element type or rank, or if its
///   first element, at `byte_offset`, is null or misaligned.
template <class Result>
Result from_dlpack(const DLTensor& tensor, std::optional<int> device = std::nullopt) {
  static_assert(detail::is_view<Result> || detail::is_any<Result>,
                "zipstride::from_dlpack: name a HostView, a DeviceView or an AnyView");
  detail::check_dlpack_device(tensor.device, std::is_same_v<typename Result::space, DeviceSpace>,
                              device);
  if constexpr (detail::is_any<Result>) {
    return detail::any_view_of<typename Result::space>(tensor);
  } else {
    using T = typename Result::element_type;
    constexpr int rank = Result::static_rank;
    detail::check_dlpack_form(tensor, detail::dlpack_type<std::remove_cv_t<T>>(), rank);
    const Indices<rank> extents =
        detail::valid_extents("from_dlpack", Indices<rank>(tensor.shape, tensor.ndim), sizeof(T));
    T* data = static_cast<T*>(detail::dlpack_data(tensor, product(extents), alignof(T)));
    if (tensor.strides == nullptr) return Result(data, extents);
    return Result(data, extents, Indices<rank>(tensor.strides, tensor.ndim));
  }
}

/// The same for a managed tensor, which stays the caller's to delete.
template <class Result>
Result from_dlpack(const DLManagedTensor& tensor, std::optional<int> device = std::nullopt) {
  return from_dlpack<Result>(tensor.dl_tensor, device);
}

#if defined(DLPACK_MAJOR_VERSION)
/// The same from DLPack 1.0 on.
/// @throws InvalidArgument also for another major version, or a writable view of a tensor that is
///   read-only or a copy, where writes would be lost. An `AnyView` of such a tensor is only for
///   reading.
template <class Result>
Result from_dlpack(const DLManagedTensorVersioned& tensor,
                   std::optional<int> device = std::nullopt) {
  if (tensor.version.major != DLPACK_MAJOR_VERSION) {
    detail::fail<InvalidArgument>("from_dlpack", "the tensor is of DLPack ", tensor.version.major,
                                  ", but this program was built with DLPack ",
                                  DLPACK_MAJOR_VERSION);
  }
  const bool read_only = (tensor.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
  const bool copied = (tensor.flags & DLPACK_FLAG_BITMASK_IS_COPIED) != 0;
  if constexpr (detail::is_any<Result>) {
    const auto view = from_dlpack<Result>(tensor.dl_tensor, device);
    return read_only || copied
               ? Result(view.data(), view.type(), view.extents(), view.byte_strides())
               : view;
  } else {
    constexpr bool writes = !std::is_const_v<typename Result::element_type>;
    if (writes && read_only) {
      detail::fail<InvalidArgument>("from_dlpack",
                                    "the tensor is read-only; ask for a view of const elements");
    }
    if (writes && copied) {
      detail::fail<InvalidArgument>("from_dlpack",
                                    "the tensor is a copy, so its owner would not see a write; ask "
                                    "for a view of const elements, or pass its dl_tensor");
    }
    return from_dlpack<Result>(tensor.dl_tensor, device);
  }
}
#endif

/// Calls the tensor's deleter when it goes out of scope. `release()` hands it to another library.
using DlpackTensor = std::unique_ptr<DLManagedTensor, detail::DlpackDeleter>;

/// A tensor that describes `view`, whose memory must outlive it. The tensor cannot say whether
/// it may be written: NumPy then assumes not, and PyTorch that it may.
template <class T, int Rank>
[[nodiscard]] DlpackTensor to_dlpack(const HostView<T, Rank>& view) {
  return detail::make_dlpack<DLManagedTensor>(view);
}

/// The same for memory on the GPU numbered `device`.
template <class T, int Rank>
[[nodiscard]] DlpackTensor to_dlpack(const DeviceView<T, Rank>& view, int device) {
  return detail::make_dlpack<DLManagedTensor>(view, device);
}

/// A tensor that takes over a host or pinned array, and frees it in its deleter.
template <class T, int Rank, class Memory, Style style>
[[nodiscard]] DlpackTensor to_dlpack(NdArray<T, Rank, Memory, style>&& array) {
  return detail::make_dlpack<DLManagedTensor>(std::move(array));
}

/// The same for an array on the GPU numbered `device`. Its stream must outlive the tensor.
template <class T, int Rank, Style style>
[[nodiscard]] DlpackTensor to_dlpack(DeviceArray<T, Rank, style>&& array, int device) {
  return detail::make_dlpack<DLManagedTensor>(std::move(array), device);
}

#if defined(DLPACK_MAJOR_VERSION)
/// The same as `DlpackTensor`, from DLPack 1.0 on.
using DlpackVersionedTensor = std::unique_ptr<DLManagedTensorVersioned, detail::DlpackDeleter>;

/// Like `to_dlpack`, but the tensor is flagged as read-only exactly if its elements are `const`.
/// `device`, the number of the GPU, is given for device memory only.
template <class T, int Rank, class Space, class... Device>
[[nodiscard]] DlpackVersionedTensor to_dlpack_versioned(const View<T, Rank, Space>& view,
                                                        Device... device) {
  return detail::make_dlpack<DLManagedTensorVersioned>(view, device...);
}

/// The same for an array, which the tensor takes over.
template <class T, int Rank, class Memory, Style style, class... Device>
[[nodiscard]] DlpackVersionedTensor to_dlpack_versioned(NdArray<T, Rank, Memory, style>&& array,
                                                        Device... device) {
  return detail::make_dlpack<DLManagedTensorVersioned>(std::move(array), device...);
}
#endif

}  // namespace zipstride
