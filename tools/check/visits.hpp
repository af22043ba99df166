#pragma once

#include <map>

#include "tools/check/inspection.hpp"

/// Inspections through ssh.
namespace labelmesh::tools {

/// Listens where the server would, and has each remote client inspect its host and call back. The certificates for
/// that are made for the occasion. Adds what it finds of the address, the hosts, their versions and their clocks.
std::map<std::string, Inspection> visit_hosts(const config::Cluster& cluster,
                                              const std::map<std::string, std::string>& site_keys, Findings& findings);

void say_that_check_waits(const std::string& site);

/// The remote end of a visit.
void answer_visit(const std::filesystem::path& file, const std::string& name);

}  // namespace labelmesh::tools
