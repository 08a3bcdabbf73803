#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <list>
#include <string>

#include "../../../core/precision.hpp"
#include "../../../params/gemm_matrix_units.hpp"
#include "../../planner.hpp"
#include "../passes.hpp"
#include "repacker.hpp"

namespace clgemm::detail {

/// Kernels on matrix units lean on what no standard promises, so each must first get a small
/// product exactly right. That product has ragged edges, goes round the ring of stages, and runs on
/// a queue of its own, so that it waits for none of the user's work.
class SelfTest {
 public:
  SelfTest(const DeviceState& state, const GemmConfig& config, const GemmShape& loop)
      : state_(state),
        configs_(config.family->sharing_program(config, loop.arithmetic())),
        loop_(loop),
        m_(configs_.front().tile.m + 16),
        n_(config.tile.n + 16),
        k_(config.tile.k * (configs_.front().tile.stages + 1) + 16),
        triangle_{loop.c.triangle ? 1 : 0} {}

  void run(Kernel& kernel) const {
    const DeviceInfo& device = state_.device_info();
    const Format input = piece_format(loop_.arithmetic());
    const Geometry a{m_, k_, loop_.a_is_k_fast() ? k_ : m_, 0, loop_.a_is_k_fast()};
    const Geometry b{n_, k_, loop_.b_is_k_fast() ? k_ : n_, 0, loop_.b_is_k_fast()};
    // Some units take subnormal halves for zeros.
    const double a_scale = input.storage == Storage::binary16 ? 0x1p-20 : 1;
    const GemmFamily& family = *configs_.front().family;
    // Sums and marks lie before the kernel's own scratch. The tallest tile has the most sums.
    const Index own_offset = stream_k(configs_.front()).scratch_bytes(configs_.front().tile) + 128;
    const Bytes wanted = expected();

    const cl::Buffer a_buffer = upload(operand(a, period_m, a_scale));
    const cl::Buffer b_buffer = upload(operand(b, period_n, 1));
    const cl::Buffer scratch =
        make_buffer(state_.context(), CL_MEM_READ_WRITE,
                    static_cast<std::size_t>(own_offset + family.scratch_bytes(device)));
    const cl::Buffer counters = upload(Bytes(sizeof(cl_uint) * scratch_counters, '\0'));
    const cl::CommandQueue queue = make_queue(cl::Context(state_.context(), true), state_.device());

    for (const GemmConfig& config : configs_) {
      Bytes found(wanted.size(), untouched);
      const cl::Buffer c_buffer = upload(found);
      const GemmProblem problem{1 / a_scale,
                                {a, a_buffer(), input},
                                {b.transposed(), b_buffer(), input},
                                0,
                                {{m_, n_, m_}, c_buffer(), loop_.c.format, {}, triangle_}};
      GemmArgs args = gemm_args(problem, config.tile);
      args.a.batch.stride = 2 * piece_elements(m_ * k_, m_);
      args.b.batch.stride = 2 * piece_elements(n_ * k_, n_);
      args.scratch_offset = own_offset;
      const StreamK split = stream_k(config);
      args.whole_tiles = static_cast<cl_int>(split.whole_tiles);
      args.split_depth = static_cast<cl_int>(split.depth);
      Arguments arguments = with_result({a_buffer(), b_buffer()}, problem, args);
      if (family.takes_scratch) {
        arguments.add() = scratch();
        arguments.add() = counters();
      }
      kernel.enqueue(
          queue(),
          family.grid(config, device, {m_, n_, args.tiles, 1, split.splits, split.whole_tiles}),
          arguments, {}, nullptr);
      read_buffer(queue(), c_buffer(), 0, found.size(), found.data());

      if (found != wanted) {
        fail<DeviceError>({"the self-test's product came out wrong from ",
                           main_recipe(config, device, loop_, nullptr).description()});
      }
    }
  }

 private:
  using Bytes = std::string;

  static constexpr char untouched = '\xFF';

  // Rows of A and columns of B repeat, so the host needs few sums. No tile is a multiple of these.
  static constexpr Index period_m = 7;
  static constexpr Index period_n = 5;

  /// Whole numbers from -1 to 2, whose sums are exact.
  AnyScalar element(Index p, Index k, int piece, Index period) const {
    auto bits = static_cast<std::uint32_t>(((k * 8 + p % period) * 4 + piece) * period);
    for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 15) * 0x9E3779B1;
    const double real = (bits >> 30) - 1.;
    return {real, loop_.c.format.parts == 2 ? (bits >> 28 & 3) - 1. : 0};
  }

  /// A kernel that can split tiles does so with the last two.
  StreamK stream_k(const GemmConfig& config) const {
    const Tile& tile = config.tile;
    const Index tiles = count_tiles(m_, n_, triangle_, tile.m, tile.n);
    if (!config.family->takes_scratch || !allows_stream_k(loop_.arithmetic()))
      return {tiles, 0, k_, 1};
    return {tiles - 2, 2, round_up(k_ / 2, tile.k), 2};
  }

  /// A piece of a split operand is followed by its scales, which change nothing if they are zeros.
  Bytes operand(const Geometry& x, Index period, double scale) const {
    Bytes bytes;
    for (int piece = 0; piece < pieces(loop_.arithmetic()); ++piece, scale *= low_piece_scale) {
      for (Index line = 0; line < x.lines(); ++line) {
        for (Index i = 0; i < x.line_length(); ++i) {
          append_element(bytes, piece_format(loop_.arithmetic()),
                         scale * (x.row_major ? element(line, i, piece, period)
                                              : element(i, line, piece, period)));
        }
      }
      if (pieces(loop_.arithmetic()) > 1)
        bytes.resize(
            static_cast<std::size_t>(piece_elements(x.rows * x.cols, x.rows) * 2 * (piece + 1)));
    }
    return bytes;
  }

  AnyScalar sum(Index row, Index col) const {
    const int count = pieces(loop_.arithmetic());
    AnyScalar total = 0;
    for (Index k = 0; k < k_; ++k) {
      for (int i = 0; i < count; ++i) {
        for (int j = 0; i + j < count; ++j)
          total += element(row, k, i, period_m) * element(col, k, j, period_n);
      }
    }
    return total;
  }

  Bytes expected() const {
    std::array<AnyScalar, period_m * period_n> sums;
    for (Index i = 0; i < period_m * period_n; ++i)
      sums[static_cast<std::size_t>(i)] = sum(i % period_m, i / period_m);
    Bytes bytes;
    for (Index col = 0; col < n_; ++col) {
      for (Index row = 0; row < m_; ++row) {
        if (triangle_ && row < col) {
          bytes.append(static_cast<std::size_t>(loop_.c.format.bytes()), untouched);
          continue;
        }
        append_element(bytes, loop_.c.format,
                       sums[static_cast<std::size_t>(col % period_n * period_m + row % period_m)]);
      }
    }
    return bytes;
  }

  cl::Buffer upload(Bytes bytes) const {
    return make_buffer(state_.context(), CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data());
  }

  const DeviceState& state_;
  std::list<GemmConfig> configs_;
  const GemmShape& loop_;
  Index m_;
  Index n_;
  Index k_;
  Triangle triangle_;
};

/// The same main loop with no feature but the mask, whose results the test can foretell.
inline GemmShape without_features(GemmShape loop) {
  for (OperandShape* x : {&loop.a, &loop.b}) {
    x->form = Form::stored;
    if (x->format.is_narrow()) x->alignment = 16;  // only patches are loaded singly
  }
  if (loop.format().is_integer()) loop.c.format = loop.format().accumulator();
  loop.c.planes = Dimension::none;
  loop.features = {};
  return loop;
}

/// It runs on the kernel's plain variant, which costs a kernel with features one more build.
CLGEMM_DETAIL_RARE inline void request_self_test(const Planner& planner, const GemmConfig& config,
                                                 const GemmShape& loop, const Reliance& relies_on) {
  const GemmShape plain = without_features(loop);
  planner.kernel({main_recipe(config, planner.device(), plain, nullptr), config.tile.group_size,
                  config.family->builder, relies_on, false,
                  [=](const DeviceState& state, Kernel& kernel) {
                    SelfTest(state, config, plain).run(kernel);
                  }});
}

}  // namespace clgemm::detail
