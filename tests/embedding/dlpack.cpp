#include <complex>
#include <cstdint>
#include <numeric>
#include <zipstride/dlpack.hpp>
#include <zipstride/sort_coo.hpp>

#include "support/backend.hpp"

namespace {

using zs::Index;
using Ints = std::vector<int>;
using Matrix = zs::HostView<int, 2>;

// A 2 x 3 tensor of the numbers from 0, as another library would describe it.
class Dlpack : public ::testing::Test {
 protected:
  Dlpack() { std::iota(numbers.begin(), numbers.end(), 0); }

  template <class Result = Matrix>
  std::string refusal(std::optional<int> device = std::nullopt) const {
    return message_of<zs::InvalidArgument>([&] { zs::from_dlpack<Result>(tensor, device); });
  }

  Ints elements() const {
    const auto view = zs::from_dlpack<zs::HostView<const int, zs::dynamic_rank>>(tensor);
    return {view.begin(), view.end()};
  }

  Ints numbers = Ints(12);
  Index shape[2] = {2, 3};
  DLTensor tensor{numbers.data(), {kDLCPU, 0}, 2, {kDLInt, 32, 1}, shape, nullptr, 0};
};

TEST_F(Dlpack, FollowsStridesAndTheByteOffset) {
  EXPECT_EQ(elements(), (Ints{0, 1, 2, 3, 4, 5}));
  tensor.byte_offset = 6 * sizeof(int);
  EXPECT_EQ(elements(), (Ints{6, 7, 8, 9, 10, 11}));
  Index strides[] = {1, -2};
  tensor.strides = strides;
  EXPECT_EQ(elements(), (Ints{6, 4, 2, 7, 5, 3}));
}

TEST_F(Dlpack, TakesScalarsAndEmptyTensors) {
  shape[0] = 0;
  tensor.data = nullptr;
  EXPECT_EQ(zs::from_dlpack<Matrix>(tensor).extents(), (zs::Indices<2>{0, 3}));
  tensor = {&numbers[7], {kDLCPU, 0}, 0, {kDLInt, 32, 1}, nullptr, nullptr, 0};
  EXPECT_EQ((zs::from_dlpack<zs::HostView<int, 0>>(tensor)()), 7);
}

TEST_F(Dlpack, ChecksTheDevice) {
  using OnDevice = zs::DeviceView<int, 2>;
  EXPECT_CONTAINS(refusal<OnDevice>(), "is in host memory");
  tensor.device = {kDLCUDA, 1};
  EXPECT_CONTAINS(refusal(), "is on GPU 1; ask for a DeviceView");
  EXPECT_CONTAINS(refusal<OnDevice>(0), "is on GPU 1, not on GPU 0");
  EXPECT_EQ(zs::from_dlpack<OnDevice>(tensor, 1).data(), numbers.data());
  tensor.device = {kDLROCM, 0};
  EXPECT_CONTAINS(refusal<OnDevice>(), "device type is 10");
  for (const DLDeviceType both : {kDLCUDAHost, kDLCUDAManaged}) {
    tensor.device = {both, 0};
    EXPECT_EQ(zs::from_dlpack<Matrix>(tensor).data(), numbers.data());
    EXPECT_EQ(zs::from_dlpack<OnDevice>(tensor, 1).data(), numbers.data());
  }
}

TEST_F(Dlpack, ChecksTheType) {
  EXPECT_CONTAINS((refusal<zs::HostView<float, 2>>()), "holds int32, but the view holds float32");
  EXPECT_CONTAINS((refusal<zs::HostView<unsigned, 2>>()), "the view holds uint32");
  EXPECT_CONTAINS((refusal<zs::HostView<Index, 2>>()), "the view holds int64");
  EXPECT_CONTAINS((refusal<zs::HostView<bool, 2>>()), "the view holds bool8");
  EXPECT_CONTAINS((refusal<zs::HostView<std::complex<float>, 2>>()), "the view holds complex64");
  tensor.dtype.lanes = 4;
  EXPECT_CONTAINS(refusal(), "the tensor holds int32x4");
}

TEST_F(Dlpack, ChecksTheShapeAndTheData) {
  EXPECT_CONTAINS((refusal<zs::HostView<int, 1>>()), "has 2 axes, but the view has 1");
  tensor.byte_offset = 2;
  EXPECT_CONTAINS(refusal(), "at byte offset 2 the data is not aligned to 4 bytes");
  tensor.data = nullptr;
  EXPECT_CONTAINS(refusal(), "6 elements, but no data");
  shape[1] = -3;
  EXPECT_CONTAINS(refusal(), "negative");
  tensor.shape = nullptr;
  EXPECT_CONTAINS(refusal(), "shape is a null pointer");
  tensor.ndim = 9;
  EXPECT_CONTAINS((refusal<zs::HostView<int, zs::dynamic_rank>>()), "has 9 axes");
}

#if defined(DLPACK_MAJOR_VERSION)
TEST_F(Dlpack, HonoursTheVersionAndTheReadOnlyFlag) {
  DLManagedTensorVersioned versioned{
      {DLPACK_MAJOR_VERSION, 0}, nullptr, nullptr, DLPACK_FLAG_BITMASK_READ_ONLY, tensor};
  EXPECT_EQ((zs::from_dlpack<zs::HostView<const int, 2>>(versioned)(1, 2)), 5);
  const auto writable = [&] { zs::from_dlpack<Matrix>(versioned); };
  EXPECT_CONTAINS(message_of<zs::InvalidArgument>(writable), "read-only");
  versioned.flags = DLPACK_FLAG_BITMASK_IS_COPIED;
  EXPECT_EQ((zs::from_dlpack<zs::HostView<const int, 2>>(versioned)(1, 2)), 5);
  EXPECT_CONTAINS(message_of<zs::InvalidArgument>(writable), "is a copy");
  versioned.version.major = 99;
  EXPECT_CONTAINS(message_of<zs::InvalidArgument>(writable), "DLPack 99");
}

TEST_F(Dlpack, AVersionedExportIsReadOnlyExactlyIfItsElementsAreConst) {
  const auto writable = zs::to_dlpack_versioned(zs::host_view(numbers.data(), 3, 4));
  EXPECT_EQ(writable->flags, 0U);
  EXPECT_EQ(&zs::from_dlpack<Matrix>(*writable)(1, 2), &numbers[6]);
  const auto constant =
      zs::to_dlpack_versioned(zs::device_view(std::as_const(numbers).data(), 12), 5);
  EXPECT_EQ(constant->flags, DLPACK_FLAG_BITMASK_READ_ONLY);
  EXPECT_EQ(constant->dl_tensor.device.device_id, 5);

  TestResource<zs::Host> resource;
  auto owner = zs::to_dlpack_versioned(zs::HostArray<float, 1>(zs::Host{}.with(resource), {7}));
  EXPECT_EQ(owner->version.major, unsigned{DLPACK_MAJOR_VERSION});
  EXPECT_EQ(owner->flags, 0U);
  EXPECT_GT(resource.held, 0U);
  owner.reset();
  EXPECT_EQ(resource.held, 0U);
}
#endif

TEST_F(Dlpack, DescribesAView) {
  const auto made = zs::to_dlpack(zs::device_view(numbers.data(), 3, 4).reverse(1), 5);
  const DLTensor& t = made->dl_tensor;
  EXPECT_EQ(static_cast<char*>(t.data) + t.byte_offset, reinterpret_cast<char*>(&numbers[3]));
  EXPECT_EQ((Ints{t.device.device_type, t.device.device_id}), (Ints{kDLCUDA, 5}));
  EXPECT_EQ((Ints{t.dtype.code, t.dtype.bits, t.dtype.lanes}), (Ints{kDLInt, 32, 1}));
  EXPECT_EQ(Ints(t.shape, t.shape + t.ndim), (Ints{3, 4}));
  EXPECT_EQ(Ints(t.strides, t.strides + t.ndim), (Ints{4, -1}));
}

template <class Exec>
class DlpackArrays : public BackendTest<Exec> {
 protected:
  template <class Source>
  static zs::DlpackTensor exported(Source&& source) {
    if constexpr (std::is_same_v<Exec, zs::Host>) {
      return zs::to_dlpack(std::forward<Source>(source));
    } else {
      return zs::to_dlpack(std::forward<Source>(source), 0);
    }
  }
};
ZIPSTRIDE_BACKEND_SUITE(DlpackArrays);

TYPED_TEST(DlpackArrays, SortsAnEdgeIndexInPlace) {
  const auto ids = this->upload(Ints{2, 0, 0, 1, 2, 1, 0, 0});
  const auto tensor = this->exported(ids.view(4, 2).permute({1, 0}));
  const auto edge_index = zs::from_dlpack<zs::View<int, 2, typename TypeParam::space>>(*tensor);
  zs::sort_coo(this->exec(), zs::coo(edge_index.select(0, 0), edge_index.select(0, 1), {3, 2}));
  EXPECT_EQ(ids.download(), (Ints{0, 0, 0, 1, 2, 0, 2, 1}));
}

TYPED_TEST(DlpackArrays, ATensorOwnsItsArrayUntilItsDeleterRuns) {
  TestResource<TypeParam> resource;
  zs::NdArray<float, 2, typename TypeParam::space, zs::Style::fortran> array(
      this->exec().with(resource), {5, 7});
  const float* data = array.data();
  DLManagedTensor* tensor = this->exported(std::move(array)).release();
  EXPECT_EQ(tensor->dl_tensor.data, data);
  EXPECT_EQ(Ints(tensor->dl_tensor.strides, tensor->dl_tensor.strides + 2), (Ints{1, 5}));
  EXPECT_GE(resource.held, 35 * sizeof(float));
  tensor->deleter(tensor);
  EXPECT_EQ(resource.held, 0U);
}

}  // namespace
