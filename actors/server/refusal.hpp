#pragma once

#include "actors/server/roster.hpp"

namespace labelmesh::actors {

/// Why an operator's command cannot be carried out now; or nothing. `member` is the node that it names, if any.
std::optional<std::string> refusal(const messages::Command& command, const Node& server, const Member* member,
                                   bool job_runs, bool closing);

}  // namespace labelmesh::actors
