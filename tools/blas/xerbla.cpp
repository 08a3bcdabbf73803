// The handlers of bad arguments. A program's own take their place; where these hide a library's,
// such as R's or NumPy's, they pass the report on.

#include "xerbla.hpp"

#include <array>
#include <cstdarg>
#include <cstdio>
#include <string_view>

#include "behind.hpp"
#include "exports.hpp"
#include "loader.hpp"

namespace {

void* handler_behind(const char* symbol) {
  return blas::loader_is_free() ? blas::find_behind(symbol) : nullptr;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): BLAS's names

extern "C" {
/// Tells a `cblas_xerbla` that a position is that of the column-major call which Netlib's CBLAS
/// makes of a row-major one. Netlib's testers do not load without it.
__attribute__((visibility("default"))) int RowMajorStrg = 0;

/// Netlib's CBLAS sets this while it calls Fortran, and programs that were built for it refer to
/// it.
__attribute__((visibility("default"))) int CBLAS_CallFromC = 0;
}

BLAS_EXPORT void xerbla_(const char* name, const int* position, std::size_t length) {
  if (void* behind = handler_behind("xerbla_")) {
    return reinterpret_cast<decltype(&xerbla_)>(behind)(name, position, length);
  }
  // C callers pass the length as an int, or end the name with a zero.
  const int most = std::clamp(static_cast<int>(length), 0, 32);
  int count = 0;
  while (count < most && name[count] != ' ' && name[count] != '\0') ++count;
  std::fprintf(stderr, "clgemm: argument %d of %.*s is not valid\n", *position, count, name);
}

BLAS_EXPORT void xerbla_array_(const char* name, const int* length, const int* position) {
  xerbla_(name, position, static_cast<std::size_t>(std::max(*length, 0)));
}

BLAS_EXPORT void cblas_xerbla(int position, const char* name, const char* format, ...) {
  std::array<char, 256> details{};
  std::va_list values;
  va_start(values, format);
  std::vsnprintf(details.data(), details.size(), format, values);
  va_end(values);
  if (void* behind = handler_behind("cblas_xerbla")) {
    return reinterpret_cast<decltype(&cblas_xerbla)>(behind)(position, name, "%s", details.data());
  }
  std::fprintf(stderr, "clgemm: argument %d of %s is not valid\n%s", position, name,
               details.data());
}

// NOLINTEND(readability-identifier-naming)

namespace blas {

void report_bad_argument(const Symbol& symbol, int position) {
  if (symbol.is_cblas) {
    RowMajorStrg = 0;
    return cblas_xerbla(position + 1, symbol.name, "");
  }
  const std::string_view name = symbol.routine;
  std::array<char, 16> padded{"      "};
  std::transform(name.begin(), name.end(), padded.begin(), capital);
  xerbla_(padded.data(), &position, std::string_view(padded.data()).size());
}

}  // namespace blas
