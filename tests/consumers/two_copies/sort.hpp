// Defined in a .cu file and called from a .cpp file, so these types must be the same in both.
#pragma once

#include <zipstride/executor.hpp>
#include <zipstride/view.hpp>

// Hidden, or the library that is loaded first would do the work of both.
__attribute__((visibility("hidden"))) void sort_ids(const zipstride::Cuda& gpu,
                                                    const zipstride::DeviceView<int, 2>& ids);
