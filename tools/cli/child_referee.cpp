#include "child_referee.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <clgemm/tuning/local_referee.hpp>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <utility>

namespace cli {

namespace detail = clgemm::detail;

struct ChildReferee::Request {
  enum class Question { device, built_in_choice, match };

  Question question;
  Match match;
};

struct ChildReferee::Reply {
  bool has_failed = false;
  std::array<char, 2048> words{};  // the failure, or the device's title
  detail::DeviceFacts device{};
  detail::Setting setting{};
  detail::Duel duel{};

  void say(const std::string& text) { text.copy(words.data(), words.size() - 1); }
};

ChildReferee::ChildReferee(std::function<double(bool)> cutoff) : cutoff_(std::move(cutoff)) {
  const Reply reply = ask({Request::Question::device, {}}, detail::now() + 60);
  title_ = reply.words.data();
  device_ = reply.device;
}

detail::Setting ChildReferee::built_in_choice(const detail::CallShape& call, double deadline) {
  return ask({Request::Question::built_in_choice, {call, {}, {}}}, deadline).setting;
}

detail::Duel ChildReferee::run(const Match& match, double deadline) {
  return ask({Request::Question::match, match}, deadline).duel;
}

void ChildReferee::serve(const Channel& parent) {
  setenv("CLGEMM_TUNING", "off", 1);  // the parent speaks for the file
  std::optional<detail::LocalReferee> referee;
  for (Request request{}; parent.receive(&request, sizeof request);) {
    Reply reply;
    try {
      if (!referee) {
        const auto devices = detail::list_devices();
        referee.emplace(devices[choose_device(devices, detail::environment("CLGEMM_DEVICE"))].id);
      }
      if (request.question == Request::Question::device) {
        reply.device = referee->device();
        reply.say(referee->title());
      } else if (request.question == Request::Question::built_in_choice) {
        reply.setting = referee->built_in_choice(request.match.call, 0);
      } else {
        reply.duel = referee->run(request.match, 0);
      }
    } catch (const std::exception& error) {
      reply.has_failed = true;
      reply.say(error.what());
    }
    if (!parent.send(&reply, sizeof reply)) return;
  }
}

ChildReferee::Reply ChildReferee::ask(const Request& request, double deadline) {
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
    if (detail::now() > std::min(deadline, cutoff_(request.match.is_final)))
      give_up("stopped after " + detail::decimal(detail::now() - start, 0) +
              " s without an answer");
  }

  Reply reply;
  if (!is_sent || !channel.receive(&reply, sizeof reply)) {
    const int status = child_->stop();
    give_up(WIFSIGNALED(status)
                ? detail::text({"the driver crashed (", strsignal(WTERMSIG(status)), ")"})
                : "the driver ended its process");
  }
  // A faulty kernel may have spoilt the operands or the context.
  if (reply.has_failed) give_up(reply.words.data());
  return reply;
}

}  // namespace cli
