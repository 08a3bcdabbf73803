#pragma once

#include <cstdint>
#include <vector>

/// A place in the vocabulary.
using Token = std::int32_t;
using Tokens = std::vector<Token>;
