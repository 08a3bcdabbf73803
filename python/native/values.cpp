#include "values.hpp"

#include <clgemm/params/lapack.hpp>
#include <clgemm/params/tunable.hpp>

namespace clgemm::python {

using detail::fail;
using detail::Format;
using detail::ParamsInfo;

namespace {

template <class Value>
const Value& look_up(const std::map<std::string, Value>& table, const std::string& name) {
  const auto found = table.find(name);
  if (found == table.end()) fail({"there is no ", name});
  return found->second;
}

const std::map<std::string, Format>& formats() {
  static const auto table = [] {
    using detail::format_of;
    std::map<std::string, Format> all = {{"float32", format_of<float>()},
                                         {"float64", format_of<double>()},
                                         {"complex64", format_of<std::complex<float>>()},
                                         {"complex128", format_of<std::complex<double>>()},
                                         {"float16", format_of<half>()}};
    for (const detail::FormatRow& row : detail::format_rows)
      all.emplace(row.name, Format{row.storage, row.parts});
    return all;
  }();
  return table;
}

const auto& families() {
  using detail::params_info;
  static const std::map<std::string, detail::StaticVector<const ParamsInfo*, 8>> table = {
      {"gemm", infos_of(detail::GemmParams{})},
      {"potrf", {&params_info<params::Potrf>}},
      {"factorization", {&params_info<params::Factorization>}}};
  return table;
}

const ParamsInfo& struct_named(const std::string& name) {
  for (const auto& [family, structs] : families()) {
    for (const ParamsInfo* info : structs) {
      if (info->name == name) return *info;
    }
  }
  fail({"there is no params::", name});
}

}  // namespace

Format format_named(const std::string& name) { return look_up(formats(), name); }

std::map<std::string, std::pair<int, int>> block_formats() {
  std::map<std::string, std::pair<int, int>> blocks;
  for (const detail::FormatRow& row : detail::format_rows) {
    if (row.block_elements > 1) blocks[row.name] = {row.block_elements, row.block_bytes};
  }
  return blocks;
}

detail::Elements elements_of(cl_mem buffer, const std::string& type, Index offset) {
  using Type = detail::NumberType;
  struct Row {
    Type type;
    int bytes;
    int parts = 1;
  };
  static const std::map<std::string, Row> rows = {
      {"bool", {Type::u8, 1}},           {"int8", {Type::i8, 1}},
      {"int16", {Type::i16, 2}},         {"int32", {Type::i32, 4}},
      {"int64", {Type::i64, 8}},         {"uint8", {Type::u8, 1}},
      {"uint16", {Type::u16, 2}},        {"uint32", {Type::u32, 4}},
      {"uint64", {Type::u64, 8}},        {"float16", {Type::f16, 2}},
      {"bfloat16", {Type::bf16, 2}},     {"float32", {Type::f32, 4}},
      {"float64", {Type::f64, 8}},       {"complex64", {Type::f32, 8, 2}},
      {"complex128", {Type::f64, 16, 2}}};
  const Row& row = look_up(rows, type);
  return {buffer, offset, row.type, row.parts, row.bytes};
}

const std::map<std::string, std::pair<detail::ActivationKind, int>>& activations() {
  using Kind = detail::ActivationKind;
  static const std::map<std::string, std::pair<Kind, int>> table = {
      {"relu", {Kind::relu, 0}},
      {"clamp", {Kind::clamp, 2}},
      {"leaky_relu", {Kind::leaky_relu, 1}},
      {"gelu", {Kind::gelu, 0}},
      {"silu", {Kind::silu, 0}},
      {"logistic", {Kind::logistic, 0}},
      {"tanh", {Kind::tanh, 0}},
      {"hard_swish", {Kind::hard_swish, 0}}};
  return table;
}

std::vector<std::pair<std::string, std::vector<std::string>>> structs_of(
    const std::string& family) {
  std::vector<std::pair<std::string, std::vector<std::string>>> structs;
  for (const ParamsInfo* info : look_up(families(), family)) {
    structs.emplace_back(info->name, std::vector<std::string>());
    for (std::size_t i = 0; i < info->own_count; ++i)
      structs.back().second.emplace_back(info->fields[i].name);
  }
  return structs;
}

detail::ParamValues checked_parameters(const std::string& name,
                                       const std::map<std::string, int>& fields,
                                       const std::string& precision) {
  const ParamsInfo& info = struct_named(name);
  detail::ParamValues values = default_values(info);
  for (const auto& [field, value] : fields) {
    const std::size_t i = info.index_of(field);
    if (i >= info.own_count) fail({name, " has no field ", field});
    if (info.fields[i].is_flag && value != 0 && value != 1) fail({field, " must be True or False"});
    values.values[i] = value;
  }
  const Format format = format_named(precision);
  if (const char* rule = values.broken_rule({format, format})) fail({rule});
  return values;
}

}  // namespace clgemm::python
