#pragma once

#include "io/events.hpp"
#include "messages/view.hpp"
#include "tools/console/page.hpp"

/// The commands that only look: each turns a view into an answer.
namespace labelmesh::tools {

/// For a person, and for a script.
struct ConsoleAnswer {
  Page page;
  io::Json json;
  int status = 0;
};

ConsoleAnswer show_status(const messages::ClusterView& view);
ConsoleAnswer show_nodes(const messages::ClusterView& view);
ConsoleAnswer show_tree(const messages::ClusterView& view);
ConsoleAnswer show_rounds(const messages::ClusterView& view);
ConsoleAnswer show_latency(const messages::ClusterView& view);
ConsoleAnswer show_events(const messages::ClusterView& view);

// Their parts, which `top` shows too.

/// "starting", the stage that runs, or "finished".
std::string stage_of(const messages::ClusterView& view);

/// "running", "paused", or how the job has ended.
Line job_state(const messages::JobView& job);
double job_seconds(const messages::ClusterView& view);

/// "residual", "objective" or nothing.
std::string measure_name(const messages::RoundView& round);

Line describe_coding(const messages::JobView& job);
Line count_states(const messages::ClusterView& view);
Tone tone_of_state(const std::string& state);
Line share_in_first(const messages::ClientView& client);
Line describe_note(const messages::NoteView& note);

}  // namespace labelmesh::tools
