#include "process.hpp"

#include <sys/wait.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <stdexcept>

namespace test {
namespace {

/// Khronos's loader cuts this variable short as it reads it, which would hide drivers from
/// children.
constexpr const char* drivers_variable = "OCL_ICD_FILENAMES";
const std::string drivers =
    std::getenv(drivers_variable) != nullptr ? std::getenv(drivers_variable) : "";

std::string rest_of(std::FILE* file) {
  std::string text;
  for (int letter = 0; (letter = std::fgetc(file)) != EOF;) text += static_cast<char>(letter);
  return text;
}

}  // namespace

std::string beside_tests(const std::string& name) {
  const auto path = std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
  std::string quoted = "'";
  for (const char letter : path.string()) {
    quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
  }
  return quoted + "'";
}

Outcome run(const std::string& command) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> errors(std::tmpfile(), std::fclose);
  if (!errors) throw std::runtime_error("cannot make a temporary file");
  if (!drivers.empty()) setenv(drivers_variable, drivers.c_str(), 1);
  const std::string line = command + " 2>/dev/fd/" + std::to_string(fileno(errors.get()));
  std::FILE* pipe = popen(line.c_str(), "r");
  if (pipe == nullptr) throw std::runtime_error("cannot run " + command);
  const std::string output = rest_of(pipe);
  const int status = pclose(pipe);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, output, rest_of(errors.get())};
}

Outcome run_child(const std::string& environment, const std::string& tag) {
  return run(environment + " " + beside_tests("clgemm_tests") + " '" + tag + "'");
}

}  // namespace test
