#include "pipeline/private_log.hpp"

#include <spdlog/spdlog.h>

namespace labelmesh::pipeline {

void log_privately(bool error, const std::string& text) {
  const auto& usual = *spdlog::default_logger_raw();
  spdlog::logger(usual.name(), usual.sinks().front()).log(error ? spdlog::level::err : spdlog::level::info, text);
}

}  // namespace labelmesh::pipeline
