// Runs the tests, and closes with a count. With ZIPSTRIDE_REQUIRE_GPU set, a skip for want of a GPU
// is a failure.
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

// Counts the tests of the host's vector code that this CPU cannot run.
struct VectorSkips : ::testing::EmptyTestEventListener {
  int count = 0;

  void OnTestPartResult(const ::testing::TestPartResult& result) override {
    if (result.skipped() && std::strstr(result.message(), "CPU") != nullptr) ++count;
  }
};

}  // namespace

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  ::testing::UnitTest& tests = *::testing::UnitTest::GetInstance();
  auto* const vectors = new VectorSkips;  // The list owns it.
  tests.listeners().Append(vectors);
  const int status = RUN_ALL_TESTS();
  if (vectors->count != 0)
    std::printf("%d tests were skipped for want of AVX2 or AVX-512.\n", vectors->count);
  std::printf("%d passed, %d failed, %d skipped\n", tests.successful_test_count(),
              tests.failed_test_count(), tests.skipped_test_count());
  const bool lacks_gpu = tests.skipped_test_count() > vectors->count;
  return lacks_gpu && std::getenv("ZIPSTRIDE_REQUIRE_GPU") != nullptr ? 1 : status;
}
