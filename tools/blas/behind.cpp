#include "behind.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>
#include <cstdio>
#include <string_view>

namespace blas {
namespace {

const char own_marker = 0;

bool contains(const dl_phdr_info& object, const void* address) {
  const ElfW(Addr) place = reinterpret_cast<ElfW(Addr)>(address) - object.dlpi_addr;
  for (int i = 0; i < object.dlpi_phnum; ++i) {
    const ElfW(Phdr)& segment = object.dlpi_phdr[i];
    if (segment.p_type == PT_LOAD && place - segment.p_vaddr < segment.p_memsz) return true;
  }
  return false;
}

/// Calls `visit` for each loaded object until it returns true.
template <class Visit>
bool any_object(Visit visit) {
  const auto callback = [](dl_phdr_info* object, std::size_t, void* visitor) {
    return (*static_cast<Visit*>(visitor))(*object) ? 1 : 0;
  };
  return dl_iterate_phdr(callback, &visit) != 0;
}

bool is_own(const void* address) {
  return any_object([&](const dl_phdr_info& object) {
    return contains(object, &own_marker) && contains(object, address);
  });
}

using Path = std::array<char, PATH_MAX>;

/// Finds the path of the object that was loaded so many places after this library.
bool find_path(int distance, Path& path) {
  bool is_counting = false;
  return any_object([&](const dl_phdr_info& object) {
    is_counting = is_counting || contains(object, &own_marker);
    if (!is_counting || distance-- > 0) return false;
    std::snprintf(path.data(), path.size(), "%s", object.dlpi_name);
    return true;
  });
}

/// RTLD_NEXT does not see what a plugin brought with it, such as NumPy's BLAS.
void* find_in_local_scopes(const char* symbol) {
  Path path;
  for (int distance = 1; find_path(distance, path); ++distance) {
    void* object = dlopen(path.data(), RTLD_LAZY | RTLD_NOLOAD);
    if (object == nullptr) continue;
    void* found = dlsym(object, symbol);
    if (found != nullptr && !is_own(found)) return found;  // and the object stays loaded
    dlclose(object);
  }
  return nullptr;
}

}  // namespace

void* find_behind(const char* symbol) {
  void* found = dlsym(RTLD_NEXT, symbol);
  if (found == nullptr) found = find_in_local_scopes(symbol);
  dlerror();  // a miss is no error of the caller's
  return found;
}

bool is_loaded_as_the_blas() {
  Path path{};
  find_path(0, path);
  const std::string_view whole = path.data();
  return whole.substr(whole.rfind('/') + 1).rfind("libblas.", 0) == 0;
}

}  // namespace blas
