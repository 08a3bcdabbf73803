// Loads the client as Python loads NumPy, so that its BLAS is in no global scope.

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "start_opencl.hpp"

int main(int count, char** arguments) {
  if (std::getenv("LOAD_IN_FORK") != nullptr && start_opencl() && fork() != 0) {
    int status = 0;
    wait(&status);
    return status == 0 ? 0 : 1;
  }
  void* plugin = dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL);
  if (plugin == nullptr) {
    std::puts(dlerror());
    return 1;
  }
  reinterpret_cast<void (*)(int, char**)>(dlsym(plugin, "run_steps"))(count - 1, arguments + 1);
  return dlclose(plugin);
}
