// Calls the routines in the ways that lead to distinct programs, and saves the programs that `Auto`
// picks. Nothing is built or run. For each kernel of each call it prints a line of four fields,
// between tabs: the call, the kernel, its file and its build options.

#include <clgemm/clgemm.hpp>
#include <clgemm/engines/conv/convolution.hpp>
#include <clgemm/engines/conv/im2col.hpp>
#include <clgemm/engines/gemm/general.hpp>
#include <clgemm/engines/lapack/cholesky.hpp>
#include <clgemm/engines/lapack/lu.hpp>
#include <clgemm/engines/lapack/qr.hpp>
#include <clgemm/engines/level1/map.hpp>
#include <clgemm/engines/level1/reduce.hpp>
#include <clgemm/engines/level2/general_gemv.hpp>
#include <clgemm/engines/level2/ger.hpp>
#include <clgemm/engines/level2/trsv.hpp>
#include <clgemm/engines/level3/symm.hpp>
#include <clgemm/engines/level3/syrk.hpp>
#include <clgemm/engines/level3/trsm_batch.hpp>
#include <clgemm/lapack.hpp>
#include <clgemm/runtime/device_list.hpp>
#include <fstream>
#include <iostream>

#include "gpus.hpp"

namespace {

using namespace clgemm;
using detail::text;

struct Listing {
  std::string folder;
  std::map<detail::Recipe::Key, std::string> files;
  // These describe the present call, after its routine's name.
  std::string precision;
  std::string variant;

  template <class Problem>
  void add(const char* routine, const detail::Handle& handle, const Problem& problem) {
    detail::Limits limits;
    limits.scratch_bytes = handle.device_info().max_buffer_bytes;
    detail::Requests requests;
    plan(detail::Planner(handle, nullptr, limits, requests), problem);
    for (const auto& spec : requests.kernels) {
      const detail::Recipe& recipe = spec->recipe;
      const auto [file, is_new] = files.emplace(recipe.key(), text({files.size(), ".cl"}));
      if (is_new && !(std::ofstream(folder + "/" + file->second) << recipe.source()))
        throw std::runtime_error("cannot write to " + folder);
      const bool only_tests = spec->self_test && spec->kernel != requests.main->kernel;
      std::cout << routine << ' ' << precision << ' ' << variant << (only_tests ? " self-test" : "")
                << '\t' << recipe.kernel() << '\t' << file->second << '\t'
                << build_options(handle.state().device(), recipe) << '\n';
    }
  }
};

Listing& listing() {
  static Listing one;
  return one;
}

}  // namespace

/// With separate compilation the routines only declare this, so here it can stop after planning.
template <class Problem>
cl_event clgemm::detail::Engine<Problem>::enqueue(const Call& call, Problem problem) {
  return naming_errors(call.routine, [&]() -> cl_event {
    check(call.handle, problem);
    listing().add(call.routine, call.handle, problem);
    return nullptr;
  });
}

namespace {

constexpr Index large = 4096;
constexpr Uplo lower = Uplo::lower;

/// Makes operands, each in a buffer of its own. The mock says that those are large enough.
struct Operands {
  cl::CommandQueue queue;
  bool is_aligned = true;

  /// Names the calls that follow.
  void describe(detail::Pieces variant) const {
    listing().variant = text(variant) + (is_aligned ? "" : " unaligned");
  }

  cl::Buffer buffer() const { return {queue.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, 1}; }
  Index offset() const { return is_aligned ? 0 : 1; }

  /// The layout is N for column-major, and T for row-major.
  template <class T>
  Matrix<T> matrix(Index rows, Index cols, char layout = 'N') const {
    return layout == 'N' ? col_major<T>(buffer(), rows, cols, rows + offset(), offset())
                         : row_major<T>(buffer(), rows, cols, cols + offset(), offset());
  }

  template <class T>
  Vector<T> vector(Index size) const {
    return matrix<T>(1, size, is_aligned ? 'T' : 'N').row(0);
  }

  template <class T>
  Images<T> images(bool channels_last, Index count, Index channels, Index size) const {
    return channels_last ? nhwc<T>(buffer(), count, size, size, channels, offset())
                         : nchw<T>(buffer(), count, channels, size, size, offset());
  }
};

template <class T>
void level1(const Operands& make) {
  const cl::CommandQueue& queue = make.queue;
  constexpr Index size = large * large;
  const auto x = make.vector<T>(size);
  const auto y = make.vector<T>(size);
  const auto scalar = make.vector<Scalar<T>>(1);
  const auto real = make.vector<Real<T>>(1);
  const auto index = make.vector<Index>(1);
  make.describe({size});
  Copy<T>{queue}(x, y);
  Swap<T>{queue}(x, y);
  Fill<T>{queue}(Scalar<T>(2), x);
  Scal<T>{queue}(2, x);
  Axpy<T>{queue}(2, x, y);
  Axpby<T>{queue}(2, x, 3, y);
  Had<T>{queue}(2, x, y, 3, make.vector<T>(size));
  Rot<T>{queue}(x, y, 2, 3);
  Sum<T>{queue}(x, scalar);
  Asum<T>{queue}(x, real);
  Nrm2<T>{queue}(x, real);
  Iamax<T>{queue}(x, index);
  Iamin<T>{queue}(x, index);
  if constexpr (detail::is_real<T>) {
    Dot<T>{queue}(x, y, scalar);
    Rotm<T>{queue}(x, y, {-1, 2, 3, 4, 5});
    Imax<T>{queue}(x, index);
    Imin<T>{queue}(x, index);
  } else {
    Dotc<T>{queue}(x, y, scalar);
  }
  if constexpr (std::is_same_v<T, float>) {
    if (detail::Handle(queue).device_info().has_double) Sdsdot<T>{queue}(1, x, y, scalar);
  }
  make.describe({"batched"});
  Axpy<T>{queue}(2, batch(make.vector<T>(64), 1000, 256), batch(make.vector<T>(64), 1000, 256));
  for (const Index length : {4, 64, 256, 1024, 1 << 16}) {
    const auto entries = batch(make.vector<T>(length), 100, 2 * length);
    make.describe({"batched ", length});
    Dotc<T>{queue}(entries, entries, make.vector<Scalar<T>>(100));
  }
  make.describe({"device scalars"});
  Scal<T>{queue}(on_device(scalar), x);
  Axpy<T>{queue}(on_device(scalar), x, y);
  Axpby<T>{queue}(on_device(scalar), x, 3, y);
}

template <class Precision>
void gemv(const Operands& make) {
  using In = detail::InputOf<Precision>;
  using Out = detail::OutputOf<Precision>;
  const Gemv<Precision> routine{make.queue};
  for (const char* layout : {"N", "T"}) {
    for (const Index m : {large, Index{16}}) {
      for (const Index n : {large, Index{16}}) {
        make.describe({layout, " ", m, "x", n});
        routine(1, make.matrix<In>(m, n, *layout), make.vector<In>(n), 1, make.vector<Out>(m));
      }
    }
    make.describe({layout, " batched"});
    routine(1, batch(make.matrix<In>(256, 256, *layout), 100, 1 << 17),
            batch(make.vector<In>(256), 100, 512), 1, batch(make.vector<Out>(256), 100, 512));
  }
}

/// The Hermitian routines have the programs of the symmetric ones, in complex precisions.
template <class T>
void level2(const Operands& make) {
  const cl::CommandQueue& queue = make.queue;
  const auto x = make.vector<T>(large);
  const auto y = make.vector<T>(large);
  for (const char* layout : {"N", "T"}) {
    const bool is_n = *layout == 'N';
    const auto dense = make.matrix<T>(large, large, *layout);
    const auto packed = is_n ? col_major_packed<T>(make.buffer(), large, make.offset())
                             : row_major_packed<T>(make.buffer(), large, make.offset());
    make.describe({layout, " ", large});
    Trmv<T>{queue}(triangular(dense, lower), x);
    Tpmv<T>{queue}(triangular(packed, lower), x);
    Trsv<T>{queue}(triangular(dense, lower), x);
    Tpsv<T>{queue}(triangular(packed, lower), x);
    if constexpr (detail::is_real<T>) {
      Symv<T>{queue}(1, symmetric(dense, lower), x, 1, y);
      Spmv<T>{queue}(1, symmetric(packed, lower), x, 1, y);
      Ger<T>{queue}(1, x, y, dense);
      Syr<T>{queue}(1, x, symmetric(dense, lower));
      Spr2<T>{queue}(1, x, y, symmetric(packed, lower));
    } else {
      Hemv<T>{queue}(1, hermitian(dense, lower), x, 1, y);
      Hpmv<T>{queue}(1, hermitian(packed, lower), x, 1, y);
      Gerc<T>{queue}(1, x, y, dense);
      Her<T>{queue}(1, x, hermitian(dense, lower));
      Hpr2<T>{queue}(1, x, y, hermitian(packed, lower));
    }
    for (const Index below : {3, 500}) {
      const auto band = is_n ? col_major_band<T>(make.buffer(), large, large, below, 0)
                             : row_major_band<T>(make.buffer(), large, large, below, 0);
      make.describe({layout, " ", large, " band of ", below});
      Gbmv<T>{queue}(1, band, x, 1, y);
      Tbsv<T>{queue}(triangular(band, lower), x);
      if constexpr (detail::is_real<T>) {
        Sbmv<T>{queue}(1, symmetric(band, lower), x, 1, y);
      } else {
        Hbmv<T>{queue}(1, hermitian(band, lower), x, 1, y);
      }
    }
  }
}

template <class Precision>
void gemm(const Operands& make) {
  using In = detail::InputOf<Precision>;
  using Out = detail::OutputOf<Precision>;
  const Gemm<Precision> routine{make.queue};
  for (const char* layout : {"NN", "NT", "TN", "TT"}) {
    for (const Index k : {large, Index{64}}) {
      for (const Index m : {4096, 1024, 256, 64, 16, 4}) {
        for (const Index n : {4096, 1024, 256, 64, 16, 4}) {
          const auto a = make.matrix<In>(m, k, layout[0]);
          const auto b = make.matrix<In>(k, n, layout[1]);
          const auto c = make.matrix<Out>(m, n);
          make.describe({layout, " ", m, "x", n, "x", k});
          routine(1, a, b, 1, c);
          const auto two = [](const auto& x) { return batch(x, 2, 2 * large * large); };
          make.describe({layout, " batched ", m, "x", n, "x", k});
          routine(1, two(a), two(b), 1, two(c));
        }
      }
    }
    // The largest tile has the fewest registers to spare.
    const Operands other{make.queue, !make.is_aligned};
    make.describe({layout, " ", large, " mixed"});
    routine(1, make.matrix<In>(large, large, layout[0]), other.matrix<In>(large, large, layout[1]),
            1, make.matrix<Out>(large, large));
  }
  for (const Index size : {512, 8}) {
    const auto of = [&](const auto& one) { return batch(one, 100, 2 * size * size); };
    const auto a = of(make.matrix<In>(size, size));
    const auto c = of(make.matrix<Out>(size, size));
    make.describe({"batched ", size});
    routine(1, a, a, 1, c);
    make.describe({"listed ", size});
    routine(std::vector<Scalar<Precision>>(100, 2), a, a, 1, c);
  }
}

/// A layer of a network: with packed weights, with an epilogue, and as a convolution.
template <class Precision, class Out>
void layers(const Operands& make) {
  using In = detail::InputOf<Precision>;
  const Gemm<Precision> routine{make.queue};
  const detail::Handle handle(make.queue);
  const auto epilogue = [&](Index rows, const Activation& function) {
    const auto biased = Epilogue<Precision>().bias_by_row(make.vector<Real<Precision>>(rows));
    if constexpr (std::is_integral_v<In>) {
      return biased.scale_by_row(make.vector<float>(rows)).activation(function);
    } else {
      return biased.activation(function);
    }
  };

  const auto weights = make.matrix<In>(large, large);
  const detail::Operand source = detail::operand_of(weights).transposed();
  const auto layout = natural_layout(handle.device_info(), source.format, detail::Role::b);
  make.describe({large});
  listing().add("pack_b", handle, detail::PackProblem{source, layout, nullptr});
  for (const Index tokens : {4096, 256, 64, 16, 8, 4, 1}) {
    const auto a = make.matrix<In>(tokens, large, 'T');
    const auto c = make.matrix<Out>(tokens, large, 'T');
    make.describe({"epilogue ", tokens});
    routine(1, a, weights, 0, c, epilogue(tokens, Activation::gelu()));
    make.describe({"packed ", tokens});
    routine(1, a, packed_b<In>(make.buffer(), large, large, layout), 0, c, Epilogue<Precision>());
  }

  for (const bool is_nhwc : {false, true}) {
    for (const auto& [channels, size] : {std::pair{64, 56}, {512, 7}, {3, 224}}) {
      for (const Index count : {32, 1}) {
        for (const Index filters : {512, 64, 32, 16, 8, 4}) {
          make.describe({is_nhwc ? "nhwc " : "nchw ", count, "x", size, "x", size, "x", channels,
                         " to ", filters});
          Convolution<Precision>{make.queue}(1, make.images<In>(is_nhwc, count, channels, size),
                                             make.images<In>(is_nhwc, filters, channels, 3), {1, 1},
                                             0, make.images<Out>(is_nhwc, count, filters, size),
                                             epilogue(filters, Activation::relu()));
        }
      }
    }
  }
}

/// Calls `convolve(count, size, filters, side, sliding)`, for images of 128 channels.
template <class Convolve>
void each_mobile_layer(const Convolve& convolve) {
  for (const Index side : {3, 5, 7}) {
    for (const Index stride : {1, 2}) {
      for (const Index size : {56, 28, 14})
        convolve(1, size, 128, side, {stride, side / 2, 1, false, 128});
    }
  }
  for (const Index count : {32, 1}) {
    for (const Index groups : {1, 2, 32}) {
      for (const Index filters : {512, 128, 32})
        convolve(count, 28, filters, 3, {1, 1, 1, false, groups});
    }
  }
}

/// The layers of MobileNet and its kin, and for int8 those with zero points.
template <class Precision, class In, class Out>
void mobile_layers(const Operands& make) {
  const Convolution<Precision> routine{make.queue};
  const auto epilogue = [&](Index rows) {
    const auto x = Epilogue<Precision>().activation(Activation::clamp(0, 6));
    if constexpr (std::is_integral_v<In>) {
      return x.zero_point_by_row(make.vector<In>(rows))
          .zero_point_by_col(3)
          .bias_by_row(make.vector<std::int32_t>(rows))
          .scale_by_row(make.vector<float>(rows));
    } else {
      return x.bias_by_row(make.vector<In>(rows));
    }
  };
  for (const bool is_nhwc : {false, true}) {
    const auto convolve = [&](Index count, Index size, Index filters, Index side,
                              const Sliding& sliding) {
      make.describe({"mobile ", is_nhwc ? "nhwc " : "nchw ", count, "x", size, " to ", filters,
                     " of ", side, " stride ", sliding.stride.height, " groups ", sliding.groups});
      routine(1, make.images<In>(is_nhwc, count, 128, size),
              make.images<In>(is_nhwc, filters, 128 / sliding.groups, side), sliding, 0,
              make.images<Out>(is_nhwc, count, filters, sliding.output_size(size, side).height),
              epilogue(filters));
    };
    each_mobile_layer(convolve);
  }
  if constexpr (std::is_integral_v<In>) {
    for (const char* layout : {"NN", "NT", "TN", "TT"}) {
      for (const Index m : {4096, 256, 16, 4}) {
        for (const Index n : {4096, 256, 64, 16, 4}) {
          make.describe({"mobile ", layout, " ", m, "x", n});
          Gemm<Precision>{make.queue}(1, make.matrix<In>(m, large, layout[0]),
                                      make.matrix<In>(large, n, layout[1]), 0,
                                      make.matrix<Out>(m, n), epilogue(m));
        }
      }
    }
  }
}

/// The products of a language model: with quantized weights, and with experts.
template <class T>
void transformer(const Operands& make) {
  const Gemm<T> routine{make.queue};
  const auto activation = Epilogue<T>().activation(Activation::silu());
  const auto ends = Vector<std::int32_t>(make.buffer(), 8);
  const auto with = [&](const char* format, const auto& weights) {
    for (const Index tokens : {1, 16, 512}) {
      const auto x = make.matrix<T>(tokens, large, 'T');
      const auto y = make.matrix<T>(tokens, large, 'T');
      make.describe({"weights ", format, " ", tokens});
      routine(1, x, transposed(weights), 0, y);
      make.describe({"weights ", format, " ", tokens, " across"});
      routine(1, x, weights, 0, y);
      make.describe({"weights ", format, " ", tokens, " ragged"});
      routine(1, ragged(x, ends), transposed(batch(weights, 8, large * large)), 0, ragged(y, ends),
              activation);
    }
  };
  for (const Quant format :
       {Quant::q4_0, Quant::q5_0, Quant::q8_0, Quant::q4_k, Quant::q5_k, Quant::q6_k, Quant::mxfp4})
    with(name_of(format), quantized(make.buffer(), format, large, large, 2 * make.offset()));
  with("half", make.matrix<half>(large, large, 'T'));
}

template <class T>
void level3(const Operands& make) {
  const cl::CommandQueue& queue = make.queue;
  for (const char* layout : {"N", "T"}) {
    for (const Index size : {large, Index{96}}) {
      const auto a = make.matrix<T>(size, size, *layout);
      const auto b = make.matrix<T>(size, size);
      const auto c = make.matrix<T>(size, size);
      make.describe({layout, " ", size});
      Symm<T>{queue}(1, symmetric(a, lower), b, 1, c);
      Syrk<T>{queue}(1, a, 1, symmetric(c, lower));
      Syr2k<T>{queue}(1, a, a, 1, symmetric(c, lower));
      Trmm<T>{queue}(1, triangular(a, lower), b);
      Trsm<T>{queue}(1, triangular(a, lower), b);
      Omatcopy<T>{queue}(2, a, b);
      Dgmm<T>{queue}(make.vector<T>(size), a, b);
      make.describe({layout, " ", size, " right"});
      Trsm<T>{queue}(1, b, triangular(a, lower));
    }
    for (const Index size : {8, 16, 32}) {
      make.describe({layout, " batched ", size});
      Trsm<T>{queue}(1, triangular(make.matrix<T>(size, size, *layout), lower),
                     batch(make.matrix<T>(size, size), 100, 2 * size * size));
    }
  }
  for (const bool is_nhwc : {false, true}) {
    const auto images = make.images<T>(is_nhwc, 1, 64, 56);
    const auto patches = make.matrix<T>(Index{64} * 9, Index{56} * 56);
    make.describe({is_nhwc ? "nhwc" : "nchw"});
    Im2col<T>{queue}(images, 3, {1, 1}, patches);
    Col2im<T>{queue}(patches, 3, {1, 1}, 1, images);
  }
}

/// A panel's kernel depends on its height, and small matrices in a batch have their own.
template <class T>
void lapack(const Operands& make) {
  const cl::CommandQueue& queue = make.queue;
  const auto integers = [&](Index size) { return make.vector<std::int32_t>(size); };
  const auto self_adjoint = [](const Matrix<T>& a) {
    if constexpr (detail::is_real<T>) {
      return symmetric(a, lower);
    } else {
      return hermitian(a, lower);
    }
  };
  for (const char* layout : {"N", "T"}) {
    for (Index rows = 8; rows <= 8 * large; rows *= 2) {
      const Index cols = std::min<Index>(rows, 128);
      const auto a = make.matrix<T>(rows, cols, *layout);
      const auto b = make.matrix<T>(rows, cols, *layout);
      const auto tau = make.vector<T>(cols);
      make.describe({layout, " ", rows, "x", cols});
      if (rows == cols) Potrf<T>{queue}(self_adjoint(a), integers(1));
      Getrf<T>{queue}(a, integers(cols), integers(1));
      Laswp<T>{queue}(integers(cols), b);
      Geqrf<T>{queue}(a, tau);
      Ormqr<T>{queue}(reflectors(a, tau), b);
      if (rows > 64) continue;
      const auto many = [&](const auto& first) { return batch(first, 100, 2 * rows * rows); };
      make.describe({layout, " batched ", rows});
      Potrf<T>{queue}(many(self_adjoint(a)), integers(100));
      Getrf<T>{queue}(many(a), many(integers(rows)), integers(100));
      Laswp<T>{queue}(many(integers(rows)), many(b));
    }
  }
}

template <class Precision>
void call_all(const cl::CommandQueue& queue) {
  using In = detail::InputOf<Precision>;
  using Out = detail::OutputOf<Precision>;
  constexpr detail::Arithmetic arithmetic = detail::arithmetic_of<Precision>;
  if (arithmetic.input.is_double() && !detail::Handle(queue).device_info().has_double) return;
  listing().precision = arithmetic.name();
  for (const bool is_aligned : {true, false}) {
    const Operands make{queue, is_aligned};
    gemm<Precision>(make);
    gemv<Precision>(make);
    // A quantized layer stores int8.
    if constexpr (detail::is_real<Precision>)
      layers<Precision, std::conditional_t<std::is_integral_v<In>, In, Out>>(make);
    if constexpr (std::is_integral_v<In>)
      mobile_layers<Precision, std::uint8_t, std::uint8_t>(make);
    if constexpr (detail::is_one_of<Precision, float, half, bfloat16, double>)
      mobile_layers<Precision, In, Out>(make);
    if constexpr (detail::is_one_of<Precision, float, half>) transformer<Precision>(make);
    if constexpr (std::is_same_v<In, Out>) {
      level1<In>(make);
      level2<In>(make);
      level3<In>(make);
      if constexpr (!arithmetic.input.is_16_bit()) lapack<In>(make);
    }
  }
}

template <class... Precision>
void call_in_each(const cl::CommandQueue& queue) {
  (call_all<Precision>(queue), ...);
}

}  // namespace

int main(int count, char** arguments) try {
  const auto gpus = test::described_gpus();
  if (count < 2 || count > 3 || (count == 3 && gpus.count(arguments[2]) == 0)) {
    std::cerr << "Usage: list_programs FOLDER [GPU]\nThe default device stands in for the GPU:";
    for (const auto& gpu : gpus) std::cerr << ' ' << gpu.first;
    std::cerr << '\n';
    return 2;
  }
  static test::MockOpenCl mock;
  test::MockOpenCl::active = &mock;
  mock.reported_buffer_bytes = std::size_t{1} << 33;
  const cl::CommandQueue queue = default_queue();
  if (count == 3) pose_as(gpus.at(arguments[2]), mock);
  listing().folder = arguments[1];
  call_in_each<float, half, Mixed<std::int8_t, std::int32_t>, bfloat16, double, std::complex<float>,
               std::complex<double>, Mixed<half, float>, Mixed<bfloat16, float>>(queue);
} catch (const std::exception& error) {
  std::cerr << "list_programs: " << listing().precision << ' ' << listing().variant << ": "
            << error.what() << '\n';
  return 1;
}
