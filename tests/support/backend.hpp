// Runs one test on both back ends:
//
//   template <class Exec> class Sort : public BackendTest<Exec> {};
//   ZIPSTRIDE_BACKEND_SUITE(Sort);
//   TYPED_TEST(Sort, Works) {
//     auto keys = this->upload(std::vector<int>{2, 1});
//     zs::sort(this->exec(), keys.view());
//     EXPECT_EQ(keys.download(), (std::vector<int>{1, 2}));
//   }
#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <detail/runtime/host/backend.hpp>
#include <detail/runtime/host/vectors.hpp>
#include <memory>
#include <new>
#include <string>
#include <type_traits>
#include <vector>
#include <zipstride/executor.hpp>
#include <zipstride/view.hpp>

#if defined(ZIPSTRIDE_WITH_CUDA)
#include <detail/runtime/cuda/runtime.hpp>
#endif

namespace zs = zipstride;

// Memory and the executor of one back end.
template <class Exec>
struct Machine;

template <>
struct Machine<zs::Host> {
  static constexpr zs::Index enough = 50'000;  // Items for all three threads to have a share.
  static bool present() { return true; }
  static zs::Host exec() { return zs::Host{3}; }  // Odd, so that shares are uneven.
  static void* allocate(std::size_t bytes) { return ::operator new(bytes); }
  static void release(void* block) { ::operator delete(block); }
  static void copy(void* to, const void* from, std::size_t bytes) {
    if (bytes != 0) std::memcpy(to, from, bytes);
  }
};

static_assert(Machine<zs::Host>::enough >= 3 * zs::detail::HostBackend::grain);

#if defined(ZIPSTRIDE_WITH_CUDA)
inline void cuda_ok(cudaError_t status) { zs::detail::check_cuda(status, "test"); }

template <>
struct Machine<zs::Cuda> {
  static constexpr zs::Index enough = 20'000;  // Items for several tiles.
  static bool present() {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
  }
  // Non-blocking, so that work on the default stream is not ordered with it.
  static cudaStream_t stream() {
    static cudaStream_t stream = [] {
      cudaStream_t created = nullptr;
      cuda_ok(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking));
      return created;
    }();
    return stream;
  }
  static zs::Cuda exec() { return zs::Cuda{stream()}; }
  static void* allocate(std::size_t bytes) {
    void* block = nullptr;
    cuda_ok(cudaMalloc(&block, bytes == 0 ? 1 : bytes));
    return block;
  }
  static void release(void* block) { cudaFree(block); }
  // Waits for the test's stream only.
  static void copy(void* to, const void* from, std::size_t bytes) {
    if (bytes != 0) cuda_ok(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()));
    cuda_ok(cudaStreamSynchronize(stream()));
  }
};
using Backends = ::testing::Types<zs::Host, zs::Cuda>;
#else
using Backends = ::testing::Types<zs::Host>;
#endif

// An array in a back end's memory.
template <class T, class Exec>
class TestBuffer {
 public:
  explicit TestBuffer(zs::Index size)
      : size_(size), block_(Machine<Exec>::allocate(size * sizeof(T)), Machine<Exec>::release) {}
  explicit TestBuffer(const std::vector<T>& values) : TestBuffer(zs::Index(values.size())) {
    Machine<Exec>::copy(data(), values.data(), size_ * sizeof(T));
  }

  T* data() const { return static_cast<T*>(block_.get()); }
  zs::Index size() const { return size_; }
  zs::View<T, 1, typename Exec::space> view() const { return {data(), {size_}, {1}}; }
  zs::View<T, 2, typename Exec::space> view(zs::Index rows, zs::Index cols) const {
    return {data(), {rows, cols}, {cols, 1}};
  }

  std::vector<T> download() const {
    std::vector<T> values(size_);
    Machine<Exec>::copy(values.data(), data(), size_ * sizeof(T));
    return values;
  }

 private:
  zs::Index size_;
  std::unique_ptr<void, void (*)(void*)> block_;
};

// Counts scratch, and fails at its allocation number `fail_at`, from 0.
template <class Exec>
struct TestResource {
  int fail_at = -1;
  int calls = 0;
  std::size_t held = 0;
  std::size_t peak = 0;
  std::size_t refused = 0;

  void* allocate(std::size_t bytes) {
    if (calls++ == fail_at) {
      refused = bytes;
      throw std::bad_alloc();
    }
    held += bytes;
    peak = held > peak ? held : peak;
    return Machine<Exec>::allocate(bytes);
  }
  void deallocate(void* block, std::size_t bytes) {
    held -= bytes;
    Machine<Exec>::release(block);
  }
};

template <class Exec>
class BackendTest : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!Machine<Exec>::present()) GTEST_SKIP() << "no GPU";
  }
  static constexpr zs::Index enough = Machine<Exec>::enough;
  static Exec exec() { return Machine<Exec>::exec(); }
  template <class T>
  static TestBuffer<T, Exec> upload(const std::vector<T>& values) {
    return TestBuffer<T, Exec>(values);
  }
};

#if defined(ZIPSTRIDE_WITH_CUDA)
using CudaTest = BackendTest<zs::Cuda>;  // For tests of Cuda alone.
#endif

#if defined(ZIPSTRIDE_DETAIL_VECTORS)
// Runs a test with the host's code for vectors of 0, 8 and 16 lanes.
class VectorTest : public ::testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    if (GetParam() > widest_) GTEST_SKIP() << "this CPU has no such vectors";
    zs::detail::vector_lanes = GetParam();
  }
  void TearDown() override { zs::detail::vector_lanes = widest_; }

 private:
  int widest_ = zs::detail::vector_lanes;
};
#endif

struct BackendName {
  template <class Exec>
  static std::string GetName(int /*index*/) {
    return std::is_same_v<Exec, zs::Host> ? "Host" : "Cuda";
  }
};

#define ZIPSTRIDE_BACKEND_SUITE(Suite) TYPED_TEST_SUITE(Suite, Backends, BackendName)

// The message of the `Error` that `call` throws.
template <class Error, class Call>
std::string message_of(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(::testing::IsSubstring, part, text)
