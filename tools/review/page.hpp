#pragma once

#include "tools/review/desk.hpp"

/// The review page's markup. It comes from templates that escape all that is put into them.
namespace labelmesh::tools::review {

/// The frame, which the script fills with the two parts below.
std::string frame(const std::string& site, const std::string& token);

/// The current row, and the ways to answer.
std::string question_part(const ReviewDesk& desk);

/// The count of answers, the estimate over time, and what the last run has changed.
std::string progress_part(const ReviewDesk& desk);

extern const char* const frame_template;
extern const char* const question_template;
extern const char* const progress_template;
extern const char* const script;
extern const char* const style;

}  // namespace labelmesh::tools::review
