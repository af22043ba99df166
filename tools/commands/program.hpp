#pragma once

namespace labelmesh::tools {

/// Runs the command that the arguments name. Returns 0 if it is done, 2 for bad input or usage, and 1 otherwise.
int run_program(int count, char** arguments);

}  // namespace labelmesh::tools
