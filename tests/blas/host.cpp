// Loads the client as Python loads NumPy, so that its BLAS is in no global scope.

#include <dlfcn.h>

#include <cstdio>

int main(int count, char** arguments) {
  void* plugin = dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL);
  if (plugin == nullptr) {
    std::puts(dlerror());
    return 1;
  }
  return reinterpret_cast<int (*)(int, char**)>(dlsym(plugin, "run_steps"))(count - 1,
                                                                            arguments + 1);
}
