#include "tools/console/prompt.hpp"

#include <cwchar>

#include <histedit.h>
#include <unistd.h>

#include "tools/console/keyboard.hpp"
#include "tools/console/words.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {
namespace {

/// In the user's folder for state; empty if there is none.
std::filesystem::path history_file() {
  if (const char* state = std::getenv("XDG_STATE_HOME"); state && *state)
    return std::filesystem::path(state) / "labelmesh/history";
  const char* home = std::getenv("HOME");
  return home ? std::filesystem::path(home) / ".local/state/labelmesh/history" : "";
}

class Prompt {
 public:
  explicit Prompt(ConsoleSession& session) : session_(session) {
    history(history_.get(), &event_, H_SETSIZE, 500);
    history(history_.get(), &event_, H_SETUNIQUE, 1);
    history(history_.get(), &event_, H_LOAD, history_file().c_str());
    EditLine* editor = editor_.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_HIST, history, history_.get());
    el_set(
        editor, EL_PROMPT, +[](EditLine*) { return "labelmesh> "; });
    el_wset(
        editor, EL_GETCFN, +[](EditLine* from, wchar_t* key) { return of(from).read_key(*key); });
    el_set(
        editor, EL_ADDFN, "complete", "Complete a word", +[](EditLine* from, int) { return of(from).complete(); });
    el_set(editor, EL_BIND, "^I", "complete", nullptr);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  }

  /// Nothing at the end of the input. Ctrl-C gives an empty line.
  std::optional<std::string> read_line() {
    int length = 0;
    cancelled_ = false;
    const char* typed = el_gets(editor_.get(), &length);
    if (!typed) {
      std::putchar('\n');
      return cancelled_ ? std::optional<std::string>("") : std::nullopt;
    }
    std::string line = typed;
    if (line.ends_with('\n')) line.pop_back();
    if (!split_words(line).empty()) remember(line);
    return line;
  }

 private:
  static Prompt& of(EditLine* editor) {
    void* prompt = nullptr;
    el_get(editor, EL_CLIENTDATA, &prompt);
    return *static_cast<Prompt*>(prompt);
  }

  void remember(const std::string& line) {
    history(history_.get(), &event_, H_ENTER, line.c_str());
    std::error_code ignored;
    create_directories(history_file().parent_path(), ignored);
    history(history_.get(), &event_, H_SAVE, history_file().c_str());
  }

  /// While it waits, it tells the operator what becomes of the server. Returns 1 for a key, and 0 to end the line.
  int read_key(wchar_t& key) {
    for (std::mbstate_t state{};;) {
      cancelled_ = take_interrupt();
      if (cancelled_ || ending_signal() != 0) return 0;
      keep_up();
      if (!await_key(100)) continue;
      char byte = 0;
      if (read(STDIN_FILENO, &byte, 1) != 1) return 0;
      const auto length = std::make_signed_t<std::size_t>(std::mbrtowc(&key, &byte, 1, &state));
      if (length >= 0) return 1;
      if (length == -1) state = {};
    }
  }

  void keep_up() {
    if (std::exchange(size_, screen_size()) != screen_size()) el_resize(editor_.get());
    const Page news = session_.news();
    const bool continued = take_continuation();
    if (continued)
      for (const int editing : {0, 1}) el_set(editor_.get(), EL_PREP_TERM, editing);
    if (news.empty() && !continued) return;
    std::putchar('\n');
    ConsoleSession::print(news);
    el_set(editor_.get(), EL_REFRESH);
  }

  unsigned char complete() {
    const LineInfo* line = el_line(editor_.get());
    const std::string typed(line->buffer, line->cursor);
    const WordCompletion found = complete_word(typed, [this](const auto& words) { return session_.candidates(words); });
    if (found.replacement.empty() && found.choices.empty()) return CC_ERROR;
    if (printable(found.replacement) != found.replacement) return CC_ERROR;
    el_deletestr(editor_.get(), int(std::mbstowcs(nullptr, &typed[found.from], 0)));
    el_insertstr(editor_.get(), found.replacement.c_str());
    if (found.choices.empty() || found.replacement != typed.substr(found.from)) return CC_REFRESH;
    Line choices;
    for (const std::string& choice : found.choices) choices.add(choice + "  ");
    ConsoleSession::print({"", choices});
    return CC_REDISPLAY;
  }

  ConsoleSession& session_;
  std::unique_ptr<History, decltype(&history_end)> history_{history_init(), history_end};
  std::unique_ptr<EditLine, decltype(&el_end)> editor_{el_init("labelmesh", stdin, stdout, stderr), el_end};
  HistEvent event_{};
  ScreenSize size_ = screen_size();
  bool cancelled_ = false;
};

}  // namespace

int converse(ConsoleSession& session) {
  note_signals();
  Prompt prompt(session);
  while (!session.has_quit() && ending_signal() == 0) {
    const auto line = prompt.read_line();
    if (!line) break;
    session.execute(*line);
    take_interrupt();
  }
  return ending_signal() == 0 ? 0 : 128 + ending_signal();
}

}  // namespace labelmesh::tools
