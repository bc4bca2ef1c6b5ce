// What every operation promises about memory and failure.
#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "calls.hpp"

namespace {

// While it is 0 or more, it counts down the calls of operator new, and the one at 0 fails.
std::atomic<long> fuse{-1};

}  // namespace

// The simulator allocates too, and cannot fail, so on CUDA the tests use only their own resource.
void* operator new(std::size_t bytes) {
  if (fuse >= 0 && fuse.fetch_sub(1) == 0) throw std::bad_alloc();
  void* const block = std::malloc(bytes == 0 ? 1 : bytes);
  return block != nullptr ? block : throw std::bad_alloc();
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(bytes == 0 ? 1 : bytes);
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }

namespace {

template <class Exec>
class Contracts : public BackendTest<Exec> {};
ZIPSTRIDE_BACKEND_SUITE(Contracts);

// The limit that a refusal names, or 0 if the call runs.
template <class Run>
std::size_t least_named_by(const Run& run) {
  const std::string text = message_of<zs::InvalidArgument>(run);
  if (text == "nothing was thrown") return 0;
  const std::size_t at = text.find("at least ");
  return at != std::string::npos ? std::stoul(text.substr(at + 9)) : throw std::logic_error(text);
}

TYPED_TEST(Contracts, AFailedAllocationChangesNothing) {
  for_each_call<TypeParam>(random_edges(2000, 90, 90),
                           [&](auto call, const auto& bench, auto expected) {
                             const auto before = bench.state();
                             for (int fail_at = 0;; ++fail_at) {
                               TestResource<TypeParam> resource{fail_at};
                               try {
                                 call.run(this->exec().with(resource), bench);
                                 EXPECT_EQ(resource.calls, fail_at);
                                 break;
                               } catch (const std::bad_alloc&) {
                                 ASSERT_TRUE(bench.state() == before);
                                 ASSERT_EQ(resource.held, 0U);
                               }
                             }
                             EXPECT_TRUE(call.result(bench) == expected);
                           });
}

// In the fastest plan, and in the one that works in batches and pieces.
TEST(ContractsOnHost, NoHeapAllocationFollowsTheFirstWrite) {
  for (const bool least : {false, true}) {
    for_each_call<zs::Host>(
        random_edges(12'000, 500, 500), [&](auto call, const auto& bench, auto expected) {
          zs::Host exec{3};
          if (least) {
            exec = exec.scratch_limit(least_named_by([&] {
              zs::scratch_bytes(exec.scratch_limit(0), [&](auto probe) { call.run(probe, bench); });
            }));
          }
          const auto before = bench.state();
          for (long fail_at = 0;; ++fail_at) {
            try {
              fuse = fail_at;
              call.run(exec, bench);
              ASSERT_GE(fuse.exchange(-1), 0) << "a failure was swallowed";
              break;
            } catch (const std::bad_alloc&) {
              ASSERT_TRUE(bench.state() == before) << "allocation " << fail_at;
            }
          }
          EXPECT_TRUE(call.result(bench) == expected);
        });
  }
}

TYPED_TEST(Contracts, AMisalignedBufferOfScratchBytesIsEnough) {
  // In the second list the ids use few of the shape's bits, which changes the sort's plan.
  EdgeList narrow = random_edges(5000, 200, 200);
  narrow.num_rows = narrow.num_cols = 70'000;
  for (const EdgeList& list : {random_edges(3000, 200, 200), narrow}) {
    for_each_call<TypeParam>(list, [&](auto call, const auto& bench, auto expected) {
      const auto before = bench.state();
      const auto bytes = zs::scratch_bytes(this->exec(), [&](auto exec) { call.run(exec, bench); });
      EXPECT_TRUE(bench.state() == before);
      const auto buffer = this->upload(std::vector<char>(bytes + 6, 'x'));
      zs::BufferResource resource(buffer.data() + 3, bytes);
      call.run(this->exec().with(resource).scratch_limit(bytes), bench);
      EXPECT_TRUE(call.result(bench) == expected);
      const std::vector<char> after = buffer.download();
      EXPECT_EQ(std::string(after.data(), 3) + std::string(&after[bytes + 3], 3), "xxxxxx");
    });
  }
}

TYPED_TEST(Contracts, TooSmallALimitNamesTheLeastThatWorks) {
  for_each_call<TypeParam>(
      random_edges(12'000, 500, 500), [&](auto call, const auto& bench, auto expected) {
        const auto before = bench.state();
        TestResource<TypeParam> resource;
        const auto refusal = [&](std::size_t limit) {
          return least_named_by(
              [&] { call.run(this->exec().with(resource).scratch_limit(limit), bench); });
        };
        const std::size_t least = refusal(0);
        if (least != 0) {
          EXPECT_EQ(refusal(least - 1), least);
          EXPECT_TRUE(bench.state() == before);
          EXPECT_EQ(refusal(least), 0U);
        }
        EXPECT_LE(resource.peak, least);
        EXPECT_TRUE(call.result(bench) == expected);
      });
}

// Ids alone are the hardest case: the limit is one byte per edge.
TYPED_TEST(Contracts, AnEighthOfTheDataIsEnough) {
  constexpr Index size = 1 << 20;
  const EdgeList list = random_edges(size, 1 << 16, 1 << 16);
  Longs keys(size);
  for (Index i = 0; i < size; ++i) keys[i] = Index{list.rows[i]} << 16 | list.cols[i];
  std::sort(keys.data(), keys.data() + size);
  const auto cols_of = [](const Longs& packed) {
    Ints cols;
    for (const Index key : packed) cols.push_back(static_cast<int>(key & 0xffff));
    return cols;
  };

  const Uploaded<TypeParam> edges(list);
  TestResource<TypeParam> resource;
  const auto frugal = this->exec().with(resource).scratch_limit(size);
  const TestBuffer<Index, TypeParam> offsets(list.num_rows + 1);
  const TestBuffer<int, TypeParam> indices(size);
  zs::coo_to_csr(frugal, edges.with(), zs::csr(offsets.view(), indices.view()));
  EXPECT_TRUE(offsets.download() == list.offsets());
  EXPECT_TRUE(indices.download() == cols_of(keys));

  const Index kept = zs::coalesce(frugal, edges.with());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  EXPECT_TRUE(head(edges.col.download(), kept) == cols_of(keys));
  EXPECT_LE(resource.peak, std::size_t{size});
}

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define GUARDS_FRAMES
#endif
#endif

// A sanitizer pads every frame, and poisons the stack.
#if !defined(GUARDS_FRAMES) && !defined(__SANITIZE_ADDRESS__)
// Returns how many bytes of its stack `work` uses, by how much of a pattern it overwrites.
std::size_t stack_used_by(const std::function<void()>& work) {
  std::vector<char> stack(4 << 20, 'x');
  struct Task {
    const std::function<void()>& work;
    const void* top;
  } task{work, nullptr};
  const auto start = [](void* argument) -> void* {
    static_cast<Task*>(argument)->top = __builtin_frame_address(0);
    static_cast<Task*>(argument)->work();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_t thread{};
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  EXPECT_EQ(pthread_create(&thread, &attributes, start, &task), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  const char* const lowest =
      &*std::find_if(stack.begin(), stack.end(), [](char c) { return c != 'x'; });
  return static_cast<const char*>(task.top) - lowest;
}

TEST(ContractsOnHost, NoCallTakes64KiBOfStack) {
  constexpr std::size_t most = 64 << 10;
  for (const int threads : {1, 3}) {
    const zs::Host host{threads};
    for_each_call<zs::Host>(random_edges(100'000, 70'000, 70'000),
                            [&](auto call, const auto& bench, auto) {
                              EXPECT_LT(stack_used_by([&] { call.run(host, bench); }), most);
                            });

    // Keys that take every level, and the operations with the largest tiles.
    std::mt19937_64 random(1);
    Longs keys(300'000);
    for (Index& key : keys)
      key = static_cast<Index>(random() >> (random() % 8 == 0 ? random() % 64 : 56));
    EXPECT_LT(stack_used_by([&] { zs::sort(host, zs::host_view(keys)); }), most);
    std::vector<std::uint8_t> bytes(512 * 512), turned(bytes.size());
    const auto square = zs::host_view(bytes.data(), 512, 512);
    EXPECT_LT(stack_used_by([&] {
                zs::transpose(host, square, square);
                zs::transpose(host, square, zs::host_view(turned.data(), 512, 512));
                zs::reduce(host, zs::host_view(bytes.data(), 8192, 32), 0,
                           zs::host_view(keys.data(), 32));
                zs::reduce(host, zs::host_view(keys.data() + 8, 30'000, 8), 0,
                           zs::host_view(keys.data(), 8), zs::ArgMax{});
              }),
              most);
  }
}
#endif

}  // namespace
