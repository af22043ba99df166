#include "tools/console/screen.hpp"

#include <array>
#include <csignal>

// Its macros would take over names such as erase and move.
#define NCURSES_NOMACROS
#include <curses.h>

#include "config/error.hpp"
#include "tools/console/keyboard.hpp"

namespace labelmesh::tools {
namespace {

constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

void restore_and_crash(int number) {
  endwin();  // NOLINT(bugprone-signal-handler): the process is lost anyway, and the terminal need not be
  std::signal(number, SIG_DFL);
  std::raise(number);
}

attr_t attributes_of(Tone tone) {
  if (tone == Tone::strong) return A_BOLD;
  if (tone == Tone::faint) return A_DIM;
  if (tone == Tone::banner) return A_REVERSE | A_BOLD;
  return COLOR_PAIR(int(tone));
}

}  // namespace

Screen::Screen() {
  static const bool known = newterm(nullptr, stdout, stdin) != nullptr;
  if (!known || !tigetstr("cup")) {
    if (known) endwin();
    throw InputError("top needs a terminal that can place its cursor; set TERM, such as TERM=xterm, or use status");
  }
  for (const int number : crash_signals) std::signal(number, restore_and_crash);
  wrefresh(stdscr);
  cbreak();
  noecho();
  curs_set(0);
  keypad(stdscr, true);
  nodelay(stdscr, true);
  set_escdelay(50);
  if (!std::getenv("NO_COLOR") && start_color() == OK && use_default_colors() == OK)
    for (const auto& [tone, colour] : {std::pair{Tone::accent, COLOR_CYAN},
                                       {Tone::good, COLOR_GREEN},
                                       {Tone::warning, COLOR_YELLOW},
                                       {Tone::bad, COLOR_RED}})
      init_pair(short(tone), short(colour), -1);
}

Screen::~Screen() {
  endwin();
  for (const int number : crash_signals) std::signal(number, SIG_DFL);
}

void Screen::draw(const Page& page, ScreenSize size) {
  if (is_term_resized(size.rows, size.columns)) resizeterm(size.rows, size.columns);
  werase(stdscr);
  for (int row = 0; row < std::ssize(page); ++row) {
    wmove(stdscr, row, 0);
    for (const auto& [text, tone] : page[row].spans()) {
      wattrset(stdscr, int(attributes_of(tone)));
      waddstr(stdscr, text.c_str());
    }
  }
  wrefresh(stdscr);
}

int Screen::key(int milliseconds) {
  int key = wgetch(stdscr);
  if (key == ERR && await_key(milliseconds)) key = wgetch(stdscr);
  return key == ERR ? 0 : key;
}

}  // namespace labelmesh::tools
