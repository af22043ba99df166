#pragma once

#include <functional>

#include "tools/review/desk.hpp"

namespace labelmesh::tools {

/// Serves the review page on loopback for ever, to whoever has the address that `listening` is given. Port 0 is any
/// free one. Throws an InputError if the port is taken.
void serve_review(ReviewDesk& desk, int port, const std::function<void(const std::string& address)>& listening);

}  // namespace labelmesh::tools
