#include "math/decision/threshold.hpp"

#include "io/data/probability_file.hpp"
#include "io/data/text.hpp"
#include "tools/commands/commands.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {
namespace {

void print_operating_point(const math::OperatingPoint& point, const std::string& name, Index rows) {
  const auto about_rows = [](double count) { return counted(std::lround(count), "row"); };
  fmt::print("Call a row {} if its probability of that is at least {:.4f}.\n", printable(io::quote(name)),
             point.threshold);
  fmt::print("  flagged    {} of the {} that had no label\n", with_commas(std::lround(point.flagged)),
             counted(rows, "row"));
  fmt::print("  recall     {:.1f}%: about {} would be missed\n", 100 * point.recall(), about_rows(point.missed));
  fmt::print("  precision  {:.1f}%: about {} would be flagged wrongly\n", 100 * point.precision(),
             about_rows(point.flagged - point.found));
}

}  // namespace

Action threshold_command(CLI::App& command) {
  struct Options {
    std::vector<std::filesystem::path> folders;
    std::string name;
    std::optional<double> recall;
    std::optional<double> precision;
    bool json = false;
  };
  auto options = std::make_shared<Options>();
  command.add_option("FOLDER", options->folders, "The results of one site or more")->required()->type_name("");
  command.add_option("--class", options->name, "The class to be found")->required()->type_name("NAME");
  auto* goal = command.add_option_group("Goal")->require_option(1);
  goal->add_option("--recall", options->recall, "The share of its rows to find, such as 0.9")
      ->check(CLI::Range(0.0, 1.0))
      ->type_name("SHARE");
  goal->add_option("--precision", options->precision, "The share of the flagged rows that must have it")
      ->check(CLI::Range(0.0, 1.0))
      ->type_name("SHARE");
  command.add_flag("--json", options->json, "Print for scripts");

  return [options] {
    std::vector<double> all;
    for (const auto& folder : options->folders)
      std::ranges::copy(io::read_probabilities(folder, options->name), std::back_inserter(all));
    const auto point = options->recall ? math::threshold_for_recall(all, *options->recall)
                                       : math::threshold_for_precision(all, *options->precision);
    if (!point)
      throw InputError(
          "no threshold reaches that, as the highest probability of {} is {:.4f}; ask for less, or label more rows",
          io::quote(options->name), all.empty() ? 0 : std::ranges::max(all));
    if (options->json)
      fmt::print("{}\n", io::to_text({{"threshold", point->threshold},
                                      {"rows", all.size()},
                                      {"flagged", std::lround(point->flagged)},
                                      {"recall", point->recall()},
                                      {"precision", point->precision()}},
                                     2));
    else
      print_operating_point(*point, options->name, std::ssize(all));
    return 0;
  };
}

}  // namespace labelmesh::tools
