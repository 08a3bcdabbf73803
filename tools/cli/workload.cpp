#include "workload.hpp"

#include <algorithm>
#include <clgemm/core/text.hpp>
#include <cmath>
#include <cstdint>
#include <stdexcept>

namespace cli {
namespace {

using clgemm::detail::text;
using Column = std::vector<std::complex<double>>;

/// Number `index` of a fixed random sequence in [-1, 1).
double random_at(std::uint64_t index) {
  for (int round = 0; round < 3; ++round) index = (index ^ index >> 29) * 0x9E3779B97F4A7C15;
  return static_cast<double>(static_cast<std::int64_t>(index)) * 0x1p-63;
}

void fill_randomly(const HostMemory& memory, const Format& format, std::uint64_t start) {
  visit_element(format, [&](auto zero) {
    using T = decltype(zero);
    T* elements = static_cast<T*>(memory.data());
    for (std::size_t i = 0; i < memory.bytes() / sizeof(T); ++i) {
      if constexpr (clgemm::detail::format_of<T>().parts == 2) {
        elements[i] =
            T(std::complex<double>(random_at(start + 2 * i), random_at(start + 2 * i + 1)));
      } else if constexpr (std::is_integral_v<T>) {
        elements[i] = static_cast<T>(std::floor(128 * random_at(start + i)));
      } else {
        elements[i] = T(static_cast<clgemm::Scalar<T>>(random_at(start + i)));
      }
    }
  });
}

std::size_t largest_bytes(const std::vector<Shape>& shapes, Index Shape::*rows, Index Shape::*cols,
                          const Format& format, Index limit) {
  Index elements = 0;
  for (const Shape& shape : shapes) {
    elements = std::max(elements, shape.*rows * shape.*cols);
    if (elements > limit / format.bytes()) {
      throw std::runtime_error(
          text({shape.name(), " needs a buffer of ", elements,
                " elements, but the device's largest holds ", limit / format.bytes()}));
    }
  }
  return static_cast<std::size_t>(elements * format.bytes());
}

/// op(M) x in double, where op(M) is rows x x.size().
Column times(const HostMemory& matrix, const Format& format, bool transposed, Index rows,
             const Column& x) {
  Column y(static_cast<std::size_t>(rows));
  visit_element(format, [&](auto zero) {
    using T = decltype(zero);
    const T* next = static_cast<const T*>(matrix.data());
    const auto product = [](T element, std::complex<double> factor) {
      if constexpr (clgemm::detail::format_of<T>().parts == 2) {
        return std::complex<double>(element) * factor;
      } else {
        return static_cast<double>(element) * factor;
      }
    };
    if (transposed) {
      for (auto& total : y) {
        std::complex<double> sum = 0;
        for (const auto factor : x) sum += product(*next++, factor);
        total = sum;
      }
    } else {
      for (const auto factor : x) {
        for (auto& total : y) total += product(*next++, factor);
      }
    }
  });
  return y;
}

double epsilon(const Format& format) {
  if (format.storage == clgemm::detail::Storage::binary16) return 0x1p-10;
  if (format.storage == clgemm::detail::Storage::brain16) return 0x1p-7;
  return format.is_double() ? 0x1p-52 : 0x1p-23;
}

}  // namespace

HostMemory::HostMemory(std::size_t bytes)
    : bytes_(bytes), data_(std::aligned_alloc(4096, (bytes + 4095) / 4096 * 4096), std::free) {
  if (!data_) throw std::runtime_error(text({"cannot allocate ", bytes, " bytes on the host"}));
}

Workload::Workload(const Arithmetic& arithmetic, const std::vector<Shape>& shapes,
                   Index max_buffer_bytes)
    : precision(arithmetic),
      a(largest_bytes(shapes, &Shape::m, &Shape::k, precision.input, max_buffer_bytes)),
      b(largest_bytes(shapes, &Shape::k, &Shape::n, precision.input, max_buffer_bytes)),
      c(largest_bytes(shapes, &Shape::m, &Shape::n, precision.output, max_buffer_bytes)) {
  fill_randomly(a, precision.input, std::uint64_t{1} << 60);
  fill_randomly(b, precision.input, std::uint64_t{2} << 60);
}

ResultCheck::ResultCheck(const Workload& workload, const Shape& shape)
    : workload_(workload), shape_(shape), x_(static_cast<std::size_t>(shape.n)) {
  for (std::size_t i = 0; i < x_.size(); ++i) x_[i] = random_at(i + 1) < 0 ? -1 : 1;
  const Column bx = times(workload.b, workload.precision.input, shape.trans_b, shape.k, x_);
  expected_ = times(workload.a, workload.precision.input, shape.trans_a, shape.m, bx);
}

bool ResultCheck::passes() const {
  const Format& format = workload_.precision.output;
  const Column found = times(workload_.c, format, false, shape_.m, x_);
  if (format.is_integer()) return found == expected_;
  // An element of C x is about as large as the root of its count of terms. Sums drift by the root
  // of their length, and the result is rounded once.
  const auto n = static_cast<double>(shape_.n);
  const auto k = static_cast<double>(shape_.k);
  const double drift = epsilon(format.sum()) * std::sqrt(k) + 0x1p-52 * std::sqrt(n);
  const bool rounds_inputs = workload_.precision.products == clgemm::detail::Products::tf32;
  const double rounding = rounds_inputs ? 0x1p-10 : epsilon(format);
  const double tolerance = 2 * format.parts * std::sqrt(n * k) * (rounding + drift);
  return std::equal(found.begin(), found.end(), expected_.begin(),
                    [&](auto x, auto y) { return std::abs(x - y) <= tolerance; });
}

}  // namespace cli
