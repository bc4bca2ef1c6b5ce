#include "argument.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "../../include/detail/data/describe_any.hpp"

#if defined(ZIPSTRIDE_WITH_CUDA)
#include "../../include/detail/runtime/cuda/runtime.hpp"
#endif

namespace zipstride::detail::python {
namespace {

int device_of(const nb::ndarray<nb::ro>& memory, const std::string& name) {
  const int type = memory.device_type();
  if (type == nb::device::cpu::value || type == nb::device::cuda_host::value) return host;
  if (type != nb::device::cuda::value && type != nb::device::cuda_managed::value)
    value_error(name, " is on a device of DLPack type ", type, ", which is neither CPU nor CUDA");
#if !defined(ZIPSTRIDE_WITH_CUDA)
  value_error(name, " is on a GPU, but zipstride was built without CUDA; reinstall it with nvcc ",
              "on the PATH");
#else
  if (type == nb::device::cuda::value || memory.data() == nullptr) return memory.device_id();
  cudaPointerAttributes pointer{};  // DLPack gives managed memory the number 0.
  check_cuda(cudaPointerGetAttributes(&pointer, memory.data()), "from_dlpack");
  return pointer.type == cudaMemoryTypeManaged ? pointer.device : memory.device_id();
#endif
}

}  // namespace

using Kind = ElementType::Kind;

Argument::Argument(nb::object array, nb::handle exported, std::string label,
                   std::optional<int> place, char bytes_of)
    : owner(std::move(array)), name(std::move(label)) {
  if (!nb::try_cast(exported, memory, /*convert=*/false))
    type_error(name, " has a dtype or strides that DLPack cannot describe");
  device = place ? *place : device_of(memory, name);
#if !defined(ZIPSTRIDE_WITH_CUDA)
  if (device != host) device_of(memory, name);
#endif

  const bool as_bytes = bytes_of != ' ';
  const int rank = static_cast<int>(memory.ndim()) - (as_bytes ? 1 : 0);
  if (rank > max_rank) value_error(name, " has ", rank, " axes, but at most ", max_rank, " work");
  const Index unit = memory.dtype().bits * memory.dtype().lanes / 8;
  if (unit * 8 != memory.dtype().bits * memory.dtype().lanes)
    type_error(name, " has elements that are not whole bytes");
  data = static_cast<char*>(const_cast<void*>(memory.data()));
  type.bytes = as_bytes ? static_cast<Index>(memory.shape(rank)) : unit;
  extents = strides = Indices<dynamic_rank>::zeros(rank);
  for (int axis = 0; axis < rank; ++axis) {
    extents[axis] = static_cast<Index>(memory.shape(axis));
    strides[axis] = extents[axis] > 1 ? memory.stride(axis) * unit : 0;
  }
  if (!as_bytes && memory.dtype().lanes == 1) describe_type(memory.dtype());
  is_long_double = bytes_of == 'g' || bytes_of == 'G';
  is_complex = is_complex || bytes_of == 'G';
  if (holds(Kind::opaque) && (as_bytes || !is_complex)) {
    opaque_dtype = as_bytes ? nb::str(nb::handle(owner.attr("dtype"))).c_str()
                            : concat(+memory.dtype().code, 'x', memory.dtype().lanes);
  }

  if (product(extents) == 0) return;
  if (data == nullptr) type_error(name, " has no memory of its own");
  const Index alignment = is_complex ? type.bytes / 2 : holds(Kind::opaque) ? 1 : type.bytes;
  if (reinterpret_cast<std::uintptr_t>(data) % alignment != 0)
    value_error(name, " is not aligned to ", alignment, " bytes; pass a copy");
}

void Argument::describe_type(const nb::dlpack::dtype& given) {
  using Code = nb::dlpack::dtype_code;
  const auto code = static_cast<Code>(given.code);
  const Kind kind = code == Code::Int      ? Kind::signed_integer
                    : code == Code::UInt   ? Kind::unsigned_integer
                    : code == Code::Bool   ? Kind::boolean
                    : code == Code::Float  ? Kind::real
                    : code == Code::Bfloat ? Kind::bfloat
                                           : Kind::opaque;
  if (dtype_of({kind, type.bytes}).is_known()) type.kind = kind;
  is_complex = code == Code::Complex && dtype_of({Kind::real, type.bytes / 2}).is_known();
}

Index Argument::length() const {
  if (extents.rank() == 0) value_error(name, " is a scalar, but must have an axis");
  return extents[0];
}

Word Argument::largest() const {
  if (!is_integer(type)) type_error(name, " must hold integers");
  return dtype_of(type).largest();
}

Argument Argument::select(Index index) const {
  if (index < 0 || index >= length()) throw OutOfRange(name + " has no such row");
  Argument part = *this;
  part.data += index * strides[0];
  part.extents = {extents.begin() + 1, extents.rank() - 1};
  part.strides = {strides.begin() + 1, extents.rank() - 1};
  part.name += '[' + std::to_string(index) + ']';
  return part;
}

Argument Argument::first(Index count, int axis) const {
  if (axis < 0 || axis >= extents.rank() || count < 0 || count > extents[axis])
    throw OutOfRange(name + " has no such part");
  Argument part = *this;
  part.extents[axis] = count;
  return part;
}

const Argument& Argument::sortable() const {
  if (holds(Kind::opaque))
    type_error(name, " must hold bools, integers, or floats of 16 to 64 bits");
  return *this;
}

const Argument& Argument::key() const {
  sortable();
  if (extents.rank() != 1) value_error(name, " must have one axis, but its shape is ", extents);
  return *this;
}

const Argument& Argument::ids() const {
  if (!is_integer(type)) type_error(name, " must hold integers");
  return key();
}

const Argument& Argument::mask() const {
  if (!holds(Kind::boolean) && !is_integer(type)) type_error(name, " must hold bools or integers");
  return key();
}

const Argument& Argument::as_long_as(const Argument& other) const {
  if (length() != other.length())
    value_error(name, " has ", length(), " entries, but ", other.name, " has ", other.length());
  return *this;
}

std::vector<Elements> Argument::numbers() const {
  if (!is_complex) return {*this};
  const ElementType half{is_long_double ? Kind::opaque : Kind::real, type.bytes / 2};
  const int rank = extents.rank();
  if (rank == max_rank)
    return {{data, half, extents, strides}, {data + half.bytes, half, extents, strides}};
  const auto appended = [&](const Indices<dynamic_rank>& axes, Index last) {
    auto longer = Indices<dynamic_rank>::zeros(rank + 1);
    *std::copy(axes.begin(), axes.end(), longer.begin()) = last;
    return longer;
  };
  return {{data, half, appended(extents, 2), appended(strides, half.bytes)}};
}

void require_same_items(const Argument& a, const Argument& b) {
  if (a.type != b.type || a.opaque_dtype != b.opaque_dtype)
    type_error(b.name, " must have the dtype of ", a.name);
  if (with_rows(a.extents, 0) != with_rows(b.extents, 0))
    value_error(b.name, " has the shape ", b.extents, ", but ", a.name, " has ", a.extents,
                "; they may differ only in length");
}

}  // namespace zipstride::detail::python
