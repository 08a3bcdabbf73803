// Steady heat flow in a long plate, by conjugate gradients on a band matrix.
//
// The plate is heated evenly over one patch, and its edges are held at zero. Each cell passes heat
// to its four neighbours, so the temperatures x solve A x = b, where b is the heat put in and
//   (A x)(cell) = 4 x(cell) - the sum of x over the cell's neighbours.

#define CL_HPP_ENABLE_EXCEPTIONS
#include <algorithm>
#include <clgemm/clgemm.hpp>
#include <cmath>
#include <cstddef>
#include <iostream>
#include <vector>

namespace {

using Values = std::vector<float>;
using Vector = clgemm::Vector<float>;

// Cells are numbered across the plate first, so neighbours are at most `width` apart.
constexpr std::size_t width = 32;
constexpr std::size_t length = 512;
constexpr std::size_t cells = width * length;

constexpr int most_steps = 1000;
constexpr int steps_per_test = 20;
constexpr float tolerance = 1e-4F;  // of the residual, relative to b

/// A's lower band. Each column holds the diagonal, then the `width` elements below it.
Values conduction_band() {
  Values band((width + 1) * cells);
  for (std::size_t cell = 0; cell < cells; ++cell) {
    float* column = &band[cell * (width + 1)];
    column[0] = 4;
    if ((cell + 1) % width != 0) column[1] = -1;
    if (cell + width < cells) column[width] = -1;
  }
  return band;
}

/// The heater covers the second quarter of the plate's length.
Values heat_put_in() {
  Values heat(cells);
  std::fill_n(&heat[cells / 4], cells / 4, 1.F);
  return heat;
}

/// Solves A x = b for a positive definite A. The host waits only to test for convergence.
Vector solve(const cl::CommandQueue& queue, const clgemm::SymmetricBanded<float>& a,
             const Vector& b) {
  const clgemm::Axpby<float> axpby{queue};
  const clgemm::Axpy<float> axpy{queue};
  const clgemm::Copy<float> copy{queue};
  const clgemm::Dot<float> dot{queue};
  const clgemm::Nrm2<float> nrm2{queue};
  const clgemm::Sbmv<float> sbmv{queue};

  const auto zeros = [&](clgemm::Index size) {
    Values values(static_cast<std::size_t>(size));
    return Vector(cl::Buffer(queue, values.begin(), values.end(), false), size);
  };
  Vector x = zeros(cells);
  const Vector residual = zeros(cells);
  const Vector direction = zeros(cells);
  const Vector product = zeros(cells);

  // These stay on the device. The residual's squared norm is kept for the last two steps.
  const Vector scalars = zeros(3);
  const auto squares_after = [&](int step) { return scalars.segment(step % 2, 1); };
  const Vector curvature = scalars.segment(2, 1);

  // The queue runs in order, so no call needs another's event.
  copy(b, residual);
  copy(b, direction);
  dot(residual, residual, squares_after(0));
  const float b_norm = nrm2.blocking(b);
  for (int step = 1; step <= most_steps; ++step) {
    const auto squares = on_device(squares_after(step - 1));
    sbmv(1, a, direction, 0, product);
    dot(direction, product, curvature);
    // If the residual vanishes between two tests, this is 0 / 0, which counts as 0.
    const auto distance = squares / on_device(curvature);
    axpy(distance, direction, x);
    axpy(-distance, product, residual);

    dot(residual, residual, squares_after(step));
    axpby(1, residual, on_device(squares_after(step)) / squares, direction);

    if (step % steps_per_test != 0) continue;
    const float remaining = nrm2.blocking(residual) / b_norm;
    std::cout << "step " << step << ": residual " << remaining << "\n";
    if (remaining <= tolerance) break;
  }
  return x;
}

/// |b - A x| / |b|, in double and from the stencil: it shares nothing with the band or the device.
double true_residual(const Values& x, const Values& b) {
  double residual_squares = 0;
  double b_squares = 0;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    double residual = b[cell] - 4.0 * x[cell];
    if (cell % width > 0) residual += x[cell - 1];
    if (cell % width < width - 1) residual += x[cell + 1];
    if (cell >= width) residual += x[cell - width];
    if (cell + width < cells) residual += x[cell + width];
    residual_squares += residual * residual;
    b_squares += b[cell] * b[cell];
  }
  return std::sqrt(residual_squares / b_squares);
}

}  // namespace

int main() try {
  const cl::CommandQueue queue = clgemm::default_queue();
  std::cout << "device: " << queue.getInfo<CL_QUEUE_DEVICE>().getInfo<CL_DEVICE_NAME>() << "\n"
            << "steady heat flow in a plate of " << width << " x " << length << " cells\n";
  std::cout.precision(3);

  Values band = conduction_band();
  Values heat = heat_put_in();
  const auto upload = [&](Values& v) { return cl::Buffer(queue, v.begin(), v.end(), false); };
  const auto lower = clgemm::col_major_band<float>(upload(band), cells, cells, width, 0);
  const Vector x = solve(queue, symmetric(lower, clgemm::Uplo::lower), {upload(heat), cells});

  Values temperatures(cells);
  cl::copy(queue, x.buffer(), temperatures.begin(), temperatures.end());
  const double residual = true_residual(temperatures, heat);
  std::cout << "hottest cell: " << *std::max_element(temperatures.begin(), temperatures.end())
            << " degrees\ntrue residual: " << residual << "\n";

  // Rounding in float makes the true residual drift from the one that the iteration keeps.
  if (residual < 10 * tolerance) return 0;
  std::cerr << "conjugate_gradients: the true residual should be below " << 10 * tolerance << "\n";
  return 1;
} catch (const cl::Error& error) {
  std::cerr << "conjugate_gradients: " << error.what() << " failed with status " << error.err()
            << "\n";
  return 1;
} catch (const std::exception& error) {
  std::cerr << "conjugate_gradients: " << error.what() << "\n";
  return 1;
}
