#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "outlined.hpp"

namespace clgemm::detail {

/// Adds a word to a digest.
inline std::uint64_t digest_of(std::uint64_t word, std::uint64_t digest) {
  digest = (digest ^ word) * 0x9E3779B97F4A7C15;
  digest = (digest ^ digest >> 32) * 0xD6E8FEB86659FD93;
  return digest ^ digest >> 32;
}

/// Adds a string, eight characters at a time. Its last word is never full, which marks its end.
CLGEMM_DETAIL_OUTLINED inline std::uint64_t digest_of(const char* text, std::uint64_t digest = 1) {
  std::uint64_t word = 0;
  for (; *text != '\0'; ++text) {
    word = word << 8 | static_cast<unsigned char>(*text);
    if (word >> 56 == 0) continue;
    digest = digest_of(word, digest);
    word = 0;
  }
  return digest_of(word, digest);
}

/// A fragment of OpenCL C. A `Recipe` puts the fragments that it needs before it.
struct Source {
  using Needs = std::array<const Source*, 6>;

  struct Text {
    const char* file;
    int line;  // on which the code starts
    const char* code;
    // For an enum: each of these names becomes a constant with that prefix.
    const char* prefix = "";
    const char* enumerators = "";
  };

  constexpr Source(Needs needed, Text own) : needs(needed), text(own) {}

  Needs needs;  // those left over are null
  Text text;

  /// Of its text and all that it needs. Computing it at compile time would slow users' builds.
  std::uint64_t digest() const {  // NOLINT(misc-no-recursion)
    const std::uint64_t known = digest_.load(std::memory_order_relaxed);
    return known != 0 ? known : compute_digest();
  }

 private:
  CLGEMM_DETAIL_RARE std::uint64_t compute_digest() const {  // NOLINT(misc-no-recursion)
    std::uint64_t found = digest_of(text.enumerators, digest_of(text.prefix, digest_of(text.code)));
    for (const Source* need : needs) {
      if (need != nullptr) found = digest_of(need->digest(), found);
    }
    digest_.store(found, std::memory_order_relaxed);
    return found;
  }

  mutable std::atomic<std::uint64_t> digest_{0};
};

/// The kernels' declaration of a struct or an enum that the host shares with them.
template <class Shared>
inline constexpr auto source_of = nullptr;

template <class List>
inline constexpr Source::Needs sources_of{};
template <class... Shared>
inline constexpr Source::Needs sources_of<void(Shared...)>{&source_of<Shared>...};

}  // namespace clgemm::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations

/// Declares a struct for both the host and the kernels, in `clgemm::detail`. `uses` lists, in
/// parentheses, the shared types among its fields. The others are cl_int, cl_uint, cl_long and
/// cl_ulong. Leave no padding: Rusticl keeps such a struct out of registers.
#define CLGEMM_DETAIL_SHARED_STRUCT(Name, uses, ...) \
  struct Name __VA_ARGS__;                           \
  template <>                                        \
  inline constexpr Source source_of<Name> = Source(  \
      sources_of<void uses>, {"struct " #Name, 1, "typedef struct " #__VA_ARGS__ " " #Name ";\n"})

/// The same for an enum. Kernels get a macro such as PREFIX_NAME for each name, as `#if` cannot see
/// an enumerator. The order means nothing: compare only for equality.
#define CLGEMM_DETAIL_SHARED_ENUM(Name, Integer, prefix, ...) \
  enum class Name : Integer { __VA_ARGS__ };                  \
  template <>                                                 \
  inline constexpr Source source_of<Name> =                   \
      Source({}, {"enum " #Name, 1, "typedef " #Integer " " #Name ";\n", prefix, #__VA_ARGS__})

// NOLINTEND(bugprone-macro-parentheses)
