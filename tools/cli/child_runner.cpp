#include "child_runner.hpp"

#include <algorithm>
#include <array>
#include <clgemm/runtime/device_list.hpp>
#include <cstdlib>
#include <type_traits>
#include <utility>

namespace cli {

namespace detail = clgemm::detail;

struct ChildProcessRunner::Request {
  enum class Question { device, built_in_choice, timing };

  Question question;
  AbTest test;
};

struct ChildProcessRunner::Reply {
  bool has_failed = false;
  std::array<char, 2048> message{};  // the failure, or the device's title
  detail::DeviceInfo device{};
  detail::ParamValues setting{};
  detail::AbTiming timing{};

  void set_message(const std::string& text) { text.copy(message.data(), message.size() - 1); }
};

ChildProcessRunner::ChildProcessRunner(std::function<double(bool)> cutoff)
    : cutoff_(std::move(cutoff)) {
  const Reply reply = ask({Request::Question::device, {}}, detail::now() + 60);
  title_ = reply.message.data();
  device_ = reply.device;
}

detail::ParamValues ChildProcessRunner::built_in_choice(const detail::CallShape& call,
                                                        double deadline) {
  return ask({Request::Question::built_in_choice, {call, {}, {}}}, deadline).setting;
}

detail::AbTiming ChildProcessRunner::run(const AbTest& test, double deadline) {
  return ask({Request::Question::timing, test}, deadline).timing;
}

void ChildProcessRunner::serve(const Channel& parent) {
  setenv("CLGEMM_TUNING", "off", 1);  // the parent sends the file's entries as baselines
  std::optional<detail::InProcessRunner> runner;
  for (Request request{}; parent.receive(&request, sizeof request);) {
    Reply reply;
    try {
      if (!runner) {
        const auto devices = detail::list_devices();
        runner.emplace(devices[choose_device(devices, detail::environment("CLGEMM_DEVICE"))].id);
      }
      if (request.question == Request::Question::device) {
        reply.device = runner->device();
        reply.set_message(runner->title());
      } else if (request.question == Request::Question::built_in_choice) {
        reply.setting = runner->built_in_choice(request.test.call, 0);
      } else {
        reply.timing = runner->run(request.test, 0);
      }
    } catch (const std::exception& error) {
      reply.has_failed = true;
      reply.set_message(error.what());
    }
    if (!parent.send(&reply, sizeof reply)) return;
  }
}

ChildProcessRunner::Reply ChildProcessRunner::ask(const Request& request, double deadline) {
  static_assert(std::is_trivially_copyable_v<Request> && std::is_trivially_copyable_v<Reply>);
  const double start = detail::now();
  const auto give_up = [&](const std::string& reason) {
    child_.reset();
    throw clgemm::DeviceError(reason);
  };
  if (!child_) child_.emplace(serve);
  const Channel& channel = child_->channel();
  const bool is_sent = channel.send(&request, sizeof request);
  while (is_sent && !channel.is_ready()) {
    if (detail::now() > std::min(deadline, cutoff_(request.test.is_confirmation)))
      give_up("stopped after " + detail::decimal(detail::now() - start, 0) +
              " s without an answer");
  }

  Reply reply;
  if (!is_sent || !channel.receive(&reply, sizeof reply)) give_up(child_->cause_of_end());
  // A faulty kernel may have spoilt the operands or the context.
  if (reply.has_failed) give_up(reply.message.data());
  return reply;
}

}  // namespace cli
