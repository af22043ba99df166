#include "io/data/times.hpp"

#include <ctime>

#include "io/data/column_survey.hpp"
#include "io/data/text.hpp"

namespace labelmesh::io {
namespace {

constexpr double seconds_a_day = 86'400;

/// What follows a time of day: a fraction of a second, and a zone.
std::optional<double> read_clock_ending(const char* rest) {
  double seconds = 0;
  if (*rest == '.' || *rest == ',')
    for (double place = 0.1; std::isdigit(static_cast<unsigned char>(*++rest)); place /= 10)
      seconds += place * (*rest - '0');
  std::tm zone{};
  if (const char* end = strptime(rest, " %z", &zone)) rest = end;
  const std::string_view name = trim(rest);
  if (!name.empty() && name != "UTC" && name != "GMT") return std::nullopt;
  return seconds - double(zone.tm_gmtoff);
}

std::optional<double> read_clock(const char* text) {
  for (const char* format : {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M", "%H.%M.%S"}) {
    std::tm clock{};
    if (const char* rest = strptime(text, format, &clock))
      if (const auto ending = read_clock_ending(rest))
        return 3600 * clock.tm_hour + 60 * clock.tm_min + clock.tm_sec + *ending;
  }
  return std::nullopt;
}

/// A number that stands for a time: Unix time in seconds or finer, 20240301, or a spreadsheet's count of days.
/// Unless the column's name says so, only Unix times of recent decades are taken for one.
std::optional<double> time_of_number(double number, bool named) {
  for (const double unit : {1.0, 1e3, 1e6, 1e9})
    if (number >= (named ? 3e8 : 1.2e9) * unit && number < (named ? 4.1e9 : 2.2e9) * unit) return number / unit;
  if (!named) return std::nullopt;
  if (number >= 19000101 && number < 21000000 && number == std::floor(number)) {
    const auto digits = int(number);
    return read_time(fmt::format("{}-{}-{}", digits / 10'000, digits / 100 % 100, digits % 100), true);
  }
  return std::nullopt;
}

bool is_spreadsheet_day(double number) { return number > 10'000 && number < 70'000; }

}  // namespace

std::optional<double> read_time(std::string_view text, bool day_first) {
  if (text.size() < 4 || text.size() > 40) return std::nullopt;
  const std::string whole(text);
  if (const auto clock = read_clock(whole.c_str())) return clock;
  for (const char* format : {"%Y-%m-%d",
                             "%Y/%m/%d",
                             "%Y.%m.%d",
                             day_first ? "%d/%m/%Y" : "%m/%d/%Y",
                             day_first ? "%d/%m/%y" : "%m/%d/%y",
                             day_first ? "%d-%m-%Y" : "%m-%d-%Y",
                             day_first ? "%d-%m-%y" : "%m-%d-%y",
                             "%d. %m. %Y",
                             "%d.%m.%y",
                             "%d-%b-%Y",
                             "%d-%b-%y",
                             "%d %b %Y",
                             "%d. %b %Y",
                             "%b %d, %Y",
                             "%b %d %Y",
                             "%a, %d %b %Y",
                             "%A, %b %d, %Y",
                             "%Y-%m",
                             "%b %Y",
                             "%b-%y"}) {
    std::tm date{.tm_mday = 1};
    const char* rest = strptime(whole.c_str(), format, &date);
    if (!rest || date.tm_year < -100 || date.tm_year > 300) continue;
    if (*rest == '\0') return double(timegm(&date));
    if (std::string_view("T ,:_").find(*rest) == std::string_view::npos) continue;
    if (const auto clock = read_clock(rest + 1)) return double(timegm(&date)) + *clock;
  }
  return std::nullopt;
}

bool holds_times(const Table& table, Index column) {
  const auto& words = table.words(column);
  const auto head = table.head().col(column);
  const Index numbers = head.size() - head.array().isNaN().count();
  if (std::ssize(words) > numbers / 2) {
    const std::size_t step = words.size() / 100 + 1;
    std::size_t others = 0;
    for (std::size_t i = 0; i < words.size(); i += step)
      if (const auto text = words[i].cell.raw; !read_time(text, true) && !read_time(text, false))
        if (++others * step * 5 > words.size()) return false;
    return true;
  }
  if (numbers == 0) return false;
  const std::string& name = table.name(column);
  const bool named = names_a_time(name);
  const bool dated = folded(name).find("date") != std::string::npos && named;
  return std::ranges::all_of(head, [&](double number) {
    return std::isnan(number) || time_of_number(number, named) || (dated && is_spreadsheet_day(number));
  });
}

std::vector<double> times_in(const Table& table, Index column) {
  const auto refuse = [&](Index row, std::string_view problem) {
    throw InputError("{}: {} in column {} {}; write times as 2024-03-01 14:30, or take the column out of time_columns",
                     table.place(row), quote(table.cell(row, column).text()), quote(table.name(column)), problem);
  };
  const auto& words = table.words(column);
  const auto unreadable = [&](bool day_first) {
    return std::ranges::count_if(words, [&](const Table::Word& word) { return !read_time(word.cell.raw, day_first); });
  };
  const auto as_day_first = unreadable(true);
  const auto as_month_first = unreadable(false);
  std::vector<double> times(table.rows(), NAN);
  for (const auto& [row, cell] : words) {
    const auto time = read_time(cell.raw, as_day_first <= as_month_first);
    if (!time) refuse(row, "is no date or time");
    if (as_day_first == as_month_first && time != read_time(cell.raw, false))
      refuse(row, "may have the day or the month first");
    times[row] = *time;
  }
  for (Index row = 0; row < table.rows(); ++row) {
    if (std::isnan(table.numbers()(row, column))) continue;
    const double number = table.number(row, column).value_or(NAN);
    // Spreadsheets count days from the end of 1899.
    const auto time = is_spreadsheet_day(number) ? (number - 25'569) * seconds_a_day : time_of_number(number, true);
    if (!time) refuse(row, "is no date or time");
    times[row] = *time;
  }
  return times;
}

}  // namespace labelmesh::io
