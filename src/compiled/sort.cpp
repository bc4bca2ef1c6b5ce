#include "precompile.hpp"
