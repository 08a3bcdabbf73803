#include "host.hpp"

#include "host_lapack.hpp"
#include "host_level1.hpp"
#include "host_level3.hpp"
#include "tiles.hpp"

namespace blas {
namespace {

/// Takes tiles that fit the cache. It takes a structure only in small ones, so that most of the
/// work of any routine of level 3 is GEMM.
template <class T>
class Host final : public Processor {
 public:
  Host() : Processor(precision_of<T>) {}

  std::optional<Number> run_if_it_fits(const Call& call) override {
    if (!fits(call)) return std::nullopt;
    call.is_triangular() ? host::apply_triangle<T>(call) : host::multiply<T>(call);
    return 0;
  }

 private:
  static constexpr Index largest_structure = 16;

  static bool fits(const Call& call) {
    if (!call.is_level_3() || call.a.cols() == 0) return true;
    const bool has_structure = call.a.is_structured() || call.c.is_structured();
    return std::max({call.c.rows(), call.c.cols(), call.a.cols()}) <= host::longest_side &&
           (!has_structure || call.c.rows() <= largest_structure);
  }
};

template <class T>
Number compute_as(const Call& call) {
  if (call.is_level_1()) return host::on_vectors<T>(call);
  Host<T> processor;
  if (call.is_factorisation()) return static_cast<double>(host::factorise<T>(processor, call));
  return compute_in_tiles(processor, call);
}

}  // namespace

Number compute_on_host(Precision precision, const Call& call) {
  return with_type(precision, [&](auto zero) { return compute_as<decltype(zero)>(call); });
}

}  // namespace blas
