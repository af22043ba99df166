#pragma once

#include "config/cluster.hpp"

namespace labelmesh::pipeline {

struct JobSize {
  std::vector<std::int64_t> site_rows;
  std::int64_t classes = 1;  ///< until they are known
};

/// An estimate of the bytes that the job needs on the server's host, with the shares of clients that run there.
double memory_needed(const config::Cluster& cluster, const JobSize& size);

/// The bytes that this process can have: the host's memory, or a lower limit on its control group or address space.
double memory_available();

/// Throws an InputError with the estimate, and what to change, if the job does not fit.
void require_memory(const config::Cluster& cluster, const JobSize& size);

}  // namespace labelmesh::pipeline
