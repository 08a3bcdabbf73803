#pragma once

// A quantized A times B, by a kernel that reads the blocks where they lie.

#include <array>
#include <cstddef>
#include <string>

#include "../gemm/families/wgmma.hpp"
#include "../planner.hpp"
#include "tiles.hpp"

namespace clgemm::detail {

/// For a launch on that block of C, whose columns so many work-groups share.
inline Grid fused_grid(const FusedTile& tile, const GemmProblem& block, Index tiles_n) {
  return {{ceil_div(block.m(), tile.m) * tiles_n, block.count(), 1}, {tile.group_size, 1, 1}};
}

/// They refer to `args`.
inline Arguments fused_arguments(const FusedTile& tile, const GemmProblem& block, Index tiles_n,
                                 GemmArgs& args, cl_mem scratch) {
  args = gemm_args(block);
  args.tiles = static_cast<cl_int>(tiles_n);
  Arguments arguments =
      with_result({block.a.buffer, block.a.base_bytes, block.b.buffer}, block, args);
  if (tile.is_wgmma()) arguments.add() = scratch;
  return arguments;
}

/// As every kernel on matrix units does, a tile must first get a small product exactly right. This
/// one is in q4_0 with scales of 1. It has ragged edges, and goes round the ring of stages.
class FusedSelfTest {
 public:
  FusedSelfTest(const FusedTile& tile, const Format& input) : tile_(tile), input_(input) {}

  GemmProblem problem() const {
    const Index m = tile_.m + 4;
    const Index n = tile_.n + 1;
    const Index k = (tile_.stages + 1) * 256 * tile_.sliced_k + 64;
    return {1,
            {{m, k, k, 0, true}, nullptr, format_of(Quant::q4_0)},
            {{k, n, k}, nullptr, input_},
            0,
            {{m, n, m}, nullptr, input_.accumulator()}};
  }

  CLGEMM_DETAIL_RARE void operator()(const DeviceState& state, Kernel& kernel) const {
    GemmProblem p = problem();
    std::string a;
    std::string b;
    std::string wanted;
    for (Index i = 0; i < p.m() * p.k(); i += 32) {
      append_element(a, format_of<half>(), 1);
      const auto code = [&](Index within) { return 8 + weight(i / p.k(), i % p.k() + within); };
      for (Index j = 0; j < 16; ++j) a += static_cast<char>(code(j) + 16 * code(j + 16));
    }
    std::array<double, period_m * period_n> sums{};
    const auto sum = [&](Index row, Index col) -> double& {
      return sums[static_cast<std::size_t>(col % period_n * period_m + row % period_m)];
    };
    for (Index col = 0; col < period_n; ++col) {
      for (Index row = 0; row < period_m; ++row) {
        for (Index k = 0; k < p.k(); ++k)
          sum(row, col) += static_cast<double>(weight(row, k)) * element(k, col);
      }
    }
    for (Index col = 0; col < p.n(); ++col) {
      for (Index k = 0; k < p.k(); ++k) append_element(b, input_, element(k, col));
      for (Index row = 0; row < p.m(); ++row) append_element(wanted, p.c.format, sum(row, col));
    }

    std::string found(wanted.size(), '\xFF');
    const auto upload = [&](std::string& bytes) {
      return make_buffer(state.context(), CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data());
    };
    const std::array buffers = {upload(a), upload(b), upload(found),
                                make_buffer(state.context(), CL_MEM_READ_WRITE, 256)};
    p.a.buffer = buffers[0]();
    p.b.buffer = buffers[1]();
    p.c.buffer = buffers[2]();
    const cl::CommandQueue queue = make_queue(cl::Context(state.context(), true), state.device());
    GemmArgs args{};
    kernel.enqueue(queue(), fused_grid(tile_, p, 1),
                   fused_arguments(tile_, p, 1, args, buffers[3]()), {}, nullptr);
    read_buffer(queue(), p.c.buffer, 0, found.size(), found.data());
    if (found != wanted) fail<DeviceError>({"the self-test's quantized product came out wrong"});
  }

 private:
  // Rows of A and columns of B repeat, so the host needs few sums.
  static constexpr Index period_m = 13;
  static constexpr Index period_n = 7;

  static Index weight(Index row, Index k) { return (3 * row + k + k / 32) % period_m - 6; }
  static double element(Index k, Index col) {
    return static_cast<double>((k + 2 * col) % period_n - 3);
  }

  FusedTile tile_;
  Format input_;
};

template <class = void>
class FusedPlan final : public Plan {
 public:
  FusedPlan(const Planner& planner, const GemmProblem& p, const FusedTile& tile)
      : problem_(p), tile_(tile) {
    const DeviceInfo& device = planner.device();
    // A CPU's thread takes all the columns while it has the rows in its cache. Elsewhere a ragged
    // entry has work-groups for twice the average.
    const Index at_once =
        smaller(columns_of(p) * (p.features.is_ragged() ? 2 : 1), smaller(p.n(), most_columns));
    tiles_n_ = device.is_cpu ? 1 : ceil_div(at_once, tile.n);
    const Index steps = p.a.row_major ? p.k() / 2 / tile.width : p.k();
    check_item_terms(device, ceil_div(at_once, tiles_n_ * tile.n) * ceil_div(steps, tile.sliced_k));

    const Index most_groups = device.max_grid_items / tile.group_size / tiles_n_;
    rows_ = smaller(p.m(), smaller(most_rows, power_of_two_within(most_groups) * tile.m));
    entries_ = clamped(most_groups / ceil_div(rows_, tile.m), 1, smaller(p.count(), most_at_once));

    const Recipe recipe = fused_recipe(tile, device, p);
    if (tile.needs.empty()) {
      kernel_ = planner.kernel(recipe, p.b.format, tile.group_size, tile.local_bytes(p));
      return;
    }
    const Builder builder = tile.is_wgmma() ? build_for_hopper : build_from_source;
    // Hopper's larger local memory goes with wgmma.
    const Reliance relies_on = tile.is_wgmma() || tile.local_bytes(p) > nvidia_local_bytes
                                   ? Reliance{Capability::wgmma, "wgmma"}
                                   : Reliance{Capability::mma, "mma"};
    if (planner.logs()) planner.log({recipe.description()}, {recipe.description()});
    kernel_ = planner.kernel({recipe, tile.group_size, builder, relies_on});
    if (kernel_->has_run()) return;
    const FusedSelfTest test(tile, p.b.format);
    planner.kernel({fused_recipe(tile, device, test.problem()), tile.group_size, builder, relies_on,
                    false, test});
  }

  /// For the tensor map of each work-group.
  Index scratch_bytes() const override {
    return tile_.is_wgmma() ? 128 * ceil_div(rows_, tile_.m) * tiles_n_ * entries_ : 0;
  }

  void launch(Chain& chain, const Scratch& scratch, bool is_last) const override {
    const GemmProblem& p = problem_;
    for (Index first = 0; first < p.count(); first += entries_) {
      const GemmProblem part = p.entries(first, smaller(entries_, p.count() - first));
      for (Index col = 0; col < p.n(); col += most_columns) {
        const bool ends_batch =
            is_last && first + entries_ >= p.count() && col + most_columns >= p.n();
        for (Index row = 0; row < p.m(); row += rows_) {
          const GemmProblem block = part.block(
              {row, col, smaller(rows_, p.m() - row), smaller(most_columns, p.n() - col)});
          GemmArgs args{};
          chain.launch(*kernel_, fused_grid(tile_, block, tiles_n_),
                       fused_arguments(tile_, block, tiles_n_, args, scratch.buffer),
                       ends_batch && row + rows_ >= p.m());
        }
      }
    }
  }

 private:
  /// In one launch, whose results the kernels count in 32 bits.
  static constexpr Index most_rows = Index{1} << 17;
  static constexpr Index most_columns = Index{1} << 13;
  static constexpr Index most_at_once = Index{1} << 15;  // of the entries

  GemmProblem problem_;
  FusedTile tile_;
  Index tiles_n_ = 1;
  Index rows_ = 0;  // of a launch
  Index entries_ = 0;
  Kernel* kernel_ = nullptr;
};

}  // namespace clgemm::detail
