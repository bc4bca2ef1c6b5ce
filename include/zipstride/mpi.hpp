/// @file
/// Sorting and building graphs across MPI ranks. Link `zipstride::mpi`.
///
/// Every call is collective. Each rank passes a `Host` or a `Cuda` and its slice of the edges,
/// which may be empty; the shape is the whole graph's. The slices are left unchanged, and each rank
/// gets its part of the result in new arrays from the executor's resource. Joined in rank order,
/// the parts have the bits that one process would make of the joined slices.
///
/// A failure on one rank throws on all: `OutOfRange` for an id outside the shape, `std::bad_alloc`,
/// `CudaError`, or `InvalidArgument` if the ranks' types, shapes or options differ or a scratch
/// limit is too small. The calls do not work with `scratch_bytes`.
#pragma once

#include <mpi.h>

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "../detail/interop/mpi_job.hpp"
#include "owning_graph.hpp"

namespace zipstride {
namespace detail::ranks {
inline namespace ZIPSTRIDE_ABI {

template <class Exec, class Edges, class Allocate>
Outcome redistribute(const Exec& exec, MPI_Comm communicator, const char* call, Job job,
                     const Edges& edges, std::array<Key, 2> keys, CooOrder order,
                     const Allocate& allocate) {
  require_checked<Exec>();
  require_space<Exec, Edges>();
  const auto payloads = payload_columns(edges);
  job.context = context_of(exec, call);
  job.on_device = std::is_same_v<typename Exec::space, DeviceSpace>;
  job.keys = {span_of(keys), order == CooOrder::row ? 1 : 2, edges.size()};
  job.payloads = span_of(payloads);
  job.allocate = std::cref(allocate);
  return ranks::run(communicator, job);
}

// `keys` are the ids of `edges`, under the names that messages give them.
template <class Exec, class Edges>
auto redistribute_coo(const Exec& exec, MPI_Comm communicator, const char* call, const Job& job,
                      const Edges& edges, std::array<Key, 2> keys, CooOrder order) {
  std::optional<decltype(coo_like(exec, edges, 0))> result;
  const auto allocate = [&](Index size, Index /*rows*/) {
    auto columns = columns_of(result.emplace(coo_like(exec, edges, size)).view().columns());
    if (order == CooOrder::col_row) std::swap(columns[0], columns[1]);
    return Target{{columns.begin(), columns.end()}, {}};
  };
  if (order == CooOrder::col_row) std::swap(keys[0], keys[1]);
  const Index size = redistribute(exec, communicator, call, job, edges, keys, order, allocate).size;
  // NOLINTBEGIN(bugprone-unchecked-optional-access): a job that returns has allocated.
  result->truncate(size);
  return *std::move(result);
  // NOLINTEND(bugprone-unchecked-optional-access)
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace detail::ranks

namespace mpi {

/// One rank's rows of a matrix.
template <class Matrix>
struct RowBlock {
  /// An `OwningCsr`. Its row 0 is the rank's first, its offsets start at 0, and its indices are the
  /// columns of the whole matrix.
  Matrix matrix;

  /// Rank `r` has the rows from `row_ranges[r]` up to `row_ranges[r + 1]`.
  std::vector<Index> row_ranges;
};

inline namespace ZIPSTRIDE_ABI {

/// Sorts all ranks' edges stably, and returns this rank's part as an `OwningCoo`. No part has more
/// than 1.1 times the average number of entries, plus one.
template <class Exec, class... Views, detail::IfExecutor<Exec> = 0>
[[nodiscard]] auto sort_coo(const Exec& exec, MPI_Comm communicator, const Coo<Views...>& edges,
                            CooOrder order = CooOrder::row_col) {
  return detail::ranks::redistribute_coo(exec, communicator, "mpi::sort_coo", {}, edges,
                                         detail::id_keys_of(edges), order);
}

/// Sorts all ranks' edges, merges duplicates as `zipstride::coalesce` does, and returns this rank's
/// part as an `OwningCoo`. All copies of an edge go to one rank, which must have room for them.
template <class Exec, class... Views, class Reducer = Sum, detail::IfExecutor<Exec> = 0>
[[nodiscard]] auto coalesce(const Exec& exec, MPI_Comm communicator, const Coo<Views...>& edges,
                            const Reducer& reducer = {}) {
  const auto reductions = detail::reductions_for("mpi::coalesce", edges, reducer);
  detail::ranks::Job job;
  job.goal = detail::ranks::Job::Goal::merged;
  job.reductions = detail::span_of(reductions);
  return detail::ranks::redistribute_coo(exec, communicator, "mpi::coalesce", job, edges,
                                         detail::id_keys_of(edges), CooOrder::row_col);
}

/// Returns this rank's part of the sorted transpose, as an `OwningCoo` whose rows are the columns
/// of `edges`. The parts are balanced as by `sort_coo`.
template <class Exec, class... Views, detail::IfExecutor<Exec> = 0>
[[nodiscard]] auto transpose(const Exec& exec, MPI_Comm communicator, const Coo<Views...>& edges) {
  const auto turned = detail::apply_columns(
      edges.columns(), [&](const auto& row, const auto& col, const auto&... payloads) {
        return zipstride::coo(col, row, {edges.shape()[1], edges.shape()[0]}, payloads...);
      });
  const auto keys = detail::id_keys_of(edges);
  return detail::ranks::redistribute_coo(exec, communicator, "mpi::transpose", {}, turned,
                                         {keys[1], keys[0]}, CooOrder::row_col);
}

/// Builds the CSR of all ranks' edges, and returns this rank's rows as a `RowBlock`. Duplicates
/// stay, and columns ascend within a row. `row_ranges` is the same on every rank: one number more
/// than there are ranks, ascending from 0 to the number of rows. If it is empty, the ranges are
/// chosen to balance the entries as far as whole rows allow.
///
/// @throws InvalidArgument if the ranges are not of that form, or `Offset` is too narrow for some
///   rank's entries.
template <class Offset = Index, class Exec, class... Views, detail::IfExecutor<Exec> = 0>
[[nodiscard]] auto coo_to_csr(const Exec& exec, MPI_Comm communicator, const Coo<Views...>& edges,
                              const std::vector<Index>& row_ranges = {}) {
  using Matrix = decltype(detail::csr_like<Offset>(exec, edges, 0, edges.col(), 0));
  std::optional<Matrix> matrix;
  decltype(detail::array_like(exec, edges.row(), 0)) row_ids;
  const auto allocate = [&](Index size, Index rows) {
    row_ids = detail::array_like(exec, edges.row(), size);
    const auto csr =
        matrix.emplace(detail::csr_like<Offset>(exec, edges, rows, edges.col(), size)).view();
    std::vector columns{detail::column_of(row_ids.view()), detail::column_of(csr.indices())};
    for (const detail::Column& payload : detail::payload_columns(csr)) columns.push_back(payload);
    return detail::ranks::Target{columns, detail::ids_of(csr.offsets())};
  };
  detail::ranks::Job job;
  job.goal = detail::ranks::Job::Goal::compressed;
  job.row_ranges = &row_ranges;
  auto outcome =
      detail::ranks::redistribute(exec, communicator, "mpi::coo_to_csr", job, edges,
                                  detail::id_keys_of(edges), CooOrder::row_col, allocate);
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a job that returns has allocated.
  return RowBlock<Matrix>{*std::move(matrix), std::move(outcome.row_ranges)};
}

}  // namespace ZIPSTRIDE_ABI
}  // namespace mpi
}  // namespace zipstride
