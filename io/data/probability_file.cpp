#include "io/data/probability_file.hpp"

#include "io/data/csv_scanner.hpp"
#include "io/data/csv_writer.hpp"
#include "io/data/input_file.hpp"
#include "io/data/limits.hpp"
#include "io/data/number.hpp"
#include "io/data/text.hpp"

namespace labelmesh::io {

void append_probability(std::string& line, float probability) {
  // Formatting a float in general would take most of the time to write the file.
  const int number = probability > 0 ? int(std::lrint(std::min(probability, 1.F) * 1e4F)) : 0;
  const auto digit = [&](int place) { return char('0' + number / place % 10); };
  const std::array text{digit(10'000), '.', digit(1000), digit(100), digit(10), digit(1)};
  line.append(text.data(), text.size());
}

std::string probabilities_as_csv(const SiteData& data, const SiteResult& result) {
  const Index classes = result.probabilities.cols();
  const float least_listed = classes > 20 ? 5e-4F : 0;
  std::string text = "id";
  text.reserve(data.rows() * (12 + classes + 6 * std::min<Index>(classes, 20)));
  for (const std::string& name : result.class_names) append_csv_cell(text += ',', name);
  text += '\n';
  for (Index row = 0; row < data.rows(); ++row) {
    append_csv_cell(text, data.id(row));
    for (const float probability : result.probabilities.row(row)) {
      text += ',';
      if (result.classes[row] >= 0 && probability >= least_listed) append_probability(text, probability);
    }
    text += '\n';
  }
  return text;
}

std::vector<double> read_probabilities(const std::filesystem::path& folder, const std::string& class_name) {
  if (!exists(folder / probability_file_name))
    throw InputError("{} has no {}; give the folder in which labelmesh run left a site's classes, such as out/north",
                     folder.string(), probability_file_name);
  const InputFile file = InputFile(folder / probability_file_name).decoded("UTF-8");
  const InputFile label_file = InputFile(folder / "labels.csv").decoded("UTF-8");
  CsvScanner chances(file.content(), ',');
  CsvScanner labels(label_file.content(), ',');
  labels.row(4);
  std::vector<std::string> names;
  for (const Cell& cell : chances.row(limits::columns)) names.push_back(unguarded(cell.text()));
  const auto found = std::ranges::find(names.begin() + !names.empty(), names.end(), value_key(class_name), value_key);
  if (found == names.end())
    throw InputError("{} has no class {}; take a name from its first line", file.name(), quote(class_name));

  std::vector<double> probabilities;
  while (!chances.done()) {
    const char* const line = chances.position();
    const auto cells = chances.row(std::ssize(names));
    const auto label = labels.done() ? decltype(labels.row(4))() : labels.row(4);
    if (cells.size() == 1 && cells[0].raw.empty()) continue;
    const auto cell = cells.size() < names.size() ? "?" : cells[found - names.begin()].raw;
    const double probability = cell.empty() ? 0 : plain_number(cell).value_or(-1);
    if (label.size() < 4 || label[0].text() != cells[0].text() || probability < 0 || probability > 1)
      throw InputError("{}:{}: the line is not as labelmesh wrote it beside labels.csv; repeat labelmesh run",
                       file.name(), line_number(file.content(), line));
    if (label[3].raw == "propagated") probabilities.push_back(probability);
  }
  return probabilities;
}

}  // namespace labelmesh::io
