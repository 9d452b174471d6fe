plumb_device_suite(split)

plumb_test(simulate.uneven plumb simulate --ranks 600 --ranks-per-node 7)
set_tests_properties(simulate.uneven PROPERTIES PASS_REGULAR_EXPRESSION
  "24 x 25 rows.*\ndup +0 +0 .*\nsplit +[1-9].*Every rank's ledger is at zero")
plumb_test(simulate.too_large plumb simulate --ranks 16777217)
set_tests_properties(simulate.too_large PROPERTIES PASS_REGULAR_EXPRESSION "--ranks.*16777216")
