#include "src/abi/common/addresses.inc"
