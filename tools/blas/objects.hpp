#pragma once

#include <link.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace blas {

/// A loaded program or shared library. This reads its tables where it can, since even a `dlopen`
/// that loads nothing may run constructors out of turn.
class Object {
 public:
  explicit Object(const dl_phdr_info& info);

  /// Calls `visit` for each object in the order of loading. It must not call the loader.
  template <class Visit>
  static void for_each(Visit visit) {
    const auto callback = [](dl_phdr_info* info, std::size_t, void* visitor) {
      (*static_cast<Visit*>(visitor))(Object(*info));
      return 0;
    };
    dl_iterate_phdr(callback, &visit);
  }

  const std::string& path() const { return path_; }
  bool is_named(std::string_view start) const;
  bool is_this_library() const;
  bool contains(const void* address) const;
  bool defines(std::string_view symbol) const;

  struct Bytes {
    std::byte* start = nullptr;
    std::size_t size = 0;

    bool contains(const void* address) const;
  };
  std::vector<Bytes> writable_segments() const;

  /// The handle keeps the object loaded. It is null if the object is gone.
  using Handle = std::unique_ptr<void, int (*)(void*)>;
  Handle open() const;

  struct Redirection {
    std::string_view symbol;
    void* function;
  };
  /// Sends this object's calls of functions that it imports to others.
  void redirect(const std::vector<Redirection>& redirections) const;

 private:
  std::byte* at(ElfW(Addr) offset) const;
  std::vector<Bytes> segments(ElfW(Word) type, ElfW(Word) flags = 0) const;
  ElfW(Addr) dynamic_value(int tag) const;
  template <class T>
  const T* table(int tag) const;
  const ElfW(Sym) & symbol_at(std::size_t index) const;
  std::string_view name_of(const ElfW(Sym) & symbol) const;
  void overwrite(void** slot, void* function) const;

  dl_phdr_info info_;
  std::string path_;
  const ElfW(Dyn) * dynamic_ = nullptr;
};

inline bool is_icd_loader(const Object& object) { return object.is_named("libOpenCL"); }

/// Every installable driver exports this function.
inline bool is_opencl_driver(const Object& object) {
  return !is_icd_loader(object) && object.defines("clGetExtensionFunctionAddress");
}

}  // namespace blas
