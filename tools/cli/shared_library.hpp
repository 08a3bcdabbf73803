#pragma once

#include <dlfcn.h>

#include <initializer_list>
#include <string>

#include "contender.hpp"

namespace cli {

/// A peer, loaded at run time. Its symbols come from its own handle, since several libraries export
/// the same BLAS names. It is never unloaded, because its threads may still run.
class SharedLibrary {
 public:
  /// Takes the first of the names that loads.
  SharedLibrary(std::initializer_list<const char*> names) {
    for (const char* name : names) {
      handle_ = dlopen(name, RTLD_NOW | RTLD_LOCAL);
      name_ = name;
      if (handle_ != nullptr) return;
    }
    throw Unavailable(std::string("cannot load ") + *names.begin());
  }

  const std::string& name() const { return name_; }

  void* symbol(const std::string& name) const {
    void* address = dlsym(handle_, name.c_str());
    if (address == nullptr) throw Unavailable(name_ + " has no " + name);
    return address;
  }

 private:
  void* handle_ = nullptr;
  std::string name_;
};

/// Calls a C function. The arguments' types must be exactly those of its parameters.
template <class Result = int, class... Arguments>
Result call(void* function, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

}  // namespace cli
