#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <string>

#include "../../../core/encoding.hpp"
#include "../../../core/outlined.hpp"
#include "../../../runtime/buffer.hpp"
#include "../../../runtime/device_state.hpp"
#include "../../../runtime/queue.hpp"
#include "../sizes.hpp"
#include "loop.hpp"

namespace clgemm::detail {

/// Kernels on the matrix units lean on what no standard promises, so each must first get a small
/// product exactly right. That has ragged edges, goes round the ring of stages, and runs on a queue
/// of its own, so that it waits for none of the user's work.
class Examination {
 public:
  Examination(const DeviceState& state, const UnitsLoop& loop)
      : state_(state),
        loop_(loop),
        m_(loop.p.tile_m + 16),
        n_(loop.p.tile_n + 16),
        k_(Index{loop.p.tile_k} * (loop.p.stages + 1) + 16),
        triangle_{loop.hooks.is_masked ? 1 : 0} {}

  CLGEMM_DETAIL_RARE void run(Kernel& kernel) const {
    const Format input = piece_format(loop_.arithmetic);
    const Geometry a{m_, k_, loop_.a.k_fast() ? k_ : m_, 0, loop_.a.k_fast()};
    const Geometry b{n_, k_, loop_.b.k_fast() ? k_ : n_, 0, loop_.b.k_fast()};
    const Bytes right = expected();
    Bytes found(right.size(), untouched);
    const cl::Buffer a_buffer = upload(operand(a, period_m));
    const cl::Buffer b_buffer = upload(operand(b, period_n));
    const cl::Buffer c_buffer = upload(found);
    const cl::Buffer maps = upload(
        Bytes(static_cast<std::size_t>(tensor_map_bytes(loop_.p, state_.facts()) + 1), '\0'));

    const cl::CommandQueue queue = make_queue(cl::Context(state_.context(), true), state_.device());
    const GemmProblem trial{1,
                            {a, a_buffer(), input, {}},
                            {b.transposed(), b_buffer(), input, {}},
                            0,
                            {{m_, n_, m_}, c_buffer(), loop_.output, {}, triangle_}};
    const Index tiles = trial.tiles(loop_.p.tile_m, loop_.p.tile_n);
    GemmArgs sizes = sizes_of(trial, k_, tiles);
    Arguments arguments = main_arguments(trial, sizes);
    if (loop_.p.wgmma) arguments.add() = maps();
    kernel.enqueue(queue(), units_grid(loop_.p, state_.facts(), tiles, 1), arguments, {}, nullptr);
    read_buffer(queue(), c_buffer(), 0, found.size(), found.data());
    if (found != right) {
      fail<DeviceError>(
          {"a trial product came out wrong from ", loop_.recipe(state_.facts()).description()});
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
    return {real, loop_.output.parts == 2 ? (bits >> 28 & 3) - 1. : 0};
  }

  Bytes operand(const Geometry& x, Index period) const {
    Bytes bytes;
    for (int piece = 0; piece < pieces(loop_.arithmetic); ++piece) {
      for (Index line = 0; line < x.lines(); ++line) {
        for (Index i = 0; i < x.line_length(); ++i) {
          append_element(
              bytes, piece_format(loop_.arithmetic),
              x.row_major ? element(line, i, piece, period) : element(i, line, piece, period));
        }
      }
    }
    return bytes;
  }

  AnyScalar sum(Index row, Index col) const {
    const int count = pieces(loop_.arithmetic);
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
          bytes.append(static_cast<std::size_t>(loop_.output.bytes()), untouched);
          continue;
        }
        append_element(bytes, loop_.output,
                       sums[static_cast<std::size_t>(col % period_n * period_m + row % period_m)]);
      }
    }
    return bytes;
  }

  cl::Buffer upload(Bytes bytes) const {
    return make_buffer(state_.context(), CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data());
  }

  const DeviceState& state_;
  const UnitsLoop& loop_;
  Index m_;
  Index n_;
  Index k_;
  Triangle triangle_;
};

}  // namespace clgemm::detail
