#pragma once

#include <functional>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "actors/node.hpp"

namespace labelmesh::tools {

/// Does what was asked, and returns the exit status.
using Action = std::function<int()>;

// Each of these declares one command's options, and returns what the command does.
Action demo_command(CLI::App& command);
Action init_command(CLI::App& command);
Action split_command(CLI::App& command);
Action score_command(CLI::App& command);
Action check_command(CLI::App& command);
Action release_command(CLI::App& command);
Action approve_command(CLI::App& command);
Action audit_command(CLI::App& command);
Action review_command(CLI::App& command);
Action provision_command(CLI::App& command);
Action run_command(CLI::App& command);
Action plan_command(CLI::App& command);
Action node_command(CLI::App& command);
Action train_command(CLI::App& command);
Action predict_command(CLI::App& command);
Action threshold_command(CLI::App& command);
Action monitor_command(CLI::App& command);

void add_cluster_file(CLI::App& command, std::filesystem::path& file);

/// --server.
CLI::Option* add_server_address(CLI::App& command, std::optional<config::Address>& address);

/// --paused and --stay.
void add_standing_options(CLI::App& command, actors::Launch& launch);

}  // namespace labelmesh::tools
