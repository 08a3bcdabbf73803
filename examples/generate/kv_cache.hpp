#pragma once

#include "opencl.hpp"

/// One layer's keys and values. Each head has `context` rows in turn, one for each position.
struct KvCache {
  Matrix keys;
  Matrix values;
  Index context;
};
