/// @file
/// The library's exceptions. Their types are part of the contract; their wording is not.
/// A failed allocation throws `std::bad_alloc`.
#pragma once

#include <stdexcept>
#include <string>

namespace zipstride {

/// The arguments do not fit together. No data has been changed.
class InvalidArgument : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// An id or index lies outside its shape. No data has been changed.
class OutOfRange : public std::out_of_range {
 public:
  using std::out_of_range::out_of_range;
};

/// A CUDA call failed. The contents of the arrays being written are unspecified.
class CudaError : public std::runtime_error {
 public:
  CudaError(int code, const std::string& message) : std::runtime_error(message), code_(code) {}

  /// The `cudaError_t` value.
  int code() const noexcept { return code_; }

 private:
  int code_;
};

}  // namespace zipstride
