#pragma once

#include "io/events.hpp"

namespace labelmesh::tools {

/// Logs a line for an event that a person would want to read about.
void narrate(const io::Json& event);

}  // namespace labelmesh::tools
