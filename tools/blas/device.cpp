#include "device.hpp"

#include <atomic>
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

/// The same product, of the transposes.
Call transposed(const Call& call) {
  return {call.operation,      call.alpha, call.b.transposed(),
          call.a.transposed(), call.beta,  call.c.transposed()};
}

/// Cuts a product into panels of C's columns, which all have the same A. Then one panel can be
/// copied while another is computed. Other calls stay whole, and so does one that sends only A.
std::vector<Call> panels_of(const Call& whole) {
  constexpr Index least_width = 1024;  // which still fills a GPU
  constexpr Index most_panels = 8;
  const auto [a, b, c] = whole.operands();
  if (whole.operation != Operation::matrix_matrix || c.is_structured() || a.stored.is_empty() ||
      a.stored == b.stored) {
    return {whole};
  }
  // Nothing starts until A is there, so A should be the smaller. Failing that, panels should be
  // adjacent in memory.
  const bool prefers_rows = c.rows() == c.cols() ? c.is_transposed : c.rows() > c.cols();
  const Call call = prefers_rows && !a.is_structured() ? transposed(whole) : whole;
  const Index cols = call.c.cols();
  const Index count = std::min(cols / least_width, most_panels);
  if (count < 2) return {whole};

  const Index width = clgemm::detail::round_up(clgemm::detail::ceil_div(cols, count), 128);
  std::vector<Call> panels;
  for (Index first = 0; first < cols; first += width) {
    const Range part{first, std::min(width, cols - first)};
    Call& panel = panels.emplace_back(call);
    panel.b = call.b.some_cols(part);
    panel.c = call.c.some_cols(part);
  }
  return panels;
}

/// The host repeats it from the caller's matrix, since LAPACK leaves more of the factor.
bool is_failed_cholesky(const Call& call, Number info) {
  return call.operation == Operation::potrf && info != 0.0;
}

/// The caller's A must outlive a Cholesky that fails, and a solve that fails after its factors.
bool needs_copies(const Call& call) {
  return call.operation == Operation::potrf ||
         (call.is_factorisation() && !call.c.stored.is_empty());
}

/// The panels of a call on their way through the device. Each is fetched once the next has started.
class Pipeline {
 public:
  Pipeline(const Call& call, bool shares, Progress& progress)
      : panels_(shares ? std::vector{call} : panels_of(call)),
        shares_(shares),
        progress_(progress) {}

  Number run(Precision precision) {
    const cl::CommandQueue& queue = Connection::get().queue();
    cl::Buffer a;
    for (const Call& panel : panels_) {
      auto& [placement, start, started] = running_.emplace_back(Running{Placement(panel, shares_)});
      const Call placed = placement.send(progress_, a);
      a = placement.buffers()[0];
      is_writing_ = placement.shares_output();
      start = Clock::now();
      started = start_routine(queue, precision, placed, placement.buffers());
      check(queue.flush(), "clFlush");
      if (running_.size() > 1) finish_oldest();
    }
    return finish_oldest();
  }

  // After a failure, these tell whether a panel of the caller's may be written in part, and which
  // others are still to do.
  bool is_writing() const { return is_writing_; }
  bool has_finished_any() const { return finished_ > 0; }
  std::vector<Call> unfinished() const { return {panels_.begin() + finished_, panels_.end()}; }

 private:
  struct Running {
    Placement placement;
    Clock::time_point start{};
    Started started{};
  };

  Number finish_oldest() {
    const auto& [placement, start, started] = running_.front();
    if (started.done() != nullptr) check(started.done.wait(), "clWaitForEvents");
    progress_.kernel_seconds += seconds_since(start);
    const Number answer = started.answer;
    if (!is_failed_cholesky(panels_.front(), answer)) {
      is_writing_ = progress_.has_written = true;
      placement.fetch(progress_);
    }
    is_writing_ = false;
    running_.pop_front();
    ++finished_;
    return answer;
  }

  std::vector<Call> panels_;
  std::deque<Running> running_;
  std::ptrdiff_t finished_ = 0;
  bool shares_;
  bool is_writing_ = false;
  Progress& progress_;
};

/// The OpenCL device, for the length of one call.
class Device final : public Processor {
 public:
  // The other half of the memory is for scratch, and for other programs.
  Device(Precision precision, Progress& progress)
      : Processor(precision),
        progress_(progress),
        memory_bytes_(settings().memory_bytes.value_or(Connection::get().memory_bytes() / 2)) {}

  std::optional<Number> run_if_it_fits(const Call& call) override {
    if (!settings().memory_bytes && !needs_copies(call)) {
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

    std::vector<Call> rest;
    {
      Pipeline pipeline(call, whole.shares_any(), progress_);
      try {
        const Number answer = pipeline.run(precision());
        ++progress_.tiles;
        return answer;
      } catch (const std::exception& error) {
        Connection::get().finish();  // nothing may still use the caller's memory
        if (came_before_any_kernel(error)) throw;
        progress_.has_written = progress_.has_written || pipeline.is_writing();
        // Other programs may hold much of the memory.
        memory_bytes_ = whole.copied_bytes() / 2;
        if (pipeline.is_writing() || !is_out_of_memory(error) || memory_bytes_ < least_memory_bytes)
          throw;
        if (!pipeline.has_finished_any()) return std::nullopt;
        rest = pipeline.unfinished();
      }
    }
    for (const Call& panel : rest) compute_in_tiles(*this, panel);
    return 0;
  }

  Progress& progress_;
  Index memory_bytes_;  // for copies of operands
};

/// It has no tiles, since the LAPACK behind blocks a large matrix for itself.
void factorise(Device& device, const Call& call, Result& result) {
  const std::optional<Number> info = device.run_if_it_fits(call);
  if (!info) {
    result.obstacle = "the matrix does not fit the device";
  } else if (is_failed_cholesky(call, *info)) {
    result.obstacle = "the matrix is not positive definite";
  } else {
    result.answer = *info;
  }
}

std::atomic<Index> programs_built{0};

void run_call(Precision precision, const Call& call, Result& result) noexcept {
  try {
    Device device(precision, result.progress);
    if (call.is_factorisation()) {
      factorise(device, call, result);
    } else {
      result.answer = compute_in_tiles(device, call);
    }
    programs_built = Connection::get().programs_built();
  } catch (...) {
    result.error = std::current_exception();
  }
}

}  // namespace

Result compute_on_device(Precision precision, const Call& call) {
  const auto result = std::make_shared<Result>();
  const Index programs = programs_built;
  const char* obstacle = run_on_driver_thread([=] { run_call(precision, call, *result); });
  if (obstacle != nullptr) return {0, obstacle};
  result->has_compiled = programs_built != programs;
  return *result;
}

}  // namespace blas
