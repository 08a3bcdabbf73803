#pragma once

#include <cstddef>
#include <string>
#include <type_traits>

#include "../../engines/networks/general_product.hpp"
#include "../networks/epilogue.hpp"
#include "../networks/operands.hpp"
#include "gemm_routine.hpp"

namespace clgemm {

/// C = alpha * A * B + beta * C. Transposing and conjugating are views: `transposed(A)`.
template <class Precision, class Params = params::Auto>
class Gemm : public detail::GemmRoutine<Gemm<Precision, Params>, detail::GemmStep, Precision,
                                        Params, detail::Takes::all> {
  using Element = detail::InputOf<Precision>;
  using In = Matrix<Element>;
  using Out = Matrix<detail::OutputOf<Precision>>;
  using Factor = detail::Factor<Precision>;
  using Factors = detail::FactorsOf<Scalar<Precision>>;

  /// The views that each place of a call takes.
  template <class A, class B, class C, class T = typename detail::ElementsOf<C>::Type>
  using Views = std::enable_if_t<detail::is_first_factor<A, Element> &&
                                     detail::is_second_factor<B, Element> &&
                                     detail::is_rows<C, T> && detail::can_store<Precision, T>,
                                 int>;

 public:
  using Gemm::GemmRoutine::GemmRoutine;

  /// Enqueues the product after the given events, and returns an event for all of it. With an alpha
  /// of zero A and B are not read, and with a beta of zero C is not.
  cl::Event operator()(Factor alpha, const In& a, const In& b, Factor beta, const Out& c,
                       const Events& after = {}) const {
    return this->enqueue(Gemm::product(alpha, a, b, beta, c), after);
  }

  /// The same on batches, packed factors and rows in planes; see docs/networks.md. In a batch,
  /// alpha and beta may be vectors.
  template <class A, class B, class C, Views<A, B, C> = 0>
  cl::Event operator()(const Factors& alpha, const A& a, const B& b, const Factors& beta,
                       const C& c, const Events& after = {}) const {
    return enqueue_general(general(alpha, a, b, beta, c, {}), a, b, after);
  }

  /// The same, with more done to each result before it is stored.
  template <class A, class B, class C, class P, Views<A, B, C> = 0>
  cl::Event operator()(const Factors& alpha, const A& a, const B& b, const Factors& beta,
                       const C& c, const Epilogue<P>& epilogue, const Events& after = {}) const {
    return enqueue_general(general(alpha, a, b, beta, c, steps_of(epilogue)), a, b, after);
  }

  /// Reshapes a factor once, for many products with these parameters.
  Packed<Element> pack_a(const In& a, const Events& after = {}) const {
    return pack(a, detail::Role::a, after);
  }
  Packed<Element> pack_b(const In& b, const Events& after = {}) const {
    return pack(b, detail::Role::b, after);
  }

  /// The scratch memory that this product takes at full speed; see `with_scratch`.
  std::size_t scratch_bytes(const In& a, const In& b, const Out& c) const {
    return this->scratch_bytes_for(Gemm::product(1, a, b, 0, c));
  }

  template <class A, class B, class C, Views<A, B, C> = 0>
  std::size_t scratch_bytes(const A& a, const B& b, const C& c) const {
    return general_scratch_bytes(general(1, a, b, 0, c, {}));
  }

  template <class A, class B, class C, class P, Views<A, B, C> = 0>
  std::size_t scratch_bytes(const A& a, const B& b, const C& c, const Epilogue<P>& epilogue) const {
    return general_scratch_bytes(general(1, a, b, 0, c, steps_of(epilogue)));
  }

  /// The defines and OpenCL C of the main kernel, as built for large column-major operands.
  std::string source() const {
    return this->source_for(Gemm::template large_product<In, In, Out>());
  }

 private:
  friend detail::Routine<Gemm>;
  static constexpr const char* name = "gemm";

  template <class P>
  static const detail::EpilogueSteps& steps_of(const Epilogue<P>& epilogue) {
    static_assert(std::is_same_v<P, Precision>, "clgemm: the epilogue has another precision");
    return epilogue.steps_;
  }

  template <class A, class B, class C>
  static detail::GeneralProblem general(const Factors& alpha, const A& a, const B& b,
                                        const Factors& beta, const C& c,
                                        const detail::EpilogueSteps& steps) {
    return {{Gemm::bare_product(), alpha, beta, steps},
            detail::placed(a),
            detail::placed(b),
            detail::placed(c)};
  }

  template <class A, class B>
  cl::Event enqueue_general(const detail::GeneralProblem& problem, const A& a, const B& b,
                            Events after) const {
    detail::wait_also(after, a);
    detail::wait_also(after, b);
    return this->template enqueue<detail::GeneralPlan>(problem, after);
  }

  std::size_t general_scratch_bytes(const detail::GeneralProblem& problem) const {
    return this->template scratch_bytes_for<detail::GeneralPlan>(problem);
  }

  Packed<Element> pack(const In& x, detail::Role role, const Events& after) const {
    return this->run(detail::prepack<Element>, detail::operand_of(x), role, Gemm::custom(), after);
  }
};

}  // namespace clgemm
