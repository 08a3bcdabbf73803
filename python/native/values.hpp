#pragma once

// Turns Python's names into the engines' values.

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "strided_copy.hpp"

namespace clgemm::python {

/// By NumPy's name for a type, or GGUF's for a block in small letters.
detail::Format format_named(const std::string& name);

/// The weights and the bytes in each kind of block.
std::map<std::string, std::pair<int, int>> block_formats();

/// `type` is NumPy's name.
detail::Elements elements_of(cl_mem buffer, const std::string& type, Index offset);

/// Each activation's kind, and how many numbers it takes.
const std::map<std::string, std::pair<detail::ActivationKind, int>>& activations();

/// The parameter structs of "gemm", "potrf" or "factorization", each with its fields.
std::vector<std::pair<std::string, std::vector<std::string>>> structs_of(const std::string& family);

/// That struct with those fields changed. It throws if they break one of its rules.
detail::ParamValues checked_parameters(const std::string& name,
                                       const std::map<std::string, int>& fields,
                                       const std::string& precision);

}  // namespace clgemm::python
