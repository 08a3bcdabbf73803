#include "environment.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "folder.hpp"

namespace test {
namespace {

void set(const char* name, const char* value) {
  if (value != nullptr) {
    setenv(name, value, 1);
  } else {
    unsetenv(name);
  }
}

/// The user's own files must neither reach the tests nor be written by them. A test's child keeps
/// what that test gave it.
const bool is_apart_from_user = [] {
  if (std::getenv("CLGEMM_TESTS_STARTED") != nullptr) return true;
  set("CLGEMM_TESTS_STARTED", "1");
  set("CLGEMM_TUNING", "off");
  set("CLGEMM_CACHE_DIR", nullptr);
  return true;
}();

class Redirection {
 public:
  explicit Redirection(const std::string& path) {
    std::FILE* const file = std::fopen(path.c_str(), "w");
    if (file == nullptr) throw std::runtime_error("cannot make " + path);
    dup2(fileno(file), STDERR_FILENO);
    std::fclose(file);
  }
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;
  ~Redirection() {
    dup2(before_, STDERR_FILENO);
    close(before_);
  }

 private:
  int before_ = dup(STDERR_FILENO);
};

}  // namespace

Variable::Variable(const char* name, const char* value) : name_(name) {
  if (const char* before = std::getenv(name)) before_ = before;
  set(name, value);
}

Variable::~Variable() { set(name_, before_ ? before_->c_str() : nullptr); }

std::string errors_of(const std::function<void()>& work) {
  const TemporaryFolder folder;
  const std::string path = folder.path + "/errors";
  const Redirection redirection(path);
  work();
  return contents_of(path);
}

}  // namespace test
