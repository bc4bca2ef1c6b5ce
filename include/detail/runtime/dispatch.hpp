// The way from a public call to a back end.
//
// A job is a plain struct in `detail`, outside the ABI namespace, with a `Result` type. Its body is
//
//   template <class Backend> Job::Result execute(const Backend&, const Job&);
//
// in the ABI namespace. `dispatch` compiles that body in place or, when ZIPSTRIDE_COMPILED is set,
// calls the copy that a file in src/compiled/ made with ZIPSTRIDE_PRECOMPILE. Public headers then
// leave the body's header out. `run_here` is for jobs that hold user types or operators.
#pragma once

#include <type_traits>

#include "../../zipstride/types.hpp"
#include "../base/config.hpp"
#include "context.hpp"
#include "host/backend.hpp"
#include "scratch.hpp"

#if defined(__CUDACC__)
#include "cuda/backend.cuh"
#include "cuda/profile.hpp"
#endif

namespace zipstride::detail {

// Hidden, so that each shared library calls the copy that was linked into it.
namespace compiled {
inline namespace ZIPSTRIDE_RELEASE {
template <class Space, class Job>
ZIPSTRIDE_HIDDEN typename Job::Result run(const Context&, const Job&);
}  // namespace ZIPSTRIDE_RELEASE
}  // namespace compiled

inline namespace ZIPSTRIDE_ABI {

// A call under a limit is first held against it as a whole, so that a refusal names what all of its
// steps need.
template <class Backend, class Job>
typename Job::Result run_on(const Context& context, const Job& job) {
  Backend backend{context};
  backend.context.nested = true;
  if (!context.nested && context.limit != no_limit) {
    std::size_t bytes = 0;
    execute(Backend{probing(context, bytes)}, job);
    Context real = context;
    real.dry_run = nullptr;
    admit(real, bytes);
  }
  return execute(backend, job);
}

template <class Space, class Job>
typename Job::Result run_here(const Context& context, const Job& job) {
  if constexpr (std::is_same_v<Space, HostSpace>) {
    return run_on<HostBackend>(context, job);
  } else {
#if defined(__CUDACC__)
    const bool marks = !context.nested && context.dry_run == nullptr;
    const ProfileRange range(marks ? context.call : nullptr);
    return run_on<CudaBackend>(context, job);
#elif defined(ZIPSTRIDE_COMPILED)
    static_assert(sizeof(Job) == 0, "zipstride: this Cuda call is not precompiled; use nvcc");
#else
    static_assert(sizeof(Job) == 0,
                  "zipstride: to call Cuda without nvcc, link the target zipstride::compiled");
#endif
  }
}

// A step that holds a user's types or operators: `step(backend)` is compiled in the user's file.
template <class Step>
struct StepJob {
  using Result = void;
  const Step& step;

  template <class Backend>
  friend void execute(const Backend& backend, const StepJob& job) {
    job.step(backend);
  }
};

template <class Space, class Step>
void run_step(const Context& context, const Step& step) {
  run_here<Space>(context, StepJob<Step>{step});
}

template <class Space, class Job>
typename Job::Result dispatch(const Context& context, const Job& job) {
#if defined(ZIPSTRIDE_COMPILED) || defined(ZIPSTRIDE_DETAIL_BUILDING)
  return compiled::run<Space>(context, job);
#else
  return run_here<Space>(context, job);
#endif
}

// The same for a back end that is chosen at run time, in programs that link zipstride::compiled.
template <class Job>
typename Job::Result dispatch([[maybe_unused]] bool on_device, const Context& context,
                              const Job& job) {
#if defined(ZIPSTRIDE_WITH_CUDA)
  if (on_device) return dispatch<DeviceSpace>(context, job);
#endif
  return dispatch<HostSpace>(context, job);
}

// The scratch that `job` takes under `limit`. If that is too little, it is the least that the job
// can work in, and so more than the limit.
template <class Space, class Job>
std::size_t scratch_of(Context context, std::size_t limit, const Job& job) {
  std::size_t bytes = 0;
  context.limit = limit;
  dispatch<Space>(probing(context, bytes), job);
  return bytes;
}

// Runs the job of the public function `name`.
template <class Exec, class Job>
typename Job::Result run_job(const Exec& exec, const char* name, const Job& job) {
  return dispatch<typename Exec::space>(context_of(exec, name), job);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
