#include <vector>
#include <zipstride/fixed_array.hpp>
#include <zipstride/ndarray.hpp>
#include <zipstride/pair.hpp>
#include <zipstride/print.hpp>
#include <zipstride/zip.hpp>

namespace zs = zipstride;

void misuse(zs::HostView<int, 2> matrix, zs::DeviceView<int, 1> device,
            zs::HostArray<int, 1>& owner, const std::vector<int>& vector,
            zs::PairRef<const int, int> half_const) {
#if defined(CASE_WRITE_THROUGH_CONST_VIEW)  // expect: (read-only|const value)
  zs::host_view(vector)[0] = 1;
#elif defined(CASE_WRITE_THROUGH_CONST_CAST)   // expect: (read-only|const value)
  zs::array_cast<char>(zs::host_view(vector), {-1})[0] = 1;
#elif defined(CASE_WRITE_THROUGH_CONST_OWNER)  // expect: (read-only|const value)
  std::as_const(owner).view()(0) = 1;
#elif defined(CASE_WRITE_THROUGH_CONST_PAIR)   // expect: (no match|no viable).*=
  half_const = zs::Pair<int>(1, 2);
#elif defined(CASE_ASSIGN_TO_TEMPORARY)        // expect: (discards qualifiers|no viable|no match)
  matrix.select(0, 0) = matrix.select(0, 1);
#elif defined(CASE_TOO_FEW_INDICES)            // expect: one index per axis
  matrix(0) = 1;
#elif defined(CASE_ZIP_OF_MIXED_SPACES)        // expect: host and device views cannot be mixed
  zs::zip(matrix, device);
#elif defined(CASE_DEVICE_VIEW_OF_VECTOR)      // expect: this is host memory
  zs::device_view(vector);
#elif defined(CASE_VIEW_OF_TEMPORARY)          // expect: would dangle
  zs::host_view(std::vector<int>(3));
#elif defined(CASE_HOST_ARRAY_ON_CUDA)         // expect: spaces do not mix
  zs::HostArray<int, 1> other(zs::Cuda{}, {3});
#elif defined(CASE_TYPES_BRING_NO_SORT)        // expect: (SortJob.*not a member|no member.*SortJob)
  (void)sizeof(zs::detail::SortJob);
#else
  half_const.second = zs::host_view(vector)[0];
  matrix(0, 0) = owner.view()(0);
  zs::zip(device, device);
#endif
}
