#pragma once

#include <complex>
#include <optional>

#include "../../runtime/member_table.hpp"
#include "../gemm/step.hpp"
#include "epilogue.hpp"
#include "window.hpp"

namespace clgemm::detail {

/// A product with any of GEMM's hooks, once it is checked.
struct HookedProduct {
  GemmProblem product{};
  Factors alpha{};
  Factors beta{};
  EpilogueSteps epilogue{};
  std::optional<Window> window{};
};

/// Gives GEMM's kernels the buffers and numbers of their hooks.
class HookedStep : HookedCall {
 public:
  using Params = GemmChoice;

  HookedStep(Planning& planning, const HookedProduct& given, const CustomGemm& custom)
      : epilogue_(given.epilogue), window_(given.window) {
    GemmProblem p = given.product;
    p.extras.call = this;
    p.extras.epilogue = epilogue_.form();
    // Only an epilogue converts sums to another type.
    if (p.format().is_integer() && p.c.format.storage != Storage::int32)
      p.extras.epilogue.is_present = true;
    if (window_) p.extras.most_pixels = window_->most_pixels();
    if (p.c.members.is_batch) add_batch(planning, given, p);
    if (planning.purpose() == Planning::Purpose::run)
      epilogue_.try_expression(planning.target(), p);
    step_ = {planning, p, custom ? &*custom : nullptr};
  }

  Index scratch_bytes() const { return step_.scratch_bytes(); }
  void launch(Chain& chain, cl_mem scratch) const { step_.launch(chain, scratch); }

 private:
  void add_batch(const Planning& planning, const HookedProduct& given, GemmProblem& p) {
    MemberTable table;
    for (Operand* x : {&p.a, &p.b, &p.c}) table.add(x->members);
    if (epilogue_.addend) table.add(epilogue_.addend->members);
    // Folding conjugates the scalars along with C.
    const auto add = [&](Factors x) {
      for (AnyScalar& value : x.each) value = p.c.conjugated ? std::conj(value) : value;
      return table.add(x, p.format());
    };
    alpha_list_ = add(given.alpha);
    beta_list_ = add(given.beta);
    p.extras.has_listed_factors = alpha_list_ >= 0 || beta_list_ >= 0;
    p.extras.batching = p.extras.has_listed_factors ? Batching::listed : Batching::strided;
    if (planning.purpose() == Planning::Purpose::run)
      table_ = table.upload(planning.target().context());
  }

  cl_mem table() const override { return table_(); }

  void supply(GemmArgs& sizes, Arguments& arguments, const GemmProblem& pass) const override {
    if (pass.extras.batching != Batching::none) arguments.add() = table();
    if (pass.extras.has_listed_factors) {
      sizes.alpha_list = MemberTable::from_member(alpha_list_, pass.c.members.first);
      sizes.beta_list = MemberTable::from_member(beta_list_, pass.c.members.first);
    }
    if (pass.extras.epilogue.is_present) sizes.epilogue = epilogue_.supply(arguments, pass);
    if (!window_ || pass.k() == 0) return;
    sizes.window = pass.a.is_gathered() ? window_->supply(sizes.a, pass.a)
                                        : window_->supply(sizes.b, pass.b.transposed());
  }

  EpilogueSteps epilogue_;
  std::optional<Window> window_;
  cl::Buffer table_;
  Index alpha_list_ = -1;
  Index beta_list_ = -1;
  GemmStep step_;
};

}  // namespace clgemm::detail
