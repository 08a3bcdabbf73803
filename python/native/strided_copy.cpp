#include "strided_copy.hpp"

#include <algorithm>
#include <clgemm/engines/execute.hpp>
#include <memory>

namespace clgemm::detail {

CLGEMM_DETAIL_SHARED_STRUCT(StridedCopyArgs, (CopyAxis, NumberType), {
  CopyAxis axes[6];  // NOLINT(modernize-avoid-c-arrays)
  cl_long first_group, count, source_offset, target_offset, rank;
  NumberType source_type;
  cl_int source_parts;
});
static_assert(sizeof(StridedCopyArgs::axes) == most_copy_axes * sizeof(CopyAxis));

namespace {

/// The source's type is an argument, so that few programs serve all pairs of types.
constexpr Source strided_copy({&source_of<StridedCopyArgs>},
                              {"python/native/strided_copy.cpp", __LINE__, R"CL(
INLINE real number_at(global const void* from, long i, NumberType type) {
  switch (type) {
    case NUMBER_I8: return ((global const char*)from)[i];
    case NUMBER_I16: return ((global const short*)from)[i];
    case NUMBER_I32: return ((global const int*)from)[i];
    case NUMBER_I64: return ((global const long*)from)[i];
    case NUMBER_U16: return ((global const ushort*)from)[i];
    case NUMBER_U32: return ((global const uint*)from)[i];
    case NUMBER_U64: return ((global const ulong*)from)[i];
    case NUMBER_F16: return HALF_LOAD((global const ushort*)from, i);
    case NUMBER_BF16: return BFLOAT16_LOAD((global const ushort*)from, i);
    case NUMBER_F32: return ((global const float*)from)[i];
#if INPUT == STORAGE_BINARY64
    case NUMBER_F64: return ((global const double*)from)[i];
#endif
    default: return ((global const uchar*)from)[i];
  }
}

KERNEL_OF(GROUP_SIZE) void strided_copy(global const uchar* source, global output* target,
                                        StridedCopyArgs args) {
  long rest = args.first_group * GROUP_SIZE + get_global_id(0);
  if (rest >= args.count) return;
  long from = args.source_offset, to = args.target_offset, height = 0;
  UNROLLED(i, MOST_AXES) {
    if (i >= args.rank) continue;
    const long outer = i + 1 < args.rank ? rest / args.axes[i].size : 0;
    const long index = rest - outer * args.axes[i].size;
    from += index * args.axes[i].source_stride;
    to += index * args.axes[i].target_stride;
    height += index * args.axes[i].slope;
    rest = outer;
  }

  value number = 0;
  if (height >= 0) {
    from *= args.source_parts;
#if PARTS == 2
    number.x = number_at(source, from, args.source_type);
    if (args.source_parts == 2) number.y = number_at(source, from + 1, args.source_type);
#else
    number = number_at(source, from, args.source_type);
#endif
  }
  store_output(target + to * PARTS, number);
}
)CL"});

/// The format through which the numbers pass.
Format working_format(const StridedCopyProblem& p) {
  return p.source.type == NumberType::f64 ? Format{Storage::binary64, p.format.parts} : p.format;
}

void check_bounds(const Handle& handle, const Elements& x, const std::vector<CopyAxis>& axes,
                  cl_long CopyAxis::*stride, Access access) {
  Index before = 0;
  Index after = 0;
  for (const CopyAxis& axis : axes) {
    before = advanced(before, axis.size - 1, larger(-(axis.*stride), 0));
    after = advanced(after, axis.size - 1, larger(axis.*stride, 0));
  }
  const Index held = check_buffer("an array", x.buffer, handle.context(), access).bytes / x.bytes;
  if (before > x.offset || after >= held - x.offset)
    fail({"an array's offset and strides reach outside its buffer of ", held, " elements"});
}

class StridedCopyPlan final : public Plan {
 public:
  StridedCopyPlan(const Planner& planner, const StridedCopyProblem& problem)
      : problem_(problem),
        group_size_(power_of_two_within(smaller(256, planner.device().max_group_size))),
        most_items_(planner.device().max_grid_items) {
    Recipe recipe("strided_copy", strided_copy);
    recipe.define_formats(working_format(problem), problem.format)
        .define("group_size", group_size_)
        .define("most_axes", most_copy_axes);
    kernel_ = planner.kernel(recipe, problem.format, group_size_);
  }

  void launch(Chain& chain, const Scratch& /*scratch*/, bool is_last) const override {
    const auto& [source, target, format, axes] = problem_;
    const auto rank = static_cast<Index>(axes.size());
    StridedCopyArgs args{{}, 0, 1, source.offset, target.offset, rank, source.type, source.parts};
    std::copy(axes.rbegin(), axes.rend(), args.axes);
    for (const CopyAxis& axis : axes) args.count *= axis.size;
    chain.launch_row(*kernel_, ceil_div(args.count, group_size_), group_size_, most_items_,
                     args.first_group, {source.buffer, target.buffer, Argument::of_struct(args)},
                     is_last);
  }

 private:
  StridedCopyProblem problem_;
  Index group_size_;
  Index most_items_;
  Kernel* kernel_ = nullptr;
};

}  // namespace

std::unique_ptr<Plan> plan(const Planner& planner, const StridedCopyProblem& problem) {
  return make_plan<StridedCopyPlan>(planner, problem);
}

cl_event enqueue_strided_copy(const Call& call, const StridedCopyProblem& problem) {
  return naming_errors(call.routine, [&] {
    const auto& [source, target, format, axes] = problem;
    if (axes.size() > most_copy_axes) fail({"a copy has more than ", most_copy_axes, " axes"});
    call.handle.check_supports(working_format(problem));
    check_bounds(call.handle, source, axes, &CopyAxis::source_stride, Access::read);
    check_bounds(call.handle, target, axes, &CopyAxis::target_stride, Access::write);
    return released(launch_checked(call, problem));
  });
}

}  // namespace clgemm::detail
