#pragma once

#include <functional>
#include <optional>
#include <string>

namespace test {

/// While one exists, the environment variable has that value, or with null has none.
class Variable {
 public:
  Variable(const char* name, const char* value);
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

/// What `work` writes to standard error.
std::string errors_of(const std::function<void()>& work);

}  // namespace test
