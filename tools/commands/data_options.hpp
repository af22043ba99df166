#pragma once

#include "tools/commands/commands.hpp"
#include "tools/tables/proposal.hpp"

namespace labelmesh::tools {

/// The options with which init and split are told how to read files.
inline void add_data_options(CLI::App& command, Stated& stated) {
  config::Data& data = stated.data;
  command.add_option("--label-column", data.label_column, "The column of labels, if it is not worked out")
      ->type_name("COLUMN")
      ->each([&](const std::string&) { stated.label_column = true; });
  command.add_option("--id-column", data.id_column, "The column that names each row")->type_name("COLUMN");
  command.add_option("--subject-column", data.subject_column, "The column that tells whose row it is")
      ->type_name("COLUMN");
  command.add_option("--ignore", data.ignore_columns, "A column that is no feature; may be repeated")
      ->type_name("COLUMN")
      ->allow_extra_args(false);
  command.add_option_function<std::string>(
      "--unlabelled", [&](const std::string& marker) { data.unlabelled.push_back(marker); },
      "What stands for no label, such as -1");
  command
      .add_option_function<std::string>(
          "--task",
          [&](const std::string& task) {
            stated.task = task == "regression" ? config::Task::regression : config::Task::classification;
          },
          "Whether the labels are classes or values")
      ->check(CLI::IsMember({"classification", "regression"}));
  command
      .add_option_function<std::string>(
          "--decimal-mark",
          [&](const std::string& mark) {
            data.decimal_mark = mark == "." ? config::DecimalMark::point : config::DecimalMark::comma;
          },
          "A point or a comma; settles what 1,234 means")
      ->check(CLI::IsMember({".", ","}).description(""));
  command.add_option("--encoding", data.encoding, "Of the tables, such as windows-1252")->capture_default_str();
}

}  // namespace labelmesh::tools
