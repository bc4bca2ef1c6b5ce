// Checks DLPack tensors, and builds them.
#pragma once

#if __has_include(<dlpack/dlpack.h>) || !__has_include(<ATen/dlpack.h>)
#include <dlpack/dlpack.h>
#else
#include <ATen/dlpack.h>
#endif

#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "../../zipstride/any_view.hpp"
#include "../../zipstride/ndarray.hpp"
#include "../base/error.hpp"
#include "../base/short_float.hpp"

namespace zipstride::detail {

inline constexpr std::uint8_t dlpack_bool = 6;  // kDLBool, which DLPack names from 0.8 on.

template <class T>
constexpr DLDataType dlpack_type() {
  const auto of = [](int code) {
    return DLDataType{static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * sizeof(T)), 1};
  };
  if constexpr (std::is_same_v<T, bool>) {
    return of(dlpack_bool);
  } else if constexpr (std::is_integral_v<T>) {
    return of(std::is_signed_v<T> ? kDLInt : kDLUInt);
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return of(kDLBfloat);
  } else if constexpr (std::is_same_v<T, std::complex<float>> ||
                       std::is_same_v<T, std::complex<double>>) {
    return of(kDLComplex);
  } else {
    static_assert(
        std::is_same_v<T, float> || std::is_same_v<T, double> || std::is_same_v<T, __half>,
        "zipstride: DLPack has no name for this element type");
    return of(kDLFloat);
  }
}

inline std::string dlpack_name(const DLDataType& type) {
  constexpr const char* names[] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  std::string name = type.code <= dlpack_bool
                         ? names[type.code]
                         : "code " + std::to_string(type.code) + " with a width of ";
  name += std::to_string(type.bits);
  return type.lanes == 1 ? name : name + "x" + std::to_string(type.lanes);
}

inline void check_dlpack_device(const DLDevice& found, bool for_device, std::optional<int> wanted) {
  constexpr const char* call = "from_dlpack";
  if (found.device_type == kDLCUDAHost || found.device_type == kDLCUDAManaged) return;
  if (found.device_type == kDLCPU) {
    if (for_device) fail<InvalidArgument>(call, "the tensor is in host memory; ask for a HostView");
  } else if (found.device_type != kDLCUDA) {
    fail<InvalidArgument>(call, "the tensor's device type is ", static_cast<int>(found.device_type),
                          ", which is neither the CPU nor CUDA");
  } else if (!for_device) {
    fail<InvalidArgument>(call, "the tensor is on GPU ", found.device_id, "; ask for a DeviceView");
  } else if (wanted && *wanted != found.device_id) {
    fail<InvalidArgument>(call, "the tensor is on GPU ", found.device_id, ", not on GPU ", *wanted);
  }
}

inline void check_dlpack_form(const DLTensor& tensor, const DLDataType& type, int rank) {
  constexpr const char* call = "from_dlpack";
  if (tensor.dtype.code != type.code || tensor.dtype.bits != type.bits ||
      tensor.dtype.lanes != type.lanes) {
    fail<InvalidArgument>(call, "the tensor holds ", dlpack_name(tensor.dtype),
                          ", but the view holds ", dlpack_name(type));
  }
  if (tensor.ndim < 0 || tensor.ndim > max_rank) {
    fail<InvalidArgument>(call, "the tensor has ", tensor.ndim, " axes, but a view has from 0 to ",
                          max_rank);
  }
  if (rank != dynamic_rank && tensor.ndim != rank) {
    fail<InvalidArgument>(call, "the tensor has ", tensor.ndim, " axes, but the view has ", rank);
  }
  if (tensor.ndim > 0 && tensor.shape == nullptr) {
    fail<InvalidArgument>(call, "the tensor's shape is a null pointer");
  }
}

// The first of `size` elements. An empty tensor's pointer may be anything, so it is dropped.
inline void* dlpack_data(const DLTensor& tensor, Index size, std::size_t alignment) {
  if (size == 0) return nullptr;
  if (tensor.data == nullptr) {
    fail<InvalidArgument>("from_dlpack", "the tensor has ", size, " elements, but no data");
  }
  char* first = static_cast<char*>(tensor.data) + tensor.byte_offset;
  if (reinterpret_cast<std::uintptr_t>(first) % alignment != 0) {
    fail<InvalidArgument>("from_dlpack", "at byte offset ", tensor.byte_offset,
                          " the data is not aligned to ", alignment, " bytes");
  }
  return first;
}

// What is no number here, such as a complex or an 8-bit float, can still be moved.
inline ElementType element_type_of(const DLDataType& type) {
  using Kind = ElementType::Kind;
  const int bits = type.bits * type.lanes;
  if (bits == 0 || bits % 8 != 0)
    fail<InvalidArgument>("from_dlpack", "elements of ", dlpack_name(type), " are no whole bytes");
  const bool plain = type.lanes == 1 && 64 % bits == 0;
  return {!plain                                  ? Kind::opaque
          : type.code == kDLInt                   ? Kind::signed_integer
          : type.code == kDLUInt                  ? Kind::unsigned_integer
          : type.code == kDLFloat && bits >= 16   ? Kind::real
          : type.code == kDLBfloat && bits == 16  ? Kind::bfloat
          : type.code == dlpack_bool && bits == 8 ? Kind::boolean
                                                  : Kind::opaque,
          bits / 8};
}

template <class Space>
AnyView<Space> any_view_of(const DLTensor& tensor) {
  using Extents = Indices<dynamic_rank>;
  const ElementType type = element_type_of(tensor.dtype);
  check_dlpack_form(tensor, tensor.dtype, dynamic_rank);
  const Extents extents =
      valid_extents("from_dlpack", Extents(tensor.shape, tensor.ndim), type.bytes);
  Extents strides =
      tensor.strides == nullptr ? row_major_strides(extents) : Extents(tensor.strides, tensor.ndim);
  for (Index& stride : strides) stride *= type.bytes;
  const Index alignment = type.kind == ElementType::Kind::opaque ? 1 : type.bytes;
  return {dlpack_data(tensor, product(extents), alignment), type, extents, strides};
}

struct DlpackDeleter {
  template <class Managed>
  void operator()(Managed* tensor) const {
    if (tensor->deleter != nullptr) tensor->deleter(tensor);
  }
};

// Keeps a view or an array, and the extents and strides that its tensor points at.
template <class Managed, class Source>
struct DlpackHolder {
  Source source;
  Indices<dynamic_rank> extents = source.extents();
  Indices<dynamic_rank> strides = source.strides();
  Managed managed{};
};

// `device` is the number of a GPU, and is given only for device memory.
template <class Source, class... Device>
DLDevice dlpack_device(const Source& /*source*/, Device... device) {
  constexpr bool on_device = std::is_same_v<typename Source::space, DeviceSpace>;
  static_assert(sizeof...(device) == (on_device ? 1 : 0),
                "zipstride::to_dlpack: a device array also takes the number of its GPU");
  return {on_device ? kDLCUDA : kDLCPU, (0 + ... + device)};
}
template <class T, int Rank, Style style>
DLDevice dlpack_device(const PinnedArray<T, Rank, style>& /*source*/) {
  return {kDLCUDAHost, 0};
}

template <class Managed, class Source, class... Device>
std::unique_ptr<Managed, DlpackDeleter> make_dlpack(Source&& source, Device... device) {
  using Held = std::decay_t<Source>;
  using Element = std::remove_pointer_t<decltype(std::declval<Held&>().data())>;
  using T = std::remove_const_t<Element>;
  using Holder = DlpackHolder<Managed, Held>;
  const DLDevice place = dlpack_device(source, device...);
  auto* holder = new Holder{std::forward<Source>(source)};
  Managed& managed = holder->managed;
  managed.dl_tensor = {const_cast<T*>(holder->source.data()),
                       place,
                       holder->source.rank(),
                       dlpack_type<T>(),
                       holder->extents.data(),
                       holder->strides.data(),
                       0};
  managed.manager_ctx = holder;
  managed.deleter = [](Managed* self) { delete static_cast<Holder*>(self->manager_ctx); };
#if defined(DLPACK_MAJOR_VERSION)
  if constexpr (std::is_same_v<Managed, DLManagedTensorVersioned>) {
    managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
    managed.flags = std::is_const_v<Element> ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
  }
#endif
  return std::unique_ptr<Managed, DlpackDeleter>(&managed);
}

}  // namespace zipstride::detail
