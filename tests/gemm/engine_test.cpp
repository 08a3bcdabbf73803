// What the engine can do before any routine asks for it.

#include <clgemm/engines/sequence.hpp>

#include "../support/check.hpp"
#include "../support/white_box.hpp"

using namespace test;

namespace {

/// Holds small integers, which differ with the size.
template <class T>
clgemm::Matrix<T> patterned(Index rows, Index cols) {
  std::vector<T> values;
  for (Index i = 0; i < rows * cols; ++i)
    values.push_back(T(static_cast<float>((i * rows + i / 3) % 5 - 2)));
  return clgemm::col_major<T>(upload(values), rows, cols);
}

/// A * B on the host.
template <class A, class B>
clgemm::Matrix<float> product_of(const clgemm::Matrix<A>& a, const clgemm::Matrix<B>& b) {
  const auto x = download<A>(a.buffer());
  const auto y = download<B>(b.buffer());
  const auto m = static_cast<std::size_t>(a.rows());
  const auto k = static_cast<std::size_t>(a.cols());
  std::vector<float> c(m * static_cast<std::size_t>(b.cols()));
  for (std::size_t i = 0; i < c.size(); ++i) {
    for (std::size_t p = 0; p < k; ++p)
      c[i] += static_cast<float>(x[p * m + i % m]) * static_cast<float>(y[i / m * k + p]);
  }
  return clgemm::col_major<float>(upload(c), a.rows(), b.cols());
}

template <class Posed>
void launch_on_device(const Posed& problem, const detail::ParamValues* custom = nullptr) {
  const detail::Handle handle(queue());
  detail::launch_checked({"", handle, custom, {}}, problem).wait();
}

template <class A, class B>
void check_formats(const detail::ParamValues* custom) {
  const auto a = patterned<A>(150, 96);
  const auto b = patterned<B>(96, 70);
  const auto c = patterned<float>(150, 70);
  launch_on_device(detail::gemm_problem<A>(1, a, b, 0, c), custom);
  CHECK(download<float>(c.buffer()) == download<float>(product_of(a, b).buffer()));
}

/// C = A^exponent * B. Each factor is a sequence, around that of the next.
struct PowerProblem {
  int exponent;
  detail::Operand a, b, c;

  // NOLINTNEXTLINE(misc-no-recursion)
  friend std::unique_ptr<detail::Plan> plan(const detail::Planner& planner, const PowerProblem& p) {
    auto sequence = std::make_unique<detail::Sequence>(planner);
    detail::Operand right = p.b;
    if (p.exponent > 1) {
      right = sequence->reserve(p.b.rows, p.b.cols, false, p.b.format, planner.usual_scratch());
      sequence->add(PowerProblem{p.exponent - 1, p.a, p.b, right});
    }
    sequence->add(detail::gemm_problem<float>(1, p.a, right, 0, p.c));
    return sequence;
  }
};

}  // namespace

TEST_CASE("A and B may differ in format", "[engine]") {
  check_formats<clgemm::half, float>(nullptr);
}

TEST_CASE("A and B may differ in format in each portable family", "[engine][long]") {
  GemmReshaped packs_a;
  packs_a.reshape_b = false;
  for (const GemmValues& values : {GemmValues(GemmDirect()), GemmValues(packs_a)}) {
    if (!values.fits(facts(), detail::arithmetic_of<float>)) continue;
    INFO(values.description());
    check_formats<clgemm::half, float>(&values);
    check_formats<float, clgemm::bfloat16>(&values);
  }
}

TEST_CASE("sequences within sequences keep their matrices apart", "[engine]") {
  const auto a = patterned<float>(67, 67);
  const auto b = patterned<float>(67, 45);
  const auto c = patterned<float>(67, 45);
  launch_on_device(
      PowerProblem{3, detail::operand_of(a), detail::operand_of(b), detail::operand_of(c)});
  CHECK(download<float>(c.buffer()) ==
        download<float>(product_of(a, product_of(a, product_of(a, b))).buffer()));
}
