#include <algorithm>

#include "cuda_backend.hpp"

namespace cli {
namespace {

/// cuSOLVER has no batch of LU factorisations.
bool runs_in_cublas(const Problem& p) { return p.is("getrf") && p.is_batch(); }

template <class... Arguments>
Call checked(const SharedLibrary& library, const std::string& name, Arguments... arguments) {
  return [=, function = library.symbol(name)] {
    check_status(call(function, arguments...), name.c_str());
  };
}

/// NVIDIA's factorisations. Their pivots and info stay on the device, as clgemm's do.
class CuSolver : public CudaBackend {
 public:
  CuSolver(const std::string& device_name, const Workload& workload)
      : CudaBackend(device_name, workload) {
    checked(solver_, "cusolverDnCreate", &handle_)();
  }

  std::string title(const std::string& peer) const override {
    return only_cublas_runs() ? peer : "cuSOLVER";
  }

  std::string details() const override {
    if (only_cublas_runs()) return blas_version();
    const auto part = [&](int place) {
      int number = 0;
      checked(solver_, "cusolverGetProperty", place, &number)();
      return number;
    };
    return text({"version ", part(0), ".", part(1), ".", part(2), "; for batches of getrf, cuBLAS ",
                 blas_version()});
  }

  bool offers(const Problem& p) const override { return !runs_in_cublas(p) || p.m == p.n; }

  void fetch_result(const Problem& problem) override {
    CudaBackend::fetch_result(problem);
    if (problem.is("getrf")) count_pivots_from_zero(problem);
  }

 private:
  bool only_cublas_runs() const {
    return std::all_of(workload_.problems.begin(), workload_.problems.end(), runs_in_cublas);
  }

  Call bind(const Problem& p, AnyScalar /*alpha*/, Index copy_offset) override {
    const FactorBytes bytes = workload_.factor_bytes(p);
    const Address a = operands_[slot_c] + static_cast<Address>(copy_offset);
    const Address steps = a + static_cast<Address>(bytes.steps_start);
    const Address info = a + static_cast<Address>(bytes.info_start);
    const auto m = static_cast<int>(p.m);
    const auto n = static_cast<int>(p.n);
    const auto count = static_cast<int>(p.batch);
    const int uplo = p.upper ? 1 : 0;
    std::string name = blas_name(p, workload_.precision.input);
    name[0] = in_capitals(name)[0];

    if (runs_in_cublas(p)) {
      return checked(blas_, "cublas" + name + "Batched", blas_handle_, n, entries(p, a), n, steps,
                     info, count);
    }
    name = "cusolverDn" + name;
    if (p.is_batch())
      return checked(solver_, name + "Batched", handle_, uplo, n, entries(p, a), n, info, count);

    // Where the others take m, potrf takes the triangle.
    const int first = p.is("potrf") ? uplo : m;
    int work_size = 0;
    checked(solver_, name + "_bufferSize", handle_, first, n, a, m, &work_size)();
    const Address work = workspace(work_size);
    const auto with = [&](auto... rest) {
      return checked(solver_, name, handle_, first, n, a, m, rest..., info);
    };
    if (p.is("potrf")) return with(work, work_size);
    return p.is("getrf") ? with(work, steps) : with(steps, work, work_size);
  }

  /// An array on the device, with the address of each matrix of a batch.
  Address entries(const Problem& p, Address first) const {
    const Index stride = p.m * p.n * workload_.precision.input.bytes();
    std::vector<Address> addresses;
    for (Index z = 0; z < p.batch; ++z)
      addresses.push_back(first + static_cast<Address>(z * stride));
    const std::size_t bytes = addresses.size() * sizeof(Address);
    const Address array = allocate(bytes);
    driver("cuMemcpyHtoD_v2", array, addresses.data(), bytes);
    return array;
  }

  /// All the calls on a problem share it.
  Address workspace(Index elements) {
    const auto bytes =
        static_cast<std::size_t>(std::max<Index>(elements, 1) * workload_.precision.input.bytes());
    if (bytes <= workspace_bytes_) return workspace_;
    const Address smaller = std::exchange(workspace_, allocate(bytes));
    workspace_bytes_ = bytes;
    if (smaller != 0) driver("cuMemFree_v2", smaller);
    return workspace_;
  }

  // CUDA 13 has its version 12, and CUDA 11 and 12 have its version 11.
  SharedLibrary solver_{"libcusolver.so", "libcusolver.so.12", "libcusolver.so.11",
                        "/usr/local/cuda/lib64/libcusolver.so"};
  void* handle_ = nullptr;
  Address workspace_ = 0;
  std::size_t workspace_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Backend> make_cusolver(const std::string& device_name, const Workload& workload) {
  return std::make_unique<CuSolver>(device_name, workload);
}

}  // namespace cli
