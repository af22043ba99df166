#pragma once

#include <string>

namespace labelmesh::pipeline {

/// Logs text that may quote a site's data. It goes to standard error only, never to a console.
void log_privately(bool error, const std::string& text);

}  // namespace labelmesh::pipeline
