// What main.cpp knows of the ranks, and what it watches through MPI's profiling interface.
#pragma once

#include <cstddef>

struct World {
  int rank = 0;
  int size = 0;
  std::size_t bytes_sent = 0;  // By this rank, outside collective operations.
  const void* last_sent = nullptr;
  bool claims_cuda = false;  // What MPIX_Query_cuda_support answers.
};

inline World world;
