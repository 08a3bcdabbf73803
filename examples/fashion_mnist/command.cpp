#include "command.hpp"

#include <filesystem>
#include <iostream>
#include <stdexcept>

namespace {

constexpr const char* default_folder = "/usr/share/datasets/fashion-mnist";

std::string usage(const std::string& name) {
  return "Usage: " + name +
         " [FOLDER]\n"
         "FOLDER holds the four IDX files of Fashion-MNIST, gzipped or plain. By default it is\n"
         "the one that the package dataset-fashion-mnist installs on Debian and Ubuntu.\n";
}

void run_on_folder(Example example, const std::filesystem::path& folder) {
  if (!std::filesystem::is_directory(folder)) {
    throw std::runtime_error(folder.string() + " is not a folder; see --help");
  }
  const LabelledImages training = read_labelled_images(folder, "train");
  const LabelledImages test = read_labelled_images(folder, "t10k");

  const cl::CommandQueue queue = clgemm::default_queue();
  std::cout << "device: " << queue.getInfo<CL_QUEUE_DEVICE>().getInfo<CL_DEVICE_NAME>() << "\n";
  example(queue, training, test);
}

}  // namespace

int run_on_fashion_mnist(const std::string& name, Example example, int count, char** words) try {
  const std::string argument = count > 1 ? words[1] : default_folder;
  if (argument == "--help" || argument == "-h") {
    std::cout << usage(name);
    return 0;
  }
  if (count > 2 || argument.empty() || argument[0] == '-') {
    std::cerr << usage(name);
    return 2;
  }
  run_on_folder(example, argument);
  return 0;
} catch (const cl::Error& error) {
  std::cerr << name << ": " << error.what() << " failed with status " << error.err() << "\n";
  return 1;
} catch (const std::exception& error) {
  std::cerr << name << ": " << error.what() << "\n";
  return 1;
}

cl::Program build_program(const cl::CommandQueue& queue, const char* source,
                          const std::string& options) {
  cl::Program program(queue.getInfo<CL_QUEUE_CONTEXT>(), source);
  try {
    program.build({queue.getInfo<CL_QUEUE_DEVICE>()}, options.c_str());
  } catch (const cl::BuildError& error) {
    throw std::runtime_error("could not build its kernels:\n" + error.getBuildLog().at(0).second);
  }
  return program;
}
