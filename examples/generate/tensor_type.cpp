#include "tensor_type.hpp"

#include <fmt/format.h>

#include <map>
#include <string>
#include <vector>

#include "error.hpp"

const TensorType& tensor_type(std::uint32_t id, std::string_view tensor) {
  using clgemm::Quant;
  static const std::vector<TensorType> supported = {
      {0, "f32", {}, 4},          {1, "f16", {}, 2},         {30, "bf16", {}, 2},
      {2, "q4_0", Quant::q4_0},   {6, "q5_0", Quant::q5_0},  {8, "q8_0", Quant::q8_0},
      {12, "q4_k", Quant::q4_k},  {13, "q5_k", Quant::q5_k}, {14, "q6_k", Quant::q6_k},
      {39, "mxfp4", Quant::mxfp4}};
  static const std::map<std::uint32_t, std::string> others = {
      {3, "q4_1"},    {7, "q5_1"},     {9, "q8_1"},    {10, "q2_k"},    {11, "q3_k"},
      {15, "q8_k"},   {16, "iq2_xxs"}, {17, "iq2_xs"}, {18, "iq3_xxs"}, {19, "iq1_s"},
      {20, "iq4_nl"}, {21, "iq3_s"},   {22, "iq2_s"},  {23, "iq4_xs"},  {24, "i8"},
      {25, "i16"},    {26, "i32"},     {27, "i64"},    {28, "f64"},     {29, "iq1_m"},
      {34, "tq1_0"},  {35, "tq2_0"},   {40, "nvfp4"},  {41, "q1_0"}};

  std::vector<std::string_view> names;
  for (const TensorType& type : supported) {
    if (type.id == id) return type;
    names.push_back(type.name);
  }
  const auto other = others.find(id);
  fail("tensor {} has the unsupported type {}; the supported ones are {}", tensor,
       other != others.end() ? other->second : std::to_string(id), fmt::join(names, ", "));
}
