/// @file
/// The core of the library.
#pragma once

#include "array.hpp"
#include "coo.hpp"
#include "error.hpp"
#include "executor.hpp"
#include "fixed_array.hpp"
#include "fortran_view.hpp"
#include "memory.hpp"
#include "ndarray.hpp"
#include "pair.hpp"
#include "pair_iterator.hpp"
#include "print.hpp"
#include "reducers.hpp"
#include "sort.hpp"
#include "sort_coo.hpp"
#include "thrust.hpp"
#include "types.hpp"
#include "version.hpp"
#include "view.hpp"
#include "zip.hpp"
