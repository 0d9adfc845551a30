#include <support/text.hpp>

#include <gtest/gtest.h>

namespace clferry::support {
namespace {

TEST(Text, AFigureHasThreeDigitsAndNoPrefixOrExponent) {
  EXPECT_EQ(format_figure(0.000841795), "0.000842");
  EXPECT_EQ(format_figure(9.996), "10.0");
  EXPECT_EQ(format_figure(52.34), "52.3");
  EXPECT_EQ(format_figure(12345.6), "12346");
  EXPECT_EQ(format_figure(0), "0");
  EXPECT_EQ(format_time(0.0009996), "1.00 ms");
  EXPECT_EQ(format_time(12.3e-6), "12.3 us");
  EXPECT_EQ(format_time(0.32e-6), "320 ns");
}

TEST(Text, WrapsAtSpacesAndNeverInsideAWord) {
  const std::string word(50, 'w');
  EXPECT_EQ(wrap(word + " " + word, "- "), "- " + word + "\n  " + word + "\n");
  EXPECT_EQ(wrap(word + word + " end", "- "), "- " + word + word + "\n  end\n");
  EXPECT_EQ(wrap(word + word, ""), word + word + "\n");
}

TEST(Text, ControlCharactersAreNotPrinted) {
  EXPECT_EQ(printable("a\x1b[2J\n\x7f\xc2\x9b \xc2\xb5s"),
            "a?[2J??"
            "? \xc2\xb5s");
}

}  // namespace
}  // namespace clferry::support
