#pragma once

#include <string>

#include <boost/test/unit_test.hpp>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include "config/error.hpp"

namespace labelmesh::test {

/// The message of the InputError that `action` throws, or "no error".
template <class Action>
std::string input_error(Action&& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

/// For BOOST_TEST: whether `text` holds `part`, showing both if not.
inline boost::test_tools::predicate_result contains(const std::string& text, const std::string& part) {
  boost::test_tools::predicate_result result(text.find(part) != std::string::npos);
  result.message() << "\n\"" << text << "\"\nshould hold \"" << part << '"';
  return result;
}

/// Checks a RapidCheck property on `cases` inputs, the same ones in every run.
template <class Property>
void check_property(Property&& property, int cases = 100) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = cases;
  rc::detail::TestListenerAdapter quiet;
  const auto result =
      rc::detail::checkTestable(std::forward<Property>(property), rc::detail::TestMetadata(), parameters, quiet);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  BOOST_TEST(result.template is<rc::detail::SuccessResult>(), report.str());
}

}  // namespace labelmesh::test
