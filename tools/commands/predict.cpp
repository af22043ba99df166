#include <cstring>

#include <unistd.h>

#include "io/model/model.hpp"
#include "tools/commands/commands.hpp"
#include "tools/terminal.hpp"

namespace labelmesh::tools {

Action predict_command(CLI::App& command) {
  struct Options {
    std::filesystem::path model;
    std::filesystem::path data;
    std::vector<std::string> accepted;
  };
  auto options = std::make_shared<Options>();
  command.add_option("MODEL", options->model, "A model.json that labelmesh run or train wrote")
      ->required()
      ->type_name("");
  command.add_option("DATA", options->data, "A table or an array with the columns of the sites' files")
      ->required()
      ->type_name("");
  command
      .add_option("--accept", options->accepted, "A column that truly differs from the model's rows; may be repeated")
      ->type_name("COLUMN")
      ->allow_extra_args(false);
  return [options] {
    std::string text = io::predictions_as_csv(options->model, options->data, options->accepted);
    if (isatty(STDOUT_FILENO)) text = printable(text);
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
      throw std::runtime_error(
          fmt::format("cannot write the predictions: {}; send them to a disk with free space", std::strerror(errno)));
    return 0;
  };
}

}  // namespace labelmesh::tools
