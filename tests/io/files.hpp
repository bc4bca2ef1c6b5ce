// A scratch folder, and shorthand for reading and writing graphs through it.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <zipstride/io.hpp>

namespace io = zipstride::io;

class FileTest : public ::testing::Test {
 protected:
  void SetUp() override {
    folder_ = ::testing::TempDir() + "zipstride-XXXXXX";
    ASSERT_NE(::mkdtemp(folder_.data()), nullptr);
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string path(const std::string& name) const { return folder_ + "/" + name; }

  std::string save(const std::string& name, const std::string& bytes) const {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

  std::string load(const std::string& name) const {
    std::ifstream file(path(name), std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  std::ptrdiff_t file_count() const {
    return std::distance(std::filesystem::directory_iterator(folder_), {});
  }

  io::Graph read(const std::string& bytes, const io::ReadOptions& options = {}) const {
    return io::read(save("in", bytes), options);
  }

  std::string lines(const io::Graph& graph) const {
    io::write(graph, path("out"), io::Format::edges);
    return load("out");
  }

  // Whether reading fails at `line`, with `cause` in the message.
  ::testing::AssertionResult refused(const std::string& bytes, zipstride::Index line,
                                     const std::string& cause,
                                     const io::ReadOptions& options = {}) const {
    try {
      return ::testing::AssertionFailure() << "read as:\n" << lines(read(bytes, options));
    } catch (const io::FileError& error) {
      const bool named = std::string(error.what()).find(cause) != std::string::npos;
      return ::testing::AssertionResult(named && error.line() == line) << error.what();
    }
  }

 private:
  std::string folder_;
};

struct Reading {
  std::string file;
  std::string lines;
};

struct Refusal {
  std::string file;
  zipstride::Index line;
  std::string cause;
};
