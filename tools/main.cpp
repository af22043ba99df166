#include "tools/commands/program.hpp"

int main(int count, char** arguments) { return labelmesh::tools::run_program(count, arguments); }
