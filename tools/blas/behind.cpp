#include "behind.hpp"

#include <dlfcn.h>

#include <optional>

#include "loader.hpp"
#include "objects.hpp"

namespace blas {

bool may_have_blas_behind(Naming naming) { return !naming.is_plain() || !is_loaded_as_the_blas(); }

void* find_behind(const char* symbol) {
  // RTLD_NEXT does not see what a plugin brought with it, such as NumPy's BLAS.
  const void* next = dlsym(RTLD_NEXT, symbol);
  std::optional<Object> home;
  bool is_behind = false;
  Object::for_each([&](const Object& object) {
    if (!home && (next != nullptr ? object.contains(next) : is_behind && object.defines(symbol))) {
      home = object;
    }
    is_behind = is_behind || object.is_this_library();
  });
  void* handle = home ? home->open().release() : nullptr;
  void* found = handle != nullptr ? dlsym(handle, symbol) : nullptr;
  dlerror();  // a miss is no error of the caller's
  return found;
}

}  // namespace blas
