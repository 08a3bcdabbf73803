#include <filesystem>
#include <tuple>

#include "blas_call.hpp"
#include "opencl_contender.hpp"
#include "shared_library.hpp"

namespace cli {
namespace {

using clgemm::detail::info;

/// A scalar as CLBlast's C interface takes it, by value.
template <class T>
auto passed(T scalar) {
  if constexpr (std::is_same_v<T, std::complex<float>>) {
    return cl_float2{{scalar.real(), scalar.imag()}};
  } else if constexpr (std::is_same_v<T, std::complex<double>>) {
    return cl_double2{{scalar.real(), scalar.imag()}};
  } else if constexpr (std::is_same_v<T, clgemm::half>) {
    return scalar.bits();
  } else {
    return scalar;
  }
}

template <class T>
auto real_part(T scalar) {
  if constexpr (is_complex<T>) {
    return scalar.real();
  } else {
    return scalar;
  }
}

/// Every buffer is followed by an offset.
auto with_offset(cl_mem buffer) { return std::tuple(buffer, std::size_t{0}); }

template <class Other>
auto with_offset(Other argument) {
  return std::tuple(argument);
}

/// One call.
template <class T>
struct ClblastCall {
  using Size = std::size_t;
  using Stride = std::size_t;
  static constexpr BlasCodes codes = cblas_codes;

  auto alpha() const { return passed(alpha_value); }
  auto beta() const { return passed(narrowed<T>(0)); }

  auto real_alpha() const { return passed(real_part(alpha_value)); }
  auto real_beta() const { return passed(real_part(narrowed<T>(0))); }

  template <class... Arguments>
  void on_vectors(Arguments... arguments) const {
    const auto enqueue = [&](auto... all) {
      return call(function, all..., queue, static_cast<cl_event*>(nullptr));
    };
    const int status = std::apply(enqueue, std::tuple_cat(with_offset(arguments)...));
    if (status != 0) throw std::runtime_error("it returned " + std::to_string(status));
  }

  template <class... Arguments>
  void on_matrix(Arguments... arguments) const {
    on_vectors(cblas_col_major, arguments...);
  }

  template <class... Arguments>
  void reduce(Size n, Arguments... arguments) const {
    on_vectors(n, operands.back(), arguments...);
  }

  void convolve(const ConvolutionShape& s) const {
    const auto size = [](Index value) { return static_cast<Size>(value); };
    const int cross_correlation = 151;
    const Size dilation = 1;
    const auto [images, filters, output] = operands;
    on_vectors(cross_correlation, size(s.channels), size(s.height), size(s.width), size(s.size),
               size(s.size), size(s.padding), size(s.padding), size(s.stride), size(s.stride),
               dilation, dilation, size(s.filters), size(s.count), images, filters, output);
  }

  void run(const Problem& p) const {
    if (p.routine == Routine::convolution) return convolve(p.convolution);
    if (p.is_batch()) return call_strided_batch(p, *this);
    call_blas(p, *this);
  }

  void* function;
  cl_command_queue* queue;
  std::array<cl_mem, 3> operands;
  T alpha_value;
};

class Clblast : public OpenClContender {
 public:
  Clblast(const cl::CommandQueue& queue, const Workload& workload, SharedLibrary library)
      : OpenClContender(queue, workload), library_(std::move(library)) {}

  std::string details() const override {
    Dl_info place{};
    dladdr(library_.symbol("CLBlastSgemm"), &place);
    return std::filesystem::canonical(place.dli_fname).filename().string() + ", as shipped";
  }

  bool offers(const Problem& problem) const override {
    return problem.routine == Routine::convolution ? !problem.convolution.channels_last
                                                   : problem.facts().is_in_blas();
  }

  void fetch_result(const Problem& problem) override {
    OpenClContender::fetch_result(problem);
    if (problem.routine == Routine::iamax) widen_place(0);
  }

 private:
  /// Its matrix-vector products multiply y by a beta of 0, which would keep a NaN.
  void fill_with_nan(std::size_t bytes_of_c) override {
    fill_c(multiplies_c_ ? 0 : nan_byte, bytes_of_c);
  }

  Call bind(const Problem& problem) override {
    multiplies_c_ = problem.facts().family == Family::level2;
    const Format& format = workload_.precision.input;
    if (format.is_narrow()) return bind_in<clgemm::half>(problem, 'h');
    if (format.is_double()) {
      return problem.complex ? bind_in<std::complex<double>>(problem, 'z')
                             : bind_in<double>(problem, 'd');
    }
    return problem.complex ? bind_in<std::complex<float>>(problem, 'c')
                           : bind_in<float>(problem, 's');
  }

  template <class T>
  Call bind_in(const Problem& problem, char letter) {
    if (std::is_same_v<T, clgemm::half> && problem.facts().output == Output::one_number) {
      throw Unavailable("it sums in half, not in float");
    }
    std::string name = problem.blas_name(letter);
    if (problem.routine == Routine::convolution) name = letter + std::string("convgemm");
    if (problem.is_batch()) name += "StridedBatched";
    const std::size_t capital = problem.routine == Routine::iamax ? 1 : 0;
    name[capital] = clgemm::detail::in_capitals(name)[capital];
    void* function = library_.symbol("CLBlast" + name);
    const std::array<cl_mem, 3> operands = {buffers_[slot_a](), buffers_[slot_b](),
                                            buffers_[slot_c]()};
    return [this, function, operands, problem](AnyScalar alpha) {
      ClblastCall<T>{function, &queue_(), operands, narrowed<T>(alpha)}.run(problem);
    };
  }

  SharedLibrary library_;
  bool multiplies_c_ = false;
};

}  // namespace

std::unique_ptr<Contender> make_clblast(const cl::CommandQueue& queue, const Workload& workload) {
  const auto extensions =
      info<std::string>(info<cl_device_id>(queue(), CL_QUEUE_DEVICE), CL_DEVICE_EXTENSIONS);
  const bool has_half = workload.precision.output.storage == clgemm::detail::Storage::binary16 &&
                        extensions.find("cl_khr_fp16") != std::string::npos;
  if (workload.precision.input.is_narrow() && !has_half) {
    throw Unavailable(std::string("it has no ") + workload.precision.name() + " on this device");
  }
  return std::make_unique<Clblast>(queue, workload,
                                   SharedLibrary{"libclblast.so.1", "libclblast.so"});
}

}  // namespace cli
