#pragma once

#include <functional>
#include <optional>

#include "io/events.hpp"
#include "tests/support/scratch.hpp"

namespace labelmesh::test {

/// Whether `holds` becomes true within the time. Tests wait by this, never by sleeping.
bool eventually(const std::function<bool()>& holds, double seconds = 60);

/// A running command with its output in files. If it still runs when this object ends, it is killed.
class Running {
 public:
  /// The first argument is the program; "labelmesh" means the one that was built.
  explicit Running(std::vector<std::string> arguments, const std::filesystem::path& folder = ".");
  ~Running();

  pid_t pid() const { return pid_; }
  void signal(int number) const;

  /// The exit status, or 128 + the signal; nothing while it runs.
  std::optional<int> status();

  /// Waits for the end. Gives -1 if it does not come in time.
  int wait(double seconds = 120);

  std::string output() const { return files_.read("output"); }
  std::string errors() const { return files_.read("errors"); }

 private:
  Scratch files_;
  pid_t pid_ = 0;
  std::optional<int> status_;
};

struct Finished {
  int status = 0;
  std::string output;
  std::string errors;
};

/// Runs labelmesh with these arguments to its end.
Finished run_labelmesh(std::vector<std::string> arguments, const std::filesystem::path& folder = ".");

/// The living processes whose command line holds all these arguments.
std::vector<pid_t> processes_with(const std::vector<std::string>& arguments);

}  // namespace labelmesh::test
