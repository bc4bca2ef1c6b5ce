/// @file
/// The release number. The build reads it from here.
#pragma once

#define ZIPSTRIDE_VERSION_MAJOR 0
#define ZIPSTRIDE_VERSION_MINOR 1
#define ZIPSTRIDE_VERSION_PATCH 0
