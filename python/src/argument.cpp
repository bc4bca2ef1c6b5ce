#include "argument.hpp"

#include <cstdint>
#include <utility>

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
  return memory.device_id();
#endif
}

}  // namespace

Argument::Argument(nb::object array, nb::handle exported, std::string label, bool as_bytes)
    : owner(std::move(array)) {
  rename(std::move(label));
  if (!nb::try_cast(exported, memory, /*convert=*/false))
    type_error(name, " has a dtype or strides that DLPack cannot describe");
  device = device_of(memory, name);

  const int rank = static_cast<int>(memory.ndim()) - (as_bytes ? 1 : 0);
  if (rank > max_rank) value_error(name, " has ", rank, " axes, but at most ", max_rank, " work");
  const Index unit = memory.dtype().bits * memory.dtype().lanes / 8;
  if (unit * 8 != memory.dtype().bits * memory.dtype().lanes)
    type_error(name, " has elements that are not whole bytes");
  view = {static_cast<char*>(const_cast<void*>(memory.data())),
          as_bytes ? static_cast<Index>(memory.shape(rank)) : unit, Shape::zeros(rank),
          Shape::zeros(rank)};
  for (int axis = 0; axis < rank; ++axis) {
    view.extents[axis] = static_cast<Index>(memory.shape(axis));
    view.strides[axis] = view.extents[axis] > 1 ? memory.stride(axis) * unit : 0;
  }
  if (!as_bytes) describe_type(memory.dtype());

  if (view.size() == 0) return;
  if (view.data == nullptr) type_error(name, " has no memory of its own");
  if (kind != Kind::opaque && reinterpret_cast<std::uintptr_t>(view.data) % type.width != 0)
    value_error(name, " is not aligned to ", type.width, " bytes; pass a copy");
}

void Argument::describe_type(const nb::dlpack::dtype& given) {
  using Code = nb::dlpack::dtype_code;
  const int width = static_cast<int>(view.width);
  const auto take = [&](Kind found, DType::Kind number, int parts = 1) {
    const DType candidate{number, width / parts};
    if (given.lanes != 1 || !candidate.is_known()) return;
    kind = found;
    type = candidate;
  };
  const auto code = static_cast<Code>(given.code);
  if (code == Code::Int) take(Kind::integer, DType::Kind::signed_integer);
  if (code == Code::UInt) take(Kind::integer, DType::Kind::unsigned_integer);
  if (code == Code::Bool) take(Kind::boolean, DType::Kind::unsigned_integer);
  if (code == Code::Float) take(Kind::real, DType::Kind::real);
  if (code == Code::Bfloat) take(Kind::real, DType::Kind::brain_real);
  if (code == Code::Complex) take(Kind::complex, DType::Kind::real, 2);
}

void Argument::rename(std::string label) {
  name = std::move(label);
  id_name = name + " id";
}

Index Argument::length() const {
  if (view.rank() == 0) value_error(name, " is a scalar, but must have an axis");
  return view.extents[0];
}

Argument Argument::select(Index index) const {
  if (index < 0 || index >= length()) throw OutOfRange(name + " has no such row");
  Argument part = *this;
  part.view = view.without(0);
  part.view.data += index * view.strides[0];
  part.rename(name + '[' + std::to_string(index) + ']');
  return part;
}

Argument Argument::first(Index count, int axis) const {
  if (axis < 0 || axis >= view.rank() || count < 0 || count > view.extents[axis])
    throw OutOfRange(name + " has no such part");
  Argument part = *this;
  part.view.extents[axis] = count;
  return part;
}

void Argument::require_length_of(const Argument& other) const {
  if (length() == other.length()) return;
  value_error(name, " has ", length(), " entries, but ", other.name, " has ", other.length());
}

void Argument::require_key_type() const {
  if (kind > Kind::boolean)
    type_error(name, " must hold bools, integers, or floats of 16 to 64 bits");
}

Word Argument::largest() const {
  if (kind != Kind::integer) type_error(name, " must hold integers");
  return low_mask(8 * type.width - (type.sign() != 0 ? 1 : 0));
}

Key Argument::key() const {
  require_key_type();
  if (view.rank() != 1) value_error(name, " must have one axis, but its shape is ", view.extents);
  const Index stride = length() > 1 ? view.strides[0] : view.width;
  return key_of({view.data, stride, view.width, 1, 0, length()}, type);
}

Key Argument::id_key(Index extent) const {
  if (kind != Kind::integer) type_error(name, " must hold integers");
  return as_ids(key(), extent, id_name.c_str());
}

Ids Argument::ids() const { return ids_of(id_key(0)); }

Ids Argument::mask() const {
  if (kind != Kind::boolean && kind != Kind::integer)
    type_error(name, " must hold bools or integers");
  return ids_of(key());
}

Strided Argument::numbers() const {
  if (kind != Kind::complex) return view;
  const int rank = view.rank();
  Strided parts{view.data, type.width, Shape::zeros(rank + 1), Shape::zeros(rank + 1)};
  std::copy(view.extents.begin(), view.extents.end(), parts.extents.begin());
  std::copy(view.strides.begin(), view.strides.end(), parts.strides.begin());
  parts.extents[rank] = 2;
  parts.strides[rank] = type.width;
  return parts;
}

void require_same_items(const Argument& a, const Argument& b) {
  if (a.kind != b.kind || !(a.type == b.type) || a.view.width != b.view.width)
    type_error(b.name, " must have the dtype of ", a.name);
  if (with_rows(a.view.extents, 0) != with_rows(b.view.extents, 0))
    value_error(b.name, " has the shape ", b.view.extents, ", but ", a.name, " has ",
                a.view.extents, "; they may differ only in length");
}

Keys::Keys(const Arguments& keys) : size(keys.at(0)->length()) {
  for (const Argument* key : keys) {
    columns.push_back(key->key());
    key->require_length_of(*keys[0]);
  }
}

Keys::Keys(const Arguments& ids, const std::vector<Index>& extents) : size(ids.at(0)->length()) {
  for (const Argument* id : ids) {
    columns.push_back(id->id_key(extents.at(columns.size())));
    id->require_length_of(*ids[0]);
  }
}

}  // namespace zipstride::detail::python
