#pragma once

// Checks a batch of level 1 or 2, and runs it through the plan of a single call.

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>

#include "../runtime/batch_overlap.hpp"
#include "../runtime/member_table.hpp"
#include "../runtime/vector_operand.hpp"
#include "planning.hpp"
#include "repetition.hpp"

namespace clgemm::detail {

/// A parameter that takes a batch, or one view for all members. It lasts no longer than the call.
template <class View>
struct OneOrBatch {
  OneOrBatch(const View& one) : view(one) {}
  OneOrBatch(const Batch<View>& many)
      : view(BatchAccess::view(many)), members(Members::of(BatchAccess::spacing(many))) {}

  const View& view;
  Members members{};
};

/// What differs among a batch's members. The operands are in the kernel's order.
struct Variation {
  std::array<Members, 3> members;
  const Factors* alpha = nullptr;  // null once it is known not to count
  const Factors* beta = nullptr;   // null if the routine has none
  Format scalars{};

  void check_factors(Index count) const {
    alpha->check("alpha", count);
    if (beta != nullptr) beta->check("beta", count);
  }
};

/// Returns all that the members occupy. An empty batch needs no buffer.
inline Occupancy check_vectors(const char* name, VectorOperand& x, Members& members,
                               const Target& target, Access access) {
  const Index farthest = members.check(name);
  if (x.size <= 0 || x.offset < 0) check_vector(name, x, target, access);
  if (x.size == 0 || members.count == 0) return {name, {}};

  // The view itself need not be a member.
  const Index nearest =
      members.is_listed() ? *std::min_element(members.offsets, members.offsets + members.count) : 0;
  VectorOperand member = x;
  member.offset = advanced(x.offset, nearest, 1);
  check_vector(name, member, target, access);
  x.memory = member.memory;
  member.offset = advanced(x.offset, farthest, 1);
  if (farthest > nearest)
    check_vector(text({"the farthest member of ", name}).c_str(), member, target, access);

  Occupancy occupancy{name, {footprint_of(x)}, members, x.format.bytes()};
  check_apart({"scratch", {target.scratch_footprint()}}, occupancy);
  return occupancy;
}

/// `BatchProblem` derives from the problem of `Plan`, and has a `variation`. Beside its usual
/// members, the plan tells its `items_per_member()`, and launches a `BatchPass`. The kernels count
/// a launch's items in 32 bits.
template <class Plan, class BatchProblem, Index MostItems = Index{1} << 30>
class BatchPlan {
 public:
  using Problem = BatchProblem;
  using Params = typename Plan::Params;

  BatchPlan(Planning& planning, const Problem& problem, const Params* custom)
      : problem_(problem),
        context_(planning.target().context()),
        plan_(planning, problem, custom) {}

  Index scratch_bytes() const { return plan_.scratch_bytes(); }

  void launch(Chain& chain, cl_mem scratch) const {
    if (plan_.items_per_member() == 0) return;
    Variation v = problem_.variation;
    MemberTable table;
    for (Members& operand : v.members) table.add(operand);
    const Index alphas = v.alpha != nullptr ? table.add(*v.alpha, v.scalars) : -1;
    const Index betas = v.beta != nullptr ? table.add(*v.beta, v.scalars) : -1;
    const cl::Buffer lists = table.upload(context_);

    const Index count = problem_.repetition.count;
    const Index pass = larger(MostItems / plan_.items_per_member(), 1);
    for (Index first = 0; first < count; first += pass) {
      BatchArgs job{{},
                    MemberTable::from_member(alphas, first),
                    MemberTable::from_member(betas, first),
                    smaller(pass, count - first)};
      for (std::size_t i = 0; i < v.members.size(); ++i) {
        v.members[i].first = first;
        job.operands[i] = v.members[i].places();
      }
      plan_.launch(chain, scratch, {&job, lists(), first + pass >= count});
    }
  }

 private:
  const Problem& problem_;
  cl_context context_;
  Plan plan_;
};

}  // namespace clgemm::detail
