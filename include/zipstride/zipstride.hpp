/// @file
/// The core of the library.
#pragma once

#include "error.hpp"
#include "executor.hpp"
#include "memory.hpp"
#include "types.hpp"
#include "version.hpp"
