#if defined(_OPENMP)
#include <thrust/system/omp/execution_policy.h>
#endif

#include "thrust_table.hpp"

namespace conformance {
namespace {

TEST(ThrustAlgorithms, OnHost) { check<zs::Host, ThrustTable<Host>>(); }

#if defined(_OPENMP)
struct OpenMp {
  static auto policy() { return thrust::omp::par; }
};

TEST(ThrustAlgorithms, OnOpenMp) { check<zs::Host, ThrustTable<OpenMp>, ThrustTable<Host>>(); }
#endif

}  // namespace
}  // namespace conformance
