#include "device.hpp"

#include <deque>
#include <memory>
#include <vector>

#include "driver_thread.hpp"
#include "placement.hpp"
#include "routines.hpp"
#include "settings.hpp"
#include "tiles.hpp"

namespace blas {
namespace {

template <class Kind>
const Kind* as(const std::exception& error) {
  return dynamic_cast<const Kind*>(&error);
}

bool came_before_any_kernel(const std::exception& error) {
  return as<clgemm::ArgumentError>(error) != nullptr || as<clgemm::DeviceError>(error) != nullptr ||
         as<clgemm::BuildError>(error) != nullptr;
}

bool is_out_of_memory(const std::exception& error) {
  const auto* failure = as<clgemm::OpenClError>(error);
  return failure != nullptr && clgemm::detail::is_out_of_memory(failure->status());
}

/// Cuts a product into panels of C's columns, which all have the same A. Then one panel can be
/// copied while another is computed. Other calls stay whole.
std::vector<Call> panels_of(Call call) {
  constexpr Index least_width = 1024;  // which still fills a GPU
  constexpr Index most_panels = 8;
  if (call.operation != Operation::matrix_matrix || call.c.is_structured()) return {call};
  // The smaller input is the one that must be there first.
  const Storage& c = call.c.stored;
  const bool cuts_rows = c.rows == c.cols ? call.c.is_transposed : call.c.rows() > call.c.cols();
  const Index side = cuts_rows && !call.a.is_structured() ? call.c.rows() : call.c.cols();
  const Index count = std::min(side / least_width, most_panels);
  if (count < 2 || call.a.stored.is_empty()) return {call};
  if (cuts_rows && !call.a.is_structured()) {
    call = {call.operation,      call.alpha, call.b.transposed(),
            call.a.transposed(), call.beta,  call.c.transposed()};
  }

  const Index width = clgemm::detail::round_up(clgemm::detail::ceil_div(side, count), 128);
  std::vector<Call> panels;
  for (Index first = 0; first < side; first += width) {
    const Range cols{first, std::min(width, side - first)};
    Call& panel = panels.emplace_back(call);
    panel.b = call.b.some_cols(cols);
    panel.c = call.c.some_cols(cols);
  }
  return panels;
}

/// The OpenCL device, for the length of one call.
class Device final : public Processor {
 public:
  // The other half of the memory is for scratch, and for other programs.
  Device(Precision precision, Progress& progress)
      : Processor(precision),
        progress_(progress),
        memory_bytes_(settings().memory_bytes.value_or(Connection::get().memory_bytes() / 2)) {}

  std::optional<Number> run_if_it_fits(const Call& call) override {
    if (!settings().memory_bytes && call.operation != Operation::potrf) {
      try {
        return attempt(call, true);
      } catch (const clgemm::ArgumentError&) {
        // An output overlaps an input, which copies do not. Any other cause comes up again.
      }
    }
    return attempt(call, false);
  }

 private:
  std::optional<Number> attempt(const Call& call, bool may_share) {
    const Placement whole(call, may_share);
    if (!whole.fits(memory_bytes_)) return std::nullopt;

    bool may_have_written = false;
    try {
      const Number answer = run(whole.shares_any() ? std::vector{call} : panels_of(call),
                                whole.shares_any(), may_have_written);
      progress_.has_written = progress_.has_written || may_have_written;
      ++progress_.tiles;
      return answer;
    } catch (const std::exception& error) {
      Connection::get().queue().finish();  // no kernel may still use the caller's memory
      if (whole.shares_any() && came_before_any_kernel(error)) throw;
      progress_.has_written = progress_.has_written || may_have_written;
      // Other programs may hold much of the memory.
      memory_bytes_ = whole.copied_bytes() / 2;
      if (may_have_written || !is_out_of_memory(error) || memory_bytes_ < least_memory_bytes) throw;
      return std::nullopt;
    }
  }

  /// Each panel is fetched once the next has started.
  Number run(const std::vector<Call>& panels, bool may_share, bool& may_have_written) {
    struct Running {
      Placement placement;
      Started started{};
    };
    std::deque<Running> running;
    Number answer;
    const auto finish_oldest = [&] {
      const auto& [placement, started] = running.front();
      if (started.done() != nullptr) check(started.done.wait(), "clWaitForEvents");
      answer = started.answer;
      if (panels[0].operation != Operation::potrf || answer == 0.0) {
        may_have_written = true;
        placement.fetch(progress_);
      }
      running.pop_front();
    };

    const cl::CommandQueue& queue = Connection::get().queue();
    cl::Buffer a;
    for (const Call& panel : panels) {
      auto& [placement, started] = running.emplace_back(Running{Placement(panel, may_share)});
      const Call placed = placement.send(progress_, a);
      a = placement.buffers()[0];
      may_have_written = may_have_written || placement.shares_output();
      started = start_routine(queue, precision(), placed, placement.buffers());
      check(queue.flush(), "clFlush");
      if (running.size() > 1) finish_oldest();
    }
    finish_oldest();
    return answer;
  }

  Progress& progress_;
  Index memory_bytes_;  // for copies of operands
};

/// LAPACK blocks a large matrix for itself. It also repeats a Cholesky that fails, which leaves
/// more of the factor than the device does.
void factorise(Device& device, const Call& call, Result& result) {
  const std::optional<Number> info = device.run_if_it_fits(call);
  if (!info) {
    result.obstacle = "the matrix does not fit the device";
  } else if (call.operation == Operation::potrf && *info != 0.0) {
    result.obstacle = "the matrix is not positive definite";
  } else {
    result.answer = *info;
  }
}

void run_call(Precision precision, const Call& call, Result& result) noexcept {
  try {
    Device device(precision, result.progress);
    const Index programs = Connection::get().programs_built();
    if (call.is_factorisation()) {
      factorise(device, call, result);
    } else {
      result.answer = compute_in_tiles(device, call);
    }
    result.has_compiled = Connection::get().programs_built() != programs;
  } catch (...) {
    result.error = std::current_exception();
  }
}

}  // namespace

Result compute_on_device(Precision precision, const Call& call) {
  const auto result = std::make_shared<Result>();
  const char* obstacle = run_on_driver_thread([=] { run_call(precision, call, *result); });
  return obstacle != nullptr ? Result{0, obstacle} : *result;
}

}  // namespace blas
