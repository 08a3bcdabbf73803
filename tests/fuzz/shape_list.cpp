#include <cli/shapes.hpp>
#include <sstream>
#include <stdexcept>

#include "fuzz.hpp"

void try_input(const std::string& bytes) {
  std::istringstream table(bytes);
  std::ostringstream notes;
  try {
    for (const cli::Shape& shape : cli::read_shapes(table, "input", notes))
      require(shape.m > 0 && shape.n > 0 && shape.k > 0 && shape.batch > 0);
  } catch (const std::runtime_error& error) {
    require(std::string(error.what()).rfind("input", 0) == 0);
  }
}
