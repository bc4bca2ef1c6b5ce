#include "group.hpp"

#include <algorithm>
#include <cstdio>
#include <new>
#include <stdexcept>

#include "../../include/detail/base/error.hpp"

namespace zipstride::detail::ranks {
namespace {

// An exception on its way to the other ranks. Making one takes no memory, which may have run out.
struct Report {
  enum class Kind { out_of_range, invalid_argument, cuda, memory, other };

  Kind kind = Kind::other;
  int code = 0;
  char text[8192] = "an unknown exception";

  void describe(const std::exception_ptr& failure, int rank) noexcept {
    const auto keep = [&](Kind found, const std::exception& error) {
      kind = found;
      std::snprintf(text, sizeof text, "%s (on rank %d)", error.what(), rank);
    };
    try {
      std::rethrow_exception(failure);
    } catch (const OutOfRange& error) {
      keep(Kind::out_of_range, error);
    } catch (const InvalidArgument& error) {
      keep(Kind::invalid_argument, error);
    } catch (const CudaError& error) {
      keep(Kind::cuda, error);
      code = error.code();
    } catch (const std::bad_alloc&) {
      kind = Kind::memory;
    } catch (const std::exception& error) {
      std::snprintf(text, sizeof text, "%s", error.what());
    } catch (...) {
      kind = Kind::other;
    }
  }

  // A type that cannot travel is kept on the rank that has the `original`.
  [[noreturn]] void raise(const std::exception_ptr& original) const {
    if (kind == Kind::out_of_range) throw OutOfRange(text);
    if (kind == Kind::invalid_argument) throw InvalidArgument(text);
    if (kind == Kind::cuda) throw CudaError(code, text);
    if (original) std::rethrow_exception(original);
    if (kind == Kind::memory) throw std::bad_alloc();
    throw std::runtime_error(text);
  }
};

}  // namespace

Group::Group(MPI_Comm communicator, const char* call) : call_(call) {
  int started = 0, ended = 0, joins_two_groups = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started == 0 || ended != 0) {
    fail<InvalidArgument>(call, "MPI is not running; call this between MPI_Init and MPI_Finalize");
  }
  if (communicator == MPI_COMM_NULL) fail<InvalidArgument>(call, "the communicator is null");
  check(MPI_Comm_test_inter(communicator, &joins_two_groups));
  if (joins_two_groups != 0) fail<InvalidArgument>(call, "an intercommunicator cannot be used");
  check(MPI_Comm_rank(communicator, &rank_));
  check(MPI_Comm_size(communicator, &size_));
  check(MPI_Comm_dup(communicator, &communicator_));
}

Group::~Group() { MPI_Comm_free(&communicator_); }

// Reached only if the caller's error handler returns. MPI cannot be relied on to vote after that.
void Group::check(int status) {
  if (status == MPI_SUCCESS) return;
  failed_ = true;
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(status, text, &length);
  fail<std::runtime_error>(call_, text);
}

void Group::vote(const std::exception_ptr& failure) {
  int first = failure ? rank_ : size_;
  check(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, communicator_));
  if (first == size_) return;
  failed_ = true;
  Report report;
  if (first == rank_) report.describe(failure, rank_);
  check(MPI_Bcast(&report, sizeof report, MPI_BYTE, first, communicator_));
  report.raise(first == rank_ ? failure : nullptr);
}

std::vector<Index> Group::gather(Index value) {
  std::vector<Index> all(size_);
  vote(nullptr);
  check(MPI_Allgather(&value, 1, MPI_INT64_T, all.data(), 1, MPI_INT64_T, communicator_));
  return all;
}

std::vector<Word> Group::combine(std::vector<Word> values, MPI_Op operation) {
  // With its top bit flipped, a number keeps its order in a signed type, which every MPI gets
  // right.
  const Word flip = operation == MPI_SUM ? 0 : Word{1} << 63;
  for (Word& value : values) value ^= flip;
  vote(nullptr);
  if (values.empty()) return values;
  check(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T,
                      operation, communicator_));
  for (Word& value : values) value ^= flip;
  return values;
}

std::vector<Index> Group::trade(const std::vector<Index>& values) {
  std::vector<Index> received(values.size());
  const auto each = static_cast<int>(values.size() / size_);
  vote(nullptr);
  check(MPI_Alltoall(values.data(), each, MPI_INT64_T, received.data(), each, MPI_INT64_T,
                     communicator_));
  return received;
}

std::vector<std::string> Group::exchange(std::vector<std::string> messages) {
  std::vector<Index> sizes(size_);
  for (int r = 0; r < size_; ++r) sizes[r] = static_cast<Index>(messages[r].size());
  sizes = trade(sizes);
  std::vector<std::string> received(size_);
  received[rank_].swap(messages[rank_]);
  for (int r = 0; r < size_; ++r) received[r].resize(sizes[r]);
  vote(nullptr);
  for (int step = 1; step < size_; ++step) {
    std::string &out = messages[after(step)], &in = received[before(step)];
    shift(step, {out.data(), out.size()}, {in.data(), in.size()});
    std::string().swap(out);
  }
  return received;
}

void Group::shift(int step, Bytes out, Bytes in) {
  constexpr std::size_t most = std::size_t{1} << 30;  // MPI counts in an int.
  while (out.size > 0 || in.size > 0) {
    const auto sent = static_cast<int>(std::min(out.size, most));
    const auto received = static_cast<int>(std::min(in.size, most));
    check(MPI_Sendrecv(out.data, sent, MPI_BYTE, sent > 0 ? after(step) : MPI_PROC_NULL, 0, in.data,
                       received, MPI_BYTE, received > 0 ? before(step) : MPI_PROC_NULL, 0,
                       communicator_, MPI_STATUS_IGNORE));
    out = {out.data + sent, out.size - sent};
    in = {in.data + received, in.size - received};
  }
}

}  // namespace zipstride::detail::ranks
