// Twice loads the plugin that it is given, calls it and unloads it.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdio>

#include "ones.hpp"

int main(int count, char** words) {
  // Keeps OpenCL itself loaded: whether a driver survives being unloaded is not the library's
  // doing.
  cl_uint platforms = 0;
  if (count != 2 || clGetPlatformIDs(0, nullptr, &platforms) != CL_SUCCESS) return 1;

  for (int round = 0; round < 2; ++round) {
    void* plugin = dlopen(words[1], RTLD_NOW);
    if (plugin == nullptr) {
      std::puts(dlerror());
      return 1;
    }
    reinterpret_cast<decltype(&multiply_ones)>(dlsym(plugin, "multiply_ones"))();
    dlclose(plugin);
    std::puts(dlopen(words[1], RTLD_NOW | RTLD_NOLOAD) == nullptr ? "unloaded" : "still loaded");
  }
}
