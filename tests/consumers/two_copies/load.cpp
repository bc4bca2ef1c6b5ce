// Loads the libraries in the order given, so that the first one's symbols win, and then runs each.
#include <dlfcn.h>

#include <cstdio>
#include <vector>

int main(int argc, char** argv) {
  std::vector<void*> entries;
  for (int i = 1; i < argc; ++i) {
    void* library = dlopen(argv[i], RTLD_NOW | RTLD_GLOBAL);
    entries.push_back(library == nullptr ? nullptr : dlsym(library, "sort_and_check"));
    if (entries.back() != nullptr) continue;
    std::puts(dlerror());
    return 1;
  }
  for (void* entry : entries) {
    if (const int status = reinterpret_cast<int (*)()>(entry)(); status != 0) return status;
  }
  return entries.empty() ? 1 : 0;
}
