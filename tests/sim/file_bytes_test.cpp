#include "sim/file_bytes.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sim/error.hpp"
#include "tests/support/files.hpp"

namespace askbench {
namespace {

/// A file that is too large to be copied. It starts with "old", and the rest is a hole.
std::filesystem::path large_file(const test::Scratch& scratch, const std::string& name) {
  const std::filesystem::path path = scratch.write(name, "old");
  std::filesystem::resize_file(path, most_copied_bytes + 1);
  return path;
}

/// The promise: whoever has read anything but the original is told so.
void expect_original_or_refusal(const Inputs& inputs, const std::filesystem::path& path) {
  const std::string_view bytes = inputs.file(path).view;
  ASSERT_EQ(bytes.size(), most_copied_bytes + 1);
  if (bytes.back() == 0 && bytes.starts_with("old")) return;
  EXPECT_THROW(refuse_if_changed(inputs), InputError);
}

TEST(FileBytes, TruncationIsNoBusError) {
  const test::Scratch scratch;
  const auto path = large_file(scratch, "x");
  const Inputs inputs;
  inputs.file(path);
  refuse_if_changed(inputs);
  scratch.write("x", "new");
  expect_original_or_refusal(inputs, path);

  const Inputs later;
  EXPECT_EQ(later.file(path).view, "new");
  EXPECT_NO_THROW(refuse_if_changed(later));
}

TEST(FileBytes, AWriterThatMappedTheFileEarlierIsNotMissed) {
  const test::Scratch scratch;
  const auto path = large_file(scratch, "x");
  const int descriptor = open(path.c_str(), O_RDWR);
  auto* const shared =
      static_cast<char*>(mmap(nullptr, 3, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0));
  close(descriptor);
  shared[0] = 'o';  // Once the page is dirty, further writes set none of the file's times.
  const Inputs inputs;
  inputs.file(path);
  shared[0] = 'c';
  expect_original_or_refusal(inputs, path);
  munmap(shared, 3);
}

TEST(FileBytes, ReplacementByRenamingLeavesTheOriginalReadable) {
  const test::Scratch scratch;
  const auto path = large_file(scratch, "x");
  const Inputs inputs;
  inputs.file(path);
  std::filesystem::rename(scratch.write("y", "new"), path);
  EXPECT_TRUE(inputs.file(path).view.starts_with("old"));
  EXPECT_NO_THROW(refuse_if_changed(inputs));
}

TEST(FileBytes, OtherBusErrorsStillEndTheProcess) {
  const test::Scratch scratch;
  const Bytes watched = map_file(large_file(scratch, "x"));
  const int descriptor = open(scratch.write("empty", "").c_str(), O_RDONLY);
  void* const beyond = mmap(nullptr, 1, PROT_READ, MAP_SHARED, descriptor, 0);
  close(descriptor);
  EXPECT_DEATH(static_cast<void>(*static_cast<volatile char*>(beyond)), "");
  munmap(beyond, 1);
}

}  // namespace
}  // namespace askbench
