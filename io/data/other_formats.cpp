#include "io/data/other_formats.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include "config/error.hpp"
#include "io/data/number.hpp"
#include "io/data/text.hpp"

namespace labelmesh::io {
namespace {

/// The first lines that are neither blank nor a comment, cut at blanks.
std::vector<std::vector<std::string>> words_of_lines(std::string_view text) {
  std::vector<std::vector<std::string>> all;
  std::istringstream lines{std::string(text.substr(0, 100'000))};
  for (std::string line; all.size() < 20 && std::getline(lines, line);) {
    std::istringstream words(line);
    std::vector<std::string> found(std::istream_iterator<std::string>(words), {});
    if (!found.empty() && found[0][0] != '%' && found[0][0] != '#') all.push_back(std::move(found));
  }
  return all;
}

bool is_sparse_entry(std::string_view word) {
  const auto colon = word.find(':');
  return colon != std::string_view::npos && plain_number(word.substr(colon + 1)) &&
         (plain_number(word.substr(0, colon)) || word.starts_with("qid:"));
}

}  // namespace

void refuse_other_formats(std::string_view text, const std::string& file) {
  // Zip, which holds workbooks and .npz; Parquet; older workbooks; zstd; HDF5.
  const std::array signatures{"PK\3\4", "PAR1\x15", "\xd0\xcf\x11\xe0", "\x28\xb5\x2f\xfd", "\x89HDF"};
  if (std::ranges::any_of(signatures, [&](const char* signature) { return text.starts_with(signature); }) ||
      text.substr(0, std::min<std::size_t>(text.find_first_of("\r\n"), 512)).find('\0') != std::string_view::npos)
    throw InputError(
        R"({} is not a CSV, .npy or IDX file; save a workbook as "CSV UTF-8", and an array with numpy.save)", file);
  const auto lines = words_of_lines(text);
  if (!lines.empty() && lines[0][0].size() == 9 && folded(lines[0][0]) == "@relation")
    throw InputError(
        "{} is an ARFF file; convert it to CSV, as in Python with\n"
        "  pandas.DataFrame(scipy.io.arff.loadarff(FILE)[0]).map(lambda x: x.decode() if isinstance(x, bytes) else x)"
        ".to_csv(NEW, index=False)",
        file);
  const auto is_svmlight = [](const std::vector<std::string>& words) {
    return words.size() > 1 && plain_number(words[0]) && is_sparse_entry(words[1]);
  };
  if (!lines.empty() && 2 * std::ranges::count_if(lines, is_svmlight) > std::ssize(lines))
    throw InputError(
        "{} is an svmlight (LIBSVM) file; convert it to arrays, as in Python with\n"
        "  x, y = sklearn.datasets.load_svmlight_file(FILE); numpy.save(\"site.npy\", x.toarray()); "
        "numpy.save(\"site.labels.npy\", y)",
        file);
}

void refuse_blank_aligned(std::string_view text, const std::string& file) {
  const auto lines = words_of_lines(text);
  const auto has_numbers = [](const std::vector<std::string>& words) {
    return std::ranges::count_if(words, [](const std::string& word) { return plain_number(word).has_value(); }) >= 2;
  };
  if (lines.size() >= 2 && 2 * std::ranges::count_if(lines, has_numbers) > std::ssize(lines))
    throw InputError(
        "{} has columns that are aligned with blanks; part them by commas, as in Python with\n"
        "  pandas.read_fwf(FILE).to_csv(NEW, index=False)",
        file);
}

}  // namespace labelmesh::io
