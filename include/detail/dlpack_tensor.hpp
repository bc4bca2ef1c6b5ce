// Checks DLPack tensors, and builds them.
#pragma once

#include <dlpack/dlpack.h>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "../zipstride/indices.hpp"
#include "fail.hpp"

struct __half;         // NOLINT(bugprone-reserved-identifier): CUDA's, without its headers.
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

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
  if (tensor.dtype.code != type.code || tensor.dtype.bits != type.bits || tensor.dtype.lanes != 1) {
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

struct DlpackDeleter {
  void operator()(DLManagedTensor* tensor) const {
    if (tensor->deleter != nullptr) tensor->deleter(tensor);
  }
};

// Keeps a view or an array, and the extents and strides that its tensor points at.
template <class Source>
struct DlpackHolder {
  Source source;
  Indices<dynamic_rank> extents = source.extents();
  Indices<dynamic_rank> strides = source.strides();
  DLManagedTensor managed{};
};

template <class Source>
DLManagedTensor* make_dlpack(Source&& source, const DLDevice& device) {
  using T = typename Source::value_type;
  using Holder = DlpackHolder<Source>;
  auto* holder = new Holder{std::forward<Source>(source)};
  holder->managed.dl_tensor = {const_cast<T*>(holder->source.data()),
                               device,
                               holder->source.rank(),
                               dlpack_type<T>(),
                               holder->extents.data(),
                               holder->strides.data(),
                               0};
  holder->managed.manager_ctx = holder;
  holder->managed.deleter = [](DLManagedTensor* self) {
    delete static_cast<Holder*>(self->manager_ctx);
  };
  return &holder->managed;
}

}  // namespace zipstride::detail
