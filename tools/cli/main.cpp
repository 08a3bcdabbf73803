#include <clgemm/runtime/default_queue.hpp>
#include <clgemm/runtime/device.hpp>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "bench.hpp"
#include "options.hpp"
#include "tune.hpp"

namespace {

constexpr const char* usage = R"(Usage: clgemm devices
       clgemm bench [--routine LIST] (--shape SIZES | --shapes FILE.csv)... [options]
       clgemm tune [ROUTINES] [--shape SIZES | --shapes FILE.csv]... [options]

devices  lists the OpenCL devices. CLGEMM_DEVICE picks one, by index or by part of its name.
bench    checks and times routines, beside the other libraries that it finds.
tune     finds faster parameters for the device, which every program on clgemm then uses.

Options of bench:
  --routine LIST     gemm (default), or any of these, in GFLOP/s and beside clgemm's gemm:
                     level 3: symm,hemm,trmm,trsm,gemmt,syrk,herk,syr2k,her2k
                     networks: gemm-relu,gemm-packed,convolution
                     or any of these, in GB/s and beside a plain copy:
                     copies:  omatcopy,dgmm
                     level 2: gemv,gbmv,symv,spmv,trmv,trsv,ger,syr
                     level 1: copy,axpy,scal,dot,nrm2,asum,iamax
  --shape SIZES      gemm: MxNxK, where C is M x N and K is the inner size; COUNT:MxNxK is a batch
                     gemm-relu, gemm-packed: MxNxK
                     convolution: [COUNT:]HxWxC, the images, then any of ,filters=N (default C)
                     ,size=N (default 3) ,stride=N (default 1) ,padding=N (default size / 2)
                     gemmt, syrk, herk, syr2k, her2k: NxK, where C is N x N
                     symm, hemm, trmm, trsm, copies: MxN, the output
                     level 2: MxN, the matrix after any transposition
                     level 1: N, the length of the vectors. Elsewhere, one number is every size.
  --shapes FILE.csv  gemm, gemm-relu, gemm-packed: a table with the columns m, n, k, and
                     optionally trans_a, trans_b and batch
  --batch COUNT      gemm, convolution: the count of a shape that has none (default 1)
  --order LIST       convolution: any of nchw,nhwc, or all (default nchw)
  --trans LIST       gemm, gemm-relu, gemm-packed, gemmt, with --shape: any of NN,NT,TN,TT, or all
                     (default NN)
                     others that transpose: any of N,T, or all (default N); T is row-major
  --side LIST        symm, hemm, trmm, trsm, dgmm: any of L,R, or all (default L)
  --uplo LIST        the stored triangle: any of L,U, or all (default L)
  --diagonals COUNT  gbmv: the width of the band (default 64)
  --precision NAME   float (default), double, complex-float, complex-double, half or bfloat16
                     gemm, symm, gemmt, syrk, syr2k, gemv, networks: also half-float,
                     bfloat16-float or int8-int32
                     gemm, symm, gemmt, syrk, syr2k, trmm, trsm, networks: also tf32 or split-float
  --peers LIST       any of openblas,clblast,cublas, or none (default: all that are found)
  --rounds COUNT     timed rounds for each library, of which the median counts (default 5)
  --max-gflop SIZE   level 3, networks: leaves out shapes with more work than this
  --csv              prints CSV rather than a table

Options of tune:
  ROUTINES           any of gemm,gemv,ger,axpy,dot,omatcopy (default: all, or with shapes, gemm)
  --shape, --shapes, --trans
                     as for bench: tunes just these shapes, rather than whole classes of shapes
  --precision LIST   as for bench, but any number of them (default float)
  --seconds TIME     for all cases together (default 300, or 60 for each shape if that is less)
  --output FILE      the tuning file (default: CLGEMM_TUNING, or else ~/.config/clgemm/tuning.txt)
  --emit-struct      prints a C++ struct for each case, and writes no file
  --no-presets       starts from the kernel that runs anywhere, as if there were no presets
)";

void print_devices() {
  namespace detail = clgemm::detail;
  const auto devices = detail::list_devices();
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const detail::ListedDevice& device = devices[index];
    const detail::DeviceFacts facts = detail::facts_of(device.id);
    const char* kind = (device.type & CL_DEVICE_TYPE_GPU) != 0 ? "GPU" : "accelerator";
    std::cout << index << ": " << device.title() << "\n   "
              << ((device.type & CL_DEVICE_TYPE_CPU) != 0 ? "CPU" : kind) << ", "
              << facts.compute_units << " compute units, "
              << (detail::info<cl_ulong>(device.id, CL_DEVICE_GLOBAL_MEM_SIZE) >> 20) << " MiB, "
              << (facts.has_double ? "with" : "without") << " double, driver "
              << detail::info<std::string>(device.id, CL_DRIVER_VERSION) << "\n";
  }
  const std::size_t chosen = detail::choose_device(devices, detail::environment("CLGEMM_DEVICE"));
  std::cout << "default: " << chosen << "\n";
}

/// Returns the exit status.
int run(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (word == "--help" || word == "-h") {
      std::cout << usage;
      return 0;
    }
  }
  if (words.empty()) throw cli::UsageError("name a command: devices, bench or tune");
  int status = 0;
  if (words[0] == "bench") {
    cli::bench(cli::parse_bench_options({words.begin() + 1, words.end()}));
  } else if (words[0] == "tune") {
    status = cli::tune(cli::parse_tune_options({words.begin() + 1, words.end()}));
  } else if (words[0] != "devices") {
    throw cli::UsageError("unknown command '" + words[0] + "': there are devices, bench and tune");
  } else if (words.size() > 1) {
    throw cli::UsageError("devices takes no arguments");
  } else {
    print_devices();
  }
  if (!std::cout.flush()) throw std::runtime_error("could not write the output");
  return status;
}

}  // namespace

int main(int count, char** words) {
  try {
    return run({words + 1, words + count});
  } catch (const cli::UsageError& error) {
    std::cerr << "clgemm: " << error.what() << "\nSee 'clgemm --help'.\n";
    return 2;
  } catch (const std::exception& error) {
    std::cerr << "clgemm: " << error.what() << "\n";
    return 1;
  }
}
