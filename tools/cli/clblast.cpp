#include <algorithm>
#include <filesystem>
#include <tuple>

#include "peer.hpp"

namespace cli {
namespace {

/// A scalar as CLBlast's C interface takes it, by value.
template <class T>
auto by_value(T scalar) {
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

/// Every buffer is followed by an offset, in elements.
using Place = std::tuple<cl_mem, std::size_t>;

auto with_offset(Place place) { return place; }

template <class Other>
auto with_offset(Other argument) {
  return std::tuple(argument);
}

template <class T>
struct ClblastBinder {
  using Size = std::size_t;
  using Stride = std::size_t;
  using Real = std::conditional_t<is_complex<T>, clgemm::Real<T>, T>;
  static constexpr BlasCodes codes = cblas_codes;

  template <class Scalar = T>
  auto scalars() const {
    return std::array{by_value(narrowed<Scalar>(alpha)), by_value(narrowed<Scalar>(0))};
  }
  auto real_scalars() const { return scalars<Real>(); }

  template <class... Arguments>
  Call on_vectors(Arguments... arguments) const {
    const auto enqueue = [f = function, q = queue](auto... all) {
      const int status = call(f, all..., q, static_cast<cl_event*>(nullptr));
      if (status != 0) throw std::runtime_error("it returned " + std::to_string(status));
    };
    return [enqueue, all = std::tuple_cat(with_offset(arguments)...)] { std::apply(enqueue, all); };
  }

  template <class... Arguments>
  Call on_matrix(Arguments... arguments) const {
    return on_vectors(cblas_col_major, arguments...);
  }

  template <class... Arguments>
  Call reduce(Size n, Arguments... arguments) const {
    return on_vectors(n, operands.back(), arguments...);
  }

  Call convolve(const ConvolutionShape& s) const {
    const auto size = [](Index value) { return static_cast<Size>(value); };
    const int cross_correlation = 151;
    const Size dilation = 1;
    const auto [images, filters, output] = operands;
    return on_vectors(cross_correlation, size(s.channels), size(s.height), size(s.width),
                      size(s.size), size(s.size), size(s.padding), size(s.padding), size(s.stride),
                      size(s.stride), dilation, dilation, size(s.filters), size(s.count), images,
                      filters, output);
  }

  void* function;
  cl_command_queue* queue;
  std::array<Place, 3> operands;
  AnyScalar alpha;
};

class Clblast : public OpenClBackend {
 public:
  Clblast(const cl::CommandQueue& queue, const Workload& workload, SharedLibrary library)
      : OpenClBackend(queue, workload), library_(std::move(library)) {}

  std::string details() const override {
    Dl_info place{};
    dladdr(library_.symbol("CLBlastSgemm"), &place);
    return std::filesystem::canonical(place.dli_fname).filename().string() + ", as shipped";
  }

  bool offers(const Problem& problem) const override {
    const ConvolutionShape& s = problem.convolution;
    return problem.is("convolution") ? !s.channels_last && s.groups == 1 && s.extra_padding == 0
                                     : Backend::offers(problem);
  }

  void fetch_result(const Problem& problem) override {
    OpenClBackend::fetch_result(problem);
    if (problem.routine->output == Output::index) widen_index(0);
  }

 private:
  /// Its matrix-vector products multiply y by a beta of 0, which would keep a NaN.
  void fill_with_nan(const Problem& p) override {
    const bool is_matvec =
        p.b().structure == Structure::vector && p.c().structure == Structure::vector;
    fill_c(is_matvec ? 0 : nan_byte, p);
  }

  Call bind(const Problem& p, AnyScalar alpha, Index copy_offset) override {
    const Format& format = workload_.precision.input;
    if (format.is_16_bit() && p.routine->is_reduction())
      throw Unavailable("it sums in half, not in float");
    std::string name = blas_name(p, format);
    if (p.is("convolution")) name = name.substr(0, 1) + "convgemm";
    if (p.is_batch()) name += "StridedBatched";
    const std::size_t capital = p.routine->output == Output::index ? 1 : 0;
    name[capital] = in_capitals(name)[capital];
    void* function = library_.symbol("CLBlast" + name);
    const std::array operands = {Place(buffers_[slot_a](), copy_offset / format.bytes()),
                                 Place(buffers_[slot_b](), 0), Place(buffers_[slot_c](), 0)};
    const auto bind_in = [&](auto zero) {
      const ClblastBinder<decltype(zero)> binder = {function, &queue_(), operands, alpha};
      if (p.is("convolution")) return binder.convolve(p.convolution);
      return p.is_batch() ? bind_strided_batch(p, binder) : bind_blas(p, binder);
    };
    return visit_among<float, double, std::complex<float>, std::complex<double>, clgemm::half>(
        format, bind_in);
  }

  SharedLibrary library_;
};

}  // namespace

std::unique_ptr<Backend> make_clblast(const cl::CommandQueue& queue, const Workload& workload) {
  const cl::Device device = queue.getInfo<CL_QUEUE_DEVICE>();
  const auto extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  const bool has_half = std::string_view(workload.precision.name()) == "half" &&
                        extensions.find("cl_khr_fp16") != std::string::npos;
  if (workload.precision.input.is_narrow() && !has_half) {
    throw Unavailable(std::string("it has no ") + workload.precision.name() + " on this device");
  }
  const std::size_t largest =
      std::max({workload.a.bytes(), workload.b.bytes(), workload.c.bytes()});
  if (largest > device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>())
    throw Unavailable("its operands exceed the device's largest buffer");
  return std::make_unique<Clblast>(queue, workload,
                                   SharedLibrary{"libclblast.so.1", "libclblast.so"});
}

}  // namespace cli
