#include "io/data/json.hpp"

#include <nlohmann/json.hpp>

namespace labelmesh::io {

void to_json(nlohmann::json& json, const Schema& schema) {
  json = {{"features", schema.features}, {"columns", nlohmann::json::array()}};
  for (const auto& column : schema.columns)
    json["columns"].push_back({{"name", column.name}, {"categories", column.categories}});
}

void from_json(const nlohmann::json& json, Schema& schema) {
  schema = {.features = json.at("features")};
  for (const auto& column : json.at("columns")) schema.columns.push_back({column.at("name"), column.at("categories")});
}

}  // namespace labelmesh::io

namespace labelmesh::math {

void to_json(nlohmann::json& json, const Scaling& scaling) {
  const auto list = [](const Vector& values) { return std::vector<float>(values.begin(), values.end()); };
  json = {{"centre", list(scaling.centre)},
          {"factor", list(scaling.factor)},
          {"unit_length", scaling.unit_length},
          {"standardised", scaling.standardised}};
  if (scaling.deviation > 0) json["deviation"] = scaling.deviation;
}

void from_json(const nlohmann::json& json, Scaling& scaling) {
  const auto vector = [&](const char* key) -> Vector {
    const std::vector<float> values = json.at(key);
    if (values.size() != json.at("centre").size())
      throw std::invalid_argument("its scaling has lists of different lengths");
    return Vector::Map(values.data(), std::ssize(values));
  };
  scaling = {vector("centre"), vector("factor"), json.at("unit_length"), json.at("standardised"),
             json.value("deviation", 0.F)};
}

}  // namespace labelmesh::math
