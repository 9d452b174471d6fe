configure_file(pytest_plumb.py ${PROJECT_BINARY_DIR}/share/plumb/python/pytest_plumb.py COPYONLY)
install(FILES pytest_plumb.py DESTINATION share/plumb/python)
