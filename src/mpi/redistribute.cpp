// A sample sort that partitions first: check, choose splitters, exchange, and sort once.

#include <mpi.h>

#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <sstream>
#include <string_view>

#include "routes.hpp"

namespace zipstride::detail::ranks {
namespace {

// Whether MPI takes device memory in this run. Open MPI before 5 says only how it was built, and
// MPICH before 4 has no safe way to ask, so their buffers are staged unless the user vouches.
[[maybe_unused]] bool takes_device_buffers() {
  const char* const setting = std::getenv("ZIPSTRIDE_MPI_STAGED");
  const std::string_view staged = setting != nullptr ? setting : "";
  if (!staged.empty() && staged != "0") return staged == "never";
#if defined(MPIX_CUDA_AWARE_SUPPORT) && defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5
  return MPIX_Query_cuda_support() != 0;
#elif defined(MPIX_GPU_SUPPORT_CUDA) && defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40000000
  int supported = 0;
  return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported) == MPI_SUCCESS && supported != 0;
#else
  return false;
#endif
}

std::unique_ptr<Worker> worker_for(const Job& job) {
  if (!job.on_device) return host_worker(job.context);
#if defined(ZIPSTRIDE_WITH_CUDA)
  return cuda_worker(job.context, takes_device_buffers());
#else
  fail<InvalidArgument>(job.context.call, "zipstride::mpi was built without CUDA");
#endif
}

// Ranks that differ would misread each other's bytes, or wait in different steps.
void require_agreement(Group& group, const Job& job) {
  const auto compare = [&](const char* what, const std::ostringstream& description) {
    const auto hash = static_cast<Index>(std::hash<std::string>{}(description.str()));
    if (group.gather(hash)[0] != hash) {
      fail<InvalidArgument>(job.context.call, what, " not the same as on rank 0");
    }
  };
  std::ostringstream options, shape, types;
  options << job.context.call << ' ' << job.keys.ordering_count;
  for (const Reduction& reduction : job.reductions) {
    options << ' ' << static_cast<int>(reduction.op);
    types << static_cast<int>(reduction.type.kind) << ' ' << reduction.type.width << ' ';
  }
  if (job.row_ranges != nullptr) {
    for (const Index row : *job.row_ranges) options << ' ' << row;
  }
  for (const Key& key : job.keys.columns) {
    options << ' ' << (key.name != nullptr ? key.name : "");
    shape << key.extent << ' ';
    types << key.type.width << ' ' << key.type.sign() << ' ';
  }
  for (const Column& payload : job.payloads) types << payload.item_bytes() << ' ';
  compare("the call or its options are", options);
  compare("the shape, which is that of the whole graph, is", shape);
  compare("the types of the ids and payloads are", types);
}

void check_arguments(Group& group, const Job& job) {
  const char* const call = job.context.call;
  if (job.context.dry_run != nullptr) {
    fail<InvalidArgument>(call, "scratch_bytes cannot bound a call that depends on other ranks");
  }
  require_agreement(group, job);
  if (job.row_ranges == nullptr || job.row_ranges->empty()) return;
  const std::vector<Index>& ranges = *job.row_ranges;
  const Index rows = job.keys.columns[0].extent;
  if (ranges.size() != static_cast<std::size_t>(group.size()) + 1 || ranges.front() != 0 ||
      ranges.back() != rows || !std::is_sorted(ranges.begin(), ranges.end())) {
    fail<InvalidArgument>(call, "the row ranges must be ", group.size() + 1,
                          " numbers that ascend from 0 to ", rows);
  }
}

class Redistribution {
 public:
  Redistribution(Group& group, const Job& job)
      : group_(group), job_(job), worker_(worker_for(job)) {}

  Outcome run() {
    survey();
    routes_ = find_routes(group_, *worker_, job_, slice_, bounds_);
    const bool compressed = job_.goal == Job::Goal::compressed;
    const Index first_row = compressed ? routes_.row_ranges[group_.rank()] : 0;
    const Index rows = compressed ? routes_.row_ranges[group_.rank() + 1] - first_row : 0;
    Index size = routes_.size();
    target_ = job_.allocate(size, rows);
    require_fits(job_.context.call, "the offsets", target_.offsets, size);

    send_entries();
    sort_buckets();
    if (job_.goal == Job::Goal::merged) size = merge(size);
    if (compressed) write_offsets(size, first_row, rows);
    return {size, std::move(routes_.row_ranges)};
  }

 private:
  // Some of the entries that have arrived, as a job's arguments.
  struct Stretch {
    std::array<Key, 2> key_list;
    std::vector<Column> payloads;
    int ordering_count;
    Index size;

    KeySet keys() { return {span_of(key_list), ordering_count, size}; }
    SortJob sort() { return {keys(), span_of(std::as_const(payloads)), {}}; }
  };

  Stretch stretch(Index first, Index size) const {
    Stretch part{{job_.keys.columns[0], job_.keys.columns[1]}, {}, job_.keys.ordering_count, size};
    for (int k = 0; k < 2; ++k) {
      Key& key = part.key_list[k];
      key.column = target_.columns[k].from(first);
      key.column.size = size;
      if (k < part.ordering_count) key.allowed = {bounds_.least.part[k], bounds_.greatest.part[k]};
      key.range = key.allowed;
    }
    for (int i = 0; i < job_.payloads.count; ++i) {
      part.payloads.push_back(target_.columns[2 + i].from(first));
      part.payloads.back().size = size;
    }
    return part;
  }

  // Checks the ids, and finds their range over all ranks.
  void survey() {
    const KeySet& keys = job_.keys;
    worker_->run(worker_->context(), InspectKeysJob{keys});
    std::vector<Word> greatest(4);  // The complement of the least, so that one maximum finds both.
    for (int k = 0; k < keys.ordering_count && keys.size > 0; ++k) {
      greatest[k] = keys.columns[k].range.max;
      greatest[2 + k] = ~keys.columns[k].range.min;
    }
    greatest = group_.combine(std::move(greatest), MPI_MAX);
    const std::vector<Index> sizes = group_.gather(keys.size);
    const Index entries = std::accumulate(sizes.begin(), sizes.end(), Index{0});
    bounds_ = {{{std::min(~greatest[2], greatest[0]), std::min(~greatest[3], greatest[1]), 0}},
               {{greatest[0], greatest[1], static_cast<Word>(entries)}},
               entries};
    slice_ = {ids_of(keys.columns[0]), keys.ordering_count == 2 ? ids_of(keys.columns[1]) : Ids{},
              keys.size, std::accumulate(sizes.begin(), sizes.begin() + group_.rank(), Index{0})};
  }

  void send_entries() {
    std::vector<Column> columns{job_.keys.columns[0].column, job_.keys.columns[1].column};
    columns.insert(columns.end(), job_.payloads.begin(), job_.payloads.end());
    const RouterTables tables(*worker_, slice_, bounds_, routes_.splitters);
    exchange(group_, *worker_, tables.router(), routes_, span_of(std::as_const(columns)),
             span_of(std::as_const(target_.columns)));
  }

  // The buckets share one block, since fresh pages cost about as much as a radix pass.
  void sort_buckets() {
    std::vector<Stretch> parts;
    std::size_t bytes = 0;
    Context context = worker_->context();
    context.limit = limit_after(context.limit, scratch_alignment);
    for (Index bucket = 0, first = 0; bucket < buckets_per_rank; first += parts[bucket++].size) {
      parts.push_back(stretch(first, routes_.bucket_size(bucket)));
      bytes = std::max(bytes, worker_->scratch_for(context, parts.back().sort()));
    }
    const Worker::Block space(*worker_, bytes);
    for (Stretch& part : parts) worker_->run_in(space.data(), bytes, context, part.sort());
    worker_->wait();
  }

  Index merge(Index size) const {
    Stretch all = stretch(0, size);
    const CoalesceJob job{all.sort(), {job_.reductions}};
    // The job sets scratch aside for a sort that these entries no longer need. Half of their size
    // is always enough once there are many.
    Context context = worker_->context();
    if (size >= 1 << 18) {
      std::size_t bytes = 0;
      for (const Column& column : target_.columns) bytes += size * column.item_bytes();
      context.limit = std::min(context.limit, bytes / 2);
    }
    return worker_->run(context, job);
  }

  void write_offsets(Index size, Index first_row, Index rows) const {
    const Ids ids = ids_of(stretch(0, size).key_list[0]);
    if (first_row != 0) worker_->for_each(size, LowerIds{ids, first_row});
    Key key = key_between(ids, 0, std::max<Index>(rows - 1, 0));
    key.extent = rows;
    key.column.size = size;
    worker_->run(queuing(worker_->context()), OffsetsJob{{{&key, 1}, 1, size}, target_.offsets});
    worker_->wait();
  }

  Group& group_;
  const Job& job_;
  std::unique_ptr<Worker> worker_;
  Slice slice_;
  Bounds bounds_{};
  Routes routes_;
  Target target_;
};

}  // namespace

Outcome run_in_group(Group& group, const Job& job) {
  check_arguments(group, job);
  return Redistribution(group, job).run();
}

inline namespace ZIPSTRIDE_RELEASE {

Outcome run(MPI_Comm communicator, const Job& job) {
  Group group(communicator, job.context.call);
  Outcome outcome;
  group.together([&] { outcome = run_in_group(group, job); });
  return outcome;
}

}  // namespace ZIPSTRIDE_RELEASE
}  // namespace zipstride::detail::ranks
