#pragma once

#include <map>

#include "messages/local.hpp"

/// What a job tells of its progress.
namespace labelmesh::pipeline {

struct StageBegan {
  std::string stage;
};

struct StageEnded {
  std::string stage;
  double seconds = 0;
};

struct Resumed {
  std::string checkpoint;
};

/// Clients have shared the neighbour search.
struct SearchShared {
  std::map<std::string, Index> tiles;  ///< by node
};

struct RoundEnded {
  std::string stage;
  Index round = 0;
  double seconds = 0;
  double residual = 0;
  std::optional<double> tolerance;
  std::vector<messages::Round::Arrival> first;  ///< the replies that ended it
};

using Event = std::variant<StageBegan, StageEnded, Resumed, SearchShared, RoundEnded>;

/// Is called on the job's thread.
using EventSink = std::function<void(const Event&)>;

}  // namespace labelmesh::pipeline
