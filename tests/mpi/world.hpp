// What main.cpp knows of the ranks, and what it watches through MPI's profiling interface.
#pragma once

#include <cstddef>
#include <vector>

struct World {
  int rank = 0;
  int size = 0;
  std::size_t bytes_sent = 0;          // By this rank, outside collective operations.
  std::vector<const void*> on_device;  // The buffers of messages from and to device memory.
  bool claims_cuda = false;            // Whether this MPI acts as if it took device memory.
};

inline World world;
