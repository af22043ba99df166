#define BOOST_TEST_MODULE labelmesh
#include <boost/test/unit_test.hpp>
