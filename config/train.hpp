#pragma once

#include "config/section.hpp"

namespace labelmesh::config {

/// [train]: serverless training.
struct Train {
  std::int64_t rounds = 300;
};

void read(Section& section, Train& train);

}  // namespace labelmesh::config
