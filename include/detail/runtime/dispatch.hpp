// The way from a public call to a back end.
//
// A job is a call's arguments as a plain struct in `detail`, outside the ABI namespace, with a
// `Result` type. Its body is these functions, in the ABI namespace, which `drive` calls in turn:
//
//   check(context, job)                    refuses bad lengths, types and overlaps
//   plan(backend, job)                     chooses a way within the limit, and says what it takes
//   inspect(backend, job, plan, findings)  reads the data in a checked call; may narrow the plan
//   run(backend, job, plan, arena)         does the work, in the scratch that the plan asked for
//
// A job leaves out any of the first three that it has no use for. One whose result is a count
// returns its address from `run`, and has a member `count` for the caller's copy. One that has more
// to tell the host returns a `Report`, and has `conclude(backend, job)` for when that has arrived.
//
// `dispatch` compiles the body in place or, when ZIPSTRIDE_COMPILED is set, calls the copy that a
// file in src/compiled/ made with ZIPSTRIDE_PRECOMPILE. Public headers then leave the body's header
// out. `run_here` is for jobs that hold user types or operators.
#pragma once

#include <type_traits>
#include <utility>

#include "../../zipstride/types.hpp"
#include "../base/config.hpp"
#include "context.hpp"
#include "findings.hpp"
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

// Bytes in the back end's memory, which come to the host with the call's last wait.
struct Report {
  void* to;
  const void* from;
  std::size_t bytes;
};

inline namespace ZIPSTRIDE_ABI {

template <class Job>
void check(const Context& /*context*/, const Job& /*job*/) {}

template <class Backend, class Job>
Plan plan(const Backend& /*backend*/, const Job& /*job*/) {
  return {};
}

struct NothingToInspect {};

template <class Backend, class Job, class JobPlan>
NothingToInspect inspect(const Backend& /*backend*/, const Job& /*job*/, JobPlan& /*plan*/,
                         Findings<Backend>& /*findings*/) {
  return {};
}

// For a job that leaves it to the back end not to write a result that has no room.
template <class Job>
void check_count(const Context& /*context*/, const Job& /*job*/, Index /*count*/) {}

// The only place where a job's scratch is held against the limit, allocated and freed. So no job
// can fail for want of memory after its first write, and a checked call waits once for its findings
// and once for its end.
template <class Backend, class Job>
typename Job::Result drive(const Context& context, const Job& job) {
  using Result = typename Job::Result;
  Backend backend{context};
  backend.context.nested = true;
  if (!context.nested) check(context, job);

  using JobPlan = decltype(plan(backend, job));
  constexpr bool can_inspect = std::is_void_v<decltype(inspect(
      backend, job, std::declval<JobPlan&>(), std::declval<Findings<Backend>&>()))>;
  const bool inspects = can_inspect && context.checked;
  std::size_t for_inspection = 0;
  const auto plan_beside = [&](std::size_t more) {
    for_inspection += more;
    if (context.limit != no_limit) backend.context.limit -= min_of(more, backend.context.limit);
    return plan(backend, job);
  };
  JobPlan chosen = plan_beside(
      inspects && Backend::has_own_memory ? Findings<Backend>::bytes + scratch_alignment : 0);
  if (inspects && chosen.inspection_bytes != 0) chosen = plan_beside(chosen.inspection_bytes);
  if (!admit(context, for_inspection + chosen.bytes)) return Result();

  // From here on, whatever a job carves again must fit what it was admitted with.
  backend.context.limit = chosen.bytes;
  Scratch kept(backend, for_inspection);
  if (inspects) {
    Arena arena = kept.arena();
    Findings<Backend> findings(backend, arena);
    inspect(backend, job, chosen, findings);
  }

  Scratch scratch(backend, chosen.bytes);
  Arena arena = scratch.arena();
  // A pool drops its excess when the host waits, so it gets the scratch back first.
  const auto finish = [&] {
    if (!context.waits || context.nested) return;
    kept.release_if_default();
    scratch.release_if_default();
    backend.wait();
  };
  using Returned = decltype(run(backend, job, chosen, arena));
  if constexpr (std::is_void_v<Returned>) {
    run(backend, job, chosen, arena);
    finish();
  } else if constexpr (std::is_same_v<Returned, Report>) {
    const Report report = run(backend, job, chosen, arena);
    backend.read_after(finish, report.to, report.from, report.bytes);
    return conclude(backend, job);
  } else if constexpr (std::is_same_v<Returned, const Index*>) {
    const Index* const count = run(backend, job, chosen, arena);
    if (job.count != nullptr) backend.copy_bytes(job.count, count, sizeof *count);
    if (!context.waits) return 0;
    Index known = 0;
    backend.read_after(finish, &known, count, sizeof known);
    check_count(context, job, known);
    return known;
  } else {
    const Result result = run(backend, job, chosen, arena);
    finish();
    return result;
  }
}

template <class Space, class Job>
typename Job::Result run_here(const Context& context, const Job& job) {
  if constexpr (std::is_same_v<Space, HostSpace>) {
    return drive<HostBackend>(context, job);
  } else {
#if defined(__CUDACC__)
    const bool marks = !context.nested && context.dry_run == nullptr;
    const ProfileRange range(marks ? context.call : nullptr);
    return drive<CudaBackend>(context, job);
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
};

template <class Backend, class Step>
void run(const Backend& backend, const StepJob<Step>& job, const Plan& /*plan*/, Arena& /*arena*/) {
  job.step(backend);
}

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

// The same for a read-only query on a sorted graph.
template <class Exec, class Job>
typename Job::Result run_query(const Exec& exec, const char* name, const Job& job) {
  return dispatch<typename Exec::space>(query_context_of(exec, name), job);
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace zipstride::detail
