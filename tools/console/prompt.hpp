#pragma once

#include "tools/console/session.hpp"

namespace labelmesh::tools {

/// Reads commands from the terminal, with line editing, history and completion, until the operator leaves. Returns the
/// exit status.
int converse(ConsoleSession& session);

}  // namespace labelmesh::tools
