#pragma once

#include <nlohmann/json_fwd.hpp>

#include "io/data/schema.hpp"

/// JSON forms for model files. Reading throws a nlohmann::json::exception, or invalid_argument if parts do not fit.
namespace labelmesh::config {

/// Only the settings by which a file is read.
void to_json(nlohmann::json& json, const Data& data);
void from_json(const nlohmann::json& reading, Data& data);

}  // namespace labelmesh::config

namespace labelmesh::io {

void to_json(nlohmann::json& json, const Schema& schema);
void from_json(const nlohmann::json& json, Schema& schema);

}  // namespace labelmesh::io

namespace labelmesh::math {

void to_json(nlohmann::json& json, const Scaling& scaling);
void from_json(const nlohmann::json& json, Scaling& scaling);

}  // namespace labelmesh::math
