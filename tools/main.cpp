#include <bsd/unistd.h>

#include "io/resource_limits.hpp"
#include "tools/commands/program.hpp"

int main(int count, char** arguments, char** environment) {
  // A node that the launcher forks shows its own command line.
  setproctitle_init(count, arguments, environment);
  labelmesh::io::respect_cpu_quota();
  return labelmesh::tools::run_program(count, arguments);
}
