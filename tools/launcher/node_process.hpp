#pragma once

#include "actors/node.hpp"

namespace labelmesh::tools {

/// Makes this process a node, and ends it with the node's exit status. It returns only by an exception.
///
/// A launched node ends when its standard input does. A launched server prints its events to standard output, and a
/// line "STATUS REASON" on its standard input stops it.
[[noreturn]] void run_node(actors::Node& node);

}  // namespace labelmesh::tools
