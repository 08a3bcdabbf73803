#include <algorithm>
#include <array>
#include <clgemm/runtime/device.hpp>
#include <cstdint>
#include <map>

#include "cuda_backend.hpp"

namespace cli {
namespace {

/// Its cudaDataType, for the formats of cublasGemmEx.
int data_type(const Format& format) {
  const std::map<std::string, int> codes = {
      {"float", 0}, {"half", 2}, {"int8", 3}, {"int32", 10}, {"bfloat16", 14}};
  return codes.at(format.name());
}

/// Whether only cublasGemmEx takes this precision.
bool is_extended(const Arithmetic& precision) {
  return precision.input.is_narrow() || is_tf32(precision);
}

bool is_gemm_or_gemv(const Problem& p) { return p.runs_in_blas_as("gemm") || p.is("gemv"); }

std::string function_name(const Problem& p, const Format& format) {
  const std::string name = blas_name(p, format);
  const std::string start = "cublas" + in_capitals(name.substr(0, 1));
  if (p.is_batch()) return start + "gemmStridedBatched";
  if (p.is("gemmt")) return start + "syrkx";
  if (p.is("omatcopy")) return start + "geam";
  if (p.is("dgmm")) return start + "dgmm";
  return start + name.substr(1) + "_v2";
}

/// Scalars go by address, so the same two parts serve as a real and as a complex one.
template <class Real>
struct CublasBinder {
  using Size = int;
  using Stride = long long;
  using Scalar = ByAddress<std::array<Real, 2>>;
  static constexpr BlasCodes codes = {0, 1, 2, 0, 1, 0, 1, 0};

  std::array<Scalar, 2> scalars() const { return {alpha, beta}; }
  std::array<Scalar, 2> real_scalars() const { return scalars(); }

  template <class... Arguments>
  Call on_vectors(Arguments... arguments) const {
    return [f = function, h = handle, arguments...] {
      check_status(call(f, h, arguments...), "cuBLAS");
    };
  }

  template <class... Arguments>
  Call on_matrix(Arguments... arguments) const {
    return on_vectors(arguments...);
  }

  template <class... Arguments>
  Call reduce(Arguments... arguments) const {
    return on_vectors(arguments..., operands.back());
  }

  /// Three routines and the batches depart from BLAS's arguments.
  Call plain(const Problem& p) const {
    const auto size = [](Index value) { return static_cast<int>(value); };
    const auto [m, n, k, lda] = std::array{size(p.m), size(p.n), size(p.k), size(p.a().ld())};
    const int trans = codes.trans(p.trans_a);
    const auto [a, b, c] = operands;
    if (p.is("trmm")) {  // in place, as its input and output are one
      return on_matrix(codes.side(p), codes.uplo(p), trans, codes.non_unit, m, n, alpha, a, lda, c,
                       m, c, m);
    }
    if (p.is("gemmt")) {
      if (p.trans_a == p.trans_b) throw Unavailable("its syrkx does only NT and TN");
      return on_matrix(codes.uplo(p), trans, n, k, alpha, a, lda, b, lda, beta, c, n);
    }
    if (p.is("omatcopy"))  // geam, which reads no second matrix if beta is 0
      return on_matrix(trans, codes.not_transposed, m, n, alpha, a, lda, beta, c, m, c, m);
    return p.is_batch() ? bind_strided_batch(p, *this) : bind_blas(p, *this);
  }

  Call extended_gemm(const Shape& s, const Arithmetic& precision) const {
    const auto size = [](Index value) { return static_cast<int>(value); };
    // CUBLAS_COMPUTE_32I, CUBLAS_COMPUTE_32F_FAST_TF32 or CUBLAS_COMPUTE_32F.
    const int in_float = is_tf32(precision) ? 77 : 68;
    const int compute = precision.input.is_integer() ? 72 : in_float;
    const int default_algorithm = -1;
    const int input = data_type(precision.input);
    const int output = data_type(precision.output);
    const auto with = [&](auto... rest) {
      return on_matrix(codes.trans(s.trans_a), codes.trans(s.trans_b), size(s.m), size(s.n),
                       size(s.k), alpha, rest..., compute, default_algorithm);
    };
    const auto [a, b, c] = operands;
    if (!s.is_batch())
      return with(a, input, size(s.lda()), b, input, size(s.ldb()), beta, c, output, size(s.m));
    return with(a, input, size(s.lda()), Stride{s.m * s.k}, b, input, size(s.ldb()),
                Stride{s.k * s.n}, beta, c, output, size(s.m), Stride{s.m * s.n}, size(s.batch));
  }

  void* function;
  void* handle;
  std::array<Address, 3> operands;
  Scalar alpha;
  Scalar beta{};
};

/// cuBLAS in its default math mode, in which float stays float. That is also the peer of
/// SplitFloat.
class CuBlas : public CudaBackend {
 public:
  using CudaBackend::CudaBackend;

  std::string details() const override { return blas_version(); }

  void fetch_result(const Problem& problem) override {
    CudaBackend::fetch_result(problem);
    if (problem.routine->output == Output::index) widen_index(1);
  }

 private:
  Call bind(const Problem& p, AnyScalar alpha, Index copy_offset) override {
    // In CUBLAS_POINTER_MODE_DEVICE a reduction does not wait for its result.
    blas("cublasSetPointerMode_v2", blas_handle_, p.routine->is_reduction() ? 1 : 0);
    // With CUBLAS_ATOMICS_ALLOWED it has a faster symv, whose results do not repeat bit for bit.
    blas("cublasSetAtomicsMode", blas_handle_, p.routine->is_rated_in_flop() ? 0 : 1);
    const Arithmetic& precision = workload_.precision;
    if (!is_extended(precision)) {
      const std::string name = function_name(p, precision.input);
      return precision.input.is_double() ? binder<double>(name, alpha, copy_offset).plain(p)
                                         : binder<float>(name, alpha, copy_offset).plain(p);
    }
    if (!is_gemm_or_gemv(p)) throw Unavailable(text({"it is not run in ", precision.name()}));
    const Shape shape =
        p.is("gemv") ? Shape{p.m, 1, p.n, p.trans_a, false} : static_cast<const Shape&>(p);
    const char* name = shape.is_batch() ? "cublasGemmStridedBatchedEx" : "cublasGemmEx";
    return precision.input.is_integer()
               ? binder<std::int32_t>(name, alpha, copy_offset).extended_gemm(shape, precision)
               : binder<float>(name, alpha, copy_offset).extended_gemm(shape, precision);
  }

  template <class Real>
  CublasBinder<Real> binder(const std::string& function, AnyScalar alpha, Index copy_offset) const {
    const std::array parts = {narrowed<Real>(alpha.real()), narrowed<Real>(alpha.imag())};
    std::array<Address, 3> starts = operands_;
    starts[slot_a] += static_cast<Address>(copy_offset);
    return {blas_.symbol(function), blas_handle_, starts, {parts}};
  }
};

}  // namespace

std::unique_ptr<Backend> make_cublas(const cl::CommandQueue& queue, const Workload& workload) {
  const cl::Device device = queue.getInfo<CL_QUEUE_DEVICE>();
  if (clgemm::detail::info_of(device()).nvidia_capability == 0) {
    throw Unavailable("the device is not NVIDIA's");
  }
  const std::vector<Problem>& all = workload.problems;
  if (is_extended(workload.precision) && std::none_of(all.begin(), all.end(), is_gemm_or_gemv)) {
    throw Unavailable(text({"only its gemm and gemv are run in ", workload.precision.name()}));
  }
  const auto name = clgemm::detail::info<std::string>(device(), CL_DEVICE_NAME);
  if (all.front().routine->is_factorisation()) return make_cusolver(name, workload);
  return std::make_unique<CuBlas>(name, workload);
}

}  // namespace cli
