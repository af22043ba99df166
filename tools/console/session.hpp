#pragma once

#include "actors/monitor/console.hpp"
#include "tools/console/looks.hpp"

namespace labelmesh::tools {

struct ConsoleOptions {
  bool json = false;
  Seconds patience{5};  ///< for the server, in each command
};

/// Carries out an operator's commands, and prints the answers.
class ConsoleSession {
 public:
  ConsoleSession(actors::ConsoleLine& line, ConsoleOptions options) : line_(line), options_(options) {}

  /// Returns 0 if it is done, 2 if the command makes no sense, and 1 if it has failed.
  int execute(const std::string& command);

  bool has_quit() const { return quit_; }

  /// What may follow these words.
  std::vector<std::string> candidates(const std::vector<std::string>& words);

  /// What has become of the server and the job since the last call.
  Page news();

  static void print(const Page& page, std::FILE* to = stdout);

 private:
  using Words = std::vector<std::string>;
  using Verb = messages::Command::Verb;
  struct Entry;
  static std::span<const Entry> entries();

  ConsoleAnswer answer(Words words);
  messages::ClusterView look(messages::Depth depth);
  std::string absence() const;
  messages::Command::Outcome order(Verb verb, const std::string& node = "", double number = 0);

  ConsoleAnswer steer(const Entry& entry, const Words& arguments);
  ConsoleAnswer set_k(const Words& arguments);
  ConsoleAnswer wait(const Words& arguments);
  ConsoleAnswer top();
  static ConsoleAnswer help();

  actors::ConsoleLine& line_;
  ConsoleOptions options_;
  bool quit_ = false;
  bool connected_ = false;  ///< as far as the operator knows
};

}  // namespace labelmesh::tools
