#pragma once

#include "io/events.hpp"
#include "pipeline/events.hpp"
#include "pipeline/summary.hpp"

/// Events and summaries as the manual describes them in events.jsonl and summary.json.
namespace labelmesh::pipeline {

void add_to_log(const Event& event, io::EventLog& log);

io::Json to_json(const Summary& summary);

}  // namespace labelmesh::pipeline
