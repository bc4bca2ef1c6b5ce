// Prints the seconds that io::read takes on a file. files.py sets it beside SciPy.
#include <chrono>
#include <iostream>
#include <zipstride/io.hpp>

int main(int argc, char** argv) try {
  const auto start = std::chrono::steady_clock::now();
  const zipstride::io::Graph graph = zipstride::io::read(argc > 1 ? argv[1] : "-");
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  std::cout << time.count() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
