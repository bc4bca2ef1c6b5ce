#include "operators.hpp"
#include "transform.hpp"

using OperatorsOnCuda = CudaTest;

TEST_F(OperatorsOnCuda, KeepTheirOrderAndTheirAccumulator) { check_user_operator(exec()); }

TEST_F(OperatorsOnCuda, TransformBroadcasts) { check_transform(exec()); }

// nvcc refuses some calls from host-and-device code into host loops that g++ accepts.
TEST(OperatorsOnHost, BuiltInRulesReachHostCodeUnderNvcc) {
  const auto passed_through = [](const auto& rule) {
    const int in = 7;
    int out = -1;
    rule.with_reader([&](auto read) {
      const auto value = read(reinterpret_cast<const char*>(&in));
      rule.with_writer([&](auto write) { write(reinterpret_cast<char*>(&out), value, 2); });
    });
    return out;
  };
  EXPECT_EQ(passed_through(zs::detail::rule_for<void, int, int>(zs::Sum{})), 7);
  EXPECT_EQ(passed_through(zs::detail::rule_for<void, int, int>(zs::Mean{})), 3);
  EXPECT_EQ(passed_through(zs::detail::rule_for<void, int, int>(zs::ArgMin{})), 0);
}
