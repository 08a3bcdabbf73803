#include "objects.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>

namespace blas {
namespace {

const char own_marker = 0;

std::uintptr_t number_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

bool any_contains(const std::vector<Object::Bytes>& segments, const void* address) {
  return std::any_of(segments.begin(), segments.end(),
                     [&](const Object::Bytes& bytes) { return bytes.contains(address); });
}

std::uint32_t gnu_hash(std::string_view name) {
  std::uint32_t hash = 5381;
  for (const char letter : name) hash = hash * 33 + static_cast<unsigned char>(letter);
  return hash;
}

}  // namespace

bool Object::Bytes::contains(const void* address) const {
  return number_of(address) - number_of(start) < size;
}

Object::Object(const dl_phdr_info& info) : info_(info), path_(info.dlpi_name) {
  for (const Bytes& bytes : segments(PT_DYNAMIC)) {
    dynamic_ = reinterpret_cast<const ElfW(Dyn)*>(bytes.start);
  }
}

bool Object::is_named(std::string_view start) const {
  return std::string_view(path_).substr(path_.rfind('/') + 1, start.size()) == start;
}

bool Object::is_this_library() const { return contains(&own_marker); }

bool Object::contains(const void* address) const {
  return any_contains(segments(PT_LOAD), address);
}

std::vector<Object::Bytes> Object::writable_segments() const { return segments(PT_LOAD, PF_W); }

bool Object::defines(std::string_view symbol) const {
  const auto matches = [&](std::size_t index) {
    return symbol_at(index).st_shndx != SHN_UNDEF && name_of(symbol_at(index)) == symbol;
  };
  if (const auto* header = table<std::uint32_t>(DT_GNU_HASH)) {
    const std::uint32_t* buckets = header + 4 + header[2] * (sizeof(ElfW(Addr)) / sizeof *header);
    const std::uint32_t* chain = buckets + header[0];
    for (std::uint32_t index = buckets[gnu_hash(symbol) % header[0]]; index != 0; ++index) {
      if (matches(index)) return true;
      if ((chain[index - header[1]] & 1) != 0) break;
    }
  } else if (const auto* counts = table<Elf_Symndx>(DT_HASH)) {
    for (std::size_t index = 0; index < counts[1]; ++index) {
      if (matches(index)) return true;
    }
  }
  return false;
}

Object::Handle Object::open() const {
  Handle handle(dlopen(path_.c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose);
  link_map* map = nullptr;
  if (handle && (dlinfo(handle.get(), RTLD_DI_LINKMAP, &map) != 0 || map->l_ld != dynamic_)) {
    handle.reset();
  }
  return handle;
}

void Object::redirect(const std::vector<Redirection>& redirections) const {
  const Handle handle = open();  // waits, if another thread is still relocating the object
  if (!handle) return;
  const auto redirect_in = [&](int tag, int size_tag, bool has_addends) {
    const std::size_t step = has_addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
    const auto* entries = table<std::byte>(tag);
    for (std::size_t place = 0, end = dynamic_value(size_tag); place < end; place += step) {
      const auto& entry = *reinterpret_cast<const ElfW(Rel)*>(entries + place);
      const std::size_t index = entry.r_info >> (sizeof entry.r_info == 8 ? 32 : 8);
      if (index == 0 || symbol_at(index).st_shndx != SHN_UNDEF) continue;
      const std::string_view name = name_of(symbol_at(index));
      for (const auto& [symbol, function] : redirections) {
        if (name == symbol) overwrite(reinterpret_cast<void**>(at(entry.r_offset)), function);
      }
    }
  };
  redirect_in(DT_JMPREL, DT_PLTRELSZ, dynamic_value(DT_PLTREL) == DT_RELA);
  redirect_in(DT_RELA, DT_RELASZ, true);
  redirect_in(DT_REL, DT_RELSZ, false);
}

std::byte* Object::at(ElfW(Addr) offset) const {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): ELF gives addresses as numbers
  return reinterpret_cast<std::byte*>(info_.dlpi_addr + offset);
}

std::vector<Object::Bytes> Object::segments(ElfW(Word) type, ElfW(Word) flags) const {
  std::vector<Bytes> found;
  for (int i = 0; i < info_.dlpi_phnum; ++i) {
    const ElfW(Phdr)& header = info_.dlpi_phdr[i];
    if (header.p_type == type && (header.p_flags & flags) == flags) {
      found.push_back({at(header.p_vaddr), header.p_memsz});
    }
  }
  return found;
}

ElfW(Addr) Object::dynamic_value(int tag) const {
  for (const auto* entry = dynamic_; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

/// Some loaders turn these offsets into addresses, and some do not.
template <class T>
const T* Object::table(int tag) const {
  const ElfW(Addr) value = dynamic_value(tag);
  if (value == 0) return nullptr;
  return reinterpret_cast<const T*>(at(value < info_.dlpi_addr ? value : value - info_.dlpi_addr));
}

const ElfW(Sym) & Object::symbol_at(std::size_t index) const {
  return table<ElfW(Sym)>(DT_SYMTAB)[index];
}

std::string_view Object::name_of(const ElfW(Sym) & symbol) const {
  return table<char>(DT_STRTAB) + symbol.st_name;
}

void Object::overwrite(void** slot, void* function) const {
  if (!any_contains(writable_segments(), slot)) return;
  // The loader has made RELRO read-only, but for a last page that it fills in part.
  const auto size = static_cast<std::size_t>(getpagesize());
  std::byte* page = reinterpret_cast<std::byte*>(slot) - number_of(slot) % size;
  const bool is_protected = any_contains(segments(PT_GNU_RELRO), page + size - 1);
  if (is_protected && mprotect(page, size, PROT_READ | PROT_WRITE) != 0) return;
  __atomic_store_n(slot, function, __ATOMIC_RELEASE);
  if (is_protected) mprotect(page, size, PROT_READ);
}

}  // namespace blas
