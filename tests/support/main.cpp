// Runs the tests, and closes with a count. With ZIPSTRIDE_REQUIRE_GPU set, a skip is a failure.
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  const ::testing::UnitTest& tests = *::testing::UnitTest::GetInstance();
  std::printf("%d passed, %d failed, %d skipped\n", tests.successful_test_count(),
              tests.failed_test_count(), tests.skipped_test_count());
  if (tests.skipped_test_count() > 0 && std::getenv("ZIPSTRIDE_REQUIRE_GPU") != nullptr) return 1;
  return status;
}
