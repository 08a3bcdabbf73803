#include "routines.hpp"

#include <clgemm/clgemm.hpp>
#include <clgemm/lapack.hpp>
#include <type_traits>

#include "connection.hpp"

namespace blas {
namespace {

/// Makes clgemm's views of one operand.
template <class T>
struct Views {
  const Operand& operand;
  const cl::Buffer& buffer;

  clgemm::Vector<T> vector() const {
    const Storage& s = operand.stored;
    const clgemm::Vector<T> x(buffer, s.cols, s.cols == 1 ? 1 : s.step, s.span().first);
    return operand.is_conjugated ? conjugated(x) : x;
  }

  clgemm::Matrix<T> dense() const { return viewed(stored_dense()); }
  clgemm::Banded<T> band() const { return viewed(stored_band()); }

  /// The triangle that is stored in that scheme, with that structure.
  template <Structure Shaped, Scheme Stored = Scheme::dense>
  auto triangle() const {
    const clgemm::Uplo uplo = operand.stored.above > 0 ? clgemm::Uplo::upper : clgemm::Uplo::lower;
    if constexpr (Shaped == Structure::symmetric) {
      return viewed(symmetric(stored<Stored>(), uplo));
    } else if constexpr (Shaped == Structure::hermitian) {
      return viewed(hermitian(stored<Stored>(), uplo));
    } else {
      const auto diag = operand.has_unit_diagonal ? clgemm::Diag::unit : clgemm::Diag::non_unit;
      return viewed(triangular(stored<Stored>(), uplo, diag));
    }
  }

 private:
  template <class View>
  View viewed(View view) const {
    if (operand.is_transposed) view = transposed(view);
    return operand.is_conjugated ? conjugated(view) : view;
  }

  clgemm::Matrix<T> stored_dense() const {
    const Storage& s = operand.stored;
    return clgemm::col_major<T>(buffer, s.rows, s.cols, std::max(s.step, s.rows), s.offset);
  }

  clgemm::Banded<T> stored_band() const {
    const Storage& s = operand.stored;
    return clgemm::col_major_band<T>(buffer, s.rows, s.cols, s.below, s.above, s.step + 1,
                                     s.offset - s.above);
  }

  template <Scheme Stored>
  auto stored() const {
    if constexpr (Stored == Scheme::dense) {
      return stored_dense();
    } else if constexpr (Stored == Scheme::band) {
      return stored_band();
    } else {
      return clgemm::col_major_packed<T>(buffer, operand.stored.rows, operand.stored.offset);
    }
  }
};

/// Names the routine of clgemm that a call stands for.
template <class T>
class Routines {
  using Real = clgemm::Real<T>;
  static constexpr bool is_real = std::is_same_v<T, Real>;
  static constexpr Structure symmetric = Structure::symmetric;
  static constexpr Structure hermitian = Structure::hermitian;
  static constexpr Structure self_adjoint = is_real ? symmetric : hermitian;
  static constexpr Structure triangular = Structure::triangular;

 public:
  Routines(const cl::CommandQueue& queue, const Call& call,
           const std::array<cl::Buffer, 3>& buffers)
      : queue_(queue),
        call_(call),
        a_{call.a, buffers[0]},
        b_{call.b, buffers[1]},
        c_{call.c, buffers[2]} {}

  Started start() const {
    switch (call_.operation) {
      case Operation::dot:
        return {make<clgemm::Dotu>().blocking(a_.vector(), b_.vector())};
      case Operation::dsdot:
        return {dsdot()};
      case Operation::asum:
        return {make<clgemm::Asum>().blocking(a_.vector())};
      case Operation::nrm2:
        return {make<clgemm::Nrm2>().blocking(a_.vector())};
      case Operation::iamax:
        return {static_cast<double>(make<clgemm::Iamax>().blocking(a_.vector()) + 1)};
      case Operation::potrf:
        return factorise<clgemm::Potrf, clgemm::Potrs>(a_.template triangle<self_adjoint>());
      case Operation::getrf:
        return factorise<clgemm::Getrf, clgemm::Getrs>(
            a_.dense(), clgemm::Vector<std::int32_t>(b_.buffer, call_.b.rows()));
      case Operation::geqrf:
        return {0, make<clgemm::Geqrf>()(a_.dense(), b_.vector())};
      default:
        return {0, update()};
    }
  }

 private:
  template <template <class, class> class Routine>
  Routine<T, clgemm::params::Auto> make() const {
    return Routine<T, clgemm::params::Auto>(queue_);
  }

  T alpha() const { return narrowed<T>(call_.alpha); }
  T beta() const { return narrowed<T>(call_.beta); }
  Real rotation(std::size_t index) const { return static_cast<Real>(call_.rotation[index]); }

  double dsdot() const {
    using Floats = Views<float>;
    return clgemm::Dsdot<float>{queue_}.blocking(Floats{call_.a, a_.buffer}.vector(),
                                                 Floats{call_.b, b_.buffer}.vector());
  }

  /// As in LAPACK, a failure leaves the right sides alone.
  template <template <class, class> class Factorise, template <class, class> class Solve,
            class... Factors>
  Started factorise(const Factors&... factors) const {
    std::int32_t info = 0;
    const cl::Buffer buffer = Connection::get().make_buffer(CL_MEM_READ_WRITE, sizeof info);
    const cl::Event done = make<Factorise>()(factors..., clgemm::Vector<std::int32_t>(buffer, 1));
    check(done.wait(), "clWaitForEvents");
    check(queue_.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof info, &info), "clEnqueueReadBuffer");
    if (info != 0 || call_.c.stored.is_empty()) return {static_cast<double>(info)};
    return {0, make<Solve>()(factors..., c_.dense())};
  }

  cl::Event update() const {
    switch (call_.operation) {
      case Operation::copy:
        return make<clgemm::Copy>()(a_.vector(), c_.vector());
      case Operation::swap:
        return make<clgemm::Swap>()(a_.vector(), c_.vector());
      case Operation::scal:
        return make<clgemm::Scal>()(alpha(), c_.vector());
      case Operation::axpy:
        return make<clgemm::Axpy>()(alpha(), a_.vector(), c_.vector());
      case Operation::axpby:  // with a factor of zero, there is no x
        return make<clgemm::Axpby>()(alpha(), (call_.alpha == 0.0 ? c_ : a_).vector(), beta(),
                                     c_.vector());
      case Operation::rot:
      case Operation::rotm:
        return rotate();
      case Operation::matrix_vector:
        return matrix_vector();
      case Operation::rank_update:
        return rank_update();
      case Operation::trmv:
        return in_place<clgemm::Trmv, clgemm::Tbmv, clgemm::Tpmv>();
      case Operation::trsv:
        return in_place<clgemm::Trsv, clgemm::Tbsv, clgemm::Tpsv>();
      case Operation::trmm:
        return make<clgemm::Trmm>()(alpha(), a_.template triangle<triangular>(), c_.dense());
      case Operation::trsm:
        return make<clgemm::Trsm>()(alpha(), a_.template triangle<triangular>(), c_.dense());
      default:
        return matrix_matrix();
    }
  }

  cl::Event rotate() const {
    if constexpr (is_real) {
      if (call_.operation == Operation::rotm) {
        return make<clgemm::Rotm>()(
            a_.vector(), c_.vector(),
            {rotation(0), rotation(1), rotation(2), rotation(3), rotation(4)});
      }
    }
    return make<clgemm::Rot>()(a_.vector(), c_.vector(), rotation(0), rotation(1));
  }

  /// Calls `use(routine, view)` with the routine for the triangle's scheme.
  template <Structure Shaped, template <class, class> class Dense,
            template <class, class> class Band, template <class, class> class Packed, class Use>
  cl::Event by_scheme(Use use) const {
    switch (call_.a.stored.scheme) {
      case Scheme::band:
        return use(make<Band>(), a_.template triangle<Shaped, Scheme::band>());
      case Scheme::packed:
        return use(make<Packed>(), a_.template triangle<Shaped, Scheme::packed>());
      default:
        return use(make<Dense>(), a_.template triangle<Shaped>());
    }
  }

  template <template <class, class> class... Routine>
  cl::Event in_place() const {
    return by_scheme<triangular, Routine...>(
        [&](const auto& routine, const auto& a) { return routine(a, c_.vector()); });
  }

  cl::Event matrix_vector() const {
    if (call_.a.cols() == 0) return make<clgemm::Axpby>()(0, c_.vector(), beta(), c_.vector());
    const auto use = [&](const auto& routine, const auto& a) {
      return routine(alpha(), a, b_.vector(), beta(), c_.vector());
    };
    if (!call_.a.is_structured()) {
      return call_.a.stored.scheme == Scheme::band ? use(make<clgemm::Gbmv>(), a_.band())
                                                   : use(make<clgemm::Gemv>(), a_.dense());
    }
    if constexpr (is_real) {
      return by_scheme<symmetric, clgemm::Symv, clgemm::Sbmv, clgemm::Spmv>(use);
    } else {
      return by_scheme<hermitian, clgemm::Hemv, clgemm::Hbmv, clgemm::Hpmv>(use);
    }
  }

  cl::Event rank_update() const {
    if (!call_.c.is_structured()) {
      return make<clgemm::Geru>()(alpha(), a_.vector(), b_.vector(), c_.dense());
    }
    const bool is_packed = call_.c.stored.scheme == Scheme::packed;
    if constexpr (is_real) {
      return is_packed ? update_triangle<symmetric, Scheme::packed, clgemm::Spr, clgemm::Spr2>()
                       : update_triangle<symmetric, Scheme::dense, clgemm::Syr, clgemm::Syr2>();
    } else {
      return is_packed ? update_triangle<hermitian, Scheme::packed, clgemm::Hpr, clgemm::Hpr2>()
                       : update_triangle<hermitian, Scheme::dense, clgemm::Her, clgemm::Her2>();
    }
  }

  template <Structure Shaped, Scheme Stored, template <class, class> class Rank1,
            template <class, class> class Rank2>
  cl::Event update_triangle() const {
    const auto c = c_.template triangle<Shaped, Stored>();
    if (!call_.adds_mirror_image) return make<Rank1>()(std::real(alpha()), a_.vector(), c);
    const Operand y = call_.b.mirrored(Shaped);
    return make<Rank2>()(alpha(), a_.vector(), Views<T>{y, b_.buffer}.vector(), c);
  }

  cl::Event matrix_matrix() const {
    if (call_.c.is_structured()) return product_into_triangle();
    if constexpr (!is_real) {
      if (call_.a.structure == hermitian) {
        return product(make<clgemm::Hemm>(), a_.template triangle<hermitian>(), c_.dense());
      }
    }
    if (call_.a.structure == symmetric) {
      return product(make<clgemm::Symm>(), a_.template triangle<symmetric>(), c_.dense());
    }
    return product(make<clgemm::Gemm>(), a_.dense(), c_.dense());
  }

  template <class Routine, class A, class C>
  cl::Event product(const Routine& routine, const A& a, const C& c) const {
    return routine(alpha(), a, b_.dense(), beta(), c);
  }

  cl::Event product_into_triangle() const {
    if constexpr (!is_real) {
      if (call_.c.structure == hermitian) {
        const auto c = c_.template triangle<hermitian>();
        return call_.adds_mirror_image
                   ? make<clgemm::Her2k>()(alpha(), a_.dense(), adjoint(b_.dense()), beta().real(),
                                           c)
                   : make<clgemm::Herk>()(alpha().real(), a_.dense(), beta().real(), c);
      }
    }
    if (call_.c.structure == symmetric) {
      const auto c = c_.template triangle<symmetric>();
      return call_.adds_mirror_image
                 ? make<clgemm::Syr2k>()(alpha(), a_.dense(), transposed(b_.dense()), beta(), c)
                 : make<clgemm::Syrk>()(alpha(), a_.dense(), beta(), c);
    }
    return product(make<clgemm::Gemmt>(), a_.dense(), c_.template triangle<triangular>());
  }

  const cl::CommandQueue& queue_;
  const Call& call_;
  Views<T> a_;
  Views<T> b_;
  Views<T> c_;
};

}  // namespace

Started start_routine(const cl::CommandQueue& queue, Precision precision, const Call& call,
                      const std::array<cl::Buffer, 3>& buffers) {
  return with_type(
      precision, [&](auto zero) { return Routines<decltype(zero)>(queue, call, buffers).start(); });
}

}  // namespace blas
