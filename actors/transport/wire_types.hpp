#pragma once

#include <string>

#include <caf/fwd.hpp>

#include "io/trust/certificates.hpp"

namespace labelmesh::actors {

/// Makes every wire type known to CAF. One that it does not know would arrive as an empty message.
void register_wire_types(caf::actor_system_config& settings);

/// Whether a holder of `role` may send the message that CAF calls `type_name`.
bool may_send(io::Role role, std::string_view type_name);

}  // namespace labelmesh::actors
