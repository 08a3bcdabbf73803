#pragma once

#include <functional>
#include <map>
#include <string>

/// What the client can do, by name. Each returns the line to print.
using Steps = std::map<std::string, std::function<std::string()>>;

Steps signal_steps();
Steps process_steps();

/// Adds a product of that order to C, so that a result that is computed twice is wrong.
bool multiplies(int n);

inline std::string verdict(bool is_right) { return is_right ? "right" : "wrong"; }
