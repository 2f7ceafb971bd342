#include "tests/support/tables.hpp"

namespace askbench::test {
namespace {

using Idx = Tables;
using namespace std::string_literals;

std::string images() { return idx({3, 2, 1}, {1, 2, 3, 4, 255, 0}); }

TEST_F(Idx, FlattensImagesWhetherOrNotTheyAreGzipped) {
  const std::string bytes = images();
  write("y.idx", idx({3}, {10, 9, 10}));
  for (const std::string& content :
       {bytes, gzipped(bytes), gzipped(bytes.substr(0, 9)) + gzipped(bytes.substr(9))}) {
    write("x.idx", content);
    const Table table = load("path = 'x.idx'\nlabels = 'y.idx'");
    EXPECT_EQ(rows_of(*table.features), (Rows{{1, 2}, {3, 4}, {255, 0}}));
    EXPECT_THAT(table.describe("x"),
                ElementsAre("x: 3 rows, 2 columns", "  2 classes: 9 (1), 10 (2)", "  read as IDX"));
  }
}

TEST_F(Idx, UnpacksMembersThatOutgrowTheDeclaredSize) {
  write("x.idx", gzipped(idx({100'001}, std::vector(100'000, 7))) + gzipped("\x09"));
  EXPECT_EQ(rows("path = 'x.idx'\nrows = [99999, 100001]"), (Rows{{7}, {9}}));
}

TEST_F(Idx, ReadsWiderTypesAsBigEndian) {
  write("short.idx", "\0\0\x0b\x01\0\0\0\x02\xff\xfe\x01\0"s);
  EXPECT_EQ(rows("path = 'short.idx'"), (Rows{{-2}, {256}}));
  write("float.idx", "\0\0\x0d\x01\0\0\0\x01\x3f\xc0\0\0"s);
  EXPECT_EQ(rows("path = 'float.idx'"), (Rows{{1.5}}));
  write("nan.idx", "\0\0\x0d\x01\0\0\0\x01\x7f\xc0\0\0"s);
  EXPECT_THAT(refused("path = 'nan.idx'"), HasSubstr("column 0 has no values"));
}

TEST_F(Idx, RefusesEveryTruncation) {
  for (const std::string& content : {images(), gzipped(images())}) {
    for (std::size_t size = 0; size < content.size(); ++size) {
      write("x.idx", content.substr(0, size));
      EXPECT_THAT(refused("path = 'x.idx'"),
                  AllOf(HasSubstr("test.toml:1: path: "), HasSubstr("x.idx: ")))
          << size;
    }
  }
}

TEST_F(Idx, RefusesDamageAndWildHeaders) {
  std::string damaged = gzipped(images());
  damaged[damaged.size() - 6] ^= 1;  // The checksum.
  write("x.idx", damaged);
  EXPECT_THAT(refused("path = 'x.idx'"), HasSubstr("damaged"));
  write("x.idx", idx({4'000'000'000, 4'000'000'000, 4'000'000'000}, {1}));
  EXPECT_THAT(refused("path = 'x.idx'"), HasSubstr("the limits are"));
  EXPECT_THAT(refused("path = 'absent.idx'"), HasSubstr("absent.idx: No such file"));
}

TEST_F(Idx, RefusesLabelsAndRowsThatDoNotFit) {
  write("x.idx", images());
  write("y.idx", idx({2}, {0, 1}));
  EXPECT_THAT(refused("path = 'x.idx'\nlabels = 'y.idx'"),
              AllOf(HasSubstr("2 labels"), HasSubstr("3 rows")));
  EXPECT_THAT(refused("path = 'x.idx'\nlabels = 'x.idx'"), HasSubstr("labels have one"));
  EXPECT_THAT(refused("path = 'x.idx'\nrows = [1, 4]"), HasSubstr("end <= 3"));
}

}  // namespace
}  // namespace askbench::test
