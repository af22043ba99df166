#include "tools/console/session.hpp"

#include <charconv>
#include <thread>

#include <fmt/format.h>
#include <unistd.h>

#include "tools/console/keyboard.hpp"
#include "tools/console/screen.hpp"
#include "tools/console/words.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {

struct ConsoleSession::Entry {
  std::string name;
  std::string arguments;  ///< those in brackets may be left out
  const char* purpose;
  std::optional<Verb> verb;
  const char* done = "";  ///< follows the node's name, if there is one
};

namespace {

std::uint32_t whole_number(const std::string& word, const char* meaning) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc() || end != word.data() + word.size() || number == 0)
    throw InputError(R"({}, not "{}")", meaning, word);
  return number;
}

std::vector<std::string> node_names(const messages::ClusterView& view, const std::string& command) {
  std::vector<std::string> names;
  for (const auto& client : view.clients)
    if (client.name != config::server_name) names.push_back(client.name);
  if (command == "logs") names.emplace_back(config::server_name);
  if (command == "crash")
    for (const auto& child : view.server.children) names.push_back("server/" + child.name);
  return names;
}

ConsoleAnswer confirmation(const std::string& text) { return {{text}, {{"done", true}, {"message", text}}}; }

}  // namespace

std::span<const ConsoleSession::Entry> ConsoleSession::entries() {
  // clang-format off
  static const std::vector<Entry> table{
      {"status", "", "the job, its stage and round, and who lags"},
      {"nodes", "", "each client's state and speed"},
      {"tree", "", "the supervision tree, with restarts"},
      {"rounds", "[COUNT]", "who made the first k, and who was late"},
      {"latency", "", "percentiles, the fitted model and the best k"},
      {"events", "[COUNT]", "what has happened"},
      {"logs", "NODE", "the latest lines of a node's log", Verb::logs},
      {"top", "", "all of it, live, on the full screen"},
      {"pause", "", "hold the job before its next round or stage", Verb::pause, "paused"},
      {"resume", "", "go on", Verb::resume, "resumed"},
      {"abort", "", "end the job, without results", Verb::abort, "aborted"},
      {"start", "", "run the job again, on the files as they are now", Verb::start, "started"},
      {"stop", "", "end the job and all nodes", Verb::stop, "stopped"},
      {"restart", "NODE", "end a client's process, for the launcher to start anew", Verb::restart, " is told to restart"},
      {"drain", "NODE", "give a client no more work; a site keeps its rows", Verb::drain, " gets no more work"},
      {"undrain", "NODE", "give it work again", Verb::undrain, " gets work again"},
      {"set", "k N", "end rounds at N replies, or auto; re-encodes at once"},
      {"slow", "NODE DELAY", "a drill: hold its replies back, as by 200ms; 0 ends it", Verb::slow, " holds each reply back for "},
      {"crash", "NODE", "a drill: crash its actor, or one such as server/encoder", Verb::crash, " is told to crash"},
      {"wait", "[ready]", "wait for the job's end, or until all clients have joined"},
      {"help", "", "this list"},
      {"quit", "", "leave; the cluster goes on"}};
  // clang-format on
  return table;
}

void ConsoleSession::print(const Page& page, std::FILE* to) {
  const bool coloured = is_smart_terminal(fileno(to)) && !std::getenv("NO_COLOR");
  std::fputs(to_text(page, coloured).c_str(), to);
  std::fflush(to);
}

int ConsoleSession::execute(const std::string& command) {
  const Words words = split_words(command);
  if (words.empty()) return 0;
  ConsoleAnswer result;
  try {
    result = answer(words);
    if (!options_.json) print(result.page);
  } catch (const std::exception& error) {
    result = {{}, {{"done", false}, {"error", error.what()}}, dynamic_cast<const InputError*>(&error) ? 2 : 1};
    print({Line("labelmesh: ", Tone::bad).add(error.what())}, stderr);
  }
  // In ASCII, as a name may hold control characters that JSON would let through.
  if (options_.json && !result.json.is_null())
    print({result.json.dump(-1, ' ', true, io::Json::error_handler_t::replace)});
  return result.status;
}

ConsoleAnswer ConsoleSession::answer(Words words) {
  const std::string name = words.front() == "exit" ? "quit" : words.front();
  words.erase(words.begin());
  const auto entry = std::ranges::find(entries(), name, &Entry::name);
  if (entry == entries().end()) throw InputError(R"(there is no command "{}"; help lists them)", name);
  const std::size_t most = split_words(entry->arguments).size();
  if (words.size() > most || (words.size() < most && !entry->arguments.starts_with('[')))
    throw InputError("write this as: {} {}", name, entry->arguments);
  const auto count = [&](std::uint32_t usual) {
    return words.empty() ? usual : whole_number(words[0], "COUNT must be a positive whole number");
  };

  if (entry->verb) return steer(*entry, words);
  if (name == "status") return show_status(look({}));
  if (name == "nodes") return show_nodes(look({}));
  if (name == "tree") return show_tree(look({}));
  if (name == "rounds") return show_rounds(look({count(10)}));
  if (name == "latency") return show_latency(look(messages::whole_history));
  if (name == "events") return show_events(look({0, count(20)}));
  if (name == "top") return top();
  if (name == "set") return set_k(words);
  if (name == "wait") return wait(words);
  if (name == "help") return help();
  quit_ = true;
  return {};
}

std::string ConsoleSession::absence() const {
  const auto health = line_.health();
  if (health.refused) throw InputError("cannot attach to the server: {}", health.problem);
  if (health.connected) return "the server does not answer; see whether its host is overloaded, or raise --timeout";
  return fmt::format("cannot reach the server: {}; start the cluster, with --stay to keep it up after its job",
                     health.problem);
}

messages::ClusterView ConsoleSession::look(messages::Depth depth) {
  auto view = line_.look(depth, options_.patience);
  if (!view) throw std::runtime_error(absence());
  connected_ = true;
  return std::move(*view);
}

messages::Command::Outcome ConsoleSession::order(Verb verb, const std::string& node, double number) {
  auto outcome = line_.command({0, verb, node, number}, options_.patience);
  // These end the server, which need not outlive its answer.
  if (!outcome && (verb == Verb::stop || verb == Verb::abort) && !line_.health().connected) return {true};
  if (!outcome) throw std::runtime_error("no answer has come, so the command may or may not be done; see events");
  if (!outcome->done)
    throw std::runtime_error(outcome->lines.empty() ? "the server has refused; see logs server"
                                                    : outcome->lines.front());
  return std::move(*outcome);
}

ConsoleAnswer ConsoleSession::steer(const Entry& entry, const Words& arguments) {
  std::optional<Seconds> delay = Seconds(0);
  if (entry.verb == Verb::slow && arguments[1] != "0") delay = config::parse_duration(arguments[1]);
  if (!delay || *delay > std::chrono::hours(24))
    throw InputError(R"(DELAY must be a time up to 24h, such as 200ms or 1.5s, not "{}")", arguments[1]);
  const std::string node = arguments.empty() ? "" : arguments[0];
  const auto names = node_names(look({0}), entry.name);
  if (!arguments.empty() && std::ranges::count(names, node) == 0)
    throw InputError(R"({} takes one of {}, not "{}")", entry.name, fmt::format("{}", fmt::join(names, ", ")), node);

  const auto outcome = order(*entry.verb, node, delay->count());
  if (entry.verb == Verb::logs)
    return {{outcome.lines.begin(), outcome.lines.end()}, {{"node", node}, {"lines", outcome.lines}}};
  if (entry.verb != Verb::slow) return confirmation(node + entry.done);
  return confirmation(node + (delay->count() > 0 ? entry.done + brief_time(delay->count()) : " replies at once again"));
}

ConsoleAnswer ConsoleSession::set_k(const Words& arguments) {
  if (arguments[0] != "k") throw InputError("only k can be set, as in: set k 3");
  const std::uint32_t k =
      arguments[1] == "auto" ? 0 : whole_number(arguments[1], "k must be auto or a positive whole number");
  const auto clients = node_names(look({0}), "set").size();
  if (k > clients) throw InputError("k must be auto, or from 1 to {}", clients);
  order(Verb::set_k, "", k);
  return confirmation("k is set to " + arguments[1]);
}

ConsoleAnswer ConsoleSession::wait(const Words& arguments) {
  if (!arguments.empty() && arguments[0] != "ready") throw InputError("write this as: wait, or wait ready");
  const auto has_joined = [](const auto& client) {
    return client.state == "ready" || client.state == "drained" || client.state == "awaiting approval";
  };
  for (auto heard = now(); !take_interrupt() && ending_signal() == 0;) {
    // A server that does not stay is gone soon after it has sent its last view.
    const auto view = line_.health().connected ? line_.look({}, Seconds(1)) : line_.take_last_view();
    if (view) heard = now();
    if (now() - heard > options_.patience || line_.health().refused) throw std::runtime_error(absence());
    if (view && (arguments.empty() ? view->job.ended > 0
                                   : !view->clients.empty() && std::ranges::all_of(view->clients, has_joined))) {
      ConsoleAnswer status = show_status(*view);
      status.status = arguments.empty() && view->job.exit_status != 0;
      return status;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  throw std::runtime_error("the wait was interrupted; the job goes on");
}

ConsoleAnswer ConsoleSession::top() {
  messages::ClusterView view = look(dashboard_depth(screen_size()));
  if (options_.json) return show_status(view);
  if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
    return {dashboard(view, {80, std::max(24, int(view.clients.size()) + 6)})};

  note_signals();
  const Screen screen;
  for (std::string alarm;;) {
    Screen::draw(dashboard(view, screen_size(), alarm), screen_size());
    const int key = Screen::key(250);
    if (key == 'q' || key == '\x1b' || take_interrupt()) return {};
    if (ending_signal() != 0) return {{}, {}, 128 + ending_signal()};
    if (key == 'p') line_.command({0, view.job.paused ? Verb::resume : Verb::pause}, Seconds(0.5));
    if (auto last = line_.take_last_view()) view = std::move(*last);
    auto fresh = line_.health().connected ? line_.look(dashboard_depth(screen_size()), Seconds(1)) : std::nullopt;
    alarm = line_.health().connected ? "the server does not answer" : "lost the server; dialling again (q quits)";
    if (line_.health().refused) alarm = line_.health().problem;
    if (!fresh) continue;
    view = std::move(*fresh);
    alarm.clear();
  }
}

ConsoleAnswer ConsoleSession::help() {
  std::vector<std::vector<Line>> rows;
  io::Json list = io::Json::array();
  for (const Entry& entry : entries()) {
    rows.push_back({Line(entry.name, Tone::strong).add(" " + entry.arguments), entry.purpose});
    list.push_back({{"name", entry.name}, {"arguments", entry.arguments}, {"purpose", entry.purpose}});
  }
  return {tabulate(rows, "<<"), {{"commands", list}}};
}

std::vector<std::string> ConsoleSession::candidates(const Words& words) {
  Words names;
  for (const Entry& entry : entries()) {
    if (words.empty()) names.push_back(entry.name);
    if (words != Words{entry.name} || !entry.arguments.starts_with("NODE")) continue;
    if (const auto view = line_.look({0}, Seconds(0.5))) return node_names(*view, entry.name);
  }
  if (words == Words{"set"}) return {"k"};
  if (words == Words{"set", "k"}) return {"auto"};
  if (words == Words{"wait"}) return {"ready"};
  return names;
}

Page ConsoleSession::news() {
  Page page;
  if (const auto view = line_.take_last_view()) page.push_back(Line("The job has ended: ").add(job_state(view->job)));
  const bool connected = line_.health().connected;
  if (std::exchange(connected_, connected) != connected)
    page.push_back(connected ? Line("Attached to the server.", Tone::good)
                             : Line("Lost the server; dialling again.", Tone::bad));
  return page;
}

}  // namespace labelmesh::tools
