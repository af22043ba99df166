#include "config/train.hpp"

namespace labelmesh::config {

void read(Section& section, Train& train) { section.integer("rounds", train.rounds, 1, 1'000'000); }

}  // namespace labelmesh::config
