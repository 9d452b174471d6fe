#include "tests/mpi/datatype/types.hpp"

namespace plumb::test {
namespace {

using Octets = std::vector<unsigned char>;

template <class T>
void expect_external(T value, MPI_Datatype type, const Octets& expected) {
  MPI_Aint size = 0, position = 0;
  EXPECT_OK(MPI_Pack_external_size("external32", 1, type, &size));
  Octets packed(size);
  EXPECT_OK(MPI_Pack_external("external32", &value, 1, type, packed.data(), size, &position));
  EXPECT_EQ(packed, expected);
  T back{};
  position = 0;
  EXPECT_OK(MPI_Unpack_external("external32", packed.data(), size, &position, &back, 1, type));
  EXPECT_EQ(position, size);
  EXPECT_TRUE(back == value);
}

TEST(External32, ScalarsAreBigEndianAndOfTheStandardSizes) {
  expect_external(0x01020304, MPI_INT, {1, 2, 3, 4});
  expect_external(-2L, MPI_LONG, {255, 255, 255, 254});
  expect_external(0xfffffffeUL, MPI_UNSIGNED_LONG, {255, 255, 255, 254});
  expect_external(L'\x8001', MPI_WCHAR, {0x80, 1});
  expect_external(true, MPI_C_BOOL, {1});
  expect_external(-2.0, MPI_DOUBLE, {0xc0, 0, 0, 0, 0, 0, 0, 0});
  expect_external(1.5L, MPI_LONG_DOUBLE, {0x3f, 0xff, 0x80, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
  expect_external(std::pair(1.0F, 2.0F), MPI_C_FLOAT_COMPLEX, {0x3f, 0x80, 0, 0, 0x40, 0, 0, 0});
  expect_external(std::pair(5L, 6), MPI_LONG_INT, {0, 0, 0, 5, 0, 0, 0, 6});
}

TEST(External32, ManyNestedRecordsComeBackUnchanged) {
  struct Record {
    char letter;
    long numbers[2];
    short small;
    bool operator==(const Record&) const = default;
  };
  const Type record = struct_of({{1, offsetof(Record, letter), MPI_CHAR},
                                 {2, offsetof(Record, numbers), MPI_LONG},
                                 {1, offsetof(Record, small), MPI_SHORT}});
  const Type three = contiguous(3, record);
  std::vector<Record> records(600), back(600);
  for (int index = 0; index < 600; ++index)
    records[index] = {static_cast<char>(index), {index, -index}, static_cast<short>(3 * index)};
  Octets packed(600 * 11);
  MPI_Aint end = 0, position = 0;
  EXPECT_OK(MPI_Pack_external("external32", records.data(), 200, three, packed.data(), 6600, &end));
  EXPECT_OK(
      MPI_Unpack_external("external32", packed.data(), end, &position, back.data(), 600, record));
  EXPECT_EQ(position, 6600);
  EXPECT_TRUE(back == records);
  EXPECT_OK(MPI_Pack_external_size("EXTERNAL32", 1, MPI_INT, &end));
  EXPECT_CLASS(MPI_Pack_external_size("native", 1, MPI_INT, &end), MPI_ERR_UNSUPPORTED_DATAREP);
}

TEST(Pack, AbsoluteAddressesTravelAsPackedData) {
  static double distant;
  int near = world_rank();
  distant = world_rank() + 0.5;
  MPI_Aint addresses[2];
  EXPECT_OK(MPI_Get_address(&near, &addresses[0]));
  EXPECT_OK(MPI_Get_address(&distant, &addresses[1]));
  const Type both = struct_of({{1, addresses[0], MPI_INT}, {1, addresses[1], MPI_DOUBLE}});
  char packed[12];
  int position = 0;
  EXPECT_OK(MPI_Pack(MPI_BOTTOM, 1, both, packed, sizeof packed, &position, MPI_COMM_WORLD));
  EXPECT_OK(MPI_Bcast(packed, position, MPI_PACKED, 0, MPI_COMM_WORLD));
  position = 0;
  EXPECT_OK(MPI_Unpack(packed, sizeof packed, &position, MPI_BOTTOM, 1, both, MPI_COMM_WORLD));
  EXPECT_EQ(near, 0);
  EXPECT_EQ(distant, 0.5);
}

TEST(Pack, ABufferThatIsTooSmallIsLeftAlone) {
  int values[2] = {1, 2}, packed[2] = {}, position = 4;
  EXPECT_CLASS(MPI_Pack(values, 2, MPI_INT, packed, 8, &position, MPI_COMM_WORLD),
               MPI_ERR_TRUNCATE);
  EXPECT_CLASS(MPI_Unpack(packed, 8, &position, values, 2, MPI_INT, MPI_COMM_WORLD),
               MPI_ERR_TRUNCATE);
  EXPECT_EQ(position, 4);
  EXPECT_EQ(packed[1], 0);
  EXPECT_EQ(values[0], 1);
  position = -1;
  EXPECT_CLASS(MPI_Pack(values, 1, MPI_INT, packed, 8, &position, MPI_COMM_WORLD), MPI_ERR_ARG);
}

TEST(Status, CountsAndElementsFollowTheSignatureToAnyPrefix) {
  const Type type = struct_of({{2, 0, MPI_SHORT_INT}, {3, 16, MPI_CHAR}, {1, 24, MPI_DOUBLE}});
  const int sizes[] = {2, 4, 2, 4, 1, 1, 1, 8};
  MPI_Status status;
  int count = 0;
  for (int elements = 0, bytes = 0; elements < 20; bytes += sizes[elements++ % 8]) {
    EXPECT_OK(MPI_Status_set_elements(&status, type, elements));
    EXPECT_OK(MPI_Get_count(&status, MPI_BYTE, &count));
    EXPECT_EQ(count, bytes);
    EXPECT_OK(MPI_Get_count(&status, type, &count));
    EXPECT_EQ(count, elements % 8 == 0 ? elements / 8 : MPI_UNDEFINED);
    EXPECT_OK(MPI_Get_elements(&status, type, &count));
    EXPECT_EQ(count, elements);
  }
  EXPECT_OK(MPI_Status_set_elements(&status, MPI_BYTE, 3));
  EXPECT_OK(MPI_Get_elements(&status, type, &count));
  EXPECT_EQ(count, MPI_UNDEFINED);
}

TEST(Status, CountsPastAnIntNeedTheWideCalls) {
  MPI_Status status;
  MPI_Count wide = 0;
  int count = 0;
  EXPECT_OK(MPI_Status_set_elements_x(&status, MPI_INT, MPI_Count{1} << 40));
  EXPECT_OK(MPI_Get_elements_x(&status, MPI_INT, &wide));
  EXPECT_EQ(wide, MPI_Count{1} << 40);
  EXPECT_OK(MPI_Get_count(&status, MPI_INT, &count));
  EXPECT_EQ(count, MPI_UNDEFINED);
  EXPECT_OK(MPI_Status_set_elements_x(&status, MPI_INT, 0));
  EXPECT_OK(MPI_Get_count(&status, contiguous(0, MPI_INT), &count));
  EXPECT_EQ(count, 0);
}

}  // namespace
}  // namespace plumb::test
