#include <algorithm>
#include <array>
#include <clgemm/runtime/device.hpp>
#include <cstdint>

#include "blas_call.hpp"
#include "contender.hpp"
#include "shared_library.hpp"

namespace cli {
namespace {

using clgemm::detail::Products;
using clgemm::detail::text;

using Address = std::uint64_t;

void check(int status, const char* function) {
  if (status != 0) throw Unavailable(text({function, " returned ", status}));
}

/// Its cudaDataType, for each Storage.
int data_type(const Format& format) {
  return std::array{0, 1, 2, 14, 3, 10}.at(static_cast<std::size_t>(format.storage));
}

/// Whether only cublasGemmEx takes this precision.
bool is_extended(const Arithmetic& precision) {
  return precision.input.is_narrow() || precision.products == Products::tf32;
}

bool is_gemm_or_gemv(const Problem& problem) {
  return problem.facts().is_gemm_to_peers() || problem.routine == Routine::gemv;
}

std::string function_name(const Problem& problem, char letter) {
  const std::string start = "cublas" + clgemm::detail::in_capitals(std::string(1, letter));
  if (problem.is_batch()) return start + "gemmStridedBatched";
  if (problem.routine == Routine::gemmt) return start + "syrkx";
  if (problem.routine == Routine::omatcopy) return start + "geam";
  if (problem.routine == Routine::dgmm) return start + "dgmm";
  const std::string name = problem.blas_name(letter);
  return text({"cublas", clgemm::detail::in_capitals(name.substr(0, 1)), name.substr(1), "_v2"});
}

/// One call. Scalars go by address, so the same two parts serve as a real and as a complex one.
template <class Real>
struct CublasCall {
  using Size = int;
  using Stride = long long;
  static constexpr BlasCodes codes = {0, 1, 2, 0, 1, 0, 1, 0};

  const Real* alpha() const { return alpha_parts.data(); }
  const Real* beta() const { return beta_parts.data(); }
  const Real* real_alpha() const { return alpha(); }
  const Real* real_beta() const { return beta(); }

  template <class... Arguments>
  void on_vectors(Arguments... arguments) const {
    check(call(function, handle, arguments...), "cuBLAS");
  }

  template <class... Arguments>
  void on_matrix(Arguments... arguments) const {
    on_vectors(arguments...);
  }

  template <class... Arguments>
  void reduce(Arguments... arguments) const {
    on_vectors(arguments..., operands.back());
  }

  /// Three routines and the batches depart from BLAS's arguments.
  void plain(const Problem& p) const {
    const auto [m, n, k] =
        std::array{static_cast<int>(p.m), static_cast<int>(p.n), static_cast<int>(p.k)};
    const int trans = codes.trans(p.trans_a);
    const auto [a, b, c] = operands;
    if (p.routine == Routine::trmm) {  // in place, as its input and output are one
      on_matrix(codes.side(p), codes.uplo(p), trans, codes.non_unit, m, n, alpha(), a, k, c, m, c,
                m);
    } else if (p.routine == Routine::gemmt) {  // syrkx
      const int ld = p.trans_a ? k : n;
      on_matrix(codes.uplo(p), trans, n, k, alpha(), a, ld, b, ld, beta(), c, n);
    } else if (p.routine == Routine::omatcopy) {  // geam, which reads no second matrix if beta is 0
      on_matrix(trans, codes.not_transposed, m, n, alpha(), a, p.trans_a ? n : m, beta(), c, m, c,
                m);
    } else if (p.is_batch()) {
      call_strided_batch(p, *this);
    } else {
      call_blas(p, *this);
    }
  }

  void extended_gemm(const Shape& s, const Arithmetic& precision) const {
    const auto size = [](Index value) { return static_cast<int>(value); };
    // CUBLAS_COMPUTE_32I, CUBLAS_COMPUTE_32F_FAST_TF32 or CUBLAS_COMPUTE_32F.
    const int in_float = precision.products == Products::tf32 ? 77 : 68;
    const int compute = precision.input.is_integer() ? 72 : in_float;
    const int default_algorithm = -1;
    const int input = data_type(precision.input);
    const int output = data_type(precision.output);
    const auto with = [&](auto... rest) {
      on_matrix(codes.trans(s.trans_a), codes.trans(s.trans_b), size(s.m), size(s.n), size(s.k),
                alpha(), rest..., compute, default_algorithm);
    };
    const auto [a, b, c] = operands;
    if (s.is_batch()) {
      with(a, input, size(s.lda()), Stride{s.m * s.k}, b, input, size(s.ldb()), Stride{s.k * s.n},
           beta(), c, output, size(s.m), Stride{s.m * s.n}, size(s.batch));
    } else {
      with(a, input, size(s.lda()), b, input, size(s.ldb()), beta(), c, output, size(s.m));
    }
  }

  void* function;
  void* handle;
  std::array<Address, 3> operands;
  std::array<Real, 2> alpha_parts;
  std::array<Real, 2> beta_parts = {0, 0};
};

/// cuBLAS in its default math mode, in which float stays float. That is also the peer of
/// SplitFloat. Its memory is freed when the process ends.
class CuBlas : public Contender {
 public:
  CuBlas(const std::string& device_name, const Workload& workload) : Contender(workload) {
    void* context = nullptr;
    driver("cuInit", 0U);
    driver("cuDevicePrimaryCtxRetain", &context, device_named(device_name));
    driver("cuCtxSetCurrent", context);
    blas("cublasCreate_v2", &handle_);
    operands_ = {allocate(workload.a), allocate(workload.b), allocate(workload.c)};
  }

  std::string details() const override {
    int version = 0;
    blas("cublasGetVersion_v2", handle_, &version);
    return text({"version ", version / 10000, ".", version / 100 % 100, ".", version % 100});
  }

  void wait() override { driver("cuCtxSynchronize"); }

  void fetch_result(const Problem& problem) override {
    driver("cuMemcpyDtoH_v2", workload_.c.data(), operands_[slot_c],
           workload_.result_bytes(problem));
    if (problem.routine == Routine::iamax) widen_place(1);
  }

 private:
  Call bind(const Problem& problem) override {
    // In CUBLAS_POINTER_MODE_DEVICE a reduction does not wait for its result.
    blas("cublasSetPointerMode_v2", handle_, problem.facts().output == Output::one_number ? 1 : 0);
    // With CUBLAS_ATOMICS_ALLOWED it has a faster symv, whose results do not repeat bit for bit.
    blas("cublasSetAtomicsMode", handle_, problem.facts().is_product() ? 0 : 1);
    const Format& format = workload_.precision.input;
    if (!is_extended(workload_.precision)) {
      return format.is_double() ? bind_plain<double>(problem) : bind_plain<float>(problem);
    }
    if (!is_gemm_or_gemv(problem)) {
      throw Unavailable(text({"it is not run in ", workload_.precision.name()}));
    }
    const Shape shape = problem.facts().is_gemm_to_peers()
                            ? static_cast<const Shape&>(problem)
                            : Shape{problem.m, 1, problem.n, problem.trans_a, false};
    return format.is_integer() ? bind_extended<std::int32_t>(shape) : bind_extended<float>(shape);
  }

  template <class Real>
  Call bind_plain(const Problem& problem) const {
    if (problem.routine == Routine::gemmt && problem.trans_a == problem.trans_b) {
      throw Unavailable("its syrkx does only NT and TN");
    }
    void* function = blas_.symbol(function_name(problem, blas_letter(workload_.precision.input)));
    return [this, function, problem](AnyScalar alpha) {
      const std::array parts = {narrowed<Real>(alpha.real()), narrowed<Real>(alpha.imag())};
      CublasCall<Real>{function, handle_, operands_, parts}.plain(problem);
    };
  }

  template <class Real>
  Call bind_extended(const Shape& shape) const {
    const char* name = shape.is_batch() ? "cublasGemmStridedBatchedEx" : "cublasGemmEx";
    const CublasCall<Real> gemm{blas_.symbol(name), handle_, operands_, {1, 0}};
    return
        [this, gemm, shape](AnyScalar /*one*/) { gemm.extended_gemm(shape, workload_.precision); };
  }

  void upload(Slot slot, const HostMemory& memory, std::size_t bytes) override {
    driver("cuMemcpyHtoD_v2", operands_[slot], memory.data(), bytes);
  }

  void fill_with_nan(std::size_t bytes_of_c) override {
    driver("cuMemsetD8_v2", operands_[slot_c], nan_byte, bytes_of_c);
  }

  template <class... Arguments>
  void blas(const char* function, Arguments... arguments) const {
    check(call(blas_.symbol(function), arguments...), function);
  }

  template <class... Arguments>
  void driver(const char* function, Arguments... arguments) const {
    check(call(driver_.symbol(function), arguments...), function);
  }

  int device_named(const std::string& wanted) const {
    int count = 0;
    driver("cuDeviceGetCount", &count);
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      int device = 0;
      std::array<char, 256> name{};
      driver("cuDeviceGet", &device, ordinal);
      driver("cuDeviceGetName", name.data(), static_cast<int>(name.size()), device);
      if (wanted == name.data()) return device;
    }
    throw Unavailable("CUDA has no device named " + wanted);
  }

  Address allocate(const HostMemory& like) const {
    Address address = 0;
    driver("cuMemAlloc_v2", &address, like.bytes());
    return address;
  }

  SharedLibrary driver_{"libcuda.so.1"};
  SharedLibrary blas_{"libcublas.so", "libcublas.so.13", "libcublas.so.12", "libcublas.so.11",
                      "/usr/local/cuda/lib64/libcublas.so"};
  void* handle_ = nullptr;
  std::array<Address, 3> operands_{};
};

}  // namespace

std::unique_ptr<Contender> make_cublas(const cl::CommandQueue& queue, const Workload& workload) {
  const cl::Device device = queue.getInfo<CL_QUEUE_DEVICE>();
  if (clgemm::detail::facts_of(device()).nvidia_capability == 0) {
    throw Unavailable("the device is not NVIDIA's");
  }
  const std::vector<Problem>& all = workload.problems;
  if (is_extended(workload.precision) && std::none_of(all.begin(), all.end(), is_gemm_or_gemv)) {
    throw Unavailable(text({"only its gemm and gemv are run in ", workload.precision.name()}));
  }
  return std::make_unique<CuBlas>(clgemm::detail::info<std::string>(device(), CL_DEVICE_NAME),
                                  workload);
}

}  // namespace cli
