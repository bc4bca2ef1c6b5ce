/// @file
/// The core of the library.
#pragma once

#include "coo.hpp"
#include "error.hpp"
#include "executor.hpp"
#include "memory.hpp"
#include "sort.hpp"
#include "sort_coo.hpp"
#include "types.hpp"
#include "version.hpp"
#include "view.hpp"
#include "zip.hpp"
