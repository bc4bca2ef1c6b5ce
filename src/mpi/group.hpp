// The ranks of a communicator, which fail together.
//
// Every collective step starts with the same vote on whether anyone has failed. So a rank may throw
// anywhere between two steps: `together` casts its vote in place of the step that it will not
// reach, and all ranks throw.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <exception>
#include <string>
#include <vector>

#include "../../include/detail/interop/mpi_job.hpp"

namespace zipstride::detail::ranks {

struct Bytes {
  char* data = nullptr;
  std::size_t size = 0;
};

class Group {
 public:
  // Works on a duplicate, so that its messages cannot meet the caller's.
  Group(MPI_Comm communicator, const char* call);
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group();

  int rank() const { return rank_; }
  int size() const { return size_; }

  // Returns on all ranks, or throws on all what the lowest failing rank threw.
  template <class Work>
  void together(const Work& work) {
    try {
      work();
    } catch (...) {
      if (!failed_) vote(std::current_exception());
      throw;
    }
    vote(nullptr);
  }

  // Each rank's value.
  std::vector<Index> gather(Index value);

  // Item by item over the ranks, as unsigned numbers.
  std::vector<Word> combine(std::vector<Word> values, MPI_Op operation);
  Index sum(Index value) { return static_cast<Index>(combine({Word(value)}, MPI_SUM)[0]); }
  Index max(Index value) { return static_cast<Index>(combine({Word(value)}, MPI_MAX)[0]); }

  // Sends an equal stretch of `values` to each rank, and returns the stretch from each.
  std::vector<Index> trade(const std::vector<Index>& values);

  // Sends message `i` to rank `i`, and returns the message from each.
  std::vector<std::string> exchange(std::vector<std::string> messages);

  // In step `s` of an exchange, from 1, a rank sends to `after(s)` and receives from `before(s)`.
  int after(int step) const { return (rank_ + step) % size_; }
  int before(int step) const { return (rank_ + size_ - step) % size_; }

  // One such transfer, of any size. It has no vote, so nothing may throw between the steps.
  void shift(int step, Bytes out, Bytes in);

 private:
  void vote(const std::exception_ptr& failure);
  void check(int status);

  MPI_Comm communicator_ = MPI_COMM_NULL;
  const char* call_;
  int rank_ = 0;
  int size_ = 0;
  bool failed_ = false;
};

// Runs a job within `Group::together`, for callers that have more to do together.
Outcome run_in_group(Group& group, const Job& job);

}  // namespace zipstride::detail::ranks
