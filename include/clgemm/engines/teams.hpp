#pragma once

#include <initializer_list>

#include "../kernels/common/teams.hpp"
#include "../runtime/batch_table.hpp"
#include "sequence.hpp"
#include "vectors.hpp"

namespace clgemm::detail {

/// Kernels with teams count rows and columns in 32 bits, with room to spare.
inline constexpr Index most_team_rows = Index{1} << 30;

inline void check_countable(const char* name, const Operand& x) {
  if (larger(x.rows, x.cols) > most_team_rows)
    fail({name, " has more than 2^30 rows or columns (", x.description(), ")"});
}

/// The most of a matrix that one work-item should keep in its registers.
inline Index held_bytes(const DeviceInfo& device) {
  return device.vendor == Vendor::nvidia ? 512 : device.vendor == Vendor::amd ? 256 : 128;
}

/// A kernel on the teams of kernels/common/teams.hpp.
class TeamKernel {
 public:
  struct Shape {
    Index span = 1;
    Index group_size = 1;
    Index local_bytes = 0;
    bool adjacent = false;
    Index vector_width = 1;
    /// Whether `source()` shows it, in place of a GEMM that comes later.
    bool is_main = false;
  };

  TeamKernel(const Planner& planner, Recipe recipe, const Format& format, const Shape& shape)
      : state_(&planner.handle().state()),
        most_items_(planner.device().max_grid_items),
        shape_(shape) {
    const DeviceInfo& device = planner.device();
    recipe.define("span", shape.span)
        .define("group_size", shape.group_size)
        .define("adjacent", shape.adjacent)
        .define("vector_width", shape.vector_width);
    VectorLoads{shape.vector_width, shape.vector_width > 1 ? shape.span : 1}.define(
        require_small_sub_groups(recipe, device), device, format, format);
    kernel_ = planner.kernel(recipe, format, shape.group_size, shape.local_bytes);
    Requests& requests = planner.requests();
    if (shape.is_main && !requests.main) requests.main = requests.kernels.back();
  }

  /// Gives each entry of the first operand `parts` teams. The kernel's `own` arguments come last.
  void launch(Chain& chain, const Scratch& scratch, std::initializer_list<Operand> operands,
              Index parts, std::initializer_list<Argument> own, bool is_last) const {
    TeamArgs args{{}, 0, parts, operands.begin()->batch.count};
    Arguments arguments;
    BatchTable table;
    for (const Operand& given : operands) {
      Operand x = scratch.located(given);
      x.batch.list = table.add(x.batch.offsets, x.batch.listed());
      args.operands[arguments.size()] = {x.offset, x.row_stride(), x.col_stride(),
                                         x.conjugated ? -1 : 1, x.batch.args()};
      arguments.add() = x.buffer;
    }
    table.upload(*state_, chain, [&](cl_mem lists) {
      arguments.add() = lists;
      arguments.add() = Argument::of_struct(args);
      for (const Argument& argument : own) arguments.add() = argument;
      const Index groups = ceil_div(parts * args.count, shape_.group_size / shape_.span);
      chain.launch_row(*kernel_, groups, shape_.group_size, most_items_, args.first_group,
                       arguments, is_last);
    });
  }

  /// The same as a step, for a kernel whose own argument is one struct.
  template <class Args, class... Operands>
  void add_to(Sequence& sequence, Index parts, const Args& args,
              const Operands&... operands) const {
    sequence.add_launch([=, self = *this](Chain& chain, const Scratch& scratch, bool is_last) {
      self.launch(chain, scratch, {operands...}, parts, {Argument::of_struct(args)}, is_last);
    });
  }

 private:
  DeviceState* state_;
  Index most_items_;
  Shape shape_;
  Kernel* kernel_;
};

}  // namespace clgemm::detail
